import type { WebResponse } from "../../host-shared/net/http/http.ts";
import type { Page, Unit } from "../../host-shared/web/contract/page.ts";
import { extractPage } from "../../host-shared/web/extract/index.ts";
import { StaticPage } from "../../host-shared/web/static/page.ts";

const staticPages = new WeakMap<object, StaticPage>();

/** Reads a body as if a server had sent it, by default as UTF-8 HTML. */
export function read(body: string | Uint8Array, response: Partial<WebResponse> = {}): Page {
  const loaded = new StaticPage({
    url: "https://example.test/dir/page",
    status: 200,
    method: "GET",
    headers: { "content-type": "text/html; charset=utf-8" },
    body: typeof body === "string" ? new TextEncoder().encode(body) : new Uint8Array(body),
    ...response,
  });
  const snapshot = loaded.snapshot();
  staticPages.set(snapshot.frames, loaded);
  return extractPage(snapshot);
}

/** What the static engine holds of a page that `read` gave. */
export const staticPageOf = (page: Page) => staticPages.get(page.snapshot.frames)!;

export const sourceOf = (page: Page, unit: Unit) => staticPageOf(page).sourceOf(unit.handle!);

/** The same page after its controls changed. */
export const reread = (page: Page) => extractPage(staticPageOf(page).snapshot(), page);

/** A page's units below the page itself, one to a line, indented by depth. */
export function sketch({ units }: Page): string[] {
  const depthOf = (unit: Unit): number => (unit.parent <= 0 ? 0 : 1 + depthOf(units[unit.parent]!));
  return units.slice(1).map((unit) => {
    const role = [unit.role, unit.level ?? unit.kind].filter(Boolean).join(":");
    const parts = [role, unit.name, unit.value && `= ${unit.value}`, unit.states.length > 0 && `[${unit.states}]`];
    return "  ".repeat(depthOf(unit)) + parts.filter(Boolean).join(" ");
  });
}

/** All the words that a page's units say. A link inside a sentence is said by the sentence. */
export const spokenText = ({ units }: Page): string =>
  units
    .slice(1)
    .map((unit) => `${unit.span ? "" : unit.name} ${unit.description ?? ""}`)
    .join("\n");
