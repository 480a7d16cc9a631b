import * as z from "zod/mini";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import type { ToolRequest } from "../../../host-shared/catalog/dispatch/call.ts";
import type { Reply } from "../../../host-shared/catalog/envelope.ts";
import { checkInput } from "../../../host-shared/catalog/fields.ts";
import { readAddress } from "../../toolkit/client/address.ts";
import type { Client } from "../../toolkit/client/client.ts";
import { features } from "../features.ts";
import { refusal } from "./gate.ts";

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
  "step.show",
  ...features.flatMap(({ consoleTools = [] }) => consoleTools),
];

const call = z.strictObject({
  entry: z.string(),
  input: z.optional(z.record(z.string(), z.unknown())),
  typed: z.optional(z.strictObject({ payload: z.string() })),
});

/** Passes one of the page's calls to the daemon. */
export async function relay(body: unknown, { vault, client, decider }: Relay): Promise<Reply> {
  const request = checkInput(call, body as object) as ToolRequest;
  if (!TOOLS.includes(request.entry)) throw refusal(403, "permission_required", "The console has no such call.");
  // The page asks every second, which must not undo `daemon stop` or get in the way of `repair`.
  if (request.entry === "daemon.status" && !readAddress(vault)) return { ok: true, data: { running: false } };
  if (request.entry !== "approval.decide") return client.call(request);
  if (decider === undefined) {
    const message = "This console was started through a pipe or a script, so it cannot decide. Start it at a terminal.";
    throw new CounterfoilError("terminal_required", message);
  }
  return client.call({ ...request, input: { ...request.input, by: decider } });
}
