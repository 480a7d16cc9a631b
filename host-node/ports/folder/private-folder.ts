import { hash } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { PrivateStore } from "../../../host-shared/base/ports.ts";
import { Queues } from "../../../host-shared/runtime/pipeline/queues.ts";
import { readIfPresent, replaceFile, syncPath } from "./files.ts";
import type { SpareRoom } from "./spare-room.ts";

/** A file for each name. A plain name such as `key` is the file's own, so that an operator can move it. */
export function privateFolder(path: string, room?: SpareRoom): PrivateStore {
  const queues = new Queues();
  const fileOf = (name: string): string =>
    join(path, /^[a-z][a-z0-9-]{0,40}$/.test(name) ? name : hash("sha256", name));
  return {
    get: (name) => queues.inTurn(name, async () => (await readIfPresent(fileOf(name)))?.toString()),
    set: (name, value) =>
      queues.inTurn(name, async () => {
        if (value !== undefined) return replaceFile(fileOf(name), value).catch(room?.report);
        await rm(fileOf(name), { force: true });
        await syncPath(path);
      }),
  };
}
