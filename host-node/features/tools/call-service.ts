import { createHmac } from "node:crypto";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { invalidInput } from "../../../host-shared/base/errors/failure.ts";
import type { PrivateStore } from "../../../host-shared/base/ports.ts";
import { PrivateRecord } from "../../../host-shared/base/private-record.ts";
import { untilAborted } from "../../../host-shared/base/until-aborted.ts";
import { unpackJson } from "../../../host-shared/base/values/any-json.ts";
import { isObject, type Json, type JsonObject } from "../../../host-shared/base/values/json.ts";
import { failure } from "../../../host-shared/features/tools/errors.ts";
import { sayCall } from "../../../host-shared/features/tools/index.ts";
import type { EffectScope, Service, ServiceCall } from "../../../host-shared/runtime/pipeline/service.ts";
import { parseExactly, sortedJson, stringifyExactly } from "../../toolkit/json-rpc/exact-numbers.ts";
import type { ServerConnection } from "./connection/connection.ts";
import { differenceOf } from "./registry/difference.ts";
import type { Registration } from "./registry/registration.ts";
import type { Servers } from "./servers.ts";

/** How many calls' arguments are kept privately, for those that wait for an approval. */
const MAX_KEPT = 100;

/** `arguments` is JSON text. If it held a credential, that is concealed, and `kept` names the text as it came. */
type RecordedCall = { server: string; tool: string; arguments: string; kept?: string };

/** Tells nothing of a credential in the text. */
const keyedHash = ({ id }: Registration, text: string): string => createHmac("sha256", id).update(text).digest("hex");

/** Serves `server.call`, which takes `{server, tool, arguments}` and answers with the server's result as `{json}`. */
export async function createCallService(servers: Servers, store: PrivateStore): Promise<Service> {
  const record = new PrivateRecord<[string, string][]>(store, "server-arguments");
  const kept = new Map(await record.load());

  async function conceal({ request }: ServiceCall): Promise<Json> {
    const { server: name = null, tool = null, arguments: given = {} } = Object(unpackJson(request));
    const server = servers.find(name);
    const text = argumentsText(given);
    const call = { server: name, tool, arguments: servers.credentialsOf(server).inJson(text) };
    if (!server || call.arguments === text) return call;
    const key = keyedHash(server, text);
    kept.delete(key);
    kept.set(key, text);
    for (const old of [...kept.keys()].slice(0, -MAX_KEPT)) kept.delete(old);
    await record.save([...kept]);
    return { ...call, kept: key };
  }

  async function perform({ request, connection: caller }: ServiceCall, scope: EffectScope): Promise<Json> {
    const call = request as RecordedCall;
    const server = servers.get(call.server);
    if (typeof call.tool !== "string") throw invalidInput("tool", "must be a tool's name");
    const text = call.kept ? kept.get(call.kept) : call.arguments;
    if (text === undefined) throw invalidInput("arguments", "held a credential and are no longer kept. Call again");
    const { signal } = scope;
    const permit = { server: server.name, tool: call.tool };
    scope.decide(permit);

    const connection = await untilAborted(servers.connect(server), signal);
    const [pinned, offered] = [server.tools, await untilAborted(connection.tools(), signal)].map((tools) =>
      tools.find(({ name }) => name === call.tool),
    );
    if (!offered)
      throw failure("not_found", { what: `tool ${JSON.stringify(call.tool)} at the server ${server.name}` });
    const difference = differenceOf(pinned, offered);
    const isChanged = difference.length > 0;
    const asks = scope.decide(permit) === "ask" || isChanged;
    const isReadOnly = server.readOnly.includes(call.tool) && !isChanged;
    const summary = `${sayCall(request)}${isChanged ? `, whose tool ${pinned ? "has changed" : "is new"},` : ""}`;

    const dispatched =
      asks || scope.approved || !isReadOnly
        ? await scope.dispatch({
            digest: keyedHash(server, JSON.stringify([(isChanged ? offered : pinned)?.definition, sortedJson(text)])),
            summary,
            detail: { kind: "tool", ...permit, arguments: indented(call.arguments), difference },
            needsApproval: isChanged || undefined,
            permit,
          })
        : undefined;
    const send = async (over: ServerConnection): Promise<string> => {
      if (!over.isRunning) throw over.failure(true);
      return over.call(call.tool, text, { signal, onProgress: caller?.onProgress });
    };
    // A remote server forgets idle sessions. A call that it turned away goes again in a new one, to the same tool.
    const sendAgain = async (error: unknown): Promise<string> => {
      if (!isUnsent(error)) throw error;
      const next = await servers.connect(server);
      const tools = await untilAborted(next.tools(), signal).catch(() => []);
      if (!tools.some(({ definition }) => definition === offered.definition)) throw error;
      return send(next);
    };
    if (signal.aborted) dispatched?.neverLeft();
    signal.throwIfAborted();
    try {
      return { json: await send(connection).catch(sendAgain) };
    } catch (error) {
      const data = problemOf(error, server.name);
      if (!data) throw error;
      if (data.unsent) dispatched?.neverLeft();
      if (isReadOnly || data.unsent) throw failure("server_failed", data);
      throw failure("outcome_unknown", { summary, because: `The server ${data.server} ${data.problem}` });
    }
  }

  return { takesAnyJson: true, conceal, perform, close: () => servers.close() };
}

/** Why a call that was sent got no answer, unless its caller gave up on it. */
function problemOf(error: unknown, server: string): JsonObject | undefined {
  if (!(error instanceof CounterfoilError)) return undefined;
  if (error.code === "timeout") return { server, problem: `timed out: it did not answer within ${error.data.ms} ms` };
  return error.code === "server_failed" ? error.data : undefined;
}

const isUnsent = (error: unknown): boolean => error instanceof CounterfoilError && error.data.unsent === true;

const indented = (json: string): string => stringifyExactly(parseExactly(json), 2);

/** Text is written afresh, so that a key which it holds twice cannot show one value and send another. */
function argumentsText(given: Json): string {
  try {
    const value = typeof given === "string" ? parseExactly(given) : given;
    if (isObject(value)) return stringifyExactly(value);
  } catch {}
  throw invalidInput("arguments", "must be a JSON object, or its text");
}
