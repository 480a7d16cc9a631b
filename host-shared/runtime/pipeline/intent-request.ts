import type { Bound } from "../../base/bound.ts";
import { failure } from "../../base/errors/failure.ts";
import { strictJson } from "../../base/strict-json.ts";
import type { Actor } from "../../base/values/entry.ts";
import type { Json } from "../../base/values/json.ts";
import type { StampedIntent } from "../kernel/kernel.ts";
import type { ClientWindow } from "./service.ts";

/** The kernel's limit, met here first so that a huge payload is neither copied nor given to the kernel. */
const PAYLOAD: Bound = { what: "The payload", limit: 4 << 20 };
const LONGEST_NAME = 1024;

export type RunOptions = {
  /** The operator, unless this names an agent. Any string is an agent's name, so that no name can gain a role. */
  actor?: Actor | string | { agent: string } | { name: string } | undefined;
  /** A repeat with the same key returns the first outcome and runs nothing. */
  idempotencyKey?: string | undefined;
  signal?: AbortSignal | undefined;
  /** After this long, the run's effects time out. Two minutes by default. */
  deadlineMs?: number | undefined;
  /** Gives the calls that share this `id` a default tab of their own, which goes when `closed` fires. */
  connection?: ClientWindow | undefined;
};

/** @internal An intent as a caller gives it. The pipeline adds its time and seed when its turn comes. */
export type IntentRequest<Payload = unknown> = Omit<
  StampedIntent,
  "payload" | "time" | "seed" | "rules" | "retries"
> & {
  payload: Payload;
  signal?: AbortSignal;
  deadlineMs?: number;
  connection?: ClientWindow;
  /** The payload comes from the log, so there is nothing left in it to conceal. */
  concealed?: true;
  /** The id of the approval that the caller takes up by name. */
  resumes?: string;
};

/** @internal Checks a request's form and copies it, since the caller may change the payload while the intent waits. */
export function checkedCopy(request: IntentRequest): IntentRequest<Json> {
  checkNames(request);
  return { ...request, payload: JSON.parse(strictJson(request.payload, PAYLOAD, "payload")) };
}

/** The kernel has the exact limits. A name far past them is not copied, quoted in an error, or taken for a large payload. */
function checkNames({ action, actor, idempotencyKey }: IntentRequest): void {
  for (const [path, name] of Object.entries({ action, actor: actor?.name, idempotencyKey })) {
    if (name && name.length > LONGEST_NAME) throw failure("invalid_input", { path, problem: "is far too long" });
  }
}
