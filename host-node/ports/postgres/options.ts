import { failure } from "../../../host-shared/base/errors/failure.ts";
import { checkOptions } from "../../../host-shared/base/errors/options.ts";
import type { PostgresPool } from "./database.ts";
import { KEY_VARIABLE, parseKey, type StoreKey } from "./store-key.ts";

export type PostgresStoreOptions = {
  /** Encrypts the private store. Without it, COUNTERFOIL_STORE_KEY does, or else a key derived from the vault's `signer`. */
  key?: StoreKey | undefined;
  /** While keys are being changed, the old one. A vault that it opens is moved to `key`. */
  previousKey?: StoreKey | undefined;
  /** How long this process may be silent before another can take the vault. 5,000 by default. */
  leaseMs?: number | undefined;
};

export type Settings = { vaultId: string; leaseMs: number; key?: Buffer; previousKey?: Buffer };

const MAX_ID_LENGTH = 256;
const LEASE_MS = { least: 500, usual: 5000, most: 3_600_000 };

export function checkArguments(pool: PostgresPool, vaultId: string, options: PostgresStoreOptions): Settings {
  const refuse = (path: string, problem: string): never => {
    throw failure("invalid_input", { path, problem });
  };
  if (typeof pool?.query !== "function") refuse("pool", "must be a pg Pool: new pg.Pool({ connectionString })");
  // PostgreSQL's text holds no NUL, and would take all lone surrogates for one character.
  const isText = typeof vaultId === "string" && vaultId.isWellFormed() && !vaultId.includes("\0");
  if (!isText || vaultId.length === 0 || vaultId.length > MAX_ID_LENGTH)
    refuse("vaultId", `must be a string of 1 to ${MAX_ID_LENGTH} characters, with no NUL or lone surrogate`);
  checkOptions(options, ["key", "previousKey", "leaseMs"]);

  const { key: given, previousKey: previous, leaseMs = LEASE_MS.usual } = options;
  if (!Number.isInteger(leaseMs) || leaseMs < LEASE_MS.least || leaseMs > LEASE_MS.most)
    refuse("leaseMs", `must be a whole number from ${LEASE_MS.least} to ${LEASE_MS.most}`);

  const inEnvironment = process.env[KEY_VARIABLE];
  const key =
    given !== undefined ? parseKey(given, "key") : inEnvironment ? parseKey(inEnvironment, KEY_VARIABLE) : undefined;
  const previousKey = previous === undefined ? undefined : parseKey(previous, "previousKey");
  if (previousKey && !key) refuse("previousKey", "needs the new key beside it, as key");
  return { vaultId, leaseMs, key, previousKey };
}
