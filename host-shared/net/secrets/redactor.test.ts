import fc from "fast-check";
import { expect, it } from "vitest";
import { loadCharset } from "../../base/text/charset.ts";
import { fromUtf8, utf8 } from "../../base/values/json.ts";
import { expandPlaceholders, maskPlaceholders } from "../../base/values/placeholder.ts";
import { type Echo, Keyring } from "./keyring.ts";
import { Redactor } from "./redactor.ts";

const keyring = await Keyring.open({ get: async () => undefined, set: async () => {} });
const redactorOf = (...texts: string[]) =>
  new Redactor(
    keyring,
    "https://example.org",
    texts.map((text) => ({ label: "s", text })),
  );
const restored = (text: string) => expandPlaceholders(text, (found) => (keyring.meaningOf(found) as Echo).text);

const html = (text: string) =>
  text.replace(/[&<>"']/g, (mark) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" })[mark] ?? "&#039;");
const json = (text: string) => JSON.stringify(text).slice(1, -1);
const asIs = (text: string) => text;
const unicodeEscapes = (text: string) =>
  json(text)
    .replace(/[^ -~]|[<&]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .replaceAll("/", "\\/");
const formEncoded = (text: string) => String(new URLSearchParams({ "": text })).slice(1);
const SPELLINGS = [
  asIs,
  html,
  json,
  unicodeEscapes,
  encodeURIComponent,
  encodeURI,
  formEncoded,
  (text: string) => encodeURIComponent(encodeURIComponent(text)),
];

const secrets = fc
  .string({ unit: fc.constantFrom(..."aZ7 &<>\"'/\\%+#;=.(*$é Ж😀"), minLength: 8, maxLength: 24, size: "max" })
  .map((text) => `k${text}k`);

it("finds a secret in each spelling, and gives back what a parser would have read", () =>
  fc.assert(
    fc.asyncProperty(secrets, fc.constantFrom(...SPELLINGS), async (secret, spell) => {
      const redactor = redactorOf(secret);
      const header = await redactor.text(`[${spell(secret)}]`);
      expect([maskPlaceholders(header), restored(header)]).toEqual(["[[secret s]]", `[${spell(secret)}]`]);
      const page = fromUtf8(await redactor.body(utf8(`[${html(spell(secret))}]`)));
      expect([maskPlaceholders(page), restored(page)]).toEqual(["[[secret s]]", `[${spell(secret)}]`]);
    }),
  ));

it.each([
  ["windows-1251", "пароль-123", "text/html; charset=cp1251", ""],
  ["shift_jis", "パスワード表示", "text/html", "<meta charset=Shift_JIS>"],
  ["windows-1252", "mot-de-passé€", "", ""],
])("finds a secret in %s", async (encoding, secret, type, head) => {
  const { toBytes, toUrlEncoded } = await loadCharset(encoding);
  const page = fromUtf8(await redactorOf(secret).body(toBytes(`${head}${secret} ${toUrlEncoded(secret)}`), type));
  expect([maskPlaceholders(page), restored(page)]).toEqual([
    `${head}[secret s] [secret s]`,
    `${head}${secret} ${toUrlEncoded(secret)}`,
  ]);
});

it("finds a secret in UTF-16, and one with every character escaped", async () => {
  const wide = await redactorOf("pässword-1").body(new Uint8Array(Buffer.from("\ufeffЖ pässword-1", "utf16le")));
  expect(maskPlaceholders(Buffer.from(wide).toString("utf16le"))).toBe("\ufeffЖ [secret s]");
  const text = await redactorOf("pässword").text("%70&auml;&#115;&#x73;\\u0077ord");
  expect(maskPlaceholders(text)).toBe("[secret s]");
});

it("prefers the longer secret, leaves short ones, and copes with long and repetitive ones", async () => {
  const long = "a-é/".repeat(2048);
  const redactor = redactorOf("long-enough", "long-enough-and-more", "short", long, `${"\\".repeat(60)}x`);
  const slashes = "\\".repeat(5000);
  expect(maskPlaceholders(await redactor.text(`long-enough-and-more short ${long} ${slashes}`))).toBe(
    `[secret s] short [secret s] ${slashes}`,
  );
});

it("refuses a page that is made to keep it searching", async () => {
  const redacting = redactorOf(`${"a1".repeat(2000)}b`).body(utf8("a1".repeat(1_000_000)));
  await expect(redacting).rejects.toMatchObject({ code: "limit_exceeded" });
});

it("gives back any text, whatever it imitates", () =>
  fc.assert(
    fc.asyncProperty(
      fc.string({
        unit: fc.constantFrom("__secret", "_", "s", "q", "_0123456789ab", "long-enough", " "),
        size: "medium",
      }),
      async (text) => {
        expect(restored(await redactorOf("long-enough").text(text))).toBe(text);
      },
    ),
    { numRuns: 2000 },
  ));
