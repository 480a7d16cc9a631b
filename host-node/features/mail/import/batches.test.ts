import { appendFileSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inMbox, syntheticMessage, writeSyntheticMbox } from "../../../../tests/support/synthetic-mail.ts";
import { folderOf, tempDir } from "../../../../tests/support/temp.ts";
import { batchesAt } from "./batches.ts";
import { MAX_MESSAGE_BYTES } from "./parse-mail.ts";

const SEPARATOR = "From sales@example.org Tue Mar  3 10:00:00 2026\n";
const mail = (subject, body = "Hello.\n", headers = "") =>
  `${headers}From: sales@example.org\nSubject: ${subject}\n\n${body}`;
const mbox = (...messages) => messages.map(inMbox).join("");

const fileOf = (content, name = "archive") => join(folderOf({ [name]: content }), name);

async function read(path, position?) {
  const all = [];
  for await (const each of batchesAt(path, position)) all.push(each);
  const messages = all.flatMap(({ batch }) => batch.messages);
  const skipped = all.flatMap(({ batch }) => batch.skipped);
  const subjects = messages.map(({ subject }) => subject);
  return { all, messages, subjects, skipped, position: all.at(-1).batch.position, ignored: all.at(-1).ignored };
}

describe("an mbox", () => {
  const body = "One.\n\nFrom here on, it is text.\nNote: so is this.\n>From a quote.\n";
  const messages = [mail("a", body), mail("b")];
  const clean = mbox(...messages);
  const separated = (line) => clean.replace(/^From MAILER.*\n/gm, line);

  test.each([
    ["mboxrd", clean],
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["a BOM and empty lines", `\ufeff\n\n${clean}`],
    ["no last line break", clean.trimEnd()],
    ["no empty lines between messages", clean.replace("\n\nFrom MAILER", "\nFrom MAILER")],
    ["no quoting", clean.replace(">From here", "From here")],
    ["Takeout's separators", separated("From 1790000000000000000@xxx Tue Mar 03 10:00:00 +0000 2026\n")],
    ["Thunderbird's separators", separated("From - Tue, 03 Mar 2026 10:00:00 GMT\n")],
    ["bare separators", separated("From \r\n")],
    ["a stale Content-Length", clean.replace("Subject: a", "Content-Length: 130\nSubject: a")],
  ])("with %s gives its messages as their own files do", async (_, content) => {
    const alone = await read(folderOf({ "a.eml": messages[0], "b.eml": messages[1] }));
    const { messages: found, skipped } = await read(fileOf(content));
    expect(found.map(({ time, ...rest }) => rest)).toEqual(alone.messages);
    expect([found[0].text, skipped]).toEqual([body.trimEnd(), []]);
  });

  test.each(["\n", "\r\n"])("keeps a separator that Content-Length puts inside a message, with %j", async (newline) => {
    const inner = `Log:\n\n${SEPARATOR}Subject: inner\n\nEnd.\n`;
    const outer = mail("a", inner, `Content-Length: ${inner.replaceAll("\n", newline).length}\n`);
    const content = `${SEPARATOR}${outer}\n${SEPARATOR}${mail("b")}\n${SEPARATOR}${outer}`;
    expect((await read(fileOf(content.replaceAll("\n", newline)))).subjects).toEqual(["a", "b", "a"]);
  });

  test("finds a separator wherever a read ends", async () => {
    for (let short = -2; short < 8; short++) {
      const filler = "x".repeat(1024 * 1024 - short - inMbox(mail("a", "\n")).length);
      expect((await read(fileOf(mbox(mail("a", `${filler}\n`), mail("b"))))).subjects).toEqual(["a", "b"]);
    }
  });

  test("dates a message by its separator where nothing else does", async () =>
    expect((await read(fileOf(SEPARATOR + mail("a")))).messages[0].time).toBe(Date.UTC(2026, 2, 3, 10)));

  test("leaves out what was expunged, and a server's own note", async () => {
    const content = mbox(
      mail("DON'T DELETE THIS MESSAGE -- FOLDER INTERNAL DATA", "", "X-IMAP: 1 2\n"),
      mail("gone", "", "X-Mozilla-Status: 0009\n"),
      mail("kept", "X-Mozilla-Status: 0009\n", "X-Mozilla-Status: 8001\n"),
    );
    expect(await read(fileOf(content))).toMatchObject({ subjects: ["kept"], skipped: [] });
  });

  test("reports a bad and an oversized message by place, and keeps the rest", async () => {
    const start = mbox(mail("a"), "\0\x01 damaged\n", mail("huge"));
    const path = fileOf(start);
    truncateSync(path, MAX_MESSAGE_BYTES + 1000);
    appendFileSync(path, `\n${mbox(mail("b"))}`);
    const { subjects, skipped } = await read(path);
    expect(subjects).toEqual(["a", "b"]);
    expect(skipped).toEqual([
      {
        where: `${path}, message 2, at byte ${inMbox(mail("a")).length}`,
        problem: expect.stringContaining("not mail"),
      },
      { where: expect.stringContaining("message 3"), problem: expect.stringContaining("over the limit") },
    ]);
  });
});

