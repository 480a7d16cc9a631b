import { type Browser, chromium } from "playwright-core";
import { CHROMIUM_ARGS, chromiumPath } from "./chromium.ts";

export function launchChromium(): Promise<Browser> {
  if (!chromiumPath) throw new Error("These tests need `chromium` on the PATH.");
  return chromium.launch({ executablePath: chromiumPath, args: CHROMIUM_ARGS });
}
