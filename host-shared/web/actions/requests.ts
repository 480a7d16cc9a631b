// What `web.open`, `web.observe` and `web.act` take. These schemas are also the MCP tools', so every word costs tokens.

import * as z from "zod/mini";
import { toDotPath } from "zod/v4/core";
import { failure, invalidInput } from "../../base/errors/failure.ts";
import { BROWSER, DIRECTIONS } from "../contract/engine.ts";
import { DEFAULT_BUDGET, MAX_BUDGET } from "../observe/contract.ts";

export const DEFAULT_SESSION = "default";
const MAX_ACTIONS = 64;
/** The most that one extraction reads. */
export const MAX_PAGES = 200;
/** As `state`: whichever state the session is in. For people at a prompt, who have just looked. */
export const LATEST_STATE = "latest";

const TARGET = ["ref", "name", "in"] as const;

/** The fields that each action takes besides `do`. */
const FIELDS = {
  fill: [...TARGET, "value", "secret"],
  replace: [...TARGET, "old", "new"],
  check: TARGET,
  uncheck: TARGET,
  select: [...TARGET, "options"],
  upload: [...TARGET, "file"],
  follow: TARGET,
  submit: TARGET,
  click: [...TARGET, "count"],
  hover: TARGET,
  drag: [...TARGET, "to"],
  press: [...TARGET, "key"],
  scroll: [...TARGET, "to"],
  dialog: ["accept", "value"],
  expect: ["text"],
  download: [...TARGET, "url", "file"],
  navigate: ["url"],
  back: [],
  reload: [],
} as const;

/** The fields that an action may go without. Any one of a target's is enough. */
const OPTIONAL: Partial<Record<Verb, readonly string[]>> = {
  click: ["count"],
  press: ["target"],
  download: ["target"],
  scroll: ["target", "to"],
  dialog: ["value"],
};

export type Verb = keyof typeof FIELDS;
export const VERBS = Object.keys(FIELDS) as Verb[];

const text = (description?: string): z.ZodMiniOptional<z.ZodMiniString<string>> =>
  z.optional(description ? z.string().check(z.describe(description)) : z.string());

const view = {
  goal: text("Keywords for what you need next; ranks what is shown"),
  budget: z.optional(z.int().check(z.gte(1), z.lte(MAX_BUDGET), z.describe(`Reply tokens, default ${DEFAULT_BUDGET}`))),
  session: text(),
  format: z.optional(z.enum(["text", "json"])),
};

const actionFields = z.strictObject({
  do: z.enum(VERBS),
  ref: text(),
  name: text("Target's label, instead of ref"),
  in: text("Text of the target's row, form or section"),
  value: text("fill"),
  secret: text("fill: a stored secret's name"),
  old: text("replace"),
  new: text(),
  options: z.optional(z.array(z.string()).check(z.describe("select"))),
  key: text("press: Enter, Control+a"),
  count: z.optional(z.literal([1, 2, 3])),
  to: text("drag: ref or label. scroll: up, top, bottom"),
  accept: z.optional(z.boolean()),
  text: text("expect: stop unless shown"),
  url: text("navigate"),
  file: text("upload, download"),
});

const find = text("Exact text: show only what holds it");

export const openRequest = z.strictObject({
  url: z.string(),
  ...view,
  find,
  engine: z.optional(z.enum(["auto", "static", BROWSER])),
});

export const observeRequest = z.strictObject({
  ...view,
  find,
  within: text("A ref: show only that part"),
  cursor: text("From a reply: read on"),
  since: text("A state: show what changed"),
  screenshot: z.optional(z.boolean()),
});

export const actRequest = z.strictObject({
  state: z.string().check(z.describe('From the last reply, or "latest"')),
  actions: z
    .array(actionFields)
    .check(z.minLength(1), z.describe("In order, across pages: each name is looked up at its turn")),
  onFailure: z.optional(z.enum(["stop", "continue"])),
  ...view,
});

export type OpenRequest = z.infer<typeof openRequest>;
export type ObserveRequest = z.infer<typeof observeRequest>;
export type ActRequest = z.infer<typeof actRequest>;
export type Action = z.infer<typeof actionFields>;

/** Longer text in these fields is a mistake, and would be echoed or matched against every unit. */
const MAX_LENGTHS = {
  ...{ goal: 2000, find: 2000, name: 2000, in: 2000, to: 2000, text: 2000 },
  ...{ session: 64, ref: 64, state: 64, since: 64, within: 64 },
};
const KINDS: Record<string, string> = {
  string: "a string",
  array: "an array",
  object: "an object",
  boolean: "true or false",
};

