import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { PDF_LIMITS, type PdfText } from "../../../host-shared/net/http/pdf-text.ts";

/** Two are read at a time, which bounds the memory that PDFs take. */
const queues: Promise<unknown>[] = [Promise.resolve(), Promise.resolve()];

/** Reads a PDF's text in a process of its own, so that no file can stall or crash this one. */
export function readPdf(bytes: Bytes): Promise<PdfText> {
  const text = (queues.shift() as Promise<unknown>).then(() => readInProcess(bytes));
  queues.push(text.catch(() => {}));
  return text;
}

async function readInProcess(bytes: Bytes): Promise<PdfText> {
  const { fork } = await import("node:child_process");
  const dist = dirname(createRequire(import.meta.url).resolve("counterfoil/component.wasm"));
  const child = fork(join(dist, "pdf-process.js"), {
    env: {},
    execArgv: ["--disallow-code-generation-from-strings"],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    timeout: PDF_LIMITS.seconds * 1000,
    killSignal: "SIGKILL",
  });
  return new Promise((resolve) => {
    // Pages arrive one by one, so those read before a limit are kept.
    const text: PdfText = { pages: [], pageCount: 0, problem: "limit" };
    child.on("message", ({ pages = [], ...summary }: Partial<PdfText>) => {
      Object.assign(text, summary).pages.push(...pages);
    });
    child.on("error", () => resolve(text));
    child.on("disconnect", () => resolve(text));
    child.send(bytes, () => {});
  });
}
