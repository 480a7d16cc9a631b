export type { PostgresPool } from "../postgres/database.ts";
export type { PostgresStoreOptions } from "../postgres/options.ts";
export { postgresStore } from "../postgres/postgres-store.ts";
export type { StoreKey } from "../postgres/store-key.ts";
