import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ReplyImage } from "../../../host-shared/catalog/envelope.ts";

/** Saves a reply's image in a new folder that only this user can read, and returns the file's path. */
export async function saveImage({ type, data }: ReplyImage): Promise<string> {
  const path = join(
    await mkdtemp(join(tmpdir(), "counterfoil-")),
    `screenshot.${type === "image/png" ? "png" : "jpg"}`,
  );
  await writeFile(path, data, "base64");
  return path;
}
