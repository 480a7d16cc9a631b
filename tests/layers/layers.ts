// The rules that keep the layers real: no import points upward, and no folders import each other in a circle.

import { posix } from "node:path";

/** The folders within each of these, from the lowest up. A folder imports only from those before it. */
export const LAYERS: Record<string, string[]> = {
  ".": ["wit", "host-shared", "dapps", "host-web", "host-node"],
  "host-shared": ["base", "runtime", "proof", "net", "web", "vault", "catalog", "features"],
  "host-node": ["ports", "toolkit", "features", "app", "entries"],
  "host-web": ["ports", "ui", "app", "entries"],
};

/** Both paths start at the project's root. */
export type Import = { from: string; to: string };

/** An import as the nearest folder that holds both files sees it. `.` stands for that folder's own files. */
type Crossing = Import & { folder: string; source: string; target: string };

/** Returns a line for each import that breaks a rule. */
export function layerProblems(imports: Import[]): string[] {
  const crossings = imports.map(crossingOf).filter(({ source, target }) => source !== target);
  const upward = new Set(crossings.filter(pointsUpward));
  const rest = crossings.filter((crossing) => !upward.has(crossing));
  const circular = rest.filter(({ folder, source, target }) => leadsTo(rest, folder, target, source));
  return [
    ...[...upward].map(({ from, to }) => `${from} imports ${to}, which is not in a layer below it`),
    ...circular.map(({ from, to, folder }) => `${from} imports ${to}, which is part of a circle within ${folder}`),
  ];
}

function crossingOf({ from, to }: Import): Crossing {
  const [fromParts, toParts] = [from, to].map((path) => posix.dirname(path).split("/")) as [string[], string[]];
  let shared = 0;
  while (shared < fromParts.length && fromParts[shared] === toParts[shared]) shared++;
  const folder = fromParts.slice(0, shared).join("/") || ".";
  return { from, to, folder, source: fromParts[shared] ?? ".", target: toParts[shared] ?? "." };
}

/** A folder that is in no layer has no place in the order, so every import of or from it counts. */
function pointsUpward({ folder, source, target }: Crossing): boolean {
  const order = LAYERS[folder];
  return order !== undefined && !(order.includes(target) && order.indexOf(target) < order.indexOf(source));
}

function leadsTo(crossings: Crossing[], folder: string, start: string, end: string): boolean {
  const within = crossings.filter((crossing) => crossing.folder === folder);
  const reached = new Set([start]);
  for (const next of reached) for (const { source, target } of within) if (source === next) reached.add(target);
  return reached.has(end);
}
