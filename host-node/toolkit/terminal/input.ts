// What commands read besides their arguments: files, standard input and answers at a terminal.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { overBound } from "../../../host-shared/base/bound.ts";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { MAX_REQUEST } from "../client/protocol.ts";

export function readInput(path: string): Bytes {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code === "ENOENT"
      ? failure("not_found", { what: `file at ${path}` })
      : failure("file_unreadable", { path, problem: message });
  }
}

/** A file's text, or else all of standard input. */
export async function readInputText(path?: string): Promise<string> {
  const { decodeText } = await import("../../ports/system/saved-text.ts");
  return decodeText(path === undefined ? await standardInput() : readInput(path), path ?? "Standard input");
}

/** It may never end, and no more than this could be passed on. */
async function standardInput(): Promise<Bytes> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > MAX_REQUEST) throw overBound({ what: "Standard input", limit: MAX_REQUEST });
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export const atTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** One line from the terminal. Ctrl-C and Ctrl-D give an empty one. */
export async function prompt(question: string, { hidden = false } = {}): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output: hidden ? nowhere : process.stderr, terminal: true });
  if (hidden) process.stderr.write(question);
  const answer = await new Promise<string>((resolve) => {
    lines.on("close", () => resolve(""));
    lines.on("line", resolve).setPrompt(question);
    lines.prompt();
  });
  lines.close();
  if (hidden) process.stderr.write("\n");
  return answer;
}

/** From a hidden prompt, or else all of standard input less the line break that ends it. */
export async function readSecret(name: string): Promise<string> {
  if (process.stdin.isTTY) return prompt(`Enter ${name} (not shown): `, { hidden: true });
  return (await readInputText()).replace(/\r?\n$/, "");
}
