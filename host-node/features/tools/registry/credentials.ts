import { percentDecoded } from "../../../../host-shared/base/values/percent-decoded.ts";
import { MIN_SECRET_BYTES } from "../../../../host-shared/net/secrets/redactor.ts";
import { CONCEALED } from "../../../../host-shared/net/services/concealing-service.ts";
import { Concealer } from "../../../toolkit/child/concealer.ts";
import { mapTokens } from "../../../toolkit/json-rpc/exact-numbers.ts";
import type { Launch } from "./registration.ts";

const CREDENTIAL_NAME = /key|token|secret|pass|auth|credential|cookie|session|signature|\bpat\b|_pat\b/i;
/** A part of a URL's path that is this long is taken for a token. */
const TOKEN_IN_PATH = 16;

type Named = [name: string, value: string];

function inUrl(text: string): Named[] {
  if (!URL.canParse(text)) return [];
  const { username, password, searchParams } = new URL(text);
  return [["password", percentDecoded(password || username)], ...searchParams];
}

/** All that a launch holds which may be a credential. */
function valuesOf({ env = {}, headers = {}, url, command = [] }: Launch): Named[] {
  const flags = command.map((word, at): Named => {
    const [, name, value] = /^([\w-]+)[=:] ?(.+)$/s.exec(word) ?? [];
    return name && value ? [name, value] : [command[at - 1]?.match(/^-[\w-]+$/)?.[0] ?? "", word];
  });
  const given = [...Object.entries(env), ...Object.entries(headers), ...flags.filter(isCredential)];
  const path = url ? new URL(url).pathname.split("/").filter(({ length }) => length >= TOKEN_IN_PATH) : [];
  return [
    ...given,
    ...given.flatMap(partsOf),
    ...[url ?? "", ...Object.values(env)].flatMap(inUrl),
    ...command.flatMap((word) => inUrl(word.replace(/^--?[\w-]+=/, ""))).filter(isCredential),
    ...path.map((part): Named => ["token", percentDecoded(part)]),
  ].filter(([, value]) => value !== "");
}

/** The token after a header's scheme, the password in a basic one, and each value in a list of cookies or in JSON. */
function partsOf([name, value]: Named): Named[] {
  const [, scheme = "", token = ""] = /\b(bearer|basic|token) +([^\s"]+)/i.exec(value) ?? [];
  const password = /basic/i.test(scheme) ? Buffer.from(token, "base64").toString().replace(/^.*?:/, "") : "";
  const cookies = /^cookie$/i.test(name) ? [...value.matchAll(/=([^;]+)/g)].map(([, each = ""]) => each) : [];
  const members = [...value.matchAll(/"([\w-]+)"\s*:\s*"([^"\\]+)"/g)].map(
    ([, key = "", each = ""]): Named => [key, each],
  );
  return [...[token, password, ...cookies].map((part): Named => ["token", part]), ...members.filter(isCredential)];
}

const isCredential = ([name]: Named): boolean => CREDENTIAL_NAME.test(name);

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** Takes credentials out of what passes to and from one server: all its own values, and the others' that are named as such. */
export class Credentials {
  readonly #concealer: Concealer;
  readonly #isEmpty: boolean;
  /** A short value turns up by chance, so it is concealed only after its name. */
  readonly #short: RegExp[];

  constructor(own: Launch, others: Launch[]) {
    const values = [...valuesOf(own), ...others.flatMap(valuesOf).filter(isCredential)];
    this.#concealer = new Concealer([...new Set(values.map(([, value]) => value))]);
    this.#isEmpty = values.length === 0;
    this.#short = values
      .filter(([, { length }]) => length < MIN_SECRET_BYTES)
      .map(([name, value]) => new RegExp(`(?<=${literally(name)}["']? ?[:=] ?["']?)${literally(value)}(?!\\w)`, "g"));
  }

  /** An error's words, as one short line. */
  remark(said: string): string {
    return this.#concealer.remark(said);
  }

  inText(text: string): string {
    const whole = text.toWellFormed();
    const concealed = this.#short.reduce((said, each) => said.replace(each, CONCEALED), this.#concealer.content(whole));
    return concealed === whole ? text : concealed;
  }

  /** In every key, string and number. The rest of the text stays as it is. */
  inJson(json: string): string {
    if (this.#isEmpty) return json;
    return mapTokens(json, (token) => {
      const text = token.startsWith('"') ? JSON.parse(token) : token;
      const concealed = this.inText(text);
      return concealed === text ? token : JSON.stringify(concealed);
    });
  }
}
