// A short signed note of a vault's newest step. Held elsewhere, it exposes a log that is later cut or rewritten.

import { failure } from "../../base/errors/failure.ts";
import type { Platform, Signer } from "../../base/ports.ts";
import { isSigned } from "../../base/signature.ts";
import type { Receipt } from "../../base/values/entry.ts";
import { fromHex, toHex } from "../../base/values/hex.ts";
import { type Hash, utf8 } from "../../base/values/json.ts";

type Statement = Pick<Receipt, "publicKey" | "sequence" | "receiptHash">;

/** `note` is all the rest as text, for keeping. */
export type Checkpoint = Statement & { signature: string; note: string };

/** As made, or as it was saved. Saved text may hold several. */
type GivenCheckpoint = Checkpoint | string | Uint8Array;
export type GivenCheckpoints = GivenCheckpoint | readonly GivenCheckpoint[];

const LONGEST_TEXT = 1_000_000;

/** Line breaks are white space of any kind, or their escapes inside JSON. */
const NOTE = new RegExp(
  [
    "counterfoil checkpoint 1",
    "key ([0-9a-f]{64})",
    "step (0|[1-9][0-9]{0,14})",
    "receipt ([0-9a-f]{64})",
    "signature ([0-9a-f]{128})\\b",
  ].join("(?:\\s|\\\\[rn])+"),
  "g",
);
const NOTE_START = /counterfoil checkpoint [0-9]/g;

/** A receipt's hash is of text that starts with `{`, so neither signature can stand for the other. */
const textOf = ({ publicKey, sequence, receiptHash }: Statement): string =>
  `counterfoil checkpoint 1\nkey ${publicKey}\nstep ${sequence}\nreceipt ${receiptHash}\n`;

const hashOf = async (platform: Platform, statement: Statement): Promise<Hash> =>
  platform.sha256(utf8(textOf(statement)));

function checkpointOf({ publicKey, sequence, receiptHash }: Statement, signature: string): Checkpoint {
  const statement = { publicKey, sequence, receiptHash };
  return { ...statement, signature, note: `${textOf(statement)}signature ${signature}\n` };
}

export async function signCheckpoint(platform: Platform, signer: Signer, newest: Receipt): Promise<Checkpoint> {
  return checkpointOf(newest, toHex(await signer.sign(fromHex(await hashOf(platform, newest)))));
}

export async function isSignedCheckpoint(platform: Platform, checkpoint: Checkpoint): Promise<boolean> {
  return isSigned(platform, checkpoint.publicKey, await hashOf(platform, checkpoint), checkpoint.signature);
}

/** Finds every note in text or in a file's bytes, however it was saved. It does not check the signatures. */
export function parseCheckpoints(saved: string | Uint8Array): Checkpoint[] {
  const text = (saved.length > LONGEST_TEXT ? "" : typeof saved === "string" ? saved : decode(saved)).toLowerCase();
  const found = [...text.matchAll(NOTE)].map(([, publicKey = "", step, receiptHash = "", signature = ""]) =>
    checkpointOf({ publicKey, sequence: Number(step), receiptHash }, signature),
  );
  // A note that is spoilt must not be passed over because its neighbours are whole.
  if (found.length !== text.match(NOTE_START)?.length) throw failure("invalid_checkpoint");
  return found;
}

/** Returns the distinct checkpoints among those that a caller gave, in order of step. */
export function readCheckpoints(given: GivenCheckpoints): Checkpoint[] {
  const all = [given].flat().flatMap((each) => {
    const isSaved = typeof each === "string" || each instanceof Uint8Array;
    return parseCheckpoints(isSaved ? each : String(each?.note));
  });
  return [...new Map(all.map((each) => [each.note, each])).values()].sort((a, b) => a.sequence - b.sequence);
}

/** Reads text that holds exactly one note. */
export function parseCheckpoint(saved: string | Uint8Array): Checkpoint {
  const [first, ...others] = parseCheckpoints(saved);
  if (first && others.every(({ note }) => note === first.note)) return first;
  throw failure("invalid_input", { path: "checkpoint", problem: "must be one note, and this holds several" });
}

/** A note is ASCII, so dropping zero bytes also reads the UTF-16 that Windows PowerShell redirects to. */
const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes.filter((byte) => byte !== 0));
