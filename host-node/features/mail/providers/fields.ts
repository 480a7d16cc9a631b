// What the provider actions take. The catalog and the service share these.

import * as z from "zod/mini";
import { described, optional } from "../../../../host-shared/catalog/fields.ts";

export const providerName = described(z.string(), "The provider's name in this vault");
export const expectedHash = optional(z.string(), "Refuse the code unless it has this hash");
export const replace = optional(z.boolean(), "Take the place of the provider that has this name");

const texts = z.record(z.string(), z.string().check(z.minLength(1), z.maxLength(1 << 20)));

export const addFields = z.strictObject({
  name: providerName,
  path: optional(z.string(), "Its folder. Without one, it is the built-in mail provider"),
  hash: expectedHash,
  settings: z.optional(texts),
  secrets: z.optional(z.record(z.string(), z.string().check(z.minLength(1), z.maxLength(8192)))),
  folder: z.optional(z.string()),
  replace,
});
export const pinFields = z.strictObject({ name: providerName, hash: expectedHash });
export const removeFields = z.strictObject({ name: providerName });
