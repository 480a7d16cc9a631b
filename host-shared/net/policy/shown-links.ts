import { BoundedMap } from "../../base/bounded-map.ts";
import { percentDecoded } from "../../base/values/percent-decoded.ts";
import { withoutFragment } from "../../base/web-url.ts";
import type { WebRequest } from "../http/http.ts";

const MAX_PAGES = 64;
const MAX_LINKS = 50_000;
const MAX_WRITTEN = 64;

/** As much of a page as says where it links to. */
export type LinkedPage = { url: string; units: readonly { destination?: string }[] };

/** Tells the addresses that pages showed one actor from those that it composed, which can carry data out. */
export class ShownLinks {
  /** The links of its latest pages, oldest first. They are searched only when an approval depends on it. */
  readonly #pages: string[][] = [];
  /** What it wrote that holds another address, which a page may hand back as a link or a refresh. */
  readonly #written = new BoundedMap<true>(MAX_WRITTEN);

  notePage({ url, units }: LinkedPage): void {
    const links = [url];
    for (const { destination } of units) if (destination) links.push(destination);
    this.#pages.push(links);
    let size = this.#pages.reduce((sum, { length }) => sum + length, 0);
    while (this.#pages.length > MAX_PAGES || (size > MAX_LINKS && this.#pages.length > 1))
      size -= this.#pages.shift()?.length ?? 0;
  }

  noteRequest(request: WebRequest): void {
    const rest = fullyDecoded(request.url).slice("https://".length);
    if (/https?:\/\//i.test(rest) && this.isComposed(request)) this.#written.set(rest, true);
  }

  isComposed({ method, url, headers, form, from }: WebRequest): boolean {
    if (form?.entries.some(({ value, was, isSecret }) => was !== undefined || isSecret || isChosenFile(value)))
      return true;
    const address = withoutFragment(url);
    const plain = fullyDecoded(address);
    for (const [written] of this.#written) if (written.includes(plain)) return true;
    if (from !== undefined) return false;
    const isBare = method === "GET" && Object.entries(headers).every((header) => header.join() === "accept,*/*");
    const isLink = (link: string): boolean => link.startsWith(address) && withoutFragment(link) === address;
    return !(isBare && this.#pages.some((links) => links.some(isLink)));
  }
}

const fullyDecoded = (url: string): string => percentDecoded(percentDecoded(url)).replaceAll("+", " ");

const isChosenFile = (value: string | { filename: string }): boolean =>
  typeof value !== "string" && value.filename !== "";
