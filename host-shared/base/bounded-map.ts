type Weighing<Value> = { sizeOf(value: Value): number };

/**
 * A map that forgets the entries that were set longest ago, once it holds more than its limit. Reading changes nothing,
 * so the same writes always leave the same entries. Each entry counts for one, unless `sizeOf` says otherwise.
 */
export class BoundedMap<Value> extends Map<string, Value> {
  readonly #limit: number;
  readonly #sizeOf: (value: Value) => number;
  #total = 0;

  constructor(limit: number, entries: [string, Value][] = [], weighing?: Weighing<Value>) {
    super();
    this.#limit = limit;
    this.#sizeOf = weighing?.sizeOf ?? (() => 1);
    for (const [key, value] of entries) this.set(key, value);
  }

  /** The new entry always stays, even if it is over the limit by itself. */
  override set(key: string, value: Value): this {
    this.delete(key);
    super.set(key, value);
    this.#total += this.#sizeOf(value);
    while (this.#total > this.#limit && this.size > 1) this.delete(this.keys().next().value as string);
    return this;
  }

  override delete(key: string): boolean {
    if (this.has(key)) this.#total -= this.#sizeOf(this.get(key) as Value);
    return super.delete(key);
  }

  override clear(): void {
    this.#total = 0;
    super.clear();
  }
}
