// A session's tab. A step may open others on its way to another engine, and keeps only the one that it ends in.

import type { Engine, Tab } from "../contract/engine.ts";
import type { SessionHost } from "./host-answers.ts";

export class SessionTabs {
  current?: Tab;
  /** The engine for pages that do not need the browser. */
  readonly #first: Engine;
  readonly #open = new Map<"first" | "browser", Tab>();

  constructor(first: Engine) {
    this.#first = first;
  }

  isBrowser(tab: Tab | undefined = this.current): boolean {
    return tab !== undefined && tab === this.#open.get("browser");
  }

  /** Returns the tab of that engine, which is opened if the session has none. */
  async of(inBrowser: boolean, host: SessionHost): Promise<Tab> {
    const kind = inBrowser ? "browser" : "first";
    const tab = this.#open.get(kind) ?? (await (inBrowser ? host.browser() : this.#first.open()));
    this.#open.set(kind, tab);
    return tab;
  }

  /** Closes all but the current tab. */
  closeOthers(): void {
    for (const [kind, tab] of this.#open) {
      if (tab === this.current) continue;
      tab.close();
      this.#open.delete(kind);
    }
  }

  close(): void {
    this.current = undefined;
    this.closeOthers();
  }
}
