import type { Explanations } from "../../base/errors/error.ts";
import { shellWord } from "../../base/values/shell-word.ts";

/** `reason` is a provider's, so it is quoted. */
type Undelivered = { round: string; reason: string };

export const replyErrors = {
  replies_off: () => "Automatic replies are off. To arm them: counterfoil reply arm SENDER...",
  agent_untrusted: ({ agent }: { agent: string }) =>
    `The mode is unchanged. Agent ${agent} drafts the replies, and could put any of your mail into one. ` +
    `To let it send them unread: counterfoil reply mode live --trust-agent ${shellWord(agent)}`,
  not_the_drafter: () =>
    "This agent does not draft replies. The operator can have it do so: counterfoil reply arm SENDER... --by-agent NAME",
  reply_internal: ({ action }: { action: string }) =>
    `Only the Reply Runtime takes the step ${action}. For its commands, see counterfoil reply --help.`,
  reply_closed: ({ round, status }: { round: string; status: string }) =>
    `That cannot be done to ${round}: it is ${status}.`,
  reply_held: ({ round, why }: { round: string; why: string }) =>
    `${round} waits for ${why}, and then goes on by itself.`,
  reply_failed: ({ round, reason }: Undelivered) => `${round} was not delivered: ${JSON.stringify(reason)}.`,
  reply_unknown: ({ round, reason }: Undelivered) =>
    `${round} may have been delivered, and will not be sent again: ${JSON.stringify(reason)}.`,
} satisfies Explanations;
