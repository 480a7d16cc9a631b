// What must stay out of the log is swapped before the kernel sees a request, however wrong that request is.

import { URL } from "../../base/text/url.ts";
import { isObject, type Json, type JsonObject } from "../../base/values/json.ts";
import { percentDecoded } from "../../base/values/percent-decoded.ts";
import { isHandle } from "../../base/values/placeholder.ts";
import { BLANK, blanked } from "../../net/secrets/blanked.ts";
import { type Swap, swapInUrl } from "../../net/secrets/swap.ts";
import { keyNamed } from "./keys.ts";
import type { Planned } from "./plan.ts";
import { type Action, type ActRequest, VERBS } from "./requests.ts";

const NO_URL = `http://${BLANK}`;

/** Keeps what a caller typed, for the wire to fill in. */
export type TypedTextKeeper = {
  /** Swaps text for a handle. */
  text(text: string): Promise<string>;
  /** Runs `conceal` with a swap that gives placeholders for the origin of `url`. */
  credentials(url: string, conceal: (swap: Swap) => string): Promise<string>;
};

/** Fields that say what to act on and how to answer. Any other text could be a password in the wrong place. */
const REQUEST_FIELDS = new Set([
  "state",
  "onFailure",
  "goal",
  "find",
  "session",
  "format",
  "within",
  "cursor",
  "since",
]);
const ACTION_FIELDS = new Set(["ref", "name", "in", "file"]);

/** The user name and password before a host, as a URL parser finds them: up to the authority's last `@`. */
const CREDENTIALS = /^([\0- ]*(?:(?:https?|ftp|wss?):[/\\]*|(?:[a-z][a-z0-9+.-]*:)?[/\\]{2,})?)([^/\\?#]*)@/i;

/** `whole` is the address that a relative one stands for. */
export async function concealUrl(typed: string, hold: TypedTextKeeper, whole: string = typed): Promise<string> {
  const url = await concealLogin(typed, hold);
  return hold.credentials(whole, (swap) => swapInUrl(url, swap));
}

async function concealLogin(typed: string, hold: TypedTextKeeper): Promise<string> {
  const url = typed.replace(/[\t\n\r]/g, "");
  if (!url.includes("@")) return typed;
  const [found = "", scheme, credentials] = CREDENTIALS.exec(url) ?? [];
  if (!credentials) {
    // A password with a slash or a hash in it makes no URL at all.
    return /^[./?#@]/.test(url) || URL.canParse(url.includes("//") ? url : `http://${url}`) ? typed : NO_URL;
  }
  // With no scheme before it, `user:password@host` cannot be told from `mailto:user@host`.
  const rest = url.slice(found.length);
  if (!scheme?.trim() || !URL.canParse(`http://${rest}`)) return NO_URL;
  const handle = await hold.text(percentDecoded(credentials.includes(":") ? credentials : `${credentials}:`));
  return `${scheme}${encodeURIComponent(handle)}@${rest}`;
}

/**
 * A valid batch, with its `plan` if it has one. Text is kept only where it is known to be bound for a field that is no
 * credential's. All other text becomes a handle, and is revealed when its turn comes if it proves harmless.
 */
export async function concealBatch(
  request: ActRequest,
  plan: Planned[] | undefined,
  hold: TypedTextKeeper,
): Promise<Json> {
  const actions: JsonObject[] = [];
  for (const [index, action] of request.actions.entries()) {
    actions.push(await concealAction(action, plan?.[index], hold));
  }
  return { ...request, actions };
}

async function concealAction(given: Action, planned: Planned | undefined, hold: TypedTextKeeper): Promise<Action> {
  const action = { ...given };
  if (action.url !== undefined) action.url = await concealUrl(action.url, hold, planned?.url);
  if (action.key !== undefined && !keyNamed(action.key)) action.key = BLANK;
  // A caller cannot use a handle that it read in the log.
  if (action.secret !== undefined && isHandle(action.secret)) action.secret = BLANK;
  for (const field of ["old", "new"] as const) {
    const text = action[field];
    if (text && (!planned?.unit || isHandle(text))) action[field] = await hold.text(text);
  }
  if (action.do === "dialog" && action.value) action.value = await hold.text(action.value);
  if (action.do === "fill" && action.value && (!planned?.unit || planned.credential)) {
    const { value, ...rest } = action;
    return { ...rest, secret: await hold.text(value) };
  }
  return action;
}

/** Returns the handles in a concealed batch. */
export function handlesIn(request: Json): string[] {
  const { actions = [] } = request as Partial<ActRequest>;
  const texts = actions.flatMap((action) =>
    [action.secret, action.value, action.old, action.new].map((text) => text ?? ""),
  );
  return texts.filter(isHandle);
}

/** A request that is refused for its form. It keeps that form, so that it is refused in the same words. */
export function concealMalformed(request: Json): Json {
  return mapMembers(request, (field, value) => {
    if ((field === "budget" || field === "pages") && typeof value === "number") return value;
    if (field === "actions" && Array.isArray(value)) return value.map(concealMalformedAction);
    return REQUEST_FIELDS.has(field) && typeof value === "string" ? value : blanked(value);
  });
}

function concealMalformedAction(action: Json): Json {
  return mapMembers(action, (field, value) => {
    const isKept = field === "do" ? VERBS.some((verb) => verb === value) : ACTION_FIELDS.has(field);
    return isKept && typeof value === "string" ? value : blanked(value);
  });
}

function mapMembers(value: Json, map: (field: string, value: Json) => Json): Json {
  if (!isObject(value)) return blanked(value);
  const members = Object.entries(value).filter(([, member]) => member !== undefined) as [string, Json][];
  return Object.fromEntries(members.map(([field, member]) => [field, map(field, member)]));
}
