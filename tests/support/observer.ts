import { nodePlatform } from "../../host-node/ports/system/platform.ts";
import type { Page } from "../../host-shared/web/contract/page.ts";
import {
  type JsonObservation,
  loadPageCore,
  type ObserveOptions,
  Observer,
  type ObserverOptions,
  type TextObservation,
} from "../../host-shared/web/observe/index.ts";

const core = await loadPageCore(nodePlatform);

/** An observer that has been shown a page. Its refs count up from `firstRef`, and those below are another session's. */
export function observerOf(
  page: Page,
  { firstRef = 1, ...options }: Partial<ObserverOptions> & { firstRef?: number } = {},
) {
  let next = firstRef;
  const refs = { peek: () => next, take: () => next++, isForeign: (number: number) => number < firstRef };
  const observer = new Observer({ core, statePrefix: "s", refs, ...options });
  const show = observer.show.bind(observer);
  let shown = page;
  show(page, "navigation");
  return Object.assign(observer, {
    show(...[next, cause]: Parameters<typeof show>) {
      shown = next;
      return show(next, cause);
    },
    /** The page that it was last shown. */
    shown: () => shown,
    text: (request: ObserveOptions = {}) => (observer.observe(request) as TextObservation).text,
    json: (request: ObserveOptions = {}) =>
      observer.observe({ ...request, format: "json" }) as JsonObservation & Record<string, any>,
  });
}
