import { failure } from "../../../host-shared/features/browser/errors.ts";
import type { Config } from "../../../host-shared/net/config/config.ts";
import type { Tab } from "../../../host-shared/web/contract/engine.ts";
import { findBrowser } from "./process/find.ts";
import { browserSetting } from "./setting.ts";

/** One vault's browser, and its tabs. */
export class BrowserEngine {
  readonly origins: string[] = [];
  readonly #config: Config;

  constructor(config: Config) {
    this.#config = config;
  }

  async open(): Promise<Tab> {
    await findBrowser(browserSetting(this.#config));
    throw failure("unsupported", { feature: "A tab in the browser" });
  }

  close(): void {}
}
