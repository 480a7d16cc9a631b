import { expect, test } from "vitest";
import { serverOf } from "./server-address.ts";

test.each([
  ["imap", "Mail.Example.org", false, "mail.example.org 993 tls"],
  ["imap", "mail.example.org:143", false, "mail.example.org 143 starttls"],
  ["imap", "mail.example.org:1993", false, "mail.example.org 1993 tls"],
  ["imap", "imap://bücher.example/", false, "xn--bcher-kva.example 143 starttls"],
  ["smtp", "mail.example.org", false, "mail.example.org 465 tls"],
  ["smtp", "mail.example.org:587", false, "mail.example.org 587 starttls"],
  ["smtp", "smtps://mail.example.org", true, "mail.example.org 465 tls"],
  ["smtp", "[::1]:1025", true, "::1 1025 none"],
] as const)("%s at %s", (kind, typed, plaintext, expected) => {
  expect(Object.values(serverOf(typed, kind, plaintext)).join(" ")).toBe(expected);
});

test.each(["", "a b", "smtp://example.org", "example.org:0", "example.org:70000", "imaps://me:secret@example.org"])(
  "%j is refused",
  (typed) => expect(() => serverOf(typed, "imap", false)).toThrow(/^must be HOST/),
);

test.each(["example.org", "127.0.0.1.example.org", "10.0.0.1"])("plaintext is refused for %s", (typed) => {
  expect(() => serverOf(typed, "imap", true)).toThrow(/on this machine/);
});
