import { expect, it } from "vitest";
import { describeRequest } from "./request-review.ts";

it("shows the changed part of a long field first, and lets no text pose as a line", () => {
  const [from, to] = ["teh", "the\nFields:"].map((word) => `${"a".repeat(500)}${word}${"z".repeat(500)}`) as [
    string,
    string,
  ];
  const entries = [
    { name: "text", value: to, was: from },
    { name: "csrf", value: "__secret_cookie_0123456789ab__" },
  ];
  const form = { entries, enctype: "text/plain" as const, encoding: "utf-8", boundary: "" };
  const request = { method: "POST", url: "https://example.org/save", headers: {}, form };
  const changes = [
    { label: "Staff\nstatus", from: "off", to: "on" },
    { label: "Text:", from, to },
  ];
  const [before, after] = ["a".repeat(29), "z".repeat(30)];
  expect(describeRequest({ kind: "http", reason: "change", request, changes }).split("\n")).toEqual([
    "POST https://example.org/save",
    "Changed:",
    "  Staff\\u000astatus: off -> on",
    `  Text: …${before}teh${after}… -> "…${before}the\\nFields:${after}…"`,
    "Fields:",
    `  text: ${"a".repeat(200)}… (1011 characters)`,
    "  csrf: [secret cookie]",
  ]);
});
