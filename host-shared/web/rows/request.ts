// What `web.extract` takes. The schema is also the MCP tool's, so every word costs tokens.

import * as z from "zod/mini";
import { MAX_PAGES, observeRequest, parse } from "../actions/requests.ts";

const { budget, session, format } = observeRequest.shape;
const text = (description: string): z.ZodMiniOptional<z.ZodMiniString<string>> =>
  z.optional(z.string().check(z.describe(description)));

export const extractRequest = z.strictObject({
  in: text("Its ref, caption or heading"),
  columns: z.optional(z.array(z.string())),
  pages: z.optional(z.int().check(z.gte(1), z.lte(MAX_PAGES), z.describe("Most to read, default 1"))),
  file: text("Save as"),
  cursor: z.optional(z.string()),
  budget,
  session,
  format,
});

export type ExtractRequest = z.infer<typeof extractRequest>;

export const parseExtract = (given: unknown): ExtractRequest => parse(extractRequest, given);
