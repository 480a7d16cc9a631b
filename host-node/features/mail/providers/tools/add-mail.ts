import * as z from "zod/mini";
import { invalidInput } from "../../../../../host-shared/base/errors/failure.ts";
import { described, optional } from "../../../../../host-shared/catalog/fields.ts";
import { command } from "../../../../toolkit/command.ts";
import { readSecret } from "../../../../toolkit/terminal/input.ts";
import { isMailAddress } from "../contract/outgoing.ts";
import { replace } from "../fields.ts";
import { adding } from "../status.ts";

export const addMailCommand = command({
  ...adding,
  id: "provider.addMail",
  summary: "Connect a mailbox over IMAP and SMTP. The password is read from a hidden prompt or standard input.",
  cli: {
    route: "provider add-mail",
    args: ["address"],
    paths: ["ca"],
    examples: [
      "provider add-mail sales@example.org --imap imap.example.org --smtp smtp.example.org",
      "provider add-mail sales@example.org --imap imap://mail.example.org:1143 --ca office.pem < password.txt",
    ],
  },
  input: z.strictObject({
    address: described(z.string(), "The mailbox's address"),
    imap: described(z.string(), "HOST[:PORT]. imaps://HOST:PORT means TLS, and imap://HOST:PORT means STARTTLS"),
    smtp: optional(z.string(), "The same for sending, with smtps:// or smtp://. Without it, nothing can be sent"),
    user: optional(z.string(), "The login (default: the address)"),
    name: optional(z.string(), "The provider's name in this vault (default: mail)"),
    fromName: optional(z.string(), "The name that replies come from"),
    alias: optional(z.array(z.string()), "Another address of the same mailbox. Can be repeated"),
    mailbox: optional(z.array(z.string()), "One to read besides INBOX and Sent. Can be repeated"),
    sent: optional(z.string(), "The Sent mailbox (default: the one that the server marks)"),
    ca: optional(z.string(), "A PEM file of further authorities to trust"),
    plaintext: optional(z.boolean(), "Use no TLS, for a server on this machine"),
    replace,
  }),
  async run({ name = "mail", replace, alias, mailbox, ca, plaintext = false, ...given }, invocation) {
    if (![given.address, ...(alias ?? [])].every(isMailAddress)) {
      throw invalidInput("Each address", "must be a plain one, such as sales@example.org");
    }
    const { serverOf } = await import("../imap/server-address.ts");
    for (const kind of ["imap", "smtp"] as const) {
      try {
        if (given[kind] !== undefined) serverOf(given[kind], kind, plaintext);
      } catch (error) {
        throw invalidInput(`--${kind}`, (error as Error).message);
      }
    }
    const { trustedAuthorities } = await import("../../../../ports/transport/authorities.ts");
    const settings = {
      ...given,
      aliases: alias?.join("\n"),
      mailboxes: mailbox?.join("\n"),
      ca:
        ca && (await trustedAuthorities(ca).catch((error) => Promise.reject(invalidInput("--ca", error.data.problem)))),
      plaintext: String(plaintext),
    };
    const password = await readSecret(`the password for ${given.user ?? given.address}`);
    if (!password) throw invalidInput("The password", "is empty. Type it at the prompt, or pipe it in");
    return invocation.forward("provider.add", { name, replace, settings, secrets: { password } });
  },
});
