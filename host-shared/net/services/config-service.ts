import { failure } from "../../base/errors/failure.ts";
import type { Json, JsonObject } from "../../base/values/json.ts";
import type { Service } from "../../runtime/pipeline/service.ts";
import type { Config } from "../config/config.ts";
import { isSettingKey, SETTINGS, type SettingKey } from "../config/settings.ts";
import { CONCEALED, concealingService } from "./concealing-service.ts";

const allKeys = (): SettingKey[] => Object.keys(SETTINGS) as SettingKey[];

/** The host's own check of a parsed value, such as that a folder exists. It throws to refuse it. */
export type CheckSetting = (key: SettingKey, value: Json) => Promise<void>;

/** Serves `config.get`, `config.set` and `config.unset`. */
export function createConfigService(config: Config, check?: CheckSetting): Service {
  const current = (key: SettingKey): JsonObject => ({ key, value: shown(key, config.get(key)) });
  return concealingService("config", {
    "config.get": {
      fields: ["key"],
      recorded: ({ key }) => ({ key: recordedKey(key) }),
      async perform({ key }) {
        const keys = key === undefined ? allKeys() : [checkKey(key)];
        return {
          settings: keys.map((key) => ({ ...current(key), isDefault: !config.isSet(key), about: SETTINGS[key].about })),
        };
      },
    },
    "config.set": {
      fields: ["key", "value"],
      // What does not parse may be a credential under the wrong key.
      recorded: ({ key, value = null }) => ({
        key: recordedKey(key),
        value: (isSettingKey(key) ? shown(key, SETTINGS[key].parse(value)) : null) ?? CONCEALED,
      }),
      async perform(payload) {
        const key = checkKey(payload.key);
        const value = SETTINGS[key].parse(payload.value ?? null);
        if (value === undefined)
          throw failure("invalid_input", { path: key, problem: `must be ${SETTINGS[key].expected}` });
        await check?.(key, value);
        await SETTINGS[key].check?.(value);
        await config.set(key, value);
        return current(key);
      },
    },
    "config.unset": {
      fields: ["key"],
      recorded: ({ key }) => ({ key: recordedKey(key) }),
      async perform(payload) {
        const key = checkKey(payload.key);
        await config.set(key, undefined);
        return current(key);
      },
    },
  });
}

/** What is not a setting's name may be a credential, as in `model.key=VALUE`. */
const recordedKey = (key: Json | undefined): Json | undefined =>
  key === undefined || isSettingKey(key) ? key : CONCEALED;

function shown(key: SettingKey, value: Json | undefined): Json {
  return value === undefined ? null : (SETTINGS[key].mask?.(value) ?? value);
}

function checkKey(key: Json | undefined): SettingKey {
  if (isSettingKey(key)) return key;
  throw failure("invalid_input", { path: "key", problem: `must be one of ${allKeys().join(", ")}` });
}
