// How each step changes the state. Running and recovering both go through here, so they cannot differ.

import type { Entry } from "../../../../host-shared/base/values/entry.ts";
import type { Hash, JsonObject } from "../../../../host-shared/base/values/json.ts";
import { MODES, type ReplyMode } from "../../../../host-shared/features/mail/reply-modes.ts";
import type { RecordedChange } from "../../../../host-shared/runtime/pipeline/approvals.ts";
import { isRestoreNote } from "../../../../host-shared/vault/restore.ts";
import {
  type Collected,
  DAY_MS,
  isAllowed,
  isUnsent,
  RESTORED,
  type ReplyRules,
  type ReplyState,
  type Round,
  type Status,
} from "./state.ts";

const KEPT_AFTER_ENDING = 500;

/** Whether the entry changed the state. */
export function apply(state: ReplyState, entry: Entry): boolean {
  const { receipt, input, outcome } = entry;
  const transition = ("error" in outcome ? AFTER_FAILURE : AFTER_SUCCESS).get(receipt.intent);
  // A call from outside the runtime is refused, and must not count as one of its tries.
  if (!transition || input.actor.role !== "operator" || input.effects[0]?.error === "reply_internal") return false;
  const named = (input.payload as JsonObject | null)?.round;
  const move: Step["move"] = (round, status, more) => {
    if (round) Object.assign(round, { status, step: receipt.sequence, why: undefined, setback: undefined, ...more });
  };
  const round = state.rounds.find(({ id }) => id === named);
  transition(input.payload as never, { state, entry, round, move });
  return true;
}

type Step = {
  state: ReplyState;
  entry: Entry;
  /** The one that the payload names. */
  round?: Round;
  move(round: Round | undefined, status: Status, more?: Partial<Round>): void;
};
type Transition = (payload: never, step: Step) => void;

function arm(rules: ReplyRules, step: Step): void {
  const { state, entry, move } = step;
  state.armed = { ...rules, time: entry.receipt.timestamp };
  state.isRestored = undefined;
  state.cursor = entry.receipt.sequence;
  leaveLive(step);
  for (const round of state.rounds.filter(isUnsent)) {
    const isCovered = isAllowed(rules, round.sender) && rules.accounts.some(({ source }) => source === round.source);
    if (!isCovered) move(round, "dropped", { why: "its sender or account is no longer allowed" });
    else if (round.status === "drafting" && round.offer?.agent !== rules.agent) move(round, "collecting");
  }
}

function disarm(_: unknown, step: Step): void {
  step.state.armed = undefined;
  leaveLive(step);
  for (const round of step.state.rounds.filter(isUnsent)) step.move(round, "dropped", { why: "replies were disarmed" });
}

/** Since the backup, any round that could still be sent may have been, even a failed one after an edit. */
function restore(_: unknown, step: Step): void {
  if (!isRestoreNote(step.entry)) return;
  step.state.isRestored = true;
  leaveLive(step);
  for (const round of step.state.rounds.filter((each) => isUnsent(each) || each.status === "failed"))
    step.move(round, "dropped", { why: RESTORED });
}

function leaveLive(step: Step): void {
  if (step.state.mode === "live") changeMode({ mode: "review" }, step);
}

function changeMode({ mode }: { mode: ReplyMode }, { state, move }: Step): void {
  state.mode = mode;
  for (const round of state.rounds) {
    if (round.status !== "prepared" || !round.draft) continue;
    if (MODES.indexOf(mode) < MODES.indexOf(round.draft.mode)) round.draft.mode = mode;
    if (mode === "shadow") move(round, "shadow");
  }
}

