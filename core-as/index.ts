// biome-ignore-all assist/source/organizeImports: modules start in this order
import "./abi/collector";
export { cabi_post, cabi_realloc } from "./abi/memory";
export { canonical$canonicalize, canonical$sha256 } from "./abi/canonical";
export * from "./abi/kernel";
export * from "./abi/page";

/** Stands in for `env.abort`, which would be an import. A broken invariant traps, and the host discards the instance. */
// biome-ignore lint/correctness/noUnusedVariables: asconfig.json names it
function trap(_message: string | null, _file: string | null, _line: u32, _column: u32): void {
  unreachable();
}
