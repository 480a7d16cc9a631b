import { closest, distance } from "fastest-levenshtein";
import type { Bound } from "../../base/bound.ts";
import { failure } from "../../base/errors/failure.ts";
import { strictJson } from "../../base/strict-json.ts";
import { isObject } from "../../base/values/json.ts";
import type { Manifest } from "../../base/values/manifest.ts";
import { compileSchema, type PayloadSchema } from "../sandbox/guest/schema.ts";

type Members = Record<string, unknown>;

/** The kernel's limit, met here first since checking a manifest burns no fuel. */
const MANIFEST: Bound = { what: "The manifest", limit: 64 << 10 };

const TEXT = { type: "string" };
const NAME = { type: "string", minLength: 1, maxLength: 200 };
const OBJECT = { type: "object" };
const LIST = { type: "array" };
const FLAG = { type: "boolean" };
const INTEGER = { type: "integer" };
const COUNT = { type: "integer", minimum: 0 };
const TEXTS = { type: "array", items: TEXT };
const CHOICES = { type: "array", minItems: 1 };

const checkType = compileSchema({ enum: ["null", "boolean", "integer", "number", "string", "array", "object"] });

/** Checks one level of a manifest: that it has no other keys than these, and that each fits its schema. */
function level(
  properties: Record<string, PayloadSchema>,
  required: string[] = [],
): (value: unknown, path: string) => Members {
  const check = compileSchema({ type: "object", required, properties });
  return (value, path) => {
    const stray = isObject(value) ? Object.keys(value).find((key) => !Object.hasOwn(properties, key)) : undefined;
    if (stray !== undefined) throw invalid(`${path}.${stray}`, unknownKey(stray, Object.keys(properties)));
    const found = check(value);
    if (found) throw invalid(path + found.path, found.problem);
    return value as Members;
  };
}

const checkTop = level(
  { $schema: TEXT, id: TEXT, name: NAME, version: NAME, description: TEXT, capabilities: TEXTS, intents: OBJECT },
  ["id", "name", "version", "capabilities", "intents"],
);

const checkIntent = level({
  description: TEXT,
  input: OBJECT,
  output: OBJECT,
  requires: TEXTS,
  examples: TEXTS,
  widgets: LIST,
});

const checkHint = level(
  {
    type: { enum: ["card", "table", "list", "chart", "timeline", "form", "panel"] },
    region: { enum: ["workspace", "sidebar", "dock", "statusbar"] },
    title: TEXT,
    source: { type: "string", pattern: "^(/|$)" },
    fields: TEXTS,
    action: TEXT,
  },
  ["type"],
);

/** What sandbox/guest/schema.ts enforces, and then the annotations. A keyword that would be ignored is refused. */
const checkKeywords = level({
  type: true,
  const: true,
  enum: CHOICES,
  allOf: CHOICES,
  anyOf: CHOICES,
  oneOf: CHOICES,
  not: true,
  minimum: INTEGER,
  maximum: INTEGER,
  exclusiveMinimum: INTEGER,
  exclusiveMaximum: INTEGER,
  multipleOf: { type: "integer", minimum: 1 },
  minLength: COUNT,
  maxLength: COUNT,
  pattern: TEXT,
  items: true,
  minItems: COUNT,
  maxItems: COUNT,
  uniqueItems: FLAG,
  properties: OBJECT,
  additionalProperties: true,
  required: TEXTS,

  $schema: TEXT,
  $comment: TEXT,
  title: TEXT,
  description: TEXT,
  format: TEXT,
  default: true,
  examples: LIST,
  deprecated: FLAG,
});

/** Checks the shape of a manifest, before there is a step. The kernel checks its names and capabilities. */
export function checkManifest(given: unknown): Manifest {
  // A copy, so that what was checked is what is installed.
  const manifest = checkTop(JSON.parse(strictJson(given ?? null, MANIFEST)), "") as Manifest;
  for (const [action, intent] of Object.entries(manifest.intents)) {
    const path = `.intents.${action}`;
    checkIntent(intent, path);
    if (intent.input) checkSchema(intent.input, `${path}.input`);
    if (intent.output) checkSchema(intent.output, `${path}.output`);
    for (const [index, hint] of (intent.widgets ?? []).entries()) {
      const place = `${path}.widgets[${index}]`;
      checkHint(hint, place);
      if (hint.action !== undefined && !Object.hasOwn(manifest.intents, hint.action)) {
        throw invalid(`${place}.action`, "must be one of this dApp's intents");
      }
    }
  }
  return manifest;
}

function checkSchema(schema: unknown, path: string): void {
  if (typeof schema === "boolean") return;
  const keywords = checkKeywords(schema, path);
  const { type = "null", properties = {} } = keywords;
  const types = Array.isArray(type) && type.length > 0 ? type : [type];
  const found = types.map(checkType).find(Boolean);
  if (found) throw invalid(`${path}.type`, found.problem);

  for (const [name, part] of Object.entries(properties as Members)) checkSchema(part, `${path}.properties.${name}`);
  for (const keyword of ["items", "additionalProperties", "not"]) {
    if (keyword in keywords) checkSchema(keywords[keyword], `${path}.${keyword}`);
  }
  for (const keyword of ["allOf", "anyOf", "oneOf"]) {
    const parts = (keywords[keyword] ?? []) as unknown[];
    for (const [index, part] of parts.entries()) checkSchema(part, `${path}.${keyword}[${index}]`);
  }
}

function unknownKey(key: string, known: string[]): string {
  const typed = key.slice(0, 64);
  const guess = known.find((name) => name.toLowerCase() === typed.toLowerCase()) ?? closest(typed, known);
  const near = distance(typed.toLowerCase(), guess.toLowerCase()) <= Math.max(1, Math.ceil(guess.length / 3));
  return near ? `is not a known key, and may be a slip for ${guess}` : `is not supported. Use ${known.join(", ")}`;
}

function invalid(path: string, reason: string): Error {
  return failure("invalid_manifest", { path: path.slice(1, 300).toWellFormed() || "the top level", reason });
}
