// JSON Schema, in the subset that dapps/schema.ts admits. Schemas are compiled before the dApp loads, so compiling may
// use any built-in. The checks run after it, so they may not.

import { charCodeAt, create, exec, hasOwn, isArray, keys, sort, stringify } from "./intrinsics.ts";

/** `problem` finishes a sentence that starts with the path. */
export type Mismatch = { path: string; problem: string };
export type Check<Value = unknown> = (value: Value) => Mismatch | undefined;
type Schema = boolean | { [keyword: string]: unknown };

type Members = Record<string, unknown>;
type Compile<Value> = (argument: never, schema: Members) => Check<Value>;

const TYPE_WORDS: Record<string, string> = {
  null: "null",
  boolean: "true or false",
  integer: "a whole number",
  string: "a string",
  array: "an array",
  object: "an object",
};

/** Canonical JSON has no other numbers than integers. */
function typeOf(value: unknown): string {
  if (typeof value === "object") return value === null ? "null" : isArray(value) ? "array" : "object";
  return typeof value === "number" ? "integer" : typeof value;
}

const mismatch = (problem: string, path = ""): Mismatch => ({ path, problem });
const under = (step: string, found: Mismatch): Mismatch => mismatch(found.problem, step + found.path);
const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

function rule<Value>(holds: (value: Value) => unknown, problem: string): Check<Value> {
  return (value) => (holds(value) ? undefined : mismatch(problem));
}

function every<Value>(checks: Check<Value>[]): Check<Value> {
  if (checks.length === 1) return checks[0] as Check<Value>;
  return (value) => {
    let found: Mismatch | undefined;
    for (let index = 0; !found && index < checks.length; index++) found = (checks[index] as Check<Value>)(value);
    return found;
  };
}

function matching(schemas: Schema[], enough: (count: number) => boolean, problem: string): Check {
  const checks = schemas.map(compileSchema);
  return rule((value) => {
    let count = 0;
    for (let index = 0; index < checks.length; index++) if (!(checks[index] as Check)(value)) count++;
    return enough(count);
  }, problem);
}

/** Equal for equal values, whatever the order of their members. */
function fingerprint(value: unknown): string {
  if (typeof value !== "object" || value === null) return stringify(value);
  const names = keys(value);
  if (!isArray(value)) sort(names);
  let text = isArray(value) ? "[" : "{";
  for (let index = 0; index < names.length; index++) {
    text += `${stringify(names[index])}:${fingerprint((value as Members)[names[index] as string])},`;
  }
  return `${text}}`;
}

function among(values: unknown[]): Check {
  const allowed: Record<string, true> = create(null);
  for (const value of values) allowed[fingerprint(value)] = true;
  const listed = values.map((value) => stringify(value)).join(", ");
  return rule((value) => allowed[fingerprint(value)], `must be ${values.length > 1 ? "one of " : ""}${listed}`);
}

/** Compares a length in code points with a bound, counting only when the length in UTF-16 leaves that open. */
function compareLength(text: string, bound: number): number {
  let count = text.length;
  if (count < bound || count > 2 * bound) return count - bound;
  for (let index = 0; index < text.length; index++) if ((charCodeAt(text, index) & 0xfc00) === 0xdc00) count--;
  return count - bound;
}

const FOR_ANY: Record<string, Compile<unknown>> = {
  type(given: string | string[]) {
    const types = [given].flat().map((type) => (type === "number" ? "integer" : type));
    const allowed: Record<string, true> = create(null);
    for (const type of types) allowed[type] = true;
    const problem = `must be ${types.map((type) => TYPE_WORDS[type]).join(" or ")}`;
    return (value) => (allowed[typeOf(value)] ? undefined : mismatch(problem));
  },
  const: (value: unknown) => among([value]),
  enum: among,
  allOf: (schemas: Schema[]) => every(schemas.map(compileSchema)),
  anyOf: (schemas: Schema[]) => matching(schemas, (count) => count > 0, "must fit one of its schema's choices"),
  oneOf: (schemas: Schema[]) => matching(schemas, (count) => count === 1, "must fit just one of its schema's choices"),
  not: (schema: Schema) => matching([schema], (count) => count === 0, "fits what its schema rules out"),
};

