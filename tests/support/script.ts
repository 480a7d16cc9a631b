import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Runs a module in a Node of its own, where `counterfoil` is the built package. Resolves once that exits unaided. */
export async function runScript(source: string): Promise<string> {
  const args = ["--expose-gc", "--input-type=module", "--eval", source];
  return (await promisify(execFile)(process.execPath, args, { timeout: 50_000 })).stdout;
}
