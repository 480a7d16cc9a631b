import { readLines } from "./plain-lines.ts";
import type { UnitNode } from "./unit-node.ts";

/** Each line repeats its path, so a longer one keeps only its end. */
const MAX_PATH = 200;
const MAX_READ_CHARACTERS = 20_000_000;
const PLAIN_NAME = /^[A-Za-z_$@\xc0-\ud7ff][\w$@\xc0-\ud7ff-]*$/;

/** An open object or array. `key` is that of the member being read, and is undefined until its name has come. */
type Container = { path: string; isArray: boolean; count: number; key?: string };

/**
 * Reads JSON, or one JSON value to a line, as lines such as `staff[3]: name: "Ann", id: 12`. The values come from the
 * source's tokens, since `JSON.parse` rounds large numbers, reorders numeric names and drops repeated ones.
 */
export function readJson(source: string): UnitNode[] | undefined {
  const text = isJson(source) ? source : `[${source.split("\n").filter((line) => line.trim() !== "")}]`;
  if (text !== source && (text === "[]" || !isJson(text))) return undefined;
  const lines: string[] = [];
  const open: Container[] = [];
  let members: string[] = [];
  let size = 0;
  const endLine = (): void => {
    const path = open.at(-1)?.path;
    if (members.length > 0) lines.push(`${path ? `${path}: ` : ""}${members.join(", ")}`);
    size += members.length > 0 ? (path?.length ?? 0) : 0;
    members = [];
  };

  for (const token of tokensOf(text)) {
    const parent = open.at(-1);
    if (size > MAX_READ_CHARACTERS) return undefined;
    if (token === "}" || token === "]") {
      endLine();
      open.pop();
    } else if (parent && !parent.isArray && parent.key === undefined) {
      const name: string = JSON.parse(token);
      parent.key = PLAIN_NAME.test(name) ? name : JSON.stringify(name);
    } else {
      if (token === "{" || token === "[") {
        endLine();
        open.push({ path: parent ? pathIn(parent) : "", isArray: token === "[", count: 0 });
      } else {
        const value = token.includes("\\") ? JSON.stringify(JSON.parse(token)) : token;
        const label = parent?.isArray ? members.length === 0 && parent.count > 0 && `[${parent.count}]` : parent?.key;
        members.push(label ? `${label}: ${value}` : value);
      }
      if (parent) Object.assign(parent, { key: undefined, count: parent.count + 1 });
    }
  }
  endLine();
  // A unit of its own for each line lets a goal bring one record.
  return lines.reduce<UnitNode[]>((out, line) => readLines(line, out), []);
}

function pathIn({ path, isArray, count, key }: Container): string {
  const whole = isArray ? `${path}[${count}]` : `${path}${path && "."}${key}`;
  return whole.length > MAX_PATH ? `…${whole.slice(1 - MAX_PATH).toWellFormed()}` : whole;
}

/** The brackets and values of valid JSON. An empty object or array is one value. */
function* tokensOf(text: string): Generator<string> {
  const next = /\{\s*\}|\[\s*\]|[{}[\]"]|[^\s,:{}[\]"]+/g;
  for (let match = next.exec(text); match; match = next.exec(text)) {
    if (match[0] !== '"') yield match[0].replace(/\s+/, "");
    else {
      // A pattern for a whole string would overflow the stack on a long one.
      let end = next.lastIndex;
      while (text[end] !== '"') end += text[end] === "\\" ? 2 : 1;
      next.lastIndex = end + 1;
      yield text.slice(match.index, end + 1);
    }
  }
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
