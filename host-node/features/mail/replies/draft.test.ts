import { expect, test } from "vitest";
import { MESSAGE_ID } from "../providers/contract/outgoing.ts";
import { cleanDraftText, composeDraft } from "./draft.ts";

test("a draft keeps its emoji and joiners, and loses what a review would not show", () => {
  const visible = "❤️‍🔥 👩🏽‍💻 می‌خواهم 谢谢";
  expect(cleanDraftText(visible)).toBe(visible);
  expect(cleanDraftText("Hi\u{e0141}\ufe01\u3164\u034f there")).toBe("Hi there");
  expect(cleanDraftText(`Hi${"\u200c\u200d\ufe01".repeat(50)}.`)).toBe("Hi\u200c\u200d.");
});

test("a reply from an international domain has an id that can go in a header", () => {
  const { messageId } = composeDraft(
    {} as never,
    { subject: "", references: [] } as never,
    "desk@bücher.example",
    "Hi",
  );
  expect([MESSAGE_ID.test(messageId), messageId.split("@")[1]]).toEqual([true, "xn--bcher-kva.example"]);
});
