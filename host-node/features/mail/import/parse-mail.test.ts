import { describe, expect, test } from "vitest";
import { messageTimeOf } from "./dates.ts";
import { MAX_MESSAGE_BYTES, parseMail } from "./parse-mail.ts";

const HEAD = "From: Sales <Sales@Example.org>\nTo: buyer@example.net\nMessage-ID: <1@example.org>\n";
const parse = (text, hints?) => parseMail(Buffer.from(text, "latin1"), hints);
const withHeaders = (headers, body = "Hello.\n") => parse(`${HEAD}${headers}\n\n${body}`);
const multipart = (kind, ...parts) =>
  withHeaders(
    `Content-Type: multipart/${kind}; boundary=b`,
    `${parts.map((part) => `--b\n${part}\n`).join("")}--b--\n`,
  );
const html = async (markup) => (await withHeaders("Content-Type: text/html", markup)).text;

test("reads a message's fields", async () => {
  const message = await withHeaders(
    "Cc: Team: a@example.net, =?utf-8?Q?Caf=C3=A9?= <B@example.net>;\nReply-To: undisclosed-recipients:;\n" +
      "Subject: =?iso-8859-1?Q?Gr=FC=DFe?=\n =?utf-8?B?IOS4lueVjA==?=\nDate: Tue, 3 Mar 2026 10:00:00 +0100\n" +
      "References: <a@x> <b@x>\nIn-Reply-To: <c@x>; from d@x on Monday",
  );
  expect(message).toEqual({
    digest: expect.stringMatching(/^[\da-f]{64}$/),
    messageId: "1@example.org",
    references: ["a@x", "b@x", "c@x"],
    time: Date.UTC(2026, 2, 3, 9),
    from: { address: "sales@example.org", name: "Sales" },
    to: [{ address: "buyer@example.net" }],
    cc: [{ address: "a@example.net" }, { address: "b@example.net", name: "Café" }],
    replyTo: [],
    subject: "Grüße 世界",
    text: "Hello.",
    automatic: false,
    attachments: [],
  });
});

test.each([
  ["sales at example.org (Sales)", { address: "sales@example.org", name: "Sales" }],
  ["root (Cron)", { address: "root", name: "Cron" }],
  ['"sales@example.org" <other@example.com>', { address: "other@example.com", name: "sales@example.org" }],
  ["Team: a@example.org, b@example.org;", { address: "a@example.org" }],
])("reads the sender %s", async (from, party) => expect((await parse(`From: ${from}\n\n`)).from).toEqual(party));

describe("the digest", () => {
  const original = `${HEAD}Subject: A long subject\n\nOne.\nFrom here on.\n>From there.\n`;
  const digest = async (text) => (await parse(text)).digest;

  test.each([
    ["CRLF", original.replaceAll("\n", "\r\n")],
    ["CR", original.replaceAll("\n", "\r")],
    ["a BOM", `\xef\xbb\xbf${original}`],
    ["UTF-16", Buffer.from(`\ufeff${original}`, "utf16le").toString("latin1")],
    ["a separator line", `From sales@example.org Tue Mar  3 10:00:00 2026\n${original}\n`],
    ["added headers", `X-Gmail-Labels: Inbox\nReceived: by x\n${original.replace("\n\n", "\nStatus: RO\n\n")}`],
    ["folding", original.replace("long subject", "long\n\tsubject")],
    ["mboxo quoting", original.replace("\nFrom here", "\n>From here")],
    ["mboxrd quoting", original.replace(/^(>*From [ht])/gm, ">$1")],
    ["no last line break", original.trimEnd()],
  ])("survives %s", async (_, text) => expect(await digest(text)).toBe(await digest(original)));

  test.each([
    ["text", original.replace("One", "Two")],
    ["sender", original.replace("Sales@", "other@")],
    ["Reply-To", `Reply-To: other@example.com\n${original}`],
    ["encoding", `Content-Transfer-Encoding: base64\n${original}`],
    ["text right under the headers", original.replace("\n\n", "\nPay now\n\n")],
  ])("differs for the same id with another %s", async (_, text) =>
    expect(await digest(text)).not.toBe(await digest(original)),
  );
});

test.each([
  ["windows-1252", "\x93caf\xe9\x94 \x80", "“café” €"],
  ["iso-8859-1", "\x93caf\xe9\x94", "“café”"],
  ["koi8-r", "\xcd\xc9\xd2", "мир"],
  ["gb2312", "\xd6\xd0\xce\xc4", "中文"],
  ["iso-2022-jp", "\x1b$BF|K\\\x1b(B", "日本"],
  ["utf-8", "caf\xc3\xa9\0", "café"],
  ["unknown-8bit", "caf\xe9", "café"],
])("reads raw %s in the subject and the text", async (charset, raw, text) => {
  const message = await withHeaders(`Subject: ${raw}\nContent-Type: text/plain; charset=${charset}`, raw);
  expect(message).toMatchObject({ subject: text, text });
});

test.each([
  ["Tue, 3 Mar 2026 10:00:00 -0330 (NST)", "2026-03-03T13:30:00Z"],
  ["3 Mar 26 10:00 EST", "2026-03-03T15:00:00Z"],
  ["Tue, 03 Mar 0102 10:00:00", "2002-03-03T10:00:00Z"],
  ["Tue Mar  3 10:00:00 2026", "2026-03-03T10:00:00Z"],
  ["Tue Mar 03 10:00:00 +0100 2026", "2026-03-03T09:00:00Z"],
  ["Tuesday, March 3, 2026 1:05 PM", "2026-03-03T13:05:00Z"],
  ["2026-03-03T10:00:00.5+05:30", "2026-03-03T04:30:00Z"],
  ["3 Mar 2026 10:00:00 GMT+1", "2026-03-03T09:00:00Z"],
  ["31 Feb 2026 10:00:00 +0000", undefined],
  ["Thu, 1 Jan 1970 00:00:00 +0000", undefined],
  ["sometime 12", undefined],
])("reads the date %s", (date, time) => expect(messageTimeOf(date)).toBe(time && Date.parse(time)));

