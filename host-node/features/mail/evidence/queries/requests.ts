// What can be asked of evidence. The catalog lists these schemas, and the service checks against them.

import * as z from "zod/mini";
import { described, optional } from "../../../../../host-shared/catalog/fields.ts";
import { MAX_BUDGET } from "../../../../../host-shared/web/observe/contract.ts";

/** The least that holds one result. */
const MIN_BUDGET = 150;
const MAX_QUERY = 1000;
const MAX_LIMIT = 1000;

const words = z.string().check(z.minLength(1), z.maxLength(MAX_QUERY));
const budget = z.optional(z.int().check(z.gte(MIN_BUDGET), z.lte(MAX_BUDGET)));
const paging = {
  limit: z.optional(z.int().check(z.gte(1), z.lte(MAX_LIMIT))),
  cursor: z.optional(z.string()),
  budget,
};

const mailFilters = {
  conversation: z.optional(z.string()),
  person: z.optional(z.string()),
  direction: z.optional(z.enum(["in", "out"])),
  since: optional(z.string(), "2027-01-05 or 7d"),
  until: z.optional(z.string()),
};

export const resolveRequest = z.strictObject({
  query: words,
  kind: z.optional(z.enum(["person", "conversation"])),
  budget,
});

export const recallRequest = z.strictObject({
  ...mailFilters,
  order: z.optional(z.enum(["newest", "oldest"])),
  ...paging,
});

export const searchRequest = z.strictObject({
  query: optional(words, 'All must match: word, "a phrase", prefix*'),
  kind: z.optional(z.enum(["message", "page"])),
  ...mailFilters,
  ...paging,
});

export const contextRequest = z.strictObject({
  citation: z.string(),
  offset: z.optional(z.int().check(z.gte(0))),
  around: optional(z.int().check(z.gte(0), z.lte(MAX_LIMIT)), "Messages on each side"),
  budget,
});

export const attachmentsRequest = z.strictObject({
  citation: z.optional(z.string()),
  name: z.optional(words),
  ...paging,
});

export const exportRequest = z.strictObject({
  citation: described(z.string(), "An attachment"),
  file: optional(z.string(), "In the downloads folder"),
});

export type MailFilters = Pick<z.output<typeof recallRequest>, keyof typeof mailFilters>;
