// The shapes and bounds of what a provider may answer.

import * as z from "zod/mini";
import { END_OF_TIME } from "../../../../host-shared/base/log-entries.ts";
import { PROVIDER_PROTOCOL } from "./contract/provider.ts";

const MAX_PAGE = 1000;
const MAX_POSITION = 64 << 10;

const text = (most: number): z.ZodMiniString<string> => z.string().check(z.maxLength(most));
const word = (most: number): z.ZodMiniString<string> => text(most).check(z.regex(/^[^\p{C}\p{Z}]+$/u));
const list = <Item extends z.ZodMiniType>(item: Item, most: number): z.ZodMiniArray<Item> =>
  z.array(item).check(z.maxLength(most));

const bytes = z.pipe(
  z.object({ base64: z.string() }),
  z.transform(({ base64 }) => Buffer.from(base64, "base64")),
);
const time = z.int().check(z.gte(0), z.lte(END_OF_TIME));
const direction = z.enum(["in", "out"]);
const address = word(320).check(z.toLowerCase());
const party = z.object({ address, name: z.optional(text(1000)) });
const junk = z.optional(z.boolean());

const mimeMessage = z.object({ mime: bytes, direction: z.optional(direction), time: z.optional(time), junk });
const plainMessage = z.object({
  mime: z.optional(z.undefined()),
  messageId: word(900),
  direction,
  time,
  from: party,
  to: list(party, 1000),
  text: text(1 << 20),
  subject: z._default(text(2000), ""),
  references: z._default(list(word(900), 100), []),
  automatic: z._default(z.boolean(), false),
  junk,
  attachments: z._default(list(z.object({ name: text(255), type: word(255), bytes }), 100), []),
});

const delivery = z.discriminatedUnion("status", [
  z.object({ status: z.literal("completed"), proof: z.string().check(z.minLength(1)) }),
  z.object({ status: z.enum(["failed", "unknown"]), reason: z.string() }),
]);

export const ANSWERS = {
  hello: z.object({ protocol: z.literal(PROVIDER_PROTOCOL) }),
  health: z.object({ ok: z.boolean(), problem: z._default(z.string(), "it is not well") }),
  accounts: list(z.object({ id: word(320), addresses: list(address, 100), canSend: z.boolean() }), 100).check(
    z.refine((accounts) => new Set(accounts.map(({ id }) => id)).size === accounts.length),
  ),
  read: z.object({
    messages: list(z.union([mimeMessage, plainMessage]), MAX_PAGE),
    skipped: z._default(list(z.object({ where: z.string(), problem: z.string() }), MAX_PAGE), []),
    position: z.unknown().check(z.refine((position) => JSON.stringify(position)?.length <= MAX_POSITION)),
    complete: z.boolean(),
  }),
  events: z.null(),
  send: delivery,
  reconcile: delivery,
};

export type ProviderAnswer<Method extends keyof typeof ANSWERS> = z.output<(typeof ANSWERS)[Method]>;
