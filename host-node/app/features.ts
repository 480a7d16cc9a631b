import { browser } from "../features/browser/index.ts";
import { mail } from "../features/mail/index.ts";
import { tools } from "../features/tools/index.ts";
import type { Feature } from "../toolkit/feature.ts";

/** The only place in the app that names a feature. Help follows this order. */
export const features: Feature[] = [browser, mail, tools];
