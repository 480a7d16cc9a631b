// Which fields, parameters and headers hold a credential. The engine asks too, so this uses no table of the host's.

import { lowerCase } from "../../base/text/unicode.ts";
import { hasPlaceholder } from "../../base/values/placeholder.ts";

/** A `code` is one-time or for recovery, a `card` a card's number or security code, and a `token` is also an API key. */
export const CREDENTIAL_KINDS = ["password", "code", "card", "token"] as const;
export type CredentialKind = (typeof CREDENTIAL_KINDS)[number];

export type FieldTraits = { type: string } & Partial<
  Record<"autocomplete" | "name" | "id" | "label" | "inputmode" | "maxlength", string>
>;

const AUTOCOMPLETE: [RegExp, CredentialKind][] = [
  [/\b(?:current|new)-password\b/i, "password"],
  [/\bone-time-code\b/i, "code"],
  [/\bcc-(?:number|csc)\b/i, "card"],
];

// These are matched against `wordsOf` a name, whose last word says what it is: a `password_hint` is no password.
const CARD =
  /(?:card|\bcc) ?(?:number|num|no|security code|verification(?: code| value)?|code)$|\b(?:cvv|cvc|csc|ccv)(?: code| number)?$|\bcredit ?card$|kartennummer$/;
const CODE =
  /\b(?:[th]?otp|mfa|fa|tfa)(?: (?:code|token|attempt|digit))?$|\b(?:one ?time|recovery|backup|verification|verify|auth|authentication|authenticator|security|sms|login|access|two ?factor|digit) ?(?:pass)?codes?$|\bone ?time (?:password|pin)$|\brecovery key$/;
const PASSWORD =
  /(?:pass ?(?:word|wd|phrase|code)|passwort|kennwort|wachtwoord|mot de passe|contrase a|\b(?:pwd?|senha)|^(?:(?:user|new|old|login) ?)?pass)(?: (?:again|confirm|confirmation|repeat|new|old|current|field|input|text))?$/;
const TOKEN =
  /(?:(?:access|refresh|\bid|auth|authentication|api|bearer|session|private|security|reset|login) ?token|(?:api|secret|private|auth|subscription) ?key|(?:client|api|app|consumer|shared) ?secret|\bjwt|sess(?:ion)? ?id|\bamz (?:signature|credential))$/;
const ANTI_FORGERY =
  /(?:[cx]srf|anti ?forgery)(?: ?(?:middleware|protection))?(?: ?(?:token|key|hash|value|magic))?$|\bsectok$|\bsesskey$|. ?nonce$|(?:form|authenticity|verification|\batl|edit) ?token$|\b(?:form|security) ?(?:key|hash)$/;
const PASSWORD_LABEL = /^(?:[Пп]ароль|密码|密碼|パスワード|비밀번호)[ :：*]*$/;

/** These names have everyday uses, so the value must look the part too. */
const MAYBE_TOKEN = /token$|\b(?:secret|auth|authorization|credentials?)$/;
const MAYBE_KEY = /^(?:x )?(?:key|access ?key|code|sig|signature|sid|session|ticket)$/;
const SECOND_FACTOR = /\b(?:[mt]?fa|[th]?otp|factors?|verify|verification|challenge|log ?in|sign ?in)\b/;
const PAGING = /page|next|prev|continu|cursor|sync|skip|delta|idempoten/;
const NOT_A_FIELD_FOR_ONE = /\b(?:search|filter|find|forgot|forgotten|promo|coupon|discount|postal|zip)\b/;
const SWITCH = /^(?:[01]|true|false|on|off|yes|no|null|undefined)$/i;
const TYPED_INTO = /^(?:text|password|tel|number|textarea)$/;
/** A longer label is a question that mentions a password. */
const MAX_LABEL_WORDS = 5;

const wordsOf = (name: string): string =>
  lowerCase(
    name
      .slice(0, 200)
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .replace(/[^A-Za-z]+/g, " ")
      .trim(),
  );

function kindOfName(words: string): CredentialKind | undefined {
  if (CARD.test(words)) return "card";
  if (CODE.test(words)) return "code";
  if (PASSWORD.test(words)) return "password";
  return TOKEN.test(words) || ANTI_FORGERY.test(words) ? "token" : undefined;
}

