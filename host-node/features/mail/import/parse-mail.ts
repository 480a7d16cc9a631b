import { createHash } from "node:crypto";
import mime from "mime";
import { type Address, decodeWords, type Email } from "postal-mime";
import { failure } from "../../../../host-shared/base/errors/failure.ts";
import type { Hash } from "../../../../host-shared/base/values/json.ts";
import type { Attachment, IncomingMessage, Party } from "../evidence/records/message.ts";
import { isAutomatic } from "./automatic.ts";
import { messageTimeOf } from "./dates.ts";
import { type Direction, directionOfLabels } from "./direction.ts";
import { readMime } from "./mime.ts";
import { bodyOf, repaired } from "./raw-message.ts";
import { FILED_AS_JUNK, suspicionOf } from "./suspect.ts";
import { cleanLine, cleanText } from "./text.ts";

export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;

/** What the place where a message is kept says of it. */
export type MailHints = {
  /** By its folder. It outranks the message's own labels. */
  direction?: Direction;
  /** When it arrived, in ms, for a message that has no usable date. */
  time?: number;
  /** By its folder or its flags. */
  junk?: boolean;
};

/** Every message has one of these, and little else does. */
const TELLING = ["from", "to", "subject", "message-id", "received"];
/** What its author wrote, and no server or client adds or changes. */
const IDENTIFYING = `message-id date from to cc reply-to subject in-reply-to references content-type
  content-transfer-encoding content-disposition`.split(/\s+/);

export const oversized = (): Error =>
  failure("limit_exceeded", { what: "The message", limit: MAX_MESSAGE_BYTES, unit: "bytes" });

/** Reads one RFC 5322 message. Fails with `invalid_input` or `limit_exceeded`. */
export async function parseMail(bytes: Uint8Array, hints: MailHints = {}): Promise<IncomingMessage> {
  if (bytes.length > MAX_MESSAGE_BYTES) throw oversized();
  const raw = repaired(bytes);
  const email = await readMime(raw);
  const header = (key: string): string | undefined => email.headers.find((found) => found.key === key)?.value;
  if (!TELLING.some((key) => header(key) !== undefined)) {
    throw failure("invalid_input", { path: "The message", problem: "has no From, To or Subject, so it is not mail" });
  }
  const from = partiesOf([email.from ?? email.sender ?? []].flat())[0] ?? oddAuthorOf(header("from"));
  const [messageId = cleanLine(header("message-id") ?? "").replace(/[<>\s]/g, "")] = idsIn(header("message-id"));
  const references = new Set([...idsIn(header("references")), ...idsIn(header("in-reply-to")).slice(0, 1)]);
  references.delete(messageId);
  return {
    digest: digestOf(email, raw),
    messageId: messageId || undefined,
    references: [...references],
    time: messageTimeOf(header("date")) ?? arrivalOf(email) ?? hints.time,
    direction: hints.direction ?? directionOfLabels(email.headers),
    from,
    to: partiesOf(email.to),
    cc: partiesOf(email.cc),
    replyTo: partiesOf(email.replyTo),
    subject: cleanLine(email.subject ?? ""),
    text: cleanText(email.text ?? ""),
    automatic: isAutomatic(email.headers, from?.address ?? ""),
    suspect: suspicionOf(email.headers) ?? (hints.junk ? FILED_AS_JUNK : undefined),
    attachments: email.attachments.map(attachmentOf),
  };
}

/** Covers all that is said, so that a borrowed Message-ID gives another digest, and none of what storing it changes. */
function digestOf({ headers }: Email, raw: Buffer): Hash {
  const identifying = headers
    .filter(({ key }) => IDENTIFYING.includes(key))
    .sort((a, b) => IDENTIFYING.indexOf(a.key) - IDENTIFYING.indexOf(b.key))
    .map(({ key, value }) => [key, value.replace(/\s+/g, " ")]);
  const body = bodyOf(raw).toString("latin1").replaceAll("\r", "").trimEnd();
  // An mboxo file cannot tell a line that it quoted from one that was written so.
  const unquoted = body.includes(">From ") ? body.replace(/^>+(?=From )/gm, "") : body;
  return createHash("sha256").update(JSON.stringify(identifying)).update(unquoted, "latin1").digest("hex");
}

function arrivalOf({ headers }: Email): number | undefined {
  for (const { key, value } of headers) {
    const time = key === "received" ? messageTimeOf(value.slice(value.lastIndexOf(";") + 1)) : undefined;
    if (time !== undefined) return time;
  }
  return undefined;
}

function idsIn(value: string | undefined): string[] {
  if (!value) return [];
  const bracketed = cleanLine(decodeWords(value)).match(/<[^<>]+>/g);
  return (bracketed ?? (/^[^\s<>@]+@[^\s<>]+$/.test(value) ? [cleanLine(value)] : []))
    .map((id) => id.replace(/[<>\s]/g, ""))
    .filter(Boolean);
}

/** Mailman's archives write `sales at example.org (Sales)`, and local mail has `root (Cron)`. */
function oddAuthorOf(from = ""): Party | undefined {
  const [, user, host, name = ""] = /^([\w.+-]+)(?: at ([\w.-]+))?(?: \((.*)\))?$/.exec(from) ?? [];
  return user ? partiesOf([{ address: host ? `${user}@${host}` : user, name: decodeWords(name) }])[0] : undefined;
}

function partiesOf(addresses: Address[] = []): Party[] {
  const parties = new Map<string, Party>();
  for (const mailbox of addresses.flatMap((address) => address.group ?? [address])) {
    const address = cleanLine(mailbox.address).toLowerCase();
    const name = cleanLine(mailbox.name);
    if (address && !parties.has(address)) parties.set(address, name ? { address, name } : { address });
  }
  return [...parties.values()];
}

function attachmentOf({ filename, mimeType, content }: Email["attachments"][number], index: number): Attachment {
  const type = /^[\w.+-]+\/[\w.+-]+/.exec(mimeType)?.[0] ?? "application/octet-stream";
  const name = cleanLine(filename ?? "") || `attachment-${index + 1}.${mime.getExtension(type) ?? "bin"}`;
  return { name, type, bytes: new Uint8Array(content as ArrayBuffer) };
}
