import { expect, test } from "vitest";
import { messageNamed } from "../../../../tests/support/messages.ts";
import type { StoredMessage } from "../evidence/records/message.ts";
import { contextOf } from "./context.ts";
import { composeDraft } from "./draft.ts";
import type { ReplyRules, Round } from "./state.ts";

const stored = (name: string, fields = {}) =>
  ({ ...messageNamed(name, fields), citation: name, direction: "in" }) as unknown as StoredMessage;
const round = { id: "r1", source: "test/desk", sender: "sales@example.org", citation: "m29" } as Round;
const shown = (text: string) => {
  const conversation = Array.from({ length: 30 }, (_, at) => stored(`m${at}`, { text }));
  return contextOf(round, conversation, {} as ReplyRules).messages;
};

test("a context keeps the newest messages that fit, cut at whole characters", () => {
  expect(shown("Short").map(({ citation }) => citation)).toEqual(Array.from({ length: 12 }, (_, at) => `m${18 + at}`));
  const long = shown(`a${"😀".repeat(50_000)}`);
  expect(long.map(({ text, isCut }) => [text.length, isCut])).toEqual([
    [3999, true],
    [5999, true],
    [5999, true],
  ]);
});

test("a draft takes from its message only what fits in a header", () => {
  const references = ["bad>\r\nBcc: <x", ...Array.from({ length: 50 }, (_, at) => `${at}@example.org`)];
  const draft = composeDraft(
    round,
    stored("last", { subject: "RE: one\r\nBcc: other@example.com", references }),
    "desk@example.org",
    "Hi",
  );
  expect(draft.subject).toBe("RE: one Bcc: other@example.com");
  expect(draft.references).toEqual(["0@example.org", ...references.slice(-18), "last@example.org"]);
});
