import * as z from "zod/mini";
import { failure } from "../../base/errors/failure.ts";
import { decodeJson } from "../../base/values/json.ts";
import { printable } from "../../base/values/printable.ts";
import { actorName, timeText } from "../../base/values/wording.ts";
import { deliveryRuleOf, describeChange } from "../../proof/audit/wording.ts";
import type { Approval, ChangeDetail } from "../../runtime/pipeline/approvals.ts";
import type { Display } from "../envelope.ts";
import { actor, optional } from "../fields.ts";
import { isVisibleTo, waitFor } from "../operation.ts";
import { type HandlerContext, resultFrom, tool } from "../tool.ts";

const approval = z.object({
  id: z.string(),
  status: z.enum(["pending", "approved", "rejected", "used", "stale"]),
  actor,
  dappId: z.optional(z.string()),
  summary: z.string(),
  digest: z.string(),
  expires: z.int(),
  /** The exact request, with changed fields first and secrets masked. */
  request: z.string(),
});
export type Review = z.output<typeof approval>;

export const decided = z.object({ id: z.string(), status: z.string(), summary: z.string(), digest: z.string() });

async function reviewOf(
  { id, status, actor, change, expires }: Approval,
  { vault, wordings }: HandlerContext,
): Promise<Review> {
  const detail = decodeJson<ChangeDetail>(await vault.blob(change.detail)).change;
  const request = describeChange(wordings, detail, change.digest) ?? JSON.stringify(detail, null, 2);
  return { id, status, actor, dappId: change.dappId, summary: change.summary, digest: change.digest, expires, request };
}

/** The request is indented, so that nothing in it can pose as the heading or as the question that follows. */
export function showReview({ id, status, actor, dappId, expires, request }: Review): Display {
  const asker = printable(`${actorName(actor)}${dappId ? `, through the dApp ${dappId}` : ""}`);
  return [
    { tone: "strong", text: `${id}: asked by ${asker} (${status}, until ${timeText(expires)})` },
    request.trimEnd().replace(/^/gm, "  "),
  ];
}

export const approvalTools = [
  tool({
    id: "approval.list",
    summary: "Show the requests that await a decision, each exactly as it would be sent.",
    cli: { route: "approvals", args: ["id"], examples: ["approvals", "approvals a12"] },
    input: z.strictObject({ id: optional(z.string(), "Only this one, whatever its status") }),
    output: z.object({ approvals: z.array(approval) }),
    pack: "operations",
    role: "agent",
    risk: "read",
    replay: "safe",
    trust: "untrusted",
    budget: 4000,
    async handle({ id }, context) {
      const { vault, actor } = context;
      const found =
        id === undefined ? vault.approvals().filter(({ status }) => status === "pending") : (vault.approval(id) ?? []);
      const visible = [found].flat().filter((each) => isVisibleTo(actor, each.actor));
      if (id !== undefined && visible.length === 0) throw failure("approval_closed", { id, status: "unknown" });
      return { data: { approvals: await Promise.all(visible.map((each) => reviewOf(each, context))) } };
    },
    show: ({ approvals }) =>
      approvals.length === 0
        ? ["Nothing awaits a decision."]
        : approvals.flatMap((each) => ["", ...showReview(each)]).slice(1),
  }),
  tool({
    id: "approval.decide",
    summary: "Record the operator's decision on a request.",
    input: z.strictObject({
      id: z.string(),
      decision: z.enum(["approve", "reject"]),
      /** The person who decided. */
      by: z.string(),
      reason: z.optional(z.string()),
    }),
    output: decided,
    pack: "admin",
    role: "operator",
    risk: "write",
    replay: "never",
    trust: "untrusted",
    budget: 500,
    async handle({ id, decision, by, reason }, { vault, wordings, options }) {
      const step = await vault[decision](id, { ...options, actor: { role: "operator", name: by }, reason });
      const asked = vault.approval(id);
      // A feature with a delivery rule sends its own, once its limits allow.
      const sendsItself = deliveryRuleOf(wordings, asked?.change.run.action) !== undefined;
      const isOwn = decision === "approve" && asked?.actor.role === "operator" && !sendsItself;
      return { ...resultFrom(step), next: isOwn ? waitFor(id) : undefined };
    },
    show: ({ id, status }) => [
      status === "approved" ? `Approved ${id}. It is sent once, when its caller takes it up.` : `Rejected ${id}.`,
    ],
  }),
];
