import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { ImapFlow } from "imapflow";
import PostalMime from "postal-mime";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { shippedHash } from "../../host-node/features/mail/providers/pinned-code.ts";
import { contractSuite } from "../../host-node/features/mail/providers/suite.ts";
import { cliOn } from "../support/cli.ts";
import { MAIL_PASSWORD, startDovecot, startSmtp } from "../support/mail-servers.ts";
import { providerRig, SOON } from "../support/provider-rig.ts";
import { APP_PASSWORD, startApp } from "../support/real-app.ts";
import { filesOfVault, placesHolding } from "../support/secret-search.ts";
import { atTerminal } from "../support/terminal.ts";

const dovecot = await startDovecot();
afterAll(dovecot.stop);

const secrets = { password: MAIL_PASSWORD };
let users = 0;

const mail = (text: string) =>
  `From: buyer@example.org\r\nSubject: Order\r\nContent-Type: text/plain; charset=utf-8\r\n\r\n${text}\r\n`;
const settingsOf = (address: string, smtpPort: number, server = dovecot) => {
  const [imap, smtp] = [`localhost:${server.tlsPort}`, `smtp://localhost:${smtpPort}`];
  return { address, imap, smtp, ca: readFileSync(server.ca, "utf8") };
};

/** A new user, an SMTP server with STARTTLS, and a vault. */
async function mailbox(smtpOptions = {}, server = dovecot) {
  const [address, rig] = [`user${++users}@example.org`, await providerRig()];
  const smtp = await startSmtp({ ...server.tls, ...smtpOptions });
  onTestFinished(() => void smtp.stop());
  const client = (work: (imap: ImapFlow) => Promise<unknown>) => server.as(address, work);
  return {
    ...rig,
    address,
    smtp,
    client,
    source: `mail/${address}`,
    connect: (more = {}) =>
      rig.add("mail", undefined, { settings: { ...settingsOf(address, smtp.port, server), ...more }, secrets }),
    append: (path: string, ...texts: string[]) =>
      client(async (imap) => {
        await imap.mailboxCreate(path);
        for (const text of texts) await imap.append(path, mail(text));
      }),
    texts: async () => (await rig.messages()).map(({ text }) => text.trim()),
  };
}

describe("the contract", async () => {
  const address = "contract@example.org";
  const smtp = await startSmtp(dovecot.tls);
  afterAll(smtp.stop);
  const delivered = () => Promise.all(smtp.received.map(async ({ mime }) => (await PostalMime.parse(mime)).text!));
  const tests = await contractSuite({
    settings: settingsOf(address, smtp.port),
    secrets,
    receive: (text) => dovecot.as(address, (imap) => imap.append("INBOX", mail(text))),
    recipient: { address: "buyer@example.org", delivered },
  });
  for (const { name, run } of tests) test(name, run);
});

