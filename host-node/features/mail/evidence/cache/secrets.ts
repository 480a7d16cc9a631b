import type { Keyring } from "../../../../../host-shared/net/secrets/keyring.ts";
import { conceal, type SpelledSecret, secretsIn } from "../records/conceal.ts";
import type { IndexDatabase } from "./database.ts";
import type { Feed } from "./feed.ts";

const TEXTS = [
  "SELECT id, subject || char(10) || text AS text FROM messages WHERE id > ? ORDER BY id LIMIT 500",
  "SELECT id, url || char(10) || title || char(10) || text AS text FROM pages WHERE id > ? ORDER BY id LIMIT 50",
];

/** A secret can be stored after the text that quotes it was indexed. Building the index again conceals it. */
export function secretFeed(keyring: Keyring): Feed {
  return {
    name: "secrets",
    marker: '"intent":"secret.set"',
    holds: ({ receipt, outcome }) => receipt.intent === "secret.set" && "result" in outcome,
    read: async () => (db) => {
      const secrets = secretsIn(keyring);
      if (secrets.length > 0 && TEXTS.some((sql) => holdsAny(db, sql, secrets))) throw new Error("it holds a secret");
    },
  };
}

function holdsAny(db: IndexDatabase, sql: string, secrets: SpelledSecret[]): boolean {
  for (let after: number | undefined = -1; after !== undefined; ) {
    const rows: { id: number; text: string }[] = db.all(sql, after);
    // The mark that an earlier build left holds a secret's name, which may spell another's value.
    const texts = rows.map(({ text }) => text.replace(/\[secret [\w.-]+\]/g, "\n"));
    if (texts.some((text) => conceal(text, secrets) !== text)) return true;
    after = rows.at(-1)?.id;
  }
  return false;
}
