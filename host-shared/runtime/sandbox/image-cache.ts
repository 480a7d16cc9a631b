import { BoundedMap } from "../../base/bounded-map.ts";
import type { Image } from "./machine.ts";

const MAX_BYTES = 64 << 20;

/** The machine once a dApp's top level has run, with what that printed. */
export type LoadedImage = Image & { console: string[] };

/** Keeps the images that were used last. Using one or not changes nothing but time. */
export class ImageCache {
  readonly #images = new BoundedMap<LoadedImage>(MAX_BYTES, [], { sizeOf: ({ heap }) => heap.length });
  #newest?: string;

  get(key: string): LoadedImage | undefined {
    const image = this.#images.get(key);
    if (image && key !== this.#newest) this.add(key, image);
    return image;
  }

  add(key: string, image: LoadedImage): void {
    this.#images.set(key, image);
    this.#newest = key;
  }
}
