import type { Wording } from "../proof/audit/wording.ts";
import "../web/browser/errors.ts";
import { mailWording } from "./mail/index.ts";
import { toolsWording } from "./tools/index.ts";

/** Every feature's words. A new feature adds its own here, and every app and package entry then has them. */
export const WORDINGS: Wording[] = [mailWording, toolsWording];
