import type { Actor } from "../../base/values/entry.ts";
import type { Bytes, Hash, Json } from "../../base/values/json.ts";
import type { EffectScope } from "../../runtime/pipeline/service.ts";
import type { Files } from "../http/transport.ts";
import type { LinkedPage } from "../policy/shown-links.ts";
import type { Swap } from "../secrets/swap.ts";
import type { HopContext } from "./hop.ts";
import type { WireRecord, WireRequest } from "./record.ts";
import type { Wire } from "./wire.ts";

/** Whose cookies and typed text a request uses. */
export type JarOwner = { actor: Actor; dappId?: string; session: string };

export const ownerKey = ({ actor, dappId, session }: JarOwner): string =>
  JSON.stringify([actor.role, actor.name ?? null, dappId ?? null, session]);

/** A vault's way to the web. */
export interface Network {
  wire(caller: JarOwner, scope: EffectScope): LiveWire;
  /** Swaps typed text for a handle, which this caller can give to `Wire.secret`. The same text gives the same handle. */
  conceal(text: string, caller: JarOwner): Promise<string>;
  /**
   * Runs `conceal` with a swap that gives each credential a placeholder, which is restored towards the origin of `url`.
   * The same credential gives the same placeholder, so an approval matches its retry.
   */
  concealCredentials<Value>(url: string, conceal: (swap: Swap) => Value): Promise<Value>;
  /** Keeps what the tokens' placeholders in a text stand for, so that its reader can send them after a restart. */
  lend(text: string): Promise<void>;
  /** Returns the text behind a handle that `conceal` gave this caller. */
  typed(handle: string, caller: JarOwner): string;
  /** Keeps the texts of those handles across a restart, until it is called with the same key again. */
  keepTyped(key: string, handles: string[]): Promise<void>;
  /** Throws if no folder is granted for that use. */
  checkFolder(use: "upload" | "download", path: string): void;
  close(): Promise<void>;
}

export type DownloadTarget = Awaited<ReturnType<Files["prepare"]>>;

/** The wire's parts, for a page that makes its own requests. */
export type PageWire = HopContext & {
  scope: EffectScope;
  /** Records a request with what `seal` makes of its answer, or with the error that `seal` throws. */
  record(asked: WireRequest, seal: (keep: (bytes: Bytes) => Promise<Hash>) => Promise<Json>): void;
  prepareDownload(path: string): Promise<DownloadTarget>;
};

export interface LiveWire extends Wire {
  forPage(): Promise<PageWire>;
  /** Notes the links of a page that the caller was shown, so that opening one does not count as composing a URL. */
  notePage(page: LinkedPage): void;
  /** All that was asked and answered, for the effect's trace. Await it before the effect ends, on failure too. */
  seal(): Promise<WireRecord>;
}
