import { BoundedMap } from "../base/bounded-map.ts";
import { failure } from "../base/errors/failure.ts";
import type { Clock } from "../base/ports.ts";
import type { Actor } from "../base/values/entry.ts";
import { toHex } from "../base/values/hex.ts";
import type { Json, JsonObject } from "../base/values/json.ts";

const LIFETIME_MS = 15 * 60_000;
const MAX_HELD = 32 << 20;
/** What a cursor with a small place counts for, which also bounds their number. */
const BASE_SIZE = 8 << 10;

/** What a cursor is good for. `generation` changes when the data is rebuilt, so that positions in it mean nothing. */
export type Binding = { tool: string; actor: Actor; filters?: JsonObject; generation?: Json };

/** A reading's place, with the filters that it began with. It should hold the high-water mark of that moment. */
export type Resumed<Place> = { filters: JsonObject; place: Place };

type Held = Binding & { place: unknown; expires: number; size: number };

/** Cursors are short random names for places kept here, so none can be forged, and none outlives its daemon. */
export class Cursors {
  readonly #clock: Clock;
  readonly #held = new BoundedMap<Held>(MAX_HELD, [], { sizeOf: ({ size }) => size });

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** `bytes` is the size of a place that holds data. The oldest cursors make room for it. */
  issue(binding: Binding, place: unknown, bytes = 0): string {
    const now = this.#clock();
    const size = BASE_SIZE + bytes;
    for (const [cursor, held] of this.#held) {
      if (now < held.expires) break;
      this.#held.delete(cursor);
    }
    const cursor = `c${toHex(crypto.getRandomValues(new Uint8Array(6)))}`;
    this.#held.set(cursor, { ...binding, place, expires: now + LIFETIME_MS, size });
    return cursor;
  }

  /** Filters may be left out. Any that are given must be those that the cursor began with. */
  resume<Place>(cursor: string, { tool, actor, filters = {}, generation }: Binding): Resumed<Place> {
    const held = this.#held.get(cursor);
    if (held?.tool !== tool || !same(held.actor, actor) || this.#clock() >= held.expires) {
      throw stale("it has expired, or is not from this call");
    }
    if (!same(held.generation, generation)) throw stale("the data has been rebuilt since");
    const changed = Object.keys(filters).find(
      (key) => filters[key] !== undefined && !same(filters[key], held.filters?.[key]),
    );
    if (changed) throw stale(`it was made with another value of ${changed}`);
    return { filters: held.filters ?? {}, place: held.place as Place };
  }
}

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

const stale = (why: string): Error => failure("cursor_stale", { why });
