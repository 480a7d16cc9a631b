import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const root = mkdtempSync(join(tmpdir(), "counterfoil-bench-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

/** A fresh folder, removed when the benchmark ends. */
export const scratchDir = (): string => mkdtempSync(join(root, "run-"));
