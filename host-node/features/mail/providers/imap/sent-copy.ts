// The copy in Sent is made only after the server has taken the message, so it is proof of the send.

import type { ImapFlow } from "imapflow";
import type { MailAccount } from "./account.ts";
import { connectImap, mailboxesOf, searchUids } from "./imap.ts";

/** Says where the copy is, if there is one. */
export function findCopy(account: MailAccount, messageId: string): Promise<string | undefined> {
  return inSent(account, async (client, path) => (path ? copyIn(client, path, messageId) : undefined));
}

/** Some servers file what they send, and then this adds nothing. */
export function fileCopy(account: MailAccount, messageId: string, mime: Buffer): Promise<void> {
  return inSent(account, async (client, existing) => {
    const path = existing ?? (await client.mailboxCreate(account.sent ?? "Sent")).path;
    if (!(await copyIn(client, path, messageId))) await client.append(path, mime, ["\\Seen"]);
  });
}

/** On a connection of its own, which a long read cannot hold up. */
async function inSent<Value>(
  account: MailAccount,
  work: (client: ImapFlow, path?: string) => Promise<Value>,
): Promise<Value> {
  const client = await connectImap(account);
  try {
    return await work(client, (await mailboxesOf(client, account)).find(({ direction }) => direction === "out")?.path);
  } finally {
    client.logout().catch(() => client.close());
  }
}

/** SEARCH matches any part of a header in any letter case, so each match is compared. */
async function copyIn(client: ImapFlow, path: string, messageId: string): Promise<string | undefined> {
  await client.mailboxOpen(path, { readOnly: true });
  const uids = await searchUids(client, { header: { "message-id": messageId }, draft: false });
  const matches =
    uids.length > 0 ? await client.fetchAll(uids.slice(-100).join(), { envelope: true }, { uid: true }) : [];
  const copy = matches.find(({ envelope }) => envelope?.messageId?.trim() === `<${messageId}>`);
  return copy && `${path}, UID ${copy.uid}`;
}
