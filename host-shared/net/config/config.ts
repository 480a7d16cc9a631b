import type { PrivateStore } from "../../base/ports.ts";
import { PrivateRecord } from "../../base/private-record.ts";
import type { Json, JsonObject } from "../../base/values/json.ts";
import { SETTINGS, type SettingKey, type SettingValue } from "./settings.ts";

type Stored = { version: 1; values: JsonObject };

/** A vault's settings. They describe one machine and may hold credentials, so they live in the private store. */
export class Config {
  readonly #record: PrivateRecord<Stored>;
  #values: JsonObject;

  static async open(store: PrivateStore): Promise<Config> {
    const record = new PrivateRecord<Stored>(store, "config");
    return new Config(record, (await record.load())?.values ?? {});
  }

  private constructor(record: PrivateRecord<Stored>, values: JsonObject) {
    this.#record = record;
    this.#values = values;
  }

  get<Key extends SettingKey>(key: Key): SettingValue<Key> {
    return (this.#values[key] ?? SETTINGS[key].fallback) as SettingValue<Key>;
  }

  isSet(key: SettingKey): boolean {
    return this.#values[key] !== undefined;
  }

  /** Takes a value that its setting has parsed, or `undefined` for the default. Calls must not overlap. */
  async set(key: SettingKey, value: Json | undefined): Promise<void> {
    const values = { ...this.#values, [key]: value };
    await this.#record.save({ version: 1, values });
    this.#values = values;
  }
}
