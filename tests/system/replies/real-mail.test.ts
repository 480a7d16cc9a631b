import { readFileSync } from "node:fs";
import PostalMime from "postal-mime";
import { expect, onTestFinished, test } from "vitest";
import { BUYER, eventually, mockModel, OWNER, operatorOn } from "../../replies/rig.ts";
import { MAIL_PASSWORD, startDovecot, startSmtp } from "../../support/mail-servers.ts";
import { atTerminal } from "../../support/terminal.ts";

const TEXT = "Dienstag paßt.\n.\nFrom here on, 谢谢";

const mail = (name: string, headers = "", date = new Date()) =>
  `From: Buyer <${BUYER}>\r\nTo: ${OWNER}\r\nMessage-ID: <${name}@example.net>\r\nDate: ${date.toUTCString()}\r\n` +
  `Subject: =?utf-8?q?Gr=C3=BC=C3=9Fe?=\r\n${headers}\r\nThe text of ${name}.\r\n`;

test("mail in Dovecot is drafted for, approved at a terminal, and answered once over SMTP", async () => {
  const dovecot = await startDovecot();
  onTestFinished(dovecot.stop);
  const [smtp, model] = [await startSmtp(dovecot.tls), await mockModel()];
  onTestFinished(() => void smtp.stop());
  const { cli, ask, pending, approve, round } = operatorOn();
  const receive = (mime: string) => dovecot.as(OWNER, (imap) => imap.append("INBOX", mime));
  model.answer = async () => TEXT;
  await receive(mail("old", "", new Date(Date.now() - 3_600_000)));

  const servers = { imap: `localhost:${dovecot.tlsPort}`, smtp: `smtp://localhost:${smtp.port}` };
  const settings = { address: OWNER, ...servers, ca: readFileSync(dovecot.ca, "utf8") };
  await ask("provider.add", { name: "mail", settings, secrets: { password: MAIL_PASSWORD } });
  await cli.run("config", "set", "model.url", model.url);
  expect(await cli.json("reply", "arm", BUYER, "--quiet", "1s", "--cooldown", "0")).toMatchObject({ ok: true });

  await receive(mail("one", "Reply-To: other@example.com\r\n"));
  const { digest } = await pending("r1");
  const { status, screen } = await atTerminal(cli.vault, ["reply", "approve", "r1", "--digest", digest], "[y/N]", "y");
  expect([status, screen]).toEqual([0, expect.stringMatching(new RegExp(`Re: Grüße.*Dienstag paßt.*${digest}`, "s"))]);
  await round("r1", { status: "completed" });
  expect(smtp.received).toMatchObject([{ to: [BUYER], secure: true }]);
  const reply = await PostalMime.parse(smtp.received[0]!.mime);
  expect(reply).toMatchObject({
    subject: "Re: Grüße",
    inReplyTo: "<one@example.net>",
    references: "<one@example.net>",
  });
  expect(reply.text?.replaceAll("\r", "").trim()).toBe(TEXT);
  expect(reply.headers).toContainEqual(expect.objectContaining({ key: "auto-submitted", value: "auto-replied" }));

  // The daemon dies once the server has the second reply, and before it says so.
  await receive(mail("two", `References: <one@example.net> ${reply.messageId}\r\n`));
  const { pid } = await ask("daemon.status");
  const { onData } = smtp.server;
  const arrived = new Promise(
    (resolve) => (smtp.server.onData = (stream: any, session: any) => onData(stream, session, resolve)),
  );
  await approve("r2");
  await arrived;
  process.kill(pid, "SIGKILL");
  await eventually(() => expect(() => process.kill(pid, 0)).toThrow());
  await round("r2", { status: "unknown", problem: expect.stringContaining("will not be sent again") });
  expect(smtp.received).toHaveLength(2);

  // Some servers file what they have sent, and that is proof.
  await dovecot.as(OWNER, (imap) => imap.append("Sent", smtp.received[1]!.mime));
  await cli.run("reply", "reconcile", "r2");
  await round("r2", { status: "completed" });
  expect([smtp.received.length, (await ask("reply.list")).rounds.length]).toEqual([2, 2]);
  expect(await cli.json("verify")).toMatchObject({ ok: true });
});
