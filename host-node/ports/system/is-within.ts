import { isAbsolute, relative, sep } from "node:path";

/** Judges the paths as they are written, so resolve links first. A folder is within itself. */
export function isWithin(path: string, folder: string): boolean {
  const rest = relative(folder, path);
  return !isAbsolute(rest) && rest.split(sep)[0] !== "..";
}