describe("setting up", () => {
  test("takes one command, and the password stays out of the vault's log", async () => {
    const [cli, { address, smtp, append }] = [cliOn(), await mailbox({ secure: true })];
    await append("INBOX", `Your password is ${MAIL_PASSWORD}`);
    const servers = ["--imap", `imap://localhost:${dovecot.port}`, "--smtp", `localhost:${smtp.port}`];
    const add = (input: string) => cli.run("provider", "add-mail", address, ...servers, "--ca", dovecot.ca, { input });
    expect((await add("not the password\n")).stderr).toMatch(/IMAP at localhost.*Authentication failed.*app password/);
    expect((await add(`${MAIL_PASSWORD}\r\n`)).stdout).toContain(`${address}, which can send`);
    expect((await cli.run("provider", "sync")).stdout).toContain("Up to date");
    expect((await cli.json("evidence", "search", "password")).data.results).toHaveLength(1);
    await cli.stop();
    expect(placesHolding(MAIL_PASSWORD, filesOfVault(cli.vault))).toEqual([]);
    expect((await cli.run("verify")).status).toBe(0);
  });

  test("at a terminal the password is asked for, and is not shown", async () => {
    const [cli, { address }] = [cliOn(), await mailbox()];
    const args = ["provider", "add-mail", address, "--imap", `localhost:${dovecot.tlsPort}`, "--ca", dovecot.ca];
    const question = `Enter the password for ${address} (not shown)`;
    const interrupted = await atTerminal(cli.vault, args, question, "half\u0003");
    expect([interrupted.status, interrupted.screen]).toEqual([2, expect.stringContaining("The password is empty")]);
    const { status, screen } = await atTerminal(cli.vault, args, question, `${MAIL_PASSWORD}x\u007f`);
    expect([status, screen]).toEqual([0, expect.stringContaining("Added mail")]);
    expect(interrupted.screen + screen).not.toMatch(/half|pä55/);
  });

  test("refuses a certificate that is unknown, or is for another name", async () => {
    const { connect, smtp, add, address } = await mailbox();
    const { ca: _, ...settings } = settingsOf(address, smtp.port);
    await expect(add("mail", undefined, { settings, secrets })).rejects.toThrow(/self-signed.*--ca/);
    for (const imap of [`127.0.0.1:${dovecot.tlsPort}`, `imap://127.0.0.1:${dovecot.port}`]) {
      await expect(connect({ imap })).rejects.toThrow(/IMAP .*does not match/);
    }
    await expect(connect({ smtp: `smtp://127.0.0.1:${smtp.port}` })).rejects.toThrow(/SMTP .*does not match/);
    await expect(connect({ imap: `localhost:${dovecot.port}` })).rejects.toThrow(/write imap:\/\/HOST/);
    await expect(connect({ mailboxes: "Archiv" })).rejects.toThrow(/no mailbox Archiv/);
    expect(smtp.logins).toEqual([]);
  });

  test("never goes on without TLS, unless told to", async () => {
    const { connect, smtp, add } = await mailbox({ disabledCommands: ["STARTTLS"], allowInsecureAuth: true });
    await expect(connect()).rejects.toThrow(/SMTP .*STARTTLS/);
    expect(smtp.logins).toEqual([]);

    const plain = await startApp("mail");
    onTestFinished(plain.stop);
    const settings = { address: "plain@example.org", imap: `imap://127.0.0.1:${plain.port}` };
    const secrets = { password: APP_PASSWORD };
    await expect(add("mail", undefined, { settings, secrets })).rejects.toThrow(/IMAP .*STARTTLS.*--plaintext/);
    const { result } = await add("mail", undefined, { settings: { ...settings, plaintext: "true" }, secrets });
    expect(result.accounts).toMatchObject([{ canSend: false }]);
  });

  test("an upgrade moves the built-in provider's pin, as a step", async () => {
    const before = await mailbox();
    await before.connect();
    await before.close();
    const [file, hash] = [join(before.path, "private/providers"), await shippedHash()];
    writeFileSync(file, readFileSync(file, "utf8").replace(hash, "0".repeat(64)));
    const after = await providerRig(before.path);
    expect(await after.status("mail")).toMatchObject({ state: "running", hash });
    expect(await after.steps("provider.pin")).toHaveLength(1);
  });
});

describe("reading", () => {
  test("goes in bounded steps across gaps, marks nothing, and takes each message once", async () => {
    const { connect, append, client, sync, texts, steps, messages } = await mailbox();
    const all = Array.from({ length: 700 }, (_, index) => `Number ${index + 1}`);
    await append("INBOX", ...all);
    await append("Sent", "Mine");
    await append("Trash", "Thrown away");
    await client(async (imap) => {
      await imap.mailboxOpen("INBOX");
      await imap.messageDelete("201:420,699:700");
    });
    await connect();
    await sync();
    await sync();
    expect(await texts()).toEqual(["Mine", ...all.slice(0, 200), ...all.slice(420, 698)]);
    expect((await messages()).slice(0, 2).map(({ direction }) => direction)).toEqual(["out", "in"]);
    const batches = (await steps("evidence.add")).map(({ input }) => input.payload);
    expect(batches.filter(({ messages, duplicates }) => messages > 200 || duplicates > 0)).toEqual([]);
    expect(await client((imap) => imap.status("INBOX", { unseen: true }))).toMatchObject({ unseen: 478 });

    await append("INBOX", "Later");
    await expect.poll(async () => (await texts()).at(-1), SOON).toBe("Later");
    expect((await steps("evidence.add")).length).toBe(batches.length + 1);
  });

  test("starts again when UIDVALIDITY changes", async () => {
    const { connect, append, client, sync, texts } = await mailbox();
    await append("Archive.Büro", "One", "Two", "Three");
    await connect({ mailboxes: "Archive.Büro" });
    await sync();
    await client((imap) => imap.mailboxDelete("Archive.Büro"));
    await append("Archive.Büro", "Four", "Two");
    await sync();
    expect(await texts()).toEqual(["One", "Two", "Three", "Four"]);
  });

  const refusals = ["disconnect-immediately", "disconnect-after", "no-after"];
  test.each(refusals)("passes a huge message and a damaged one (%s), and comes back for that", async (how) => {
    const server = await startDovecot(`imap_fetch_failure = ${how}`);
    onTestFinished(server.stop);
    const { connect, append, sync, messages, steps, address } = await mailbox({}, server);
    await append("INBOX");
    const folder = join(server.maildir(address), "cur");
    const long = (megabytes: number) => `${"x".repeat(998)}\r\n`.repeat(1049 * megabytes);
    for (const [index, text] of ["First", "Damaged", `A${long(5)}`, long(65), `B${long(5)}`].entries()) {
      const size = Buffer.byteLength(mail(text));
      writeFileSync(join(folder, `170000000${index}.test,S=${size},W=${size}:2,`), mail(text));
    }
    const damaged = join(folder, readdirSync(folder).sort()[1]!);
    chmodSync(damaged, 0);
    const initials = async () => (await messages()).map(({ text }) => text[0]).join("");
    await connect();
    await sync();
    expect(await initials()).toBe("FAB");
    chmodSync(damaged, 0o644);
    await sync();
    expect(await initials()).toBe("FABD");
    expect((await steps("evidence.add")).reduce((sum, { input }) => sum + input.payload.skipped, 0)).toBe(2);
  });

  test("watches again after the server hangs up", async () => {
    const { connect, append, sync, texts, address } = await mailbox();
    await connect();
    await sync();
    dovecot.hangUpOn(address);
    await append("INBOX", "Meanwhile");
    await expect.poll(texts, SOON).toEqual(["Meanwhile"]);
  });
});

