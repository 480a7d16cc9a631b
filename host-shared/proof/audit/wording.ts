// What a feature tells the timeline, the account of a step and the approval cards. None of those knows any feature.

import { unpackJson } from "../../base/values/any-json.ts";
import type { Effect } from "../../base/values/entry.ts";
import { printable } from "../../base/values/printable.ts";
import type { RequestDetail } from "../../base/values/sealed-request.ts";
import type { Happening } from "./event.ts";
import { at, type Loose, toJson, word } from "./loose-json.ts";
import { describeRequest } from "./request-review.ts";

/** One feature's words. Its errors' words come from `defineErrors`, which its entry must load. */
export type Wording = {
  /**
   * What one call to its services did, or undefined where the usual words fit. An export can hold any shape of
   * request and answer. `lost` stands for an answer that cannot be read.
   */
  events?(effect: Effect, answer: Loose, lost?: string): Happening[] | undefined;
  /** Returns true for an action of its own that changes nothing. */
  onlyReads?(action: string): boolean;
  /** By the `kind` in a change's detail: the exact request, safe to print. Only an approval card passes `digest`. */
  requests?: Record<string, (detail: Loose, digest?: string) => string>;
  deliveries?: DeliveryRule[];
};

/** A change that its feature sends by itself once it is approved, and whose outcome only a third party knows. */
export type DeliveryRule = {
  action: string;
  /** What lets it go without an approval. It finishes the words "sent under". */
  standing: string;
  /** The one error that means that it surely did not arrive. After any other, its outcome is unknown. */
  failedCode: string;
  /** The action that asks again about an unknown outcome. Its payload's `operation` is the step that dispatched it. */
  recheckAction: string;
};

/** Returns a change's exact request in words, or undefined if its kind has none. */
export function describeChange(wordings: Wording[], detail: Loose, digest?: string): string | undefined {
  const { kind } = Object(detail);
  if (kind === "http") return describeRequest(detail as RequestDetail);
  if (kind === "service" && at(detail, "action")) return describeServiceCall(detail);
  if (typeof kind !== "string") return undefined;
  return wordings.find(({ requests = {} }) => Object.hasOwn(requests, kind))?.requests?.[kind]?.(detail, digest);
}

function describeServiceCall(detail: Loose): string {
  const request = toJson(unpackJson(at(detail, "request") ?? null), 2);
  return `${word(at(detail, "action"))} ${request}`.split("\n").map(printable).join("\n");
}

export const deliveryRuleOf = (wordings: Wording[], action: unknown): DeliveryRule | undefined =>
  wordings.flatMap(({ deliveries = [] }) => deliveries).find((rule) => rule.action === action);
