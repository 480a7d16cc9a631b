// Records a request before it leaves, with what the operator is shown if it needs an approval.

import { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf } from "../../base/errors/failure.ts";
import { URL } from "../../base/text/url.ts";
import { fromUtf8 } from "../../base/values/json.ts";
import { maskPlaceholders } from "../../base/values/placeholder.ts";
import { printable } from "../../base/values/printable.ts";
import type { RequestDetail } from "../../base/values/sealed-request.ts";
import { withoutFragment } from "../../base/web-url.ts";
import type { Dispatched, EffectScope } from "../../runtime/pipeline/service.ts";
import type { WebRequest } from "../http/http.ts";
import type { PolicyDecision } from "../policy/origin-policy.ts";
import type { JarOwner } from "./network.ts";
import { requestDigest, sealRequest } from "./record.ts";

/** What the engine tells of a request, for whoever reviews it. */
export type ReviewContext = Pick<RequestDetail, "changes" | "path" | "note">;

const MAX_SUMMARY = 300;
const MAX_REVIEWED_BYTES = 100_000;

/** Resolves once the request is durable in the log and may be sent to `origin`. */
export async function writeAhead(
  { scope, caller }: { scope: Pick<EffectScope, "keep" | "dispatch">; caller: JarOwner },
  { request, origin, review }: { request: WebRequest; origin: string; review: ReviewContext },
  { isChange, why }: PolicyDecision,
): Promise<Dispatched> {
  const detail: RequestDetail = {
    ...review,
    kind: "http",
    reason: isChange ? "change" : "read",
    why,
    request: await sealRequest(request, (bytes) => scope.keep(bytes)),
    changes: request.form ? review.changes : [],
    text: bodyAsText(request),
  };
  // The path is recorded, so it is the one with placeholders.
  const url = Object.assign(new URL(origin), { pathname: new URL(request.url).pathname });
  try {
    return await scope.dispatch({
      digest: requestDigest(request, review.path),
      url,
      summary: summaryOf(request),
      detail,
    });
  } catch (error) {
    if (!why || !(error instanceof CounterfoilError) || error.code !== "approval_required") throw error;
    throw errorOf({ code: error.code, data: { ...error.data, why, agent: caller.actor.name } });
  }
}

function bodyAsText({ form, body }: WebRequest): string | undefined {
  const text = !form && body && body.length <= MAX_REVIEWED_BYTES ? fromUtf8(body) : undefined;
  return text?.includes("\ufffd") ? undefined : text;
}

function summaryOf({ method, url }: WebRequest): string {
  const summary = printable(`${method} ${maskPlaceholders(withoutFragment(url))}`);
  return summary.length > MAX_SUMMARY ? `${summary.slice(0, MAX_SUMMARY)}…` : summary;
}
