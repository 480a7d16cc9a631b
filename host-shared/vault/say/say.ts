import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import type { Json, JsonObject } from "../../base/values/json.ts";
import type { InstalledDApp } from "../../base/values/manifest.ts";
import type { RunOptions } from "../../runtime/pipeline/intent-request.ts";
import type { Step } from "../../runtime/pipeline/step.ts";
import { type Intents, matchPhrases, type Proposal, partsOf, slotOf } from "./phrases.ts";
import { suggest } from "./suggest.ts";

/** The part of a vault that is needed to understand a text and act on it. */
type IntentRunner = {
  run<Result = Json>(action: string, payload: unknown, options?: RunOptions): Promise<Step<Result>>;
  dapps(): InstalledDApp[];
};

type Unclear = { status: "unclear"; reason: string; suggestions: string[] };

/** After `confirm`, the intent has not run. To accept it, pass it to `vault.run` as it is. */
export type Said = { status: "done"; intent: Proposal; step: Step } | { status: "confirm"; intent: Proposal } | Unclear;
export type Interpretation = { status: "sure"; intent: Proposal } | Exclude<Said, { status: "done" }>;

const FAST_CONFIDENCE = 85;
const MAX_TEXT = 10_000;
const PARSER = "ai.parse_intent";
const MACHINERY = [PARSER, "ui.planner"];
const READING = ["storage.read", "storage.list", "identity"];

export async function say(vault: IntentRunner, text: string, options?: RunOptions): Promise<Said> {
  const meaning = await interpret(vault, text, options);
  if (meaning.status !== "sure") return meaning;
  const { intent } = meaning;
  return { status: "done", intent, step: await vault.run(intent.action, intent.payload, options) };
}

export async function interpret(vault: IntentRunner, given: string, options?: RunOptions): Promise<Interpretation> {
  if (typeof given !== "string") throw failure("invalid_input", { path: "text", problem: "must be a string" });
  if (given.length > MAX_TEXT)
    throw failure("limit_exceeded", { what: "The text", limit: MAX_TEXT, unit: "characters" });
  const text = given.trim();
  const intents = installedIntents(vault);
  // The key belongs to the step that was asked for, and not to those that work out which it is.
  const preparing = { ...options, idempotencyKey: undefined };

  const match = matchPhrases(text, intents);
  const isSure = match !== undefined && match.confidence >= FAST_CONFIDENCE;
  const parsed = isSure
    ? match
    : (await vault.run<Proposal | { reason: string }>(PARSER, { text, intents }, preparing)).result;
  // The parser can be replaced, so it is not trusted to stay among the installed intents.
  if ("reason" in parsed || !Object.hasOwn(intents, parsed.action)) {
    const reason = "reason" in parsed ? parsed.reason : "No installed dApp does that.";
    return { status: "unclear", reason, suggestions: suggest(text, intents) };
  }

  const { examples = [], requires = [] } = intents[parsed.action] ?? {};
  const meaning = await withContacts(vault, parsed, examples, preparing);
  if (meaning.status === "unclear") return meaning;
  const onlyReads = requires.every((capability) => READING.includes(capability));
  return { status: onlyReads || (isSure && meaning.status === "sure") ? "sure" : "confirm", intent: meaning.intent };
}

/** Here `requires` is all that an intent could do. A manifest's own list does not bound that: it is only checked first. */
function installedIntents(vault: IntentRunner): Intents {
  const dapps = vault.dapps().filter(({ manifest }) => !MACHINERY.includes(manifest.id));
  return Object.fromEntries(
    dapps.flatMap(({ manifest, builtIn }) =>
      Object.entries(manifest.intents).map(([action, { description = "", input = {}, examples = [], requires }]) => [
        action,
        { description, input, examples, requires: (builtIn ? requires : undefined) ?? manifest.capabilities },
      ]),
    ),
  );
}

/** Swaps each name in a `{field:contact.DETAIL}` slot for that detail, in a step of its own. */
async function withContacts(
  vault: IntentRunner,
  { action, payload }: Proposal,
  examples: string[],
  options: RunOptions,
): Promise<Interpretation> {
  const slots = examples.flatMap(partsOf).map(slotOf);
  const details = new Map(slots.flatMap((slot) => (slot?.contactDetail ? [[slot.field, slot.contactDetail]] : [])));
  const resolved = { ...payload };
  let isSure = true;
  for (const [field, detail] of details) {
    const name = payload[field];
    if (typeof name !== "string") continue;
    try {
      const contact = (await vault.run<JsonObject>("contacts.resolve", { name }, options)).result;
      const value = contact[detail];
      if (typeof value !== "string") return { status: "unclear", reason: `${name} has no ${detail}.`, suggestions: [] };
      resolved[field] = value;
      isSure &&= isWholeWordsOf(name, String(contact.name));
    } catch (error) {
      if (!(error instanceof CounterfoilError && error.code.startsWith("contacts."))) throw error;
      return { status: "unclear", reason: error.message, suggestions: [] };
    }
  }
  return { status: isSure ? "sure" : "confirm", intent: { action, payload: resolved } };
}

/** "Ann" finds Mary-Ann, but may mean somebody who is not a contact. */
function isWholeWordsOf(typed: string, name: string): boolean {
  const words = partsOf(name.toLowerCase());
  return partsOf(typed.toLowerCase()).every((word) => words.includes(word));
}
