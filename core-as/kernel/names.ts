// What names may look like, and which belong to the runtime.

import { Bytes } from "./bytes";
import { Json } from "./json";
import { isDigit } from "./json-text";

const MAX_NAME = 64;

/** Who may call a service directly. A dApp calls under its capabilities instead. */
export enum Access {
  NotAService,
  Anyone,
  /** The operator, or an agent that was granted the service's name. */
  Granted,
  Operator,
}

export const EVIDENCE = "evidence";
export const SERVICE = "service";

/** A prefix that the runtime keeps for itself, from one version of the rules on. */
export class Reservation {
  constructor(
    public prefix: string,
    public access: Access,
    public since: i64 = 1,
  ) {}
}

/** A new prefix takes a version of the rules that no release has, since a vault may hold a dApp of that name. */
const RESERVATIONS: Array<Reservation> = [
  new Reservation("system", Access.NotAService),
  new Reservation("storage", Access.NotAService),
  new Reservation("identity", Access.NotAService),
  new Reservation("web", Access.Anyone),
  new Reservation("network", Access.Anyone),
  new Reservation("operation", Access.Anyone),
  new Reservation(EVIDENCE, Access.Granted),
  new Reservation("config", Access.Operator),
  new Reservation("model", Access.Operator),
  new Reservation("provider", Access.Operator),
  new Reservation("reply", Access.Operator),
  new Reservation("secret", Access.Operator),
  new Reservation(SERVICE, Access.Operator),
  new Reservation("vault", Access.Operator),
  new Reservation("server", Access.Operator, 2),
];

/** The part of a name before its first dot. */
export function prefixOf(name: Json): Bytes {
  const content = name.content();
  const dot = content.indexOf(0x2e);
  return dot < 0 ? content : content.slice(0, dot);
}

/** Returns true for `service.NAME`, which names one of an embedder's services. */
export function isEmbedders(name: Json): bool {
  return isName(name) && prefixOf(name).is(SERVICE) && name.content().length > SERVICE.length + 1;
}

export function isAmong(name: Bytes, names: Array<string>): bool {
  for (let i = 0; i < names.length; i++) if (name.is(names[i])) return true;
  return false;
}

/** Returns the reservation that holds a name's prefix under that version of the rules. */
export function reservationOf(name: Json, rules: i64): Reservation | null {
  const prefix = prefixOf(name);
  for (let i = 0; i < RESERVATIONS.length; i++) {
    if (rules >= RESERVATIONS[i].since && prefix.is(RESERVATIONS[i].prefix)) return RESERVATIONS[i];
  }
  return null;
}

/** A letter, then up to 63 letters, digits, `_`, `-` and `.`. Such a name is safe in a key, a command and a terminal. */
export function isName(name: Json): bool {
  const content = name.content();
  if (content.length === 0 || content.length > MAX_NAME) return false;
  for (let i = 0; i < content.length; i++) {
    const byte = content.at(i);
    const isLetter = u32(byte | 0x20) - 0x61 < 26;
    if (!isLetter && (i === 0 || !(isDigit(byte) || byte === 0x5f || byte === 0x2d || byte === 0x2e))) return false;
  }
  return true;
}

/** An actor's name is any short text without controls. */
export function isActorName(name: Json): bool {
  const content = name.content();
  for (let i = 0; i < content.length; i++) if (content.at(i) < 0x20 || content.at(i) === 0x7f) return false;
  return content.length > 0 && content.length <= MAX_NAME;
}