export const parseOpen = (given: unknown): OpenRequest => parse(openRequest, given);
export const parseObserve = (given: unknown): ObserveRequest => parse(observeRequest, given);

export function parseAct(given: unknown): ActRequest {
  const { actions } = Object(given);
  if (Array.isArray(actions) && actions.length > MAX_ACTIONS) {
    throw failure("limit_exceeded", { what: `A batch of ${actions.length}`, limit: MAX_ACTIONS, unit: "actions" });
  }
  const request = parse(actRequest, given);
  for (const [index, action] of request.actions.entries()) checkAction(action, `actions[${index}]`);
  return request;
}

export function parse<Request extends object>(schema: z.ZodMiniType<Request>, given: unknown): Request {
  const { data, error } = schema.safeParse(given, { reportInput: true });
  if (error) {
    // A misspelt field explains the missing one.
    throw explain(error.issues.find(({ code }) => code === "unrecognized_keys") ?? (error.issues[0] as Issue), schema);
  }
  checkLengths(data, "");
  return data;
}

type Issue = z.core.$ZodIssue;

/** Never repeats a value, which could be a password. */
function explain(issue: Issue, schema: z.ZodMiniType): Error {
  const path = toDotPath(issue.path) || "The request";
  if (issue.code === "unrecognized_keys") {
    const { shape } = (issue.path.length > 0 ? actionFields : schema) as z.ZodMiniObject;
    const field = toDotPath([...issue.path, String(issue.keys[0]).slice(0, 40).toWellFormed()]);
    return invalidInput(field, `is not a field. The fields are ${Object.keys(shape).join(", ")}`);
  }
  if (path === "budget") return invalidInput(path, `must be a whole number of tokens from 1 to ${MAX_BUDGET}`);
  if (path === "pages") return invalidInput(path, `must be a whole number from 1 to ${MAX_PAGES}`);
  if (issue.code === "invalid_value") return invalidInput(path, `must be one of ${issue.values.join(", ")}`);
  if (issue.code !== "invalid_type") return invalidInput(path, "must not be empty");
  if (path === "state" && issue.input === undefined)
    return invalidInput(path, "is required. Copy it from the last reply");
  return invalidInput(path, `${issue.input === undefined ? "is required, and " : ""}must be ${KINDS[issue.expected]}`);
}

function checkLengths(fields: object, prefix: string): void {
  for (const [field, value] of Object.entries(fields)) {
    const limit = MAX_LENGTHS[field as keyof typeof MAX_LENGTHS];
    if (value?.length > limit) throw failure("limit_exceeded", { what: prefix + field, limit, unit: "characters" });
  }
}

function checkAction(action: Action, path: string): void {
  const fields: readonly (keyof Action)[] = FIELDS[action.do];
  const has = (field: string): boolean => action[field as keyof Action] !== undefined;
  const needOne = (...choices: string[]): void => {
    const count = choices.filter(has).length;
    if (count === 0) throw invalidInput(path, `(${action.do}) needs ${choices.join(" or ")}`);
    if (count > 1) throw invalidInput(path, `(${action.do}) takes ${choices.join(" or ")}, not both`);
  };
  checkLengths(action, `${path}.`);

  const stray = Object.keys(action).find((field) => field !== "do" && has(field) && !fields.some((f) => f === field));
  if (stray)
    throw invalidInput(`${path}.${stray}`, `is not for ${action.do}, which takes ${fields.join(", ") || "nothing"}`);
  const blank = ([...TARGET, "to", "text"] as const).find((field) => action[field]?.trim() === "");
  if (blank) throw invalidInput(`${path}.${blank}`, "must not be empty");

  const optional = OPTIONAL[action.do] ?? [];
  if (action.do === "download" && has("url")) {
    for (const field of TARGET) needOne("url", field);
  } else if (fields.includes("ref") && !TARGET.some(has) && !optional.includes("target")) {
    throw invalidInput(path, `(${action.do}) needs a target: ref, name or in`);
  }
  if (action.do === "fill") needOne("value", "secret");
  else if (action.do === "download") needOne("file");
  else for (const field of fields) if (![...TARGET, ...optional].includes(field)) needOne(field);
  if (action.do === "scroll" && has("to") && !DIRECTIONS.some((direction) => direction === action.to)) {
    throw invalidInput(`${path}.to`, `must be one of ${DIRECTIONS.join(", ")}`);
  }
  if (action.old === "") throw invalidInput(`${path}.old`, "must not be empty");
}
