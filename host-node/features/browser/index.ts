// The browser engine, for pages that need scripts. Nothing more of it loads until a session asks for a tab.

import type { Tab } from "../../../host-shared/web/contract/engine.ts";
import type { Feature, VaultPart, VaultPorts } from "../../toolkit/feature.ts";
import type { BrowserEngine } from "./engine.ts";
import { browserSetting } from "./setting.ts";

export const browser: Feature = {
  name: "browser",
  inVault,
  checks: async ({ flags }) => (flags.agent === undefined ? (await import("./check.ts")).browserChecks : {}),
};

function inVault({ settings }: VaultPorts): VaultPart {
  let engine: BrowserEngine | undefined;
  async function open(): Promise<Tab> {
    const config = await settings.config();
    const { failure } = await import("../../../host-shared/web/browser/errors.ts");
    if (browserSetting(config) === "off") throw failure("browser_off");
    const { BrowserEngine } = await import("./engine.ts");
    engine ??= new BrowserEngine(config);
    return engine.open();
  }
  return { engines: [{ name: "browser", open }], refused: () => engine?.origins ?? [], close: () => engine?.close() };
}
