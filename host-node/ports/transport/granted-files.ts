import { constants } from "node:fs";
import { link, lstat, open, realpath, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import type { Config } from "../../../host-shared/net/config/config.ts";
import type { FormFile } from "../../../host-shared/net/http/http.ts";
import type { Files } from "../../../host-shared/net/http/transport.ts";
import { isWithin } from "../system/is-within.ts";
import { clearAbandoned, createPartialFile, type PartialFileOwner } from "../system/partial-file.ts";

const MAX_UPLOAD_BYTES = 50_000_000;

type Grant = "files.uploads" | "files.downloads";

/** Files in the folders that the operator granted, judged by where their paths really lead. */
export class GrantedFiles implements Files {
  readonly #config: Config;
  readonly #vaultFolder?: string;
  readonly #lister?: PartialFileOwner;

  constructor(config: Config, vaultFolder?: string, lister?: PartialFileOwner) {
    this.#lister = lister;
    this.#config = config;
    this.#vaultFolder = vaultFolder && resolve(vaultFolder);
  }

  /** A relative path is tried in each granted folder. */
  async read(path: string): Promise<FormFile> {
    const candidates = this.#config.get("files.uploads").map((folder) => resolve(folder, path));
    const present = await Promise.all(candidates.map(exists));
    const real = await this.#confine(path, candidates[Math.max(present.indexOf(true), 0)], "files.uploads");
    const bytes = await readRegularFile(real, path).catch(failedAt(path));
    const { default: mime } = await import("mime/lite");
    const filename = basename(path);
    return { filename, type: mime.getType(filename) ?? "application/octet-stream", bytes };
  }

  /** A relative path is in the first granted folder. */
  async prepare(path: string): ReturnType<Files["prepare"]> {
    const [folder] = this.#config.get("files.downloads");
    const real = await this.#confine(path, folder && resolve(folder, path), "files.downloads");
    if (await exists(real)) throw failure("file_error", { path, problem: "EEXIST" });
    if (!(await exists(dirname(real)))) throw failure("file_error", { path, problem: "ENOENT" });
    return { path: real, write: (chunks) => writeNewFile(real, chunks, this.#lister).catch(failedAt(path)) };
  }

  /** Clears what any vault's killed downloads left in the granted folders. */
  async tidy(): Promise<void> {
    await Promise.all(this.#config.get("files.downloads").map(clearAbandoned));
  }

  /** Refuses before it looks for the file, so that an error tells nothing of what is outside the folders. */
  async #confine(path: string, absolute: string | undefined, setting: Grant): Promise<string> {
    if (/^$|\p{Cc}/u.test(path))
      throw failure("invalid_input", { path: "file", problem: "must be a file's name or path" });
    const folders = this.#config.get(setting);
    const real = absolute && (await whereItLeads(absolute));
    const granted = await Promise.all(folders.map(whereItLeads));
    if (!real || !granted.some((folder) => isWithin(real, folder)))
      throw failure("file_denied", { path, problem: "outside", setting, folders });
    if (this.#vaultFolder && isWithin(real, await whereItLeads(this.#vaultFolder)))
      throw failure("file_denied", { path, problem: "vault" });
    return real;
  }
}

const exists = (path: string): Promise<boolean> =>
  lstat(path).then(
    () => true,
    () => false,
  );

/** Follows links as far as the path exists. */
function whereItLeads(path: string): Promise<string> {
  const parent = dirname(path);
  return realpath(path).catch(async () => (parent === path ? path : join(await whereItLeads(parent), basename(path))));
}

async function readRegularFile(real: string, path: string): Promise<Bytes> {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const file = await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw failure("file_error", { path, problem: "EISDIR" });
    if (stats.size > MAX_UPLOAD_BYTES)
      throw failure("limit_exceeded", { what: "The file", limit: MAX_UPLOAD_BYTES, unit: "bytes" });
    return (await file.readFile()) as Bytes;
  } finally {
    await file.close();
  }
}

/** The name appears only once the file is whole, and linking, unlike renaming, cannot replace another. */
async function writeNewFile(path: string, chunks: AsyncIterable<Bytes>, lister?: PartialFileOwner): Promise<number> {
  const { path: partial, file, discard } = await createPartialFile(dirname(path), lister);
  try {
    await writeFile(file, chunks);
    await file.sync();
    await link(partial, path);
    return (await file.stat()).size;
  } finally {
    await discard();
  }
}

const failedAt =
  (path: string) =>
  (error: NodeJS.ErrnoException): never => {
    throw error instanceof CounterfoilError ? error : failure("file_error", { path, problem: error.code ?? "unknown" });
  };