test("dates a message by its arrival where it has no date of its own", async () => {
  const received = "Received: by mx; Tue, 3 Mar 2026 10:00:00 +0000\nDate: soon\n";
  expect((await parse(received + HEAD, { time: 5 })).time).toBe(Date.UTC(2026, 2, 3, 10));
  expect((await parse(HEAD, { time: 5 })).time).toBe(5);
  expect((await parse(HEAD)).time).toBeUndefined();
});

describe("HTML", () => {
  test("becomes readable text", async () => {
    const markup = `<title>No</title><h1>Order&nbsp;7</h1><p>Two <b>it</b>ems<br>sent.</p><ul><li>Tea<li>Caf&eacute;</ul>
      <table><tr><td>Total<td>9</table><blockquote>Earlier</blockquote><a href="https://example.org/t">Track</a>`;
    expect(await html(markup)).toBe(
      "Order 7\n\nTwo items\nsent.\n\n- Tea\n- Café\n\nTotal 9\n\n> Earlier\n\nTrack\n\n<https://example.org/t>",
    );
  });

  test.each([
    "<p hidden>x</p><script>x</script><!-- x -->",
    "<style>.a{display:none}</style><p class=a>x</p>",
    '<p style="opacity:0">x</p>',
    '<div style="max-height:0;overflow:hidden"><p>x</p></div>',
    '<div style="font-size:0px"><b>x</b></div>',
  ])("keeps out %s", async (hidden) => expect(await html(`${hidden}Seen`)).toBe("Seen"));

  test("marks no more than six levels of quoting", async () =>
    expect(await html(`${"<blockquote>".repeat(200)}Deep`)).toBe("> > > > > > Deep"));

  test("keeps text whose font is set again", async () =>
    expect(await html('<div style="font-size:0"><p style="font-size:14px">Seen</p></div>')).toBe("Seen"));

  test("is used beside a plain footer, and in place of an empty alternative only", async () => {
    const part = "Content-Type: text/html\n\n<p hidden>x</p>Rich";
    expect((await multipart("mixed", part, "\nFooter")).text).toBe("Rich\nFooter");
    expect((await multipart("alternative", "\n ", part)).text).toBe("Rich");
    expect((await multipart("alternative", "\nPlain", part)).text).toBe("Plain");
  });

  test("is attached when it is past the limits", async () => {
    const { text, attachments } = await withHeaders("Content-Type: text/html", "<div>".repeat(300));
    expect([text, attachments[0].name]).toEqual([expect.stringContaining("message.html"), "message.html"]);
  });
});

test("reads forwarded messages, and keeps inline and named attachments", async () => {
  const { text, attachments } = await multipart(
    "mixed",
    "\nSee below.",
    "Content-Type: message/rfc822\n\nFrom: a@example.com\nSubject: Inner\nContent-Type: text/html\n\n<i hidden>qq</i>Old",
    "Content-Type: image/png\nContent-ID: <i>\nContent-Transfer-Encoding: base64\n\nAAEC",
    "Content-Type: text/plain\nContent-Disposition: attachment; filename*=utf-8''%C3%A9.txt\n\nA",
  );
  expect(text).toMatch(/^See below\..*Inner.*\nOld$/s);
  expect(text).not.toContain("qq");
  expect(attachments).toEqual([
    { name: "attachment-1.png", type: "image/png", bytes: Uint8Array.of(0, 1, 2) },
    { name: "é.txt", type: "text/plain", bytes: Uint8Array.of(65) },
  ]);
});

test("keeps the text of a multipart whose boundary never comes", async () =>
  expect((await withHeaders("Content-Type: multipart/mixed; boundary=b")).text).toBe("Hello."));

test.each([
  ["Auto-Submitted: auto-replied", true],
  ["Auto-Submitted: No", false],
  ["List-Id: <news.example.org>", true],
  ["Precedence: Bulk", true],
  ["Precedence: first-class", false],
  ["Return-Path: <>", true],
  ["Return-Path: <sales@example.org>", false],
  ["Content-Type: multipart/report; boundary=b", true],
  ["From: No-Reply@example.org", true],
  ["From: orders.donotreply@example.org", true],
  ["From: MAILER-DAEMON", true],
  ["From: Mail Delivery <MAILER-DAEMON@example.org>", true],
  ["From: casino.reply@example.org", false],
])("%s is automatic: %s", async (header, automatic) =>
  expect((await parse(`${header}\n${HEAD}`)).automatic).toBe(automatic),
);

test.each([
  ["X-Gmail-Labels: Opened,Sent", "out"],
  ["X-Gmail-Labels: =?utf-8?Q?Messages_envoy=C3=A9s?=", "out"],
  ['X-Gmail-Labels: Inbox,"Kept,Sent,Old"', "in"],
  ["X-Gmail-Labels: Sent invoices", undefined],
  ["Received: by mx\nX-Gmail-Labels: Sent", undefined],
])("%s has the direction %s", async (header, direction) =>
  expect((await parse(`${header}\n${HEAD}`)).direction).toBe(direction),
);

test("refuses what is not mail, or too large", async () => {
  await expect(parse("Dear diary,\n")).rejects.toMatchObject({ code: "invalid_input" });
  await expect(parse("")).rejects.toMatchObject({ code: "invalid_input" });
  await expect(parseMail(Buffer.alloc(MAX_MESSAGE_BYTES + 1))).rejects.toMatchObject({ code: "limit_exceeded" });
});
