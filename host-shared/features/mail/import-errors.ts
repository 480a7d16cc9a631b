import type { Explanations } from "../../base/errors/error.ts";

export const mailErrors = {
  /** `where` and `problem` are those of the first message, where some were found and none could be read. */
  not_mail: ({ path, where, problem }: { path: string; where?: string; problem?: string }) =>
    `No mail could be read from ${path}.${problem ? ` ${where === path ? "" : `${where}: `}${problem}` : ""} ` +
    "Give an mbox file, a Maildir, an .eml file or a folder of these. Unpack a .zip or .tgz first, and convert a .pst to mbox.",
} satisfies Explanations;
