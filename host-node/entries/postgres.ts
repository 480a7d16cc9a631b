export type { PostgresPool } from "../ports/postgres/database.ts";
export type { PostgresStoreOptions } from "../ports/postgres/options.ts";
export { postgresStore } from "../ports/postgres/postgres-store.ts";
export type { StoreKey } from "../ports/postgres/store-key.ts";
