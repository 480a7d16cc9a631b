import type { MadeChange } from "../values/entry.ts";
import { shellWord } from "../values/shell-word.ts";
import type { Explanations } from "./error.ts";

const JSON_PROBLEMS: Record<string, string> = {
  float: "is not a whole number. Use a smaller unit, such as cents, or a string",
  range: "is beyond the safe integers (±9,007,199,254,740,991). Use a string",
  duplicate: "appears twice. Keep one",
  surrogate: "holds half of a surrogate pair. Cut text at whole characters, or call toWellFormed()",
  encoding: "is not UTF-8",
  depth: "nests more than 100 deep, or contains itself",
};

const MANIFEST_PROBLEMS: Record<string, string> = {
  name: "must be a letter followed by up to 63 letters, digits, dots, dashes and underscores",
  reserved: "starts with a prefix that the runtime keeps for itself. Choose another",
  capability:
    "is not a capability. Use storage.read, storage.write, identity, network.request, web, evidence, service.NAME, " +
    "or a name that starts with the dApp's id and a dot",
  undeclared: "is not among the manifest's capabilities",
  empty: "must declare at least one intent",
};

type JsonProblem = { path: string; problem: string; offset?: number; type?: string };
type Refusal = {
  dappId?: string;
  agent?: string;
  capabilities?: string[];
  action?: string;
  server?: string;
  tool?: string;
};

const quoted = (value: unknown): string => JSON.stringify(value) ?? "nothing";

function explainJson({ path, problem, offset, type }: JsonProblem): string {
  const where = problem === "depth" && path.length > 60 ? `${path.slice(0, 60)}…` : path || "The value";
  if (problem === "syntax") return `This is not JSON: it goes wrong at byte ${offset}${path ? `, in ${path}` : ""}.`;
  if (type === "undefined") return `${where} is undefined. Leave it out, or use null.`;
  if (type) return `${where} (${type}) has no JSON form. Use a string, a whole number, an array or a plain object.`;
  return `${where} ${JSON_PROBLEMS[problem]}.`;
}

function explainRefusal({ dappId, agent, capabilities = [], action, server, tool }: Refusal): string {
  if (server)
    return `A permit denies ${quoted(`${server}.${tool}`)} to this caller. The operator can see it: counterfoil permits`;
  if (action) return `Only the operator can run ${action}.`;
  const grantee = agent ? `--to-agent ${shellWord(agent)}` : dappId;
  const lacks = `${agent ? `The agent ${quoted(agent)}` : dappId} has not been granted ${capabilities.join(", ")}.`;
  return `${lacks} The operator can grant it: counterfoil grant ${grantee} ${capabilities.join(" ")}`;
}

function explainStale({ id, summary, made }: { id: string; summary: string; made: MadeChange[] }): string {
  const stale = `The run no longer asks for ${summary} as it did for approval ${id}, so nothing new was sent and ${id} is closed.`;
  if (made.length === 0)
    return `${stale} Run it again to ask for what it needs now. A page's request lapses when that page has gone.`;
  const changes = made.map(({ summary, operation }) => (operation ? `${summary} (step ${operation})` : summary));
  return `${stale} Already done, and not undone: ${changes.join("; ")}. A run with a new idempotency key would do that again, so check first.`;
}

const EFFECT_PROBLEMS: Record<string, string> = {
  dispatched: "is not the request that was written ahead for it",
  reused: "is marked as reused, but the earlier run had no such effect",
  caught: "had to end its run, and did not",
};

type Wait = { id: string; summary: string; origin?: string; why?: "acts" | "composed"; agent?: string };

function explainWait({ id, summary, origin = "", why, agent = "" }: Wait): string {
  const ask = `needs the operator's approval: counterfoil approve ${id}`;
  if (why === "acts") return `${summary} would be sent logged in, and its address says that it acts, so it ${ask}`;
  if (why !== "composed") return `${summary} ${ask}`;
  return (
    `${summary} ${ask}\nThis agent has read a logged-in page, and a URL that it wrote could carry that out. ` +
    `A page's own links need no approval. To open this origin: counterfoil allow ${shellWord(origin)} --to-agent ${shellWord(agent)}`
  );
}

export const kernelErrors = {
  invalid_json: explainJson,
  unknown_action: ({ action }: { action: string }) =>
    `There is no action ${quoted(action)}. To list those installed: counterfoil intents`,
  permission_required: explainRefusal,
  capability_undeclared: ({ dappId, capability }: { dappId: string; capability: string }) =>
    `${dappId} does not declare ${capability}. Add it to the capabilities in its manifest.`,
  unknown_capability: ({
    grantee,
    capability,
    possible,
  }: {
    grantee: string;
    capability: string;
    possible: string[];
  }) => `${grantee} cannot hold ${quoted(capability)}. It can hold: ${possible.join(", ") || "nothing"}.`,
  invalid_manifest: ({ path, reason, name }: { path: string; reason: string; name?: string }) =>
    `In the manifest, ${name === undefined ? path : `${quoted(name)} in ${path}`} ${MANIFEST_PROBLEMS[reason] ?? reason}.`,
  intent_taken: ({ action, dappId }: { action: string; dappId: string }) =>
    `${action} already belongs to ${dappId}. Rename the intent, or: counterfoil uninstall ${dappId}`,
  not_installed: ({ dappId }: { dappId: string }) => `No dApp has the id ${quoted(dappId)}.`,
  not_allowed: ({ origin }: { origin: string }) => `${origin} has no such allowance to remove.`,
  aborted: ({ action }: { action: string }) =>
    `A grant changed while ${action} was running, so its writes were discarded. Its effects are in the log.`,
  idempotency_conflict: ({ key, sequence }: { key: string; sequence: number }) =>
    `The idempotency key ${quoted(key)} was used for a different request in step ${sequence}. Use a new key.`,
  approval_required: explainWait,
  approval_closed: ({ id, status, restored }: { id: string; status: string; restored?: boolean }) => {
    if (restored)
      return `Approval ${id} was withdrawn, since the vault was restored or copied. Its request may have been sent after the backup, so check before you ask again.`;
    return status === "unknown" ? `There is no approval ${quoted(id)}.` : `Approval ${id} is ${status}.`;
  },
  approval_stale: explainStale,
  effect_mismatch: ({ effect, problem }: { effect: number; problem: string }) =>
    `Effect ${effect} ${EFFECT_PROBLEMS[problem]}.`,
  outcome_unknown: ({ summary, operation, because }: { summary: string; operation?: number; because?: string }) =>
    (because
      ? `${because}. ${summary} had been sent, and was not sent again. `
      : `${summary} (step ${operation}) may have been sent before the vault stopped, and was not sent again. `) +
    "Check whether it took effect before asking again.",
  entry_mismatch: ({ field, expected, found }: { field: string; expected: unknown; found?: unknown }) =>
    `${field} is ${quoted(found)}, but should be ${quoted(expected)}.`,
  entry_malformed: ({ what }: { what: string }) => `The entry ${what}.`,
  witness_missing: () => "The step touches state that the witness leaves out.",
  blob_missing: ({ hash }: { hash: string }) =>
    `The blob ${hash} is not there. It may have been pruned. If it is a dApp's code, install that again, or for a built-in: counterfoil repair`,
  blob_damaged: ({ hash }: { hash: string }) => `The blob ${hash} does not match its name.`,
} satisfies Explanations;
