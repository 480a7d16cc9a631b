import type { EffectScope } from "../../pipeline/service.ts";
import type { Actor } from "../../protocol/entry.ts";
import type { Swap } from "../../secrets/slots.ts";
import type { Wire } from "../http.ts";
import type { Page } from "../page.ts";
import type { WireRecord } from "./record.ts";

/** Whose cookies and typed text a request uses. */
export type Caller = { actor: Actor; dappId?: string; session: string };

export const callerKey = ({ actor, dappId, session }: Caller): string =>
  JSON.stringify([actor.role, actor.name ?? null, dappId ?? null, session]);

/** A vault's way to the web. */
export interface Network {
  wire(caller: Caller, scope: EffectScope): LiveWire;
  /** Swaps typed text for a handle, which this caller can give to `Wire.secret`. The same text gives the same handle. */
  conceal(text: string, caller: Caller): Promise<string>;
  /**
   * Runs `conceal` with a swap that gives each credential a placeholder, which is restored towards the origin of `url`.
   * The same credential gives the same placeholder, so an approval matches its retry.
   */
  concealCredentials<Value>(url: string, conceal: (swap: Swap) => Value): Promise<Value>;
  /** Keeps what the tokens' placeholders in a text stand for, so that its reader can send them after a restart. */
  lend(text: string): Promise<void>;
  close(): Promise<void>;
}

export interface LiveWire extends Wire {
  /** Notes the links of a page that the caller was shown, so that opening one does not count as composing a URL. */
  notePage(page: Page): void;
  /** All that was asked and answered, for the effect's trace. Await it before the effect ends, on failure too. */
  seal(): Promise<WireRecord>;
}
