import { type Config, defineSetting } from "../../../host-shared/net/config/config.ts";
import { absolutePath } from "../../../host-shared/net/config/settings.ts";

/** Returns `off`, `auto` or a program's path. */
export const browserSetting: (config: Config) => string = defineSetting<string>("web.browser", {
  about: "The Chrome, Chromium or Edge for pages that need scripts",
  expected: "auto, off, or a browser's absolute path",
  fallback: "off",
  parse: (input) => (input === "auto" || input === "off" ? input : absolutePath(input)),
  async check(value) {
    if (value !== "auto" && value !== "off") await (await import("./process/find.ts")).findBrowser(String(value));
  },
});