describe("sending", () => {
  test("threads a reply, keeps its text whole, and files one copy", async () => {
    const { connect, send, reconcile, source, smtp, sync, messages } = await mailbox();
    await connect({ fromName: "Büro, Verkauf" });
    const text = `Grüße\n.\n..\r\n.\r\nMAIL FROM:<x@example.org>\n${"long ".repeat(400)}end\n`;
    const to = { address: "buyer@example.org", name: 'A" <other@example.org>, "B\r\nBcc: c@example.org' };
    const references = ["a@example.org", "b@example.org"];
    const delivery = await send(source, { to, text, references, subject: "Re: Größe\r\nBcc: c@example.org" });
    expect(delivery).toEqual({ status: "completed", proof: "SMTP 250 queued as 7" });
    expect(smtp.received).toMatchObject([{ to: ["buyer@example.org"], secure: true }]);

    const got = await PostalMime.parse(smtp.received[0]!.mime);
    expect(got).toMatchObject({
      from: { name: "Büro, Verkauf" },
      to: [{ address: "buyer@example.org" }],
      subject: "Re: Größe Bcc: c@example.org",
      messageId: "<reply-1@example.org>",
      inReplyTo: "<b@example.org>",
      references: "<a@example.org> <b@example.org>",
    });
    expect([got.bcc, got.text!.replaceAll("\r", "")]).toEqual([undefined, text.replaceAll("\r", "")]);
    expect(await reconcile(source)).toEqual({ status: "completed", proof: "Sent, UID 1" });
    await sync();
    expect(await messages()).toMatchObject([{ direction: "out", messageId: "reply-1@example.org" }]);
  });

  const refusal = (responseCode: number) => Object.assign(new Error("Not now"), { responseCode });
  const hangUp = (server) => {
    for (const connection of server.connections) connection._socket.destroy();
  };
  test.each([
    ["refuses the login", "failed", "onAuth", (_, done) => done(refusal(535))],
    ["refuses the sender", "failed", "onMailFrom", (_, done) => done(refusal(550))],
    ["defers the recipient", "failed", "onRcptTo", (_, done) => done(refusal(450))],
    ["hangs up before the data", "failed", "onRcptTo", hangUp],
    ["refuses the data", "failed", "onData", (_, done) => done(refusal(554))],
    ["defers the data", "failed", "onData", (_, done) => done(refusal(451))],
    ["hangs up after the data", "unknown", "onData", hangUp],
  ])("a server that %s gives %s, and no copy", async (_, status, hook, act: any) => {
    const { connect, send, reconcile, source, smtp } = await mailbox();
    await connect();
    smtp.server[hook] = async (given, _session, done) => {
      if (hook === "onData") await buffer(given);
      act(smtp.server, done);
    };
    expect(await send(source)).toEqual({ status, reason: expect.stringContaining("SMTP at localhost") });
    expect(await reconcile(source)).toMatchObject({ status: "unknown" });
  });

  test("a server that is away fails the send, and mail is still read", async () => {
    const { connect, send, source, smtp, append, sync, texts, status } = await mailbox();
    await connect();
    await smtp.stop();
    expect(await send(source)).toMatchObject({ status: "failed" });
    await append("INBOX", "Still read");
    await expect(sync()).rejects.toThrow(/SMTP at/);
    expect([await texts(), (await status("mail")).state]).toEqual([["Still read"], "unhealthy"]);
  });
});

test("a junk flag or a junk folder marks its mail as suspect", async () => {
  const { append, client, connect, sync, messages } = await mailbox();
  await append("INBOX", "plain");
  await append("Junk", "filed");
  await client((imap) => imap.append("INBOX", mail("flagged"), ["$Junk"]));
  await connect({ mailboxes: "Junk" });
  await sync();
  const found = (await messages()).map(({ text, suspect }) => [text.trim(), suspect]);
  expect(Object.fromEntries(found)).toEqual({ filed: "was filed as junk", flagged: "was filed as junk" });
  expect(found).toHaveLength(3);
});
