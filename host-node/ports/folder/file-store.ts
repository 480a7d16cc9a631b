import { closeSync, existsSync, openSync, statSync } from "node:fs";
import { rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import type { History, OpenStore, Store } from "../../../host-shared/base/ports.ts";
import { NO_HISTORY } from "../../../host-shared/vault/stale.ts";
import { BlobFolder } from "./blob-folder.ts";
import { fileSource, makeFolder, OWNER_ONLY, readIfPresent } from "./files.ts";
import { beforeOpening } from "./find-restore.ts";
import { type VaultLayout, vaultLayout } from "./layout.ts";
import { LogFile } from "./log-file.ts";
import { LogIndex } from "./log-index.ts";
import { LogMarks } from "./marks.ts";
import { privateFolder } from "./private-folder.ts";
import { readLogFile } from "./read-log.ts";
import { removeAbandonedStaging } from "./staging.ts";

/** A snapshot file is its sequence, as a big-endian double, and then its trees. */
const SNAPSHOT_HEADER = 8;

/** A vault in a folder. */
export function fileStore(path: string): Store {
  const layout = vaultLayout(path);
  return {
    async open({ importing, check } = {}) {
      if (check) {
        const found = existsSync(layout.log) ? await readVault(layout.root) : undefined;
        await check(found ?? NO_HISTORY).finally(found?.close);
      }
      const unopened = beforeOpening(layout);
      const log = await openLog(layout);
      removeAbandonedStaging(layout.root);
      try {
        return storeOn(layout, log, await LogMarks.open(layout, log, unopened, importing));
      } catch (error) {
        log.close();
        throw error;
      }
    },
  };
}

export async function openLog(layout: VaultLayout): Promise<LogFile> {
  try {
    for (const folder of [layout.blobs, layout.private, layout.cache]) await makeFolder(folder);
    return await LogFile.open(layout);
  } catch (error) {
    if (error instanceof CounterfoilError) throw error;
    const message = `The vault at ${layout.root} cannot be opened: ${(error as Error).message}`;
    throw new CounterfoilError("vault_unavailable", message, { cause: error });
  }
}

function storeOn(layout: VaultLayout, log: LogFile, marks: LogMarks): OpenStore {
  const blobs = new BlobFolder(layout.blobs);
  log.room.refill();
  return {
    get length() {
      return log.length;
    },
    get damage() {
      return log.damage?.fault;
    },
    notices: log.notices,
    private: privateFolder(layout.private, log.room),
    room: log.room,
    get restore() {
      return marks.restore;
    },
    entries: (from) => log.entries(from),
    outline: () => log.outline(),
    async append(entries) {
      try {
        await log.append(entries);
      } catch (error) {
        marks.refresh();
        log.room.report(error);
      }
      marks.advance(entries);
    },
    blob: (hash) => blobs.get(hash),
    putBlob: (hash, bytes) => blobs.put(hash, bytes).catch(log.room.report),
    removeBlobs: (hashes) => blobs.remove(hashes),

    async loadSnapshot() {
      const bytes = await readIfPresent(layout.snapshot);
      const sequence = bytes && bytes.length > SNAPSHOT_HEADER ? bytes.readDoubleBE() : -1;
      return bytes && Number.isSafeInteger(sequence) && sequence >= 0
        ? { sequence, trees: bytes.subarray(SNAPSHOT_HEADER) }
        : undefined;
    },

    // Not synced: one that a crash spoils fails its check against the root, and the log is read instead.
    async saveSnapshot({ sequence, trees }) {
      const header = Buffer.alloc(SNAPSHOT_HEADER);
      header.writeDoubleBE(sequence);
      await makeFolder(layout.cache);
      await writeFile(`${layout.snapshot}.new`, [header, trees], { mode: OWNER_ONLY });
      await rename(`${layout.snapshot}.new`, layout.snapshot);
      log.saveIndex();
    },

    async close() {
      marks.close();
      log.close();
    },
  };
}

/**
 * Reads a vault's folder, or a log file with the blobs beside it, as it is now. It takes no lock and writes nothing, so it
 * is safe beside a writer, whose append may then look like a tail that is `torn` and `incomplete`.
 */
export async function readVault(
  path: string,
  { isOwn = false } = {},
): Promise<History & { size: number; close(): void }> {
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  const layout = isFile ? { ...vaultLayout(dirname(path)), log: path } : vaultLayout(path);
  if (!existsSync(layout.log)) throw new CounterfoilError("not_found", `There is no vault at ${layout.root}.`);
  const index = await LogIndex.load(layout.cache);
  const blobs = new BlobFolder(layout.blobs);
  const fd = openSync(layout.log, "r");
  const log = fileSource(fd);
  // Nothing in the log vouches for an outline, so someone else's could hide steps.
  const isOutlined = isOwn && index.isOutlined() && (await index.seek(log, Number.MAX_SAFE_INTEGER)).sequence > 0;
  return {
    outline: () => (isOutlined ? index.spans : []),
    size: log.size,
    async *entries(from = 0) {
      yield* readLogFile(log, await index.seek(log, from), from);
    },
    blob: (hash) => blobs.get(hash),
    close: () => closeSync(fd),
  };
}