function collect({ messages }: Collected, { state, entry, move }: Step): void {
  const { sequence: step, timestamp: collected } = entry.receipt;
  const find = (id?: string): Round | undefined => state.rounds.findLast((round) => round.id === id);
  for (const { round: id, stales, ...arrival } of messages) {
    move(find(stales), "stale", { why: `a newer message opened ${id}` });
    const joined = find(id);
    if (joined)
      move(joined, "collecting", { ...(arrival.time >= joined.time && arrival), arrived: arrival.arrived, collected });
    else {
      state.rounds.push({ ...arrival, id, status: "collecting", step, collected });
      state.opened++;
    }
    state.cursor = Math.max(state.cursor, arrival.arrived);
  }
  // The limits count what was sent within a day, so that is never forgotten.
  const ended = state.rounds.filter((round) => !isUnsent(round) && collected - (round.dispatch?.time ?? 0) > DAY_MS);
  const surplus = new Set(ended.slice(0, -KEPT_AFTER_ENDING));
  state.rounds = state.rounds.filter((round) => !surplus.has(round));
}

function prepare(
  { digest, mode, held }: { digest: Hash; mode: ReplyMode; held?: string },
  { entry, round, move }: Step,
): void {
  const draft = { digest, mode, held, blob: entry.input.effects[0]?.answer as Hash };
  move(round, mode === "shadow" ? "shadow" : "prepared", { draft, dispatch: undefined });
}

const preparedAs = (state: ReplyState, digest: unknown): Round | undefined =>
  state.rounds.find(({ status, draft }) => status === "prepared" && draft?.digest === digest);

const resultOf = ({ outcome }: Entry): JsonObject => (outcome as { result: JsonObject }).result;

function ask({ digest }: RecordedChange, { state, entry }: Step): void {
  const draft = preparedAs(state, digest)?.draft;
  if (draft) draft.approval = resultOf(entry).id as string;
}

function reject(_: unknown, { state, entry, move }: Step): void {
  move(preparedAs(state, resultOf(entry).digest), "rejected");
}

function dispatch({ digest }: RecordedChange, { state, entry, move }: Step): void {
  const { sequence: step, timestamp: time } = entry.receipt;
  move(preparedAs(state, digest), "dispatched", { dispatch: { step, time } });
}

function settle({ operation }: { operation: number }, { state, move }: Step): void {
  const round = state.rounds.find(({ dispatch }) => dispatch?.step === operation);
  move(round, "unknown", { why: "the daemon stopped while it was being sent" });
}

function setBack(_: unknown, { entry, round }: Step): void {
  const [effect] = entry.input.effects;
  if (!round || effect?.error === "cancelled") return;
  round.setback = { count: (round.setback?.count ?? 0) + 1, time: entry.receipt.timestamp, blob: effect?.answer };
}

/** Once it is dispatched, only the provider's word makes it `failed`. */
function failToDeliver(payload: unknown, step: Step): void {
  const { error, operations = [] } = step.entry.input.effects[0] ?? {};
  if (error === "approval_required" || error === "reply_held" || error === "reply_closed") return;
  if (error === "reply_failed") step.move(step.round, "failed");
  else if (operations.length > 0) step.move(step.round, "unknown");
  setBack(payload, step);
}

const complete: Transition = (_, { round, move }) => move(round, "completed");

const AFTER_SUCCESS = new Map<string, Transition>([
  ["reply.arm", arm],
  ["reply.disarm", disarm],
  ["reply.mode", changeMode],
  ["reply.collect", collect],
  [
    "reply.offer",
    ({ agent }: { agent: string }, { entry, round, move }) =>
      move(round, "drafting", { offer: { agent, step: entry.receipt.sequence } }),
  ],
  ["reply.prepare", prepare],
  ["reply.close", ({ status, why }: { status: Status; why: string }, { round, move }) => move(round, status, { why })],
  ["system.note", restore],
  ["system.ask", ask],
  ["system.reject", reject],
  ["system.withdraw", reject],
  ["system.dispatched", dispatch],
  ["system.settle", settle],
  ["reply.send", complete],
  ["reply.reconcile", complete],
]);

const AFTER_FAILURE = new Map<string, Transition>([
  ["reply.generate", setBack],
  ["reply.send", failToDeliver],
  ["reply.reconcile", failToDeliver],
]);
