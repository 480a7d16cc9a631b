import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

/** The places that hold a secret: raw, percent-encoded, or escaped for HTML or JSON. */
export function placesHolding(secret: string, places: (string | Uint8Array)[]): string[] {
  const html = secret.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
  const form = String(new URLSearchParams({ _: secret })).slice(2);
  const percent = encodeURIComponent(secret);
  const spellings = [secret, percent, form, html, html.replaceAll(">", "&gt;"), JSON.stringify(secret).slice(1, -1)];
  const all = places.map((place) => Buffer.from(place));
  return all.filter((place) => spellings.some((text) => place.includes(text))).map(String);
}

/** Every file of a vault's folder, decompressed, but for the private store, which is where secrets belong. */
export function filesOfVault(vault: string): Buffer[] {
  return readdirSync(vault, { recursive: true, withFileTypes: true })
    .filter((file) => file.isFile() && file.parentPath !== join(vault, "private"))
    .map(({ parentPath, name }) => {
      const bytes = readFileSync(join(parentPath, name));
      return name.endsWith(".gz") ? gunzipSync(bytes) : bytes;
    });
}
