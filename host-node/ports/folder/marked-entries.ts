// What the stores' marks need to know of an entry.

import { hash } from "node:crypto";
import type { KeyedChange, Narrowing } from "../../../host-shared/base/ports.ts";
import type { Entry } from "../../../host-shared/base/values/entry.ts";
import { type Bytes, decodeJson } from "../../../host-shared/base/values/json.ts";
import type { RecordedChange } from "../../../host-shared/runtime/pipeline/approvals.ts";
import { restrictionsOf } from "./set-aside.ts";

/** An entry's members are sorted, so it starts with its action. */
const DISPATCHED = Buffer.from('{"input":{"action":"system.dispatched"');
const SYSTEM = Buffer.from('{"input":{"action":"system.');
const NARROWING = /^(revoke|disallow|uninstall|allow|install|restrict|permit|unpermit)"/;

/** Tells an entry from any other. Its end is enough, since that is its signature. */
export const fingerprintOf = (entry?: Bytes): string => (entry ? hash("sha1", entry.subarray(-200)) : "");

/** Returns true if the release that wrote the entry keeps a mark, as all do that run rules 2 or later. */
export function keepsMarks(entry: Bytes): boolean {
  try {
    return decodeJson<Entry>(entry).input.runtime.rules > 1;
  } catch {
    return false;
  }
}

/** The change that the entry writes ahead, if its run has an idempotency key. */
export function keyedChangeIn(bytes: Bytes): KeyedChange[] {
  if (!DISPATCHED.equals(bytes.subarray(0, DISPATCHED.length))) return [];
  const { input, receipt } = decodeJson<Entry>(bytes);
  const { action, digest, idempotencyKey } = (input.payload as RecordedChange).run ?? {};
  if (idempotencyKey === undefined) return [];
  return [{ operation: receipt.sequence, actor: input.actor, run: { action, digest, idempotencyKey } }];
}

/** What the entry took away, if it may have narrowed what is allowed. */
export function narrowingIn(bytes: Bytes): Narrowing[] {
  if (!SYSTEM.equals(bytes.subarray(0, SYSTEM.length))) return [];
  if (!NARROWING.test(String.fromCharCode(...bytes.subarray(SYSTEM.length, SYSTEM.length + 10)))) return [];
  const entry = decodeJson<Entry>(bytes);
  const step = entry.receipt.sequence;
  const owed = restrictionsOf(entry, step) as Narrowing["owed"];
  return owed.length > 0 ? [{ step, name: fingerprintOf(bytes), owed }] : [];
}
