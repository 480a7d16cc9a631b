// Mail's words, for every host: the verifier page tells of mail that it cannot read or send.

import type { Wording } from "../../proof/audit/wording.ts";
import "./errors.ts";
import { evidenceEvent, readsEvidence } from "./evidence-events.ts";
import { describeReply, replyEvent } from "./reply-events.ts";

export const mailWording: Wording = {
  events(effect, answer, lost) {
    const event = replyEvent(effect, answer) ?? evidenceEvent(effect, answer, lost);
    return event && [event];
  },
  onlyReads: readsEvidence,
  requests: { reply: (draft, digest) => `${describeReply(draft)}${digest ? `\nDigest: ${digest}` : ""}` },
  deliveries: [
    { action: "reply.send", standing: "live mode", failedCode: "reply_failed", recheckAction: "reply.reconcile" },
  ],
};
