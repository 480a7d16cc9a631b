import * as z from "zod/mini";
import { BoundedMap } from "../../../host-shared/base/bounded-map.ts";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import type { ToolRequest } from "../../../host-shared/catalog/dispatch/call.ts";
import type { Reply } from "../../../host-shared/catalog/envelope.ts";
import { checkInput } from "../../../host-shared/catalog/fields.ts";
import { readAddress } from "../../toolkit/client/address.ts";
import type { Client } from "../../toolkit/client/client.ts";
import { features } from "../features.ts";
import { refusal } from "./gate.ts";
import { READINGS, readHistory, stoppedStatus } from "./history.ts";

export type Relay = {
  vault: string;
  /** The operator's. */
  client: Client;
  /** The name under which decisions are logged. Without one, the page cannot decide. */
  decider?: string;
};

/** All that the page calls. */
const TOOLS = [
  "approval.decide",
  "approval.list",
  "capability.grant",
  "capability.list",
  "capability.revoke",
  "daemon.status",
  "dapp.list",
  "intent.run",
  "operation.wait",
  "origin.allow",
  "origin.disallow",
  "origin.list",
  "say.interpret",
  "step.list",
  ...features.flatMap(({ consoleTools = [] }) => consoleTools),
];

/** What the page asks for by itself, as it polls and scrolls. */
const PASSIVE = /\.(list|page|show|status)$/;
const REMEMBERED_CALLS = 256;

const call = z.strictObject({
  id: z.optional(z.string().check(z.maxLength(64))),
  entry: z.string(),
  input: z.optional(z.record(z.string(), z.unknown())),
  typed: z.optional(z.strictObject({ payload: z.string() })),
});

/** Passes the page's calls to the daemon. One that comes again under its `id` gets the first one's answer. */
export function relayFor(options: Relay): (body: unknown) => Promise<Reply> {
  const answers = new BoundedMap<Promise<Reply>>(REMEMBERED_CALLS);
  return (body) => {
    const { id, ...request } = checkInput(call, body as object) as ToolRequest & { id?: string };
    if (id === undefined || PASSIVE.test(request.entry)) return relay(request, options);
    const answer = answers.get(id) ?? relay(request, options);
    answers.set(id, answer);
    return answer;
  };
}

async function relay(request: ToolRequest, { vault, client, decider }: Relay): Promise<Reply> {
  const reading = READINGS.get(request.entry);
  if (reading) return readHistory(vault, reading, request.input);
  if (!TOOLS.includes(request.entry)) throw refusal(403, "permission_required", "The console has no such call.");
  // Looking must not undo `daemon stop` or get in the way of `repair`.
  if (PASSIVE.test(request.entry) && !readAddress(vault)) {
    if (request.entry === "daemon.status") return readHistory(vault, stoppedStatus);
    throw new CounterfoilError("daemon_stopped", "The daemon has stopped. Your next command starts it.");
  }
  if (request.entry !== "approval.decide") return client.call(request);
  if (decider === undefined) {
    const message = "This console was started through a pipe or a script, so it cannot decide. Start it at a terminal.";
    throw new CounterfoilError("terminal_required", message);
  }
  return client.call({ ...request, input: { ...request.input, by: decider } });
}
