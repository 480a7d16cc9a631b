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

const OPEN_SERVICES = ["web", "network", "operation"];
const OPERATOR_SERVICES = ["config", "model", "provider", "reply", "secret", "service", "vault"];
export const EVIDENCE = "evidence";

/** The part of a name before its first dot. */
export function prefixOf(name: Json): Bytes {
  const content = name.content();
  const dot = content.indexOf(0x2e);
  return dot < 0 ? content : content.slice(0, dot);
}

export function isAmong(name: Bytes, names: Array<string>): bool {
  for (let i = 0; i < names.length; i++) if (name.is(names[i])) return true;
  return false;
}

export function serviceAccess(action: Json): Access {
  const prefix = prefixOf(action);
  if (isAmong(prefix, OPEN_SERVICES)) return Access.Anyone;
  if (prefix.is(EVIDENCE)) return Access.Granted;
  return isAmong(prefix, OPERATOR_SERVICES) ? Access.Operator : Access.NotAService;
}

export function isReserved(name: Json): bool {
  return serviceAccess(name) !== Access.NotAService || isAmong(prefixOf(name), ["system", "storage", "identity"]);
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
