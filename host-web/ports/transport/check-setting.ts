import { failure } from "../../../host-shared/base/errors/failure.ts";

const BROWSERS_OWN = /^(?:files\.|network\.(?:ca|proxy|userAgent))/;

/** Refuses a setting that would silently do nothing, such as a proxy that requests would not take. */
export async function checkSetting(key: string): Promise<void> {
  if (BROWSERS_OWN.test(key)) throw failure("unsupported", { feature: `Setting ${key} in a browser` });
}