test("reads folders as clients lay them out, with the direction that they give", async () => {
  const root = folderOf({
    "Maildir/cur/1772532000.a.host:2,S": mail("cur"),
    "Maildir/new/b": mail("new"),
    "Maildir/tmp/1772532000.c.host": mail("tmp"),
    "Maildir/.INBOX.Sent/cur/1.d": mail("maildir sent"),
    "Maildir/dovecot-uidlist": "3 V1 N2",
    "Thunderbird/Inbox": mbox(mail("inbox"), mail("labelled", "", "X-Gmail-Labels: Sent\n")),
    "Thunderbird/Inbox.msf": "// mork",
    "Thunderbird/Inbox.sbd/Kept": mbox(mail("kept")),
    "Thunderbird/Sent.sbd/2026": mbox(mail("under sent")),
    "Thunderbird/Trash": "",
    "Apple/Sent Messages.mbox/mbox": mbox(mail("apple")),
    "Apple/Sent Messages.mbox/table_of_contents": "\0",
    "Apple/1.emlx": `${mail("emlx").length}   \n${mail("emlx")}<?xml version="1.0"?>`,
    "Saved/A.EML": mail("upper", `Text.\n\n${SEPARATOR}`),
    "Saved/._A.EML": "\0",
    "Saved/b.txt": mail("text"),
    "Saved/tmp/c.eml": mail("plain tmp"),
    "Saved/notes.txt": "Subject: not a message\n",
  });
  symlinkSync(root, join(root, "loop"));
  const { messages, skipped, ignored } = await read(root);
  expect(Object.fromEntries(messages.map(({ subject, direction }) => [subject, direction ?? ""]))).toEqual({
    ...{ cur: "", new: "", "maildir sent": "out", inbox: "in", labelled: "out", kept: "", "under sent": "out" },
    ...{ apple: "out", emlx: "", upper: "", text: "", "plain tmp": "" },
  });
  expect(messages).toHaveLength(12);
  expect(messages.find(({ subject }) => subject === "emlx").text).toBe("Hello.");
  expect(messages.find(({ subject }) => subject === "cur").time).toBe(1772532000_000);
  expect([skipped, ignored]).toEqual([[], { count: 1, paths: [join(root, "Saved/notes.txt")] }]);
});

test("reads Sent before the folders that hold copies of it", async () => {
  const { messages } = await read(folderOf({ "All Mail": mbox(mail("a")), "Sent Mail": mbox(mail("a")) }));
  expect(messages.map(({ direction }) => direction)).toEqual(["out", undefined]);
});

test("does not take an mbox that it cannot split for one message", async () => {
  const content = mbox(mail("a"), mail("b"));
  for (const saved of [content.replaceAll("\n", "\r"), Buffer.from(`\ufeff${content}`, "utf16le")]) {
    for (const name of ["Inbox", "a.mbox"]) await expect(read(fileOf(saved, name))).rejects.toThrow("Save it as UTF-8");
  }
});

test("reports a file that should be mail and is not, or cannot be read", async () => {
  const root = folderOf({ "a.eml": mail("a"), "b.eml": "", "c.mbox": "Dear diary,\n" });
  symlinkSync(join(root, "missing"), join(root, "d.eml"));
  const { subjects, skipped } = await read(root);
  expect(subjects).toEqual(["a"]);
  expect(skipped.map(({ where }) => where.slice(root.length + 1, root.length + 6))).toEqual([
    "b.eml",
    "c.mbo",
    "d.eml",
  ]);
});

test("refuses what holds no mail, but not an empty mailbox", async () => {
  const others = [fileOf("From the start, a letter.\n"), fileOf("PK\x03\x04", "a.zip"), fileOf("a,b\n", "a.mbox")];
  for (const path of [...others, fileOf("", "a.eml"), tempDir(), folderOf({ "a.txt": "Notes", empty: "" })]) {
    await expect(read(path)).rejects.toMatchObject({ code: "not_mail" });
  }
  await expect(read(join(tempDir(), "missing"))).rejects.toMatchObject({ code: "not_found" });
  expect((await read(fileOf(""))).subjects).toEqual([]);
  expect((await read(folderOf({ "cur/.keep": "" }))).subjects).toEqual([]);
});

describe("a position", () => {
  test("leads on from each batch, and to what was appended", async () => {
    const path = join(tempDir(), "mail.mbox");
    await writeSyntheticMbox(path, 600);
    const { all, messages, position } = await read(path);
    const [{ batch, progress }] = all;
    expect([batch.complete, progress.done < progress.total]).toEqual([false, true]);
    expect((await read(path, batch.position)).messages).toEqual(messages.slice(batch.messages.length));
    expect((await read(path, position)).messages).toEqual([]);
    appendFileSync(path, inMbox(syntheticMessage(600)));
    expect((await read(path, position)).messages.map(({ messageId }) => messageId)).toEqual(["600@example.net"]);
  });

  test("is given up when anything before it changes", async () => {
    const root = folderOf({ "m.mbox": mbox(mail("a"), "damaged\n", mail("b")) });
    const path = join(root, "m.mbox");
    const { position } = await read(root);
    expect((await read(root, position)).position).toEqual(position);
    writeFileSync(path, readFileSync(path, "utf8").replace("Subject: a", "Subject: z"));
    const again = await read(root, position);
    expect([again.subjects, again.position.skipped]).toEqual([["z", "b"], 1]);
    writeFileSync(join(root, "a.eml"), mail("earlier"));
    expect((await read(root, again.position)).subjects).toEqual(["earlier", "z", "b"]);
  });
});
