import type { JsonObject } from "../values/json.ts";
import { quote } from "../values/label.ts";
import type { Explanations } from "./error.ts";

/** A unit that an action might have meant. What it lies `in`, or else where it leads `to`, tells it from the others. */
export type Candidate = { ref: string; role: string; name: string; in?: string; to?: string };

/** How an action named its target. */
export type NamedTarget = { name?: string; in?: string };

/** What became of the batch that an action failed in. It is `data.batch` in the action's own error. */
export type BatchOutcome = {
  /** The failed action's index. */
  at: number;
  do: string;
  /** Each action's outcome, in order. */
  results: JsonObject[];
  /** The actions whose requests were answered. */
  sent?: number[];
  /** The actions that were done and then taken back, so that the same batch can be sent again. */
  undone?: number[];
  /** Set if the batch goes on by itself once it is approved. */
  waits?: true;
  /** Why the browser could not be tried. */
  hint?: string;
  /** The session's state now, if it has a page. */
  state?: string;
  /** What changed, if the batch had an effect on the page. */
  observation?: JsonObject;
};

const wanted = (target: NamedTarget): string =>
  [target.name && `named ${quote(target.name)}`, target.in && `in ${quote(target.in)}`].filter(Boolean).join(" ");

function described({ ref, role, name, in: context, to }: Candidate): string {
  return `${ref} ${role} ${quote(name)}${context ? ` in ${quote(context)}` : ""}${to ? ` to ${quote(to)}` : ""}`;
}

const list = (candidates: Candidate[]): string => candidates.map(described).join("; ");

export const actionErrors = {
  /** `absent` says that the page does not hold the text of `in` at all. */
  missing_target: (data: NamedTarget & { do: string; absent?: true; near: Candidate[] }) => {
    if (data.absent)
      return `The page does not hold the text ${quote(data.in ?? "")}. Observe it with that as the goal.`;
    const advice = data.near.length > 0 ? `Nearest: ${list(data.near)}.` : "Observe the page with that as the goal.";
    return `There is nothing ${wanted(data)} to ${data.do}. ${advice}`;
  },
  ambiguous_target: (data: NamedTarget & { candidates: Candidate[]; count: number }) => {
    const more = data.count - data.candidates.length;
    const choices = `${list(data.candidates)}${more > 0 ? `; and ${more} more` : ""}`;
    return `${data.count} targets are ${wanted(data)}: ${choices}. Give a ref, or narrow it with "${data.in ? "name" : "in"}".`;
  },
  /** Either a `state` prevents it, or the target `takes` other actions. */
  not_actionable: (data: { do: string; target: Candidate; state?: string; takes: string[] }) => {
    const takes = data.takes.length > 0 ? `takes ${data.takes.join(" or ")}` : "takes no action";
    return `Cannot ${data.do} ${described(data.target)}: it ${data.state ? `is ${data.state}` : takes}.`;
  },
  expectation_failed: ({ text }: { text: string }) => `The page does not show ${quote(text)}.`,
  typed_text_lost: ({ fields }: { fields: string[] }) =>
    `The page moved to the browser, where the text typed in ${fields.map(quote).join(", ")} could not be put back. Fill it again.`,
  replace_mismatch: ({ count }: { count: number }) =>
    count === 0
      ? 'The field does not hold the text in "old". Observe within its ref, and copy the text exactly.'
      : `The field holds the text in "old" ${count} times. Add the words around it, so that it fits one place.`,
  secret_required: ({ parameter }: { parameter?: string }) =>
    parameter === undefined
      ? "A dApp's requests are recorded, so it gives a password, code, card or key only as a secret's name. " +
        "The operator can store one: counterfoil secret set NAME --origin ORIGIN --field KIND"
      : `A dApp's requests are recorded, so ${quote(parameter)} cannot hold a credential. Write secret:NAME as its value. ` +
        "The operator can store it: counterfoil secret set NAME --origin ORIGIN --field any",
  not_submitted: ({ reason }: { reason: string }) => `Nothing was submitted. ${reason}`,
  not_repeatable: ({ url }: { url: string }) =>
    `That page answered a submission, which is never sent twice. To fetch its address afresh, navigate to ${quote(url)}.`,
  no_history: () => "There is no earlier page in this session. Navigate to a URL instead.",
} satisfies Explanations;

const PROGRESS: Record<string, string> = {
  not_started: "request not started",
  sent: "request sent, with no answer",
  completed: "request completed",
};

export const BATCH_REFUSED = `No action was done: ${PROGRESS.not_started}.`;

function retryAdvice({ results, waits }: BatchOutcome, progress: string, retryable: boolean): string {
  if (waits) return "Once it is approved, the batch goes on from there.";
  if (retryable) return "Safe to retry.";
  if (progress !== "not_started") return "It may have taken effect: check before retrying.";
  return results.some(({ outcome }) => outcome === "ok") ? "" : "A retry alone will not help.";
}

/** Counts from 1, and joins neighbours: "1-3, 5". */
function numbered(indexes: number[]): string {
  const runs = indexes.filter((index, at) => indexes[at - 1] !== index - 1);
  const ends = indexes.filter((index, at) => indexes[at + 1] !== index + 1);
  return runs
    .map((first, at) => (first === ends[at] ? first + 1 : `${first + 1}-${(ends[at] as number) + 1}`))
    .join(", ");
}

/** Says of every action whether it stands or must be sent again. */
function account({ at, results, sent = [], undone = [], waits }: BatchOutcome, mayHaveWorked: boolean): string[] {
  if (results.length === 1) return [];
  const all = results.map((_, index) => index);
  const done = all.filter((index) => results[index]?.outcome === "ok");
  const left = all.filter((index) => !done.includes(index) && !(index === at && mayHaveWorked));
  const lists: [string, number[]][] = [
    ["Done", done],
    ["Requests were sent by", sent],
    ["Taken back", waits ? [] : undone],
    [mayHaveWorked ? "Not run" : "To send again", waits ? [] : left],
  ];
  return lists.flatMap(([words, indexes]) => (indexes.length > 0 ? `${words}: ${numbered(indexes)}.` : []));
}

/** The lines that follow an action's own message: how far it got, whether to retry, and where the session now is. */
export function explainBatch(data: { batch: BatchOutcome; progress: string; retryable: boolean }): string {
  const { batch, progress, retryable } = data;
  const { at, do: verb, results, state, observation } = batch;
  const summary = [
    `Action ${at + 1} of ${results.length} (${verb}) failed: ${PROGRESS[progress]}.`,
    retryAdvice(batch, progress, retryable),
    ...account(batch, progress !== "not_started" && !retryable),
    !observation && state && `The page is unchanged: state=${state}`,
  ];
  const shown = observation && ("units" in observation ? JSON.stringify(observation) : observation.text);
  return [summary.filter(Boolean).join(" "), batch.hint, shown].filter(Boolean).join("\n");
}
