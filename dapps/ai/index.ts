/// <reference lib="es2024.string" />

import type { Context, Intent } from "counterfoil/dapp";
import { compileSchema } from "../../host-shared/runtime/sandbox/guest/schema.ts";
import {
  EXACT,
  type Intents,
  isCompound,
  isNegated,
  matchPhrases,
  type Proposal,
  partsOf,
  wholeNumber,
} from "../../host-shared/vault/say/phrases.ts";

type Payloads = { "ai.parse_intent": { text: string; intents: Intents } };
type Parsed = Proposal | { reason: string };

const UNCLEAR = { reason: "That matches nothing that is installed." };
const COURTESY = /^(?:(?:please|kindly|can you|could you|would you|i want to|i['’]d like to),? )+/i;
const SYNONYMS = new Map(
  Object.entries({
    transfer: "send",
    give: "pay",
    display: "show",
    view: "show",
    erase: "delete",
    "what's": "what is",
  }),
);
const INSTRUCTIONS =
  'Choose the one intent that the user asks for. Answer only with JSON, {"action": NAME, "payload": {...}}, ' +
  'whose payload fits its input schema, or with {"action": null}. Copy names and numbers exactly. The intents: ';

export async function run({ payload: { text, intents } }: Intent<Payloads>, ctx: Context): Promise<Parsed> {
  const match = matchPhrases(plainly(text), intents);
  if (match?.confidence !== EXACT) {
    if (isNegated(text)) return { reason: "That says what not to do, so nothing was done." };
    const isOneRequest = match && !/\d/.test(text);
    if (isCompound(plainly(text)) && !isOneRequest) return { reason: "Ask for one thing at a time." };
  }
  if (match) return checked(match, intents);
  if (partsOf(plainly(text)).some((word) => /^[-+.]?\d[\d.,]*[km]?$/i.test(word) && wholeNumber(word) === undefined)) {
    return { reason: "Write numbers whole and in full, such as 5000 or 5,000." };
  }
  // Every vault grants this dApp the model, so agents could otherwise spend the operator's calls through it.
  if (!text || ctx.identity.actor.role !== "operator") return UNCLEAR;

  try {
    const answer = await ctx.model.complete?.({ system: INSTRUCTIONS + JSON.stringify(intents), prompt: text });
    return readAnswer((answer as { text: string }).text, intents);
  } catch (error) {
    const { code, message } = error as { code?: string; message: string };
    if (code === "cancelled") throw error;
    return ["model_failed", "timeout", "limit_exceeded"].includes(code ?? "") ? { reason: message } : UNCLEAR;
  }
}

/** Without courtesies or a closing mark, and with a verb that the phrases use. */
function plainly(text: string): string {
  return text
    .replace(COURTESY, "")
    .replace(/[.?!]$/, "")
    .replace(/,? (?:please|thanks)$/i, "")
    .replace(/^\S+/, (verb) => SYNONYMS.get(verb.toLowerCase()) ?? verb)
    .replace(/^show me /i, "show ");
}

/** Models wrap their JSON in fences and remarks. */
function readAnswer(answer: string, intents: Intents): Parsed {
  try {
    const json = answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1);
    const { action, payload = {} } = JSON.parse(json, (_, value) => {
      if (typeof value === "number" && !Number.isSafeInteger(value)) throw new RangeError();
      return value;
    });
    return checked({ action, payload }, intents);
  } catch {
    return { reason: "The model's answer is not an intent in JSON with whole numbers." };
  }
}

function checked({ action, payload }: Proposal, intents: Intents): Parsed {
  if (typeof action !== "string" || !Object.hasOwn(intents, action)) return UNCLEAR;
  const mismatch = compileSchema({ type: "object", ...intents[action]?.input })(payload);
  if (!mismatch) return { action, payload };
  return { reason: `For ${action}, ${mismatch.path.slice(1) || "the payload"} ${mismatch.problem}.` };
}
