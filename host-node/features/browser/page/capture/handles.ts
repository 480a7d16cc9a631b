import type { Handle } from "../../../../../host-shared/web/contract/snapshot.ts";

/** A frame, by the session that drives it and the `iframe` that shows it. */
export type FramePlace = { sessionId: string; url: string; owner?: Place };
/** How to reach an element. */
export type Place = { backendNodeId: number; frame: FramePlace };

/** Gives each element of a tab one handle for as long as its document lives. */
export class Handles {
  #documents = new Map<string, Map<number, Handle>>();
  #earlier = this.#documents;
  #places = new Map<Handle, Place>();
  #next: Handle = 1;

  /** Starts a capture. The documents that it does not meet are forgotten. */
  begin(): void {
    this.#earlier = this.#documents;
    this.#documents = new Map();
    this.#places = new Map();
  }

  /** Returns what hands out the handles of one document. Node ids start again in each process, so `key` must not. */
  inDocument(key: string, frame: FramePlace): (backendNodeId: number) => Handle {
    const known = this.#earlier.get(key) ?? new Map<number, Handle>();
    this.#documents.set(key, known);
    return (backendNodeId) => {
      const handle = known.get(backendNodeId) ?? this.#next++;
      known.set(backendNodeId, handle);
      this.#places.set(handle, { backendNodeId, frame });
      return handle;
    };
  }

  /** Undefined unless the last capture had the element. */
  placeOf(handle: Handle): Place | undefined {
    return this.#places.get(handle);
  }
}
