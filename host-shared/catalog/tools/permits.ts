import * as z from "zod/mini";
import { timeText } from "../../base/values/wording.ts";
import type { Step } from "../../runtime/pipeline/step.ts";
import { tableOr } from "../envelope.ts";
import { described, durationMs, nothing, optional } from "../fields.ts";
import { administration, type HandlerContext, resultFrom, tool } from "../tool.ts";
import { firstExpiry } from "./authority.ts";

const decision = z.enum(["allow", "ask", "deny"]);
const permit = z.object({
  server: z.string(),
  decision,
  tool: z.optional(z.string()),
  agent: z.optional(z.string()),
  expires: z.optional(z.int()),
});

/** A host that runs other servers knows their tools, and can warn of a permit that names none. */
export type PermitsHost = { checkPermit?(target: string): Promise<string | undefined> };

const MEANINGS = { allow: "go with no approval", ask: "each need an approval", deny: "are refused" };

const targetOf = ({ server, tool }: z.output<typeof permit>): string => (tool ? `${server}.${tool}` : server);

export const permitTools = [
  tool({
    ...administration,
    id: "permit.set",
    action: "system.permit",
    summary: "Say whether calls to another server's tools go, wait for approval, or are refused.",
    cli: {
      route: "permit",
      args: ["target", "decision"],
      examples: ["permit files.read_text_file allow", "permit files allow --to-agent scout --for 2h"],
    },
    input: z.strictObject({
      target: described(z.string(), "NAME for a whole server, NAME.TOOL for one tool, or service.NAME"),
      decision: described(decision, "allow, ask or deny. The most specific permit wins"),
      toAgent: optional(z.string(), "Only this agent"),
      for: optional(z.string(), "Only for this long, such as 15m, 2h or 7d"),
    }),
    output: z.extend(permit, { warning: z.optional(z.string()) }),
    async handle({ target, decision, toAgent, for: duration }, { vault, options, host }: HandlerContext<PermitsHost>) {
      const agent = toAgent === "*" ? undefined : toAgent;
      const expires = duration === undefined ? undefined : Date.now() + durationMs(duration, "for");
      const set = (expires?: number): Promise<Step> => vault.permit(target, decision, { ...options, agent, expires });
      const { result, receipt } = await set(expires).catch(async (error) =>
        set(await firstExpiry(error, expires, vault)),
      );
      return { data: { ...(result as z.output<typeof permit>), warning: await host.checkPermit?.(target) }, receipt };
    },
    show(set) {
      const by = set.agent === undefined ? "" : ` by agent ${set.agent}`;
      const until = set.expires === undefined ? "" : ` until ${timeText(set.expires)}`;
      return [
        `Calls to ${targetOf(set)}${by} ${MEANINGS[set.decision]}${until}, unless a more specific permit differs.`,
        ...(set.warning ? [{ tone: "bad" as const, text: set.warning }] : []),
      ];
    },
  }),
  tool({
    ...administration,
    id: "permit.list",
    summary: "List the permits that are in force.",
    cli: { route: "permits" },
    input: nothing,
    output: z.object({ permits: z.array(permit) }),
    risk: "read",
    replay: "safe",
    handle: (_, { vault }) => ({ data: { permits: vault.permits() } }),
    show({ permits }) {
      const rows = permits.map((each) => {
        return [
          targetOf(each),
          each.decision,
          each.agent ?? "every caller",
          each.expires ? timeText(each.expires) : "",
        ];
      });
      return tableOr("There is no permit, so each call asks.", ["TOOLS", "DECISION", "WHO", "UNTIL"], rows);
    },
  }),
  tool({
    ...administration,
    id: "approval.lifetime",
    action: "system.lifetime",
    summary: "Set how long new requests wait for a decision, and new approvals for their caller. It is a day at first.",
    cli: { route: "approval-lifetime", args: ["duration"], examples: ["approval-lifetime 4d"] },
    input: z.strictObject({ duration: described(z.string(), "Such as 12h, 4d or 2w") }),
    output: z.object({ ms: z.int() }),
    handle: async ({ duration }, { vault, options }) =>
      resultFrom(await vault.setApprovalLifetime(durationMs(duration, "duration"), options)),
    show: ({ ms }) => [`New requests and approvals last ${Number((ms / 3_600_000).toFixed(2))} hours.`],
  }),
];
