import { defineErrors } from "../../base/errors/failure.ts";
import { shellWord } from "../../base/values/shell-word.ts";

type Problem = { name: string; problem: string };
/** `reason` is a provider's, so it is quoted. */
type Undelivered = { round: string; reason: string };

/** Makes an error with one of mail's codes, or with a common one. */
export const failure = defineErrors({
  /** `where` and `problem` are those of the first message, where some were found and none could be read. */
  not_mail: ({ path, where, problem }: { path: string; where?: string; problem?: string }) =>
    `No mail could be read from ${path}.${problem ? ` ${where === path ? "" : `${where}: `}${problem}` : ""} ` +
    "Give an mbox file, a Maildir, an .eml file or a folder of these. Unpack a .zip or .tgz first, and convert a .pst to mbox.",

  provider_required: ({ action, need }: { action: string; need: string }) =>
    `${action} needs a running provider that can ${need}. To see the vault's: counterfoil provider status. ` +
    `To add one: counterfoil provider add-mail ADDRESS --imap HOST${need === "read" ? "" : " --smtp HOST"}`,
  provider_rejected: ({ name, problem }: Problem) => `The provider ${name} was not run. ${problem}`,
  provider_failed: ({ name, problem }: Problem) => `The provider ${name} ${problem}`,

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
});

/** Whoever reads mail's recorded faults takes this from here, so that the words above are loaded. */
export { errorOf } from "../../base/errors/failure.ts";
