import { createHash } from "node:crypto";
import type { IncomingMessage } from "../../host-node/evidence/message.ts";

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
