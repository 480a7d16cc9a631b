// The names under which `counterfoil mcp` lists pinned tools.

import { createHash } from "node:crypto";
import { failure } from "../../../../host-shared/features/tools/errors.ts";
import type { RuntimeTool } from "../../../toolkit/feature.ts";
import { parseExactly } from "../../../toolkit/json-rpc/exact-numbers.ts";
import type { Registration } from "./registration.ts";

/** Strict clients take up to 64 letters, digits, dashes and underscores. */
const LONGEST = 64;

type Pinned = Pick<Registration, "name" | "tools">;

/** A name that had to be cut, or would then be another tool's, ends in a hash of the original. */
export function listedName({ name: server, tools }: Pinned, tool: string): string {
  const plain = (name: string): string => `${server}_${name}`.replace(/[^\w-]/g, "_");
  const name = plain(tool);
  const isShared =
    name !== `${server}_${tool}` && tools.some((each) => each.name !== tool && plain(each.name) === name);
  if (name.length <= LONGEST && !isShared) return name;
  return `${name.slice(0, LONGEST - 7)}_${createHash("sha256").update(tool).digest("hex").slice(0, 6)}`;
}

/** Throws `name_clash` if one of a server's tools would be listed under a name that is taken. */
export function checkNames(server: Pinned, others: Pinned[], builtIn: string[]): void {
  const owners = new Map(builtIn.map((name) => [name, "one of Counterfoil's own tools"]));
  for (const each of [...others, server]) {
    for (const { name: tool } of each.tools) {
      const name = listedName(each, tool);
      const other = owners.get(name);
      if (other && each === server) throw failure("name_clash", { name, tool, other });
      owners.set(name, `a tool of the server ${each.name}`);
    }
  }
}

export function listingOf(registry: Registration[]): RuntimeTool[] {
  return registry.flatMap((server) =>
    server.tools.map(({ name, definition }) => {
      // `execution` offers tasks, which are not passed on.
      const { execution: _, ...tool } = parseExactly<RuntimeTool["tool"]>(definition);
      const input = { target: `${server.name}.${name}` };
      return { id: "server.call", input, tool: { ...tool, name: listedName(server, name) } };
    }),
  );
}

/** Returns a warning if a permit for that target would decide nothing, as a misspelt denial must not pass unnoticed. */
export function checkTarget(registry: Pinned[], target: string): string | undefined {
  const [name, tool] = target.split(/\.(.*)/s);
  const server = registry.find((each) => each.name === name);
  if (!server) return name === "service" ? undefined : `There is no server ${name} yet. See: counterfoil server list`;
  const names = server.tools.map((each) => each.name);
  if (tool === undefined || names.includes(tool)) return undefined;
  return `${name} has no pinned tool of that name. Its tools are: ${names.join(", ")}`;
}
