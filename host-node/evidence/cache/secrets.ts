import type { Keyring } from "../../../host-shared/secrets/keyring.ts";
import { secretsIn } from "../conceal.ts";
import type { Feed } from "./feed.ts";

const HOLDERS = `
  SELECT 1 FROM messages WHERE instr(subject, ?) OR instr(text, ?)
  UNION ALL SELECT 1 FROM pages WHERE instr(title, ?) OR instr(text, ?) OR instr(url, ?)`;

/** A secret can be stored after the text that quotes it was indexed. Building the index again conceals it. */
export function secretFeed(keyring: Keyring): Feed {
  return {
    name: "secrets",
    marker: '"intent":"secret.set"',
    holds: ({ receipt, outcome }) => receipt.intent === "secret.set" && "result" in outcome,
    read: async () => (db) => {
      if (secretsIn(keyring).some(({ text }) => db.get(HOLDERS, text, text, text, text, text)))
        throw new Error("it holds a secret");
    },
  };
}
