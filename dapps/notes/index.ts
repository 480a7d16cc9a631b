import type { Context, Intent, Json, Storage } from "counterfoil/dapp";
import { newestFirst, nextId, type PageRequest, readPage } from "../shared/paging.ts";
import { refusal } from "../shared/refusal.ts";

type Note = { id: number; text: string; time: number };

type Payloads = {
  "notes.add": { text: string };
  "notes.get": { id: number };
  "notes.edit": { id: number; text: string };
  "notes.delete": { id: number };
  "notes.list": PageRequest;
  "notes.search": PageRequest & { query: string };
};

const keyOf = (id: number): string => `note/${newestFirst(id)}`;
const searchable = (text: string): string => text.normalize().toLowerCase();

export async function run({ action, payload }: Intent<Payloads>, { storage }: Context): Promise<Json> {
  switch (action) {
    case "notes.add":
      return save(storage, { id: await nextId(storage), text: payload.text, time: Date.now() });
    case "notes.get":
      return find(storage, payload.id);
    case "notes.edit":
      return save(storage, { ...(await find(storage, payload.id)), text: payload.text });
    case "notes.delete": {
      const note = await find(storage, payload.id);
      await storage.delete(keyOf(note.id));
      return note;
    }
    case "notes.list":
      return list(storage, payload);
    case "notes.search":
      return list(storage, payload, holding(searchable(payload.query).split(/\s+/)));
  }
}

async function save(storage: Storage, note: Note): Promise<Note> {
  await storage.write(keyOf(note.id), note);
  return note;
}

async function find(storage: Storage, id: number): Promise<Note> {
  const note = await storage.read<Note>(keyOf(id));
  if (!note) throw refusal("not_found", `There is no note ${id}. To see those there are, run notes.list.`, { id });
  return note;
}

async function list(storage: Storage, request: PageRequest, wanted?: (note: Note) => boolean): Promise<Json> {
  const { items, more } = await readPage(storage, "note/", request, wanted);
  return { notes: items, ...more };
}

function holding(words: string[]): (note: Note) => boolean {
  return (note) => {
    const text = searchable(note.text);
    return words.every((word) => text.includes(word));
  };
}