function kindOfLabel(label: string): CredentialKind | undefined {
  if (PASSWORD_LABEL.test(label)) return "password";
  // What follows these says where to find it, as in "Verification code from your app".
  const words = wordsOf(label.replace(/\(.*/s, "")).replace(/ (?:for|from|sent|we|that|shown|on|in|required)\b.*/, "");
  const kind = words === "pin" ? "password" : kindOfName(words);
  return kind === "code" || words.split(" ").length <= MAX_LABEL_WORDS ? kind : undefined;
}

/** Returns the kind of credential that a field is for, if any. */
export function kindOfField(field: FieldTraits): CredentialKind | undefined {
  const { type, autocomplete = "", name = "", id = "", label = "" } = field;
  const declared = AUTOCOMPLETE.find(([pattern]) => pattern.test(autocomplete))?.[1];
  if (declared) return declared;
  if (!TYPED_INTO.test(type)) return undefined;
  const names = [wordsOf(name), wordsOf(id)];
  const kind = names.map(kindOfName).find(Boolean) ?? kindOfLabel(label);
  if (type === "password") return kind === "code" || kind === "card" ? kind : "password";
  if ([...names, wordsOf(label)].some((words) => NOT_A_FIELD_FOR_ONE.test(words))) return undefined;
  if (type === "textarea" && kind === "password") return undefined;
  if (kind) return kind;
  if (isBareCode(field)) return "code";
  return names[0] === "token" && /^(?:token)?$/.test(wordsOf(label)) ? "token" : undefined;
}

/** Many two-factor pages call their field only "Code", and make it for digits, or for six to eight characters. */
function isBareCode({ type, name = "", label = "", inputmode, maxlength = "" }: FieldTraits): boolean {
  const isShaped = inputmode === "numeric" || type === "tel" || type === "number" || /^[678]$/.test(maxlength);
  return isShaped && /^(?:enter )?(?:the |your )?code$/.test(wordsOf(label) || wordsOf(name));
}

/** Returns the kind of credential in a parameter, a header, a hidden input or a member of JSON, if any. */
export function kindOfParameter(name: string, value: string): CredentialKind | undefined {
  if (value === "" || SWITCH.test(value)) return undefined;
  const words = wordsOf(name);
  const kind = name === "_token" ? "token" : kindOfName(words);
  if (kind) return kind;
  const isConcealed = hasPlaceholder(value);
  if (/^(?:number|pan|card|cc)$/.test(words)) return isConcealed || isCardNumber(value) ? "card" : undefined;
  if (words === "pin") return isConcealed || /^\d{4,8}$/.test(value) ? "password" : undefined;
  if (MAYBE_TOKEN.test(words)) return !PAGING.test(words) && (isConcealed || looksMadeUp(value)) ? "token" : undefined;
  return MAYBE_KEY.test(words) && (isConcealed || looksRandom(value)) ? "token" : undefined;
}

/** Returns true for a few digits under a name with everyday uses, sent to an address that checks a second factor. */
export const isCodeToVerify = (name: string, value: string, url: string): boolean =>
  /^(?:code|token)$/i.test(name) &&
  /^\d{4,10}$/.test(value) &&
  SECOND_FACTOR.test(wordsOf(url.replace(/^[^/]*\/\/[^/]*/, "")));

/** Returns true if a name alone says that it is a caller's own credential, and not one that a site hands out for a visit. */
export function isLastingCredential(name: string, value: string): boolean {
  const words = wordsOf(name);
  const kind = kindOfName(words);
  if (kind !== "token") return kind !== undefined;
  return looksMadeUp(value) && !ANTI_FORGERY.test(words) && !/sess(?:ion)? ?id$|\bamz /.test(words);
}

/** Returns true for text that a page may well hold for its own sake. */
export const isPlainWords = (text: string): boolean => /^[A-Z]?[a-z]{1,15}(?: [A-Za-z]{1,15})*$/.test(text);

/** Returns true for text that is unlike a word, a setting or an example such as `YOUR_API_KEY`. */
export const looksMadeUp = (text: string): boolean => text.length >= 8 && /\d|[A-Za-z]{20}|[a-z][A-Z]{2}/.test(text);

/** Stricter: `SUMMER2024`, `created_at` and `reports/2024.pdf` are not. */
const looksRandom = (text: string): boolean =>
  text.length >= 16 && !/\.[a-z]{2,4}$/.test(text) && (text.match(/[A-Za-z]\d|\d[A-Za-z]/g)?.length ?? 0) >= 3;

/** The Luhn check. */
function isCardNumber(text: string): boolean {
  const digits = text.replace(/[ +-]|%20/g, "");
  if (!/^[2-6]\d{12,18}$/.test(digits)) return false;
  const weighed = [...digits].reverse().map((digit, at) => Number(digit) * (1 + (at % 2)));
  return weighed.reduce((sum, each) => sum + (each > 9 ? each - 9 : each), 0) % 10 === 0;
}
