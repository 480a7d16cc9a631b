import type { PrivateStore } from "../../base/ports.ts";
import { PrivateRecord } from "../../base/private-record.ts";
import type { Json, JsonObject } from "../../base/values/json.ts";
import { SETTINGS, type Setting, type SettingKey, type SettingValue } from "./settings.ts";

type Stored = { version: 1; values: JsonObject };

/**
 * Adds a feature's setting to every vault of this program, and returns the function that reads it.
 * @example const trayOf = defineSetting("printer.tray", { about, expected, fallback: 1, parse });
 */
export function defineSetting<Value extends Json>(key: string, row: Setting<Value>): (config: Config) => Value {
  Object.assign(SETTINGS, { [key]: row });
  return (config) => config.get(key as SettingKey) as Value;
}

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
