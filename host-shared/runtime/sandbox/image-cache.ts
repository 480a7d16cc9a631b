import type { Image } from "./machine.ts";

const MAX_BYTES = 64 << 20;

/** The machine once a dApp's top level has run, with what that printed. */
export type LoadedImage = Image & { console: string[] };

/** Keeps the images that were used last. Using one or not changes nothing but time. */
export class ImageCache {
  readonly #images = new Map<string, { image: LoadedImage; used: boolean }>();
  #bytes = 0;

  get(key: string): LoadedImage | undefined {
    const kept = this.#images.get(key);
    if (kept) kept.used = true;
    return kept?.image;
  }

  add(key: string, image: LoadedImage): void {
    this.#images.set(key, { image, used: true });
    this.#bytes += image.heap.length;
    // Second chance: one that was used since the last sweep goes to the back, so a hit need not reorder the map.
    for (const [oldest, kept] of this.#images) {
      if (this.#bytes <= MAX_BYTES) return;
      this.#images.delete(oldest);
      if (kept.used) this.#images.set(oldest, { image: kept.image, used: false });
      else this.#bytes -= kept.image.heap.length;
    }
  }
}
