import { expect, test } from "vitest";
import { parseMail } from "./parse-mail.ts";

const suspicion = async (header: string, hints = {}) =>
  (await parseMail(Buffer.from(`${header}\r\nFrom: buyer@example.net\r\n\r\nX-Spam-Flag: YES`), hints)).suspect;

test.each([
  "Authentication-Results: mx.example.org;\r\n spf=pass;\r\n\tdmarc=fail (p=NONE) header.from=example.net",
  "Authentication-Results: spf=none (sender IP is 192.0.2.1) smtp.mailfrom=x;DMARC = Fail action=none",
  "Authentication-Results: mx.example.org; dmarc=pass\r\nAuthentication-Results: mx.example.org; dmarc(checked)=fail",
  'Authentication-Results: mx; spf=pass smtp.mailfrom="a(b"@example.com; dmarc=fail (p=REJECT)',
  "Authentication-Results: mx; spf=pass smtp.helo=a(b; dmarc=fail",
  "ARC-Authentication-Results: i=1; mx.example.org; dmarc=fail",
  "X-Spamd-Result: default: False [2.00 / 15.00]; DMARC_POLICY_SOFTFAIL(0.10)[example.net]",
])("%j fails DMARC", async (header) => expect(await suspicion(header)).toBe("failed DMARC (dmarc=fail)"));

test.each([
  "X-Spam-Flag: YES",
  "X-Spam-Status: Yes, score=9.1 required=5.0",
  "X-Spam: true",
  "X-MS-Exchange-Organization-SCL: 5",
  "X-Forefront-Antispam-Report: CIP:192.0.2.1;SCL:9;SFV:NSPM;",
  "X-Gm-Spam: 1",
  "X-Gmail-Labels: Unread,Spam,Category Updates",
  "Subject: ***SPAM*** Your order",
])("%j is spam", async (header) => expect(await suspicion(header)).toBe(`is marked as spam (${header.split(":")[0]})`));

test.each([
  "Authentication-Results: mx; spf=fail; dkim=pass; dmarc=pass (p=REJECT sp=REJECT)",
  "Authentication-Results: mx; dmarc=none (was dmarc=fail (once)) header.from=example.net",
  'Authentication-Results: mx; dmarc=pass reason="not dmarc=fail"; spf=pass smtp.mailfrom=dmarc=fail@example.net',
  "X-Spam-Flag: NO",
  "X-Spam-Status: No, score=-1.9 tests=BAYES_00",
  "X-MS-Exchange-Organization-SCL: -1",
  "X-Forefront-Antispam-Report: SCL:1;SFV:NSPM;CAT:NONE;",
  "X-Gm-Spam: 0",
  "X-Gmail-Labels: Inbox,Not Spam",
  "Subject: Why does my spam get dmarc=fail?",
])("%j is neither", async (header) => expect(await suspicion(header)).toBeUndefined());

test("a folder or a flag marks junk", async () =>
  expect(await suspicion("Subject: Hello", { junk: true })).toBe("was filed as junk"));
