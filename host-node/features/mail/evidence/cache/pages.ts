// The pages that sessions read, from the responses that their steps sealed. Secrets were taken out before sealing.

import type { Actor, Answer, Effect } from "../../../../../host-shared/base/values/entry.ts";
import { decodeJson, encodeJson, type Hash } from "../../../../../host-shared/base/values/json.ts";
import { maskPlaceholders } from "../../../../../host-shared/base/values/placeholder.ts";
import type { Keyring } from "../../../../../host-shared/net/secrets/keyring.ts";
import type { SealedResponse } from "../../../../../host-shared/net/wire/record.ts";
import type { ReadBlob } from "../../../../../host-shared/runtime/pipeline/blobs.ts";
import type { Page } from "../../../../../host-shared/web/contract/page.ts";
import type { Trace } from "../../../../../host-shared/web/session/trace.ts";
import { nodePlatform } from "../../../../ports/system/platform.ts";
import { storable } from "../records/batch.ts";
import { pageId } from "../records/citation.ts";
import { conceal, type SpelledSecret, secretsIn } from "../records/conceal.ts";
import type { IndexDatabase } from "./database.ts";
import { type Feed, unlessLost } from "./feed.ts";
import { insertWords } from "./mail.ts";

type PageText = { digest: Hash; url: string; title: string; text: string };

/** `agent` and `dapp` are empty for the operator, and for a direct call. */
export type IndexedPage = PageText & { id: number; time: number; agent: string; dapp: string };

export const agentOf = ({ role, name }: Actor): string => (role === "agent" ? name : "");

export const readIndexedPage = (db: IndexDatabase, id: number): IndexedPage | undefined =>
  db.get("SELECT * FROM pages WHERE id = ?", id);

const fetchesPages = ({ action, blobs }: Effect): boolean => action.startsWith("web.") && blobs.length > 0;

export function pageFeed(readBlob: ReadBlob, keyring: Keyring): Feed {
  return {
    name: "pages",
    marker: '"action":"web.',
    holds: ({ input }) => input.effects.some(fetchesPages),
    async read({ input, receipt }) {
      const pages: PageText[] = [];
      for (const effect of input.effects.filter(fetchesPages)) {
        pages.push(...((await unlessLost(pagesOf(effect, readBlob))) ?? []));
      }
      const reading = { time: receipt.timestamp, agent: agentOf(input.actor), dapp: receipt.dappId ?? "" };
      return (db) => {
        for (const [place, page] of pages.entries())
          insertPage(db, { ...page, ...reading, id: pageId(receipt.sequence, place) }, secretsIn(keyring));
      };
    },
  };
}

/** A page that its reader has read before, with the same words, keeps its first citation. */
function insertPage(db: IndexDatabase, page: IndexedPage, secrets: SpelledSecret[]): void {
  const { id, time, agent, dapp, digest } = page;
  const shown = (text: string): string => conceal(maskPlaceholders(text), secrets);
  const [url, title, text] = [shown(page.url), shown(page.title), shown(page.text)];
  const sql = "INSERT OR IGNORE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
  if (db.run(sql, id, time, agent, dapp, digest, url, title, text) > 0) insertWords(db, id, title, url, text);
}

async function pagesOf(effect: Effect, readBlob: ReadBlob): Promise<PageText[]> {
  const { readPage } = await import("../../../../../host-shared/web/read-page.ts");
  const { wire = [] } = (decodeJson<Answer>(await readBlob(effect.answer)).trace ?? {}) as Partial<Trace>;
  const pages: PageText[] = [];
  for (const { asked, answer } of wire) {
    if (asked.call !== "fetch" || !answer) continue;
    const response = answer as SealedResponse;
    const body = await readBlob(response.body);
    try {
      pages.push(await textOf(readPage({ ...response, body })));
    } catch {
      // Its reader met the same failure, and saw nothing of it.
    }
  }
  return pages;
}

/** A line for each unit, and for each row of cells. */
async function textOf({ url, units }: Page): Promise<PageText> {
  let lines = "";
  for (const { role, name, value, span, column } of units.slice(1)) {
    const words = span ? "" : [name, value].filter(Boolean).join(": ");
    if (words) lines += `${role === "cell" && column ? " | " : "\n"}${words}`;
  }
  const [title, text] = [storable(units[0]?.name ?? ""), storable(lines.trim())];
  return { digest: await nodePlatform.sha256(encodeJson([url, title, text])), url, title, text };
}