const FOR_INTEGERS: Record<string, Compile<number>> = {
  minimum: (bound: number) => rule((value) => value >= bound, `must be at least ${bound}`),
  maximum: (bound: number) => rule((value) => value <= bound, `must be at most ${bound}`),
  exclusiveMinimum: (bound: number) => rule((value) => value > bound, `must be more than ${bound}`),
  exclusiveMaximum: (bound: number) => rule((value) => value < bound, `must be less than ${bound}`),
  multipleOf: (step: number) => rule((value) => value % step === 0, `must be a multiple of ${step}`),
};

const FOR_STRINGS: Record<string, Compile<string>> = {
  minLength: (bound: number) =>
    rule((text) => compareLength(text, bound) >= 0, `must have at least ${counted(bound, "character")}`),
  maxLength: (bound: number) =>
    rule((text) => compareLength(text, bound) <= 0, `must have at most ${counted(bound, "character")}`),
  pattern(source: string) {
    const pattern = new RegExp(source, "u");
    return rule((text) => exec(pattern, text), `must match ${source}`);
  },
};

const FOR_ARRAYS: Record<string, Compile<unknown[]>> = {
  minItems: (bound: number) => rule((items) => items.length >= bound, `must have at least ${counted(bound, "item")}`),
  maxItems: (bound: number) => rule((items) => items.length <= bound, `must have at most ${counted(bound, "item")}`),
  items(schema: Schema) {
    const check = compileSchema(schema);
    return (items) => {
      for (let index = 0; index < items.length; index++) {
        const found = check(items[index]);
        if (found) return under(`[${index}]`, found);
      }
    };
  },
  uniqueItems: (wanted: boolean) => (items) => {
    const seen: Record<string, true> = create(null);
    for (let index = 0; wanted && index < items.length; index++) {
      const item = fingerprint(items[index]);
      if (seen[item]) return mismatch("repeats an earlier item", `[${index}]`);
      seen[item] = true;
    }
  },
};

const FOR_OBJECTS: Record<string, Compile<Members>> = {
  // Before `required`, so that a misspelt member is named as such.
  additionalProperties(schema: Schema, { properties = {} }) {
    const expected = keys(properties as object).join(", ") || "none";
    const check =
      schema === false ? () => mismatch(`is not a known field (known: ${expected})`) : compileSchema(schema);
    return (members) => {
      const names = keys(members);
      for (let index = 0; index < names.length; index++) {
        const name = names[index] as string;
        const found = hasOwn(properties as object, name) ? undefined : check(members[name]);
        if (found) return under(`.${name}`, found);
      }
    };
  },
  required: (names: string[]) =>
    every(names.map((name) => (members) => (hasOwn(members, name) ? undefined : mismatch("is required", `.${name}`)))),
  properties: (schemas: Record<string, Schema>) =>
    every(
      Object.entries(schemas).map(([name, schema]) => {
        const check = compileSchema(schema);
        return (members) => {
          const found = hasOwn(members, name) ? check(members[name]) : undefined;
          return found && under(`.${name}`, found);
        };
      }),
    ),
};

const BY_TYPE = { integer: FOR_INTEGERS, string: FOR_STRINGS, array: FOR_ARRAYS, object: FOR_OBJECTS };

export function compileSchema(schema: Schema): Check {
  if (typeof schema === "boolean") return rule(() => schema, "is not allowed");
  const compile = (keywords: Record<string, Compile<never>>): Check[] =>
    Object.entries(keywords)
      .filter(([keyword]) => hasOwn(schema, keyword))
      .map(([keyword, compileKeyword]) => compileKeyword(schema[keyword] as never, schema) as Check);

  const checks = compile(FOR_ANY);
  for (const [type, keywords] of Object.entries(BY_TYPE)) {
    const typed = compile(keywords);
    if (typed.length === 0) continue;
    const check = every(typed);
    checks.push(schema.type === type ? check : (value) => (typeOf(value) === type ? check(value) : undefined));
  }
  return every(checks);
}

// The minifier picks its names by how often each letter occurs here, so renaming even a type can change the binary.
export type { Schema as PayloadSchema };
