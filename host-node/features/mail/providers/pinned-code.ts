// Reads a provider's two files once, and checks the bytes that were read.

import { hash } from "node:crypto";
import { constants, type Stats } from "node:fs";
import { open, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import type { Hash } from "../../../../host-shared/base/values/json.ts";
import { shellWord } from "../../../../host-shared/base/values/shell-word.ts";
import { checkInput } from "../../../../host-shared/catalog/fields.ts";
import { failure } from "../../../../host-shared/features/mail/errors.ts";
import { installedFile } from "../../../ports/system/installation.ts";
import { decodeText } from "../../../ports/system/saved-text.ts";
import { CAPABILITIES, PROVIDER_PROTOCOL, type ProviderManifest } from "./contract/provider.ts";

const MAX_FILE = 16 << 20;
const OTHERS_WRITE = 0o022;

const label = z.string().check(z.regex(/^\P{Cc}{1,100}$/u));
const manifestSchema = z.object({
  name: label,
  version: label,
  protocol: z.object({ min: z.int(), max: z.int() }),
  capabilities: z.array(z.enum(CAPABILITIES)),
  secrets: z._default(z.array(z.string().check(z.regex(/^[A-Za-z][\w.-]{0,63}$/))).check(z.maxLength(16)), []),
  timeoutSeconds: z._default(z.int().check(z.gte(1), z.lte(600)), 60),
});

export type Code = { manifest: Required<ProviderManifest>; source: string; hash: Hash };

/** Who may own a provider's files, and which bits of `OTHERS_WRITE` they may have. */
type Trust = { owners: unknown[]; writable: number };

/** The hash that the package's build gave its mail provider. */
export const shippedHash = (): Promise<Hash> => readFile(installedFile("providers/mail.sha256"), "utf8");

/** As `sha256sum manifest.json index.js | sha256sum` gives it. */
export const hashOfCode = (manifest: Uint8Array, source: Uint8Array): Hash =>
  hash("sha256", `${hash("sha256", manifest)}  manifest.json\n${hash("sha256", source)}  index.js\n`);

/** Without a path, the built-in mail provider. Rejects with `provider_rejected`, and runs none of it. */
export async function readCode(name: string, path: string | undefined, pinned?: Hash): Promise<Code> {
  const folder = path ?? installedFile("providers/mail");
  try {
    // The package's own provider may be as open as the daemon's code is, and no more.
    const daemon = path ? undefined : await stat(installedFile("daemon.js"));
    const trust = { owners: [0, process.getuid?.(), daemon?.uid], writable: daemon?.mode ?? 0 };
    const stats = await stat(folder);
    if (!stats.isDirectory())
      throw new Error(`${folder} is not a folder. Name the one with manifest.json and index.js`);
    checkOwnership(folder, stats, trust);
    const manifest = await readOwned(join(folder, "manifest.json"), trust);
    const source = await readOwned(join(folder, "index.js"), trust);

    const found = hashOfCode(manifest, source);
    if (pinned !== undefined && found !== pinned) {
      const remedy = path ? `Review the code, and then: counterfoil provider pin ${name}` : "Install Counterfoil again";
      throw new Error(`Its hash is ${found}, and not the pinned ${pinned}. ${remedy}`);
    }
    return { manifest: manifestOf(manifest), source: decodeText(source, "index.js"), hash: found };
  } catch (error) {
    const { code, path: missing, message } = error as NodeJS.ErrnoException;
    const problem =
      code === "ENOENT" ? `There is no ${missing}. A provider is a folder with manifest.json and index.js` : message;
    throw failure("provider_rejected", { name, problem });
  }
}

/** The file that is checked is the one that was opened, whatever its name comes to mean. */
async function readOwned(path: string, trust: Trust): Promise<Buffer> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile() || stats.size > MAX_FILE) throw new Error(`${path} must be a file of at most 16 MiB`);
    checkOwnership(path, stats, trust);
    return await file.readFile();
  } finally {
    await file.close();
  }
}

function checkOwnership(path: string, { uid, mode }: Stats, { owners, writable }: Trust): void {
  if (!owners.includes(uid)) throw new Error(`${path} belongs to user ${uid}. It must be yours or root's`);
  if (mode & OTHERS_WRITE & ~writable) throw new Error(`Others can write to it. Run: chmod go-w ${shellWord(path)}`);
}

function manifestOf(bytes: Uint8Array): Code["manifest"] {
  try {
    const given = JSON.parse(decodeText(bytes, "it"));
    // First, since a later protocol may have capabilities that this one lacks.
    const { min, max } = checkInput(z.pick(manifestSchema, { protocol: true }), given).protocol;
    if (min > PROVIDER_PROTOCOL || max < PROVIDER_PROTOCOL) {
      throw new Error(`it speaks protocols ${min} to ${max}, and this Counterfoil speaks ${PROVIDER_PROTOCOL}`);
    }
    return checkInput(manifestSchema, given);
  } catch (error) {
    throw new Error(`In manifest.json, ${(error as Error).message}`);
  }
}
