import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Json } from "../../../../host-shared/base/values/json.ts";
import type { Vault } from "../../../../host-shared/vault/vault.ts";
import { evidenceOf } from "../evidence/index.ts";
import type { Added, Batch } from "../evidence/records/contract.ts";
import type { IncomingMessage } from "../evidence/records/message.ts";
import { parseMail } from "../import/parse-mail.ts";
import { FILED_AS_JUNK } from "../import/suspect.ts";
import type { ProviderAnswer } from "./answers.ts";
import type { ProviderConnection } from "./connection.ts";

export type OnBatch = (batch: Added & { skipped: number }) => void;

export const mailSourceOf = ({ name }: ProviderConnection, account: string): string => `${name}/${account}`;

/** Reads an account to its end. Each page is a step, unless it says that nothing is new. */
export async function syncAccount(
  connection: ProviderConnection,
  account: string,
  vault: Vault,
  onBatch: OnBatch,
): Promise<void> {
  const evidence = await evidenceOf(vault);
  const source = mailSourceOf(connection, account);
  let position = await evidence.position(source);
  for (let isFirst = true; ; isFirst = false) {
    const batch = await readBatch(connection, account, position);
    const isEmpty = batch.messages.length + batch.skipped.length === 0;
    if (isFirst && isEmpty && isDeepStrictEqual(batch.position, position)) return;
    onBatch({ ...(await evidence.add(batch)), skipped: batch.skipped.length });
    if (batch.complete) return;
    position = batch.position;
  }
}

/** One page, parsed and free of the provider's secrets. A message that cannot be parsed is among the skipped. */
export async function readBatch(
  connection: ProviderConnection,
  account: string,
  position?: Json,
): Promise<Required<Omit<Batch, "restarts">>> {
  const { concealer } = connection;
  const page = await connection.call("read", { account, position });
  if (concealer.finds(page.position)) throw connection.failure("broke the contract: its position holds a secret");
  if (!page.complete && isDeepStrictEqual(page.position, position)) {
    throw connection.failure("broke the contract: it has more to read, and its position did not move");
  }

  const source = mailSourceOf(connection, account);
  const messages: IncomingMessage[] = [];
  for (const [index, given] of page.messages.entries()) {
    try {
      const { digest, ...message } = await messageOf(given, source);
      messages.push({ ...concealer.content(message), digest });
    } catch (error) {
      page.skipped.push({ where: `message ${index + 1} of its batch`, problem: (error as Error).message });
    }
  }
  const skipped = page.skipped.map(({ where, problem }) => ({
    where: concealer.remark(where),
    problem: concealer.remark(problem),
  }));
  return { source, messages, skipped, position: page.position as Json, complete: page.complete };
}

/** The digest is made here, so that no provider can pass a message off as another source's. */
async function messageOf(given: ProviderAnswer<"read">["messages"][number], source: string): Promise<IncomingMessage> {
  if (given.mime) return parseMail(given.mime, given);
  const { junk, ...message } = given;
  return {
    ...message,
    suspect: junk ? FILED_AS_JUNK : undefined,
    cc: [],
    replyTo: [],
    digest: hash("sha256", JSON.stringify([source, given.messageId])),
  };
}
