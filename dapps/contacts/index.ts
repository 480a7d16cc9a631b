import type { Context, Intent, Json, Storage } from "counterfoil/dapp";
import { fold } from "../shared/fold.ts";
import { type PageRequest, readPage } from "../shared/paging.ts";
import { refusal } from "../shared/refusal.ts";

type Details = { name: string; email?: string; phone?: string; account?: string };
type Contact = Details & { account: string };

type Payloads = {
  "contacts.add": Details;
  "contacts.update": Details;
  "contacts.remove": { name: string };
  "contacts.resolve": { name: string };
  "contacts.list": PageRequest;
};

/** A word that more contacts than this have picks out none of them. */
const COMMON_WORD = 500;
const NAMED_CANDIDATES = 5;

const keyOf = (name: string): string => `contact/${fold(name)}`;
const indexKeysOf = (name: string): string[] => wordsOf(name).map((word) => `word/${word} ${fold(name)}`);

export async function run({ action, payload }: Intent<Payloads>, { storage }: Context): Promise<Json> {
  switch (action) {
    case "contacts.add":
      return add(storage, { account: payload.name, ...payload });
    case "contacts.update": {
      const known = await find(storage, payload.name);
      const contact = { ...known, ...payload, name: known.name };
      await storage.write(keyOf(known.name), contact);
      return contact;
    }
    case "contacts.remove": {
      const contact = await find(storage, payload.name);
      for (const key of [keyOf(contact.name), ...indexKeysOf(contact.name)]) await storage.delete(key);
      return contact;
    }
    case "contacts.resolve":
      return (await storage.read(keyOf(payload.name))) ?? find(storage, await onlyMatch(storage, payload.name));
    case "contacts.list": {
      const { items, more } = await readPage<Contact>(storage, "contact/", payload);
      return { contacts: items, ...more };
    }
  }
}

/** Without accents, since people leave them out when they type. */
function wordsOf(name: string): string[] {
  const plain = fold(name)
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "");
  return plain.split(/[\s,.-]+/).filter(Boolean);
}

async function add(storage: Storage, contact: Contact): Promise<Contact> {
  const { name } = contact;
  if (await storage.read(keyOf(name))) {
    throw refusal("exists", `There is already a contact named ${name}. To change it, run contacts.update.`, { name });
  }
  await storage.write(keyOf(name), contact);
  for (const key of indexKeysOf(name)) await storage.write(key, name);
  return contact;
}

async function find(storage: Storage, name: string): Promise<Contact> {
  const contact = await storage.read<Contact>(keyOf(name));
  if (!contact)
    throw refusal("not_found", `There is no contact named ${name}. To add one, run contacts.add.`, { name });
  return contact;
}

/** The one name that has all these words, or the given name if none has. Money may follow, so it never guesses. */
async function onlyMatch(storage: Storage, name: string): Promise<string> {
  const words = wordsOf(name);
  let candidates: string[] = [];
  let complete = true;
  for (const word of words) {
    const found = await storage.list<string>(`word/${word} `, { limit: COMMON_WORD });
    candidates = found.map(({ value }) => value);
    complete = found.length < COMMON_WORD;
    if (complete) break;
  }
  if (complete) {
    candidates = candidates.filter((candidate) => words.every((word) => wordsOf(candidate).includes(word)));
    if (candidates.length <= 1) return candidates[0] ?? name;
  }
  candidates = candidates.slice(0, NAMED_CANDIDATES);
  const message = `${name} fits several contacts, such as ${candidates.join("; ")}. Give the full name.`;
  throw refusal("ambiguous", message, { name, candidates });
}
