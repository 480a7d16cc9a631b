import { instantiate } from "../../../wit/generated/core.js";
import type { Platform } from "../../base/ports.ts";
import type { Component } from "../../runtime/kernel/component.ts";

export type {
  Block as RankedBlock,
  Kind as BlockKind,
  Nature,
  Weights,
} from "../../../wit/generated/interfaces/counterfoil-core-page.js";

type PageRules = Component["page"];

/** WebAssembly memory never shrinks, so an instance that has handled more units than this is let go. */
const KEEP_UP_TO_UNITS = 20_000;

/**
 * The component's page rules, in an instance apart from the kernel's. It holds no page, so one serves every session.
 * @internal
 */
export class PageCore {
  readonly #module: WebAssembly.Module;
  #rules: PageRules | undefined;

  constructor(module: WebAssembly.Module) {
    this.#module = module;
  }

  /** Makes a call about so many units. A trap costs that call alone: the next one gets a new instance. */
  call<Result>(units: number, use: (rules: PageRules) => Result): Result {
    const rules = this.#rules ?? (instantiate(() => this.#module, {}) as Component).page;
    this.#rules = undefined;
    const result = use(rules);
    if (units <= KEEP_UP_TO_UNITS) this.#rules = rules;
    return result;
  }
}

/** @internal */
export async function loadPageCore(platform: Platform): Promise<PageCore> {
  return new PageCore(await platform.wasm("core"));
}

const utf8 = new TextEncoder();

/** The `texts` of page.wit. */
export function packTexts(texts: readonly string[]): Uint8Array {
  const clean = texts.map((text) => (text.includes("\0") ? text.replaceAll("\0", "\x01") : text));
  return utf8.encode(`${clean.join("\0")}\0`);
}
