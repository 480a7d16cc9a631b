import { existsSync } from "node:fs";
import { join } from "node:path";

const folder = join(import.meta.dirname, "../../../shared");

/** Whether other people's test data lies beside the checkout. Suites that need it skip without it. */
export const hasShared = existsSync(join(folder, "data"));
if (!hasShared) console.warn("Skipping what needs ../shared, which is absent.");

export const sharedPath = (...parts: string[]): string => join(folder, ...parts);

/** Saved pages link to outside hosts, so they are served with this policy, which keeps every reader on loopback. */
export const SAVED_PAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'";
