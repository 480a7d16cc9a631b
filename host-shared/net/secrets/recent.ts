/** A map that forgets what was set longest ago. */
export class Recent<Value> extends Map<string, Value> {
  readonly #limit: number;

  constructor(limit: number, entries: [string, Value][] = []) {
    super();
    this.#limit = limit;
    for (const [key, value] of entries) this.set(key, value);
  }

  override set(key: string, value: Value): this {
    this.delete(key);
    super.set(key, value);
    if (this.size > this.#limit) this.delete(this.keys().next().value as string);
    return this;
  }
}
