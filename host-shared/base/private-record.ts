import type { PrivateStore } from "./ports.ts";

/** One JSON value in the private store. Writes land in order, and only when it has changed. */
export class PrivateRecord<Value> {
  readonly #store: PrivateStore;
  readonly #name: string;
  #stored?: string;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(store: PrivateStore, name: string) {
    this.#store = store;
    this.#name = name;
  }

  async load(): Promise<Value | undefined> {
    this.#stored = await this.#store.get(this.#name);
    return this.#stored === undefined ? undefined : JSON.parse(this.#stored);
  }

  /** Resolves once the value is durable. */
  save(value: Value): Promise<void> {
    const text = JSON.stringify(value);
    const written = this.#writing.then(async () => {
      if (text !== this.#stored) await this.#store.set(this.#name, text);
      this.#stored = text;
    });
    this.#writing = written.catch(() => {});
    return written;
  }
}
