import { createHash } from "node:crypto";
import { evidenceOf } from "../../host-node/features/mail/evidence/index.ts";
import type { IncomingMessage } from "../../host-node/features/mail/evidence/records/message.ts";
import type { Vault } from "../../host-shared/vault/vault.ts";

/** A message whose id is its name. */
export function messageNamed(name: string, fields: Partial<IncomingMessage> = {}): IncomingMessage {
  return {
    digest: createHash("sha256").update(name).digest("hex"),
    messageId: `${name}@example.org`,
    references: [],
    time: Date.UTC(2026, 0, 1),
    from: { address: "sales@example.org", name: "Sales" },
    to: [{ address: "buyer@example.net" }],
    cc: [],
    replyTo: [],
    subject: name,
    text: `The text of ${name}.`,
    automatic: false,
    attachments: [],
    ...fields,
  };
}

/** Adds them as one batch, and gives the step. */
export async function addMail(vault: Vault, ...messages: IncomingMessage[]): Promise<number> {
  return (await (await evidenceOf(vault)).add({ source: "test", messages, complete: true })).receipt.sequence;
}

/** The answer to `evidence.NAME`. */
export async function ask(vault: Vault, name: string, request: object = {}, actor?: string): Promise<any> {
  return (await vault.run(`evidence.${name}`, request, { actor })).result;
}

/** The subjects or titles of an answer's results. */
export const named = ({ results }: { results: any[] }): string[] => results.map((each) => each.subject ?? each.title);
