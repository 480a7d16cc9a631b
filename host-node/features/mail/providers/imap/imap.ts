import { ImapFlow } from "imapflow";
import type { MailAccount } from "./account.ts";

const CONNECT_MS = 20_000;
const SILENCE_MS = 120_000;
/** IDLE is renewed well before a router forgets the connection. A server without it is polled this often. */
const IDLE_MS = 60_000;
const IDLE_AFTER_MS = 50;
const JUNK = /\b(?:junk|spam)\b|^bulk(?: mail)?$/i;

export type Mailbox = { path: string; direction?: "in" | "out"; isJunk?: boolean };

export async function connectImap({ imap, login, tls }: MailAccount): Promise<ImapFlow> {
  const client = new ImapFlow({
    host: imap.host,
    port: imap.port,
    secure: imap.security === "tls",
    doSTARTTLS: imap.security === "starttls",
    tls,
    auth: login,
    logger: false,
    connectionTimeout: CONNECT_MS,
    socketTimeout: SILENCE_MS,
    maxIdleTime: IDLE_MS,
    autoIdleDelay: IDLE_AFTER_MS,
  });
  client.on("error", () => {}); // the command under way rejects, and `close` follows
  await client.connect().catch((error) => {
    client.close();
    throw error;
  });
  return client;
}

/** Those that exist. Sent is first, so that a message is never known before its answer, and INBOX stays open last. */
export async function mailboxesOf(client: ImapFlow, { sent, mailboxes }: MailAccount): Promise<Mailbox[]> {
  const listed = (await client.list()).filter(({ flags }) => !flags.has("\\Noselect") && !flags.has("\\NonExistent"));
  const sentPath = listed.find(({ path, specialUse }) => (sent ? path === sent : specialUse === "\\Sent"))?.path;
  const others = listed.filter(({ path }) => mailboxes.includes(path) && path !== sentPath && path !== "INBOX");
  return [
    ...(sentPath ? [{ path: sentPath, direction: "out" as const }] : []),
    ...others.map(({ path, name, specialUse }) => ({ path, isJunk: specialUse === "\\Junk" || JUNK.test(name) })),
    { path: "INBOX", direction: "in" },
  ];
}

/** In rising order. The library reports a search that the server refused as `false`, which must not pass for none. */
export async function searchUids(client: ImapFlow, query: Parameters<ImapFlow["search"]>[0]): Promise<number[]> {
  const found = await client.search(query, { uid: true });
  if (!Array.isArray(found)) throw new Error("The server refused a search");
  return found;
}
