// Every setting. To add one, add a row: the services, their errors and their listing follow from it. A feature
// adds its own with `defineSetting`.

import type { Json } from "../../base/values/json.ts";
import { parseWebUrl } from "../../base/web-url.ts";

export type Setting<Value extends Json | undefined> = {
  about: string;
  /** Finishes "must be". */
  expected: string;
  fallback: Value;
  /** Takes the value itself, or the text that a command line gives for it. Undefined if it is neither. */
  parse(input: Json): Value | undefined;
  /** How it appears in the log and in answers, if it can hold a credential. */
  mask?(value: Json): Json;
  isPath?: true;
  /** Throws to refuse a parsed value, such as a path that leads nowhere. */
  check?(value: Json): Promise<void>;
};

type Parser<Value> = (input: Json) => Value | undefined;

const matching =
  (pattern: RegExp): Parser<string> =>
  (input) =>
    typeof input === "string" && pattern.test(input.trim()) ? input.trim() : undefined;

const between =
  (least: number, most: number): Parser<number> =>
  (input) => {
    const number = typeof input === "string" && /^\s*\d+\s*$/.test(input) ? Number(input) : input;
    return typeof number === "number" && Number.isInteger(number) && number >= least && number <= most
      ? number
      : undefined;
  };

function attempt<Value>(parse: () => Value): Value | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

const listOf =
  (parse: Parser<string>): Parser<string[]> =>
  (input) => {
    const list = typeof input === "string" && input.startsWith("[") ? attempt(() => JSON.parse(input)) : input;
    const items = (Array.isArray(list) ? list : [input]).map(parse);
    return items.includes(undefined) ? undefined : [...new Set(items as string[])];
  };

export const absolutePath: Parser<string> = matching(/^(?:\/|[a-z]:[\\/]|\\\\)[^\0]*$/i);
const origin: Parser<string> = (input) =>
  typeof input === "string" ? attempt(() => parseWebUrl(input).origin) : undefined;

const proxy: Parser<string> = (input) => {
  const url = typeof input === "string" && /^\s*https?:\/\//i.test(input) ? attempt(() => new URL(input)) : undefined;
  const isBare = url?.pathname === "/" && !url.search && !url.hash;
  return isBare && attempt(() => decodeURIComponent(url.href)) ? url.href.slice(0, -1) : undefined;
};

const folders = (about: string): Setting<string[]> => ({
  about,
  expected: "a folder's absolute path, or a JSON list of them",
  fallback: [],
  parse: listOf(absolutePath),
  isPath: true,
});

const setting = <Value extends Json | undefined>(row: Setting<Value>): Setting<Value> => row;

export const SETTINGS = {
  "files.downloads": folders("Folders into which agents may download"),
  "files.maxDownloadBytes": setting<number>({
    about: "The largest download",
    expected: "a whole number of bytes, 1 or more",
    fallback: 1_000_000_000,
    parse: between(1, Number.MAX_SAFE_INTEGER),
  }),
  "files.uploads": folders("Folders from which agents may upload"),
  "model.key": setting<string | undefined>({
    about: "The API key of the model's endpoint",
    expected: "8 or more ASCII characters, without spaces",
    fallback: undefined,
    parse: matching(/^[!-~]{8,4096}$/),
    mask: () => "***",
  }),
  "model.name": setting<string | undefined>({
    about: "The model that drafts replies, and reads text which no rule understands",
    expected: "a model's name",
    fallback: undefined,
    parse: matching(/^[!-~]{1,200}$/),
  }),
  "model.timeoutMs": setting<number>({
    about: "How long the model may take to answer",
    expected: "a whole number of milliseconds, from 1 to 120,000",
    fallback: 30_000,
    parse: between(1, 120_000),
  }),
  "model.url": setting<string | undefined>({
    about: "The base address of an OpenAI-compatible endpoint",
    expected: "an address such as http://127.0.0.1:11434/v1, with no password or query",
    fallback: undefined,
    parse: matching(/^https?:\/\/[^\s@?#]+$/i),
  }),
  "network.ca": setting<string | undefined>({
    about: "A PEM file of authorities to trust besides the usual ones",
    expected: "a PEM file's absolute path",
    fallback: undefined,
    parse: absolutePath,
    isPath: true,
  }),
  "network.proxy": setting<string | undefined>({
    about: "A proxy through which to tunnel requests",
    expected: "an address such as http://user:password@proxy.example.org:3128",
    fallback: undefined,
    parse: proxy,
    mask: (value) => String(value).replace(/\/\/.*@/, "//***@"),
  }),
  "network.proxyBypass": setting<string[]>({
    about: "Hosts, with their subdomains, that are reached without the proxy",
    expected: "a host such as example.org, or a JSON list of them",
    fallback: [],
    parse: listOf((input) => {
      const host = matching(/^(?:[^\s/:@,*]+|\[[\da-f:.]+\])$/i)(input)?.replace(/^\./, "");
      return host && attempt(() => new URL(`http://${host}`).hostname);
    }),
  }),
  "network.refused": setting<string[]>({
    about: "Origins that are refused whatever is allowed",
    expected: "an origin such as http://127.0.0.1:8080, or a JSON list of them",
    fallback: [],
    parse: listOf(origin),
  }),
  "network.timeoutMs": setting<number>({
    about: "How long a request may take, or a download may stall",
    expected: "a whole number of milliseconds, from 1 to 3,600,000",
    fallback: 30_000,
    parse: between(1, 3_600_000),
  }),
  "network.userAgent": setting<string>({
    about: "The User-Agent header",
    expected: "one line of ASCII, up to 500 characters",
    fallback: "Mozilla/5.0 (compatible; Counterfoil)",
    parse: matching(/^[ -~]{1,500}$/),
  }),
};

export type SettingKey = keyof typeof SETTINGS;
export type SettingValue<Key extends SettingKey> = (typeof SETTINGS)[Key]["fallback"];

export const isSettingKey = (key: unknown): key is SettingKey =>
  typeof key === "string" && Object.hasOwn(SETTINGS, key);

/** Whether a command line should make the value absolute, since the vault has another working folder. */
export const isPathSetting = (key: string): boolean => isSettingKey(key) && SETTINGS[key].isPath === true;
