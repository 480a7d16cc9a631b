// The SQLite file in which evidence is looked up. All that it holds follows from the log and the blobs.

import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from "@photostructure/sqlite";
import { OWNER_ONLY } from "../../../../ports/folder/files.ts";

/** Raise it when the tables or `fold` change. An index of another version is rebuilt. */
const VERSION = 2;

const TABLES = `
  CREATE TABLE cache.facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE cache.sources (source TEXT PRIMARY KEY, position TEXT, complete INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE cache.skipped (source TEXT, place TEXT, PRIMARY KEY (source, place)) WITHOUT ROWID;
  CREATE TABLE cache.messages (
    id INTEGER PRIMARY KEY, thread INTEGER NOT NULL, time INTEGER NOT NULL, direction TEXT NOT NULL,
    guessed INTEGER NOT NULL, sender TEXT, source TEXT NOT NULL, digest TEXT NOT NULL UNIQUE,
    subject TEXT NOT NULL, details TEXT NOT NULL, text TEXT NOT NULL);
  CREATE INDEX cache.by_thread ON messages (thread, time);
  CREATE INDEX cache.by_thread_and_direction ON messages (thread, direction, time);
  CREATE INDEX cache.by_direction ON messages (direction, time);
  CREATE TABLE cache.mentions (name TEXT PRIMARY KEY, message INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE cache.parties (
    address TEXT, direction TEXT, time INTEGER, id INTEGER, thread INTEGER NOT NULL,
    PRIMARY KEY (address, direction, time, id)) WITHOUT ROWID;
  CREATE INDEX cache.parties_by_thread ON parties (thread, address, direction, time, id);
  CREATE TABLE cache.names (address TEXT, name TEXT, words TEXT NOT NULL, uses INTEGER NOT NULL, PRIMARY KEY (address, name)) WITHOUT ROWID;
  CREATE TABLE cache.own_addresses (address TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE cache.attachments (
    message INTEGER, place INTEGER, name TEXT NOT NULL, words TEXT NOT NULL, type TEXT NOT NULL, size INTEGER NOT NULL,
    hash TEXT NOT NULL, pack TEXT NOT NULL, start INTEGER NOT NULL, PRIMARY KEY (message, place)) WITHOUT ROWID;
  CREATE TABLE cache.pages (
    id INTEGER PRIMARY KEY, time INTEGER NOT NULL, agent TEXT NOT NULL, dapp TEXT NOT NULL, digest TEXT NOT NULL,
    url TEXT NOT NULL, title TEXT NOT NULL, text TEXT NOT NULL, UNIQUE (agent, dapp, digest));
  CREATE VIRTUAL TABLE cache.words USING fts5 (title, names, text, content = '', tokenize = 'ascii');
  INSERT INTO words (words, rank) VALUES ('hashsize', 16000000);
  PRAGMA cache.user_version = ${VERSION};`;

export type Value = string | number | null;

export class IndexDatabase {
  readonly #connection: DatabaseSyncInstance = new DatabaseSync(":memory:");
  readonly #statements = new Map<string, StatementSyncInstance>();

  /** Without a file, SQLite keeps a temporary one that has no name. Throws if the file is not a sound index. */
  constructor(file?: string) {
    if (file) {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      // SQLite gives its other files the mode of this one.
      closeSync(openSync(file, "a", OWNER_ONLY));
    }
    try {
      // The binding cannot finalise statements, so its `close` keeps the files until they are collected. DETACH does not.
      this.run("ATTACH ? AS cache", file ?? "");
      this.#prepareTables();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.#statement(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#statement(sql).all(...values) as Row[];
  }

  /** Returns the number of rows that it changed. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.#statement(sql).run(...values).changes);
  }

  fact<Fact>(name: string): Fact | undefined {
    const row = this.get<{ value: string }>("SELECT value FROM facts WHERE name = ?", name);
    return row && JSON.parse(row.value);
  }

  setFact(name: string, value: unknown): void {
    this.run("REPLACE INTO facts VALUES (?, ?)", name, JSON.stringify(value));
  }

  /** After a failure the database must be closed, which rolls the change back. */
  transaction(change: () => void): void {
    this.#connection.exec("BEGIN");
    change();
    this.#connection.exec("COMMIT");
  }

  close(): void {
    if (!this.#connection.isOpen) return;
    try {
      if (this.#connection.isTransaction) this.#connection.exec("ROLLBACK");
      this.#connection.exec("DETACH cache");
    } catch {
      // The file was too damaged to attach.
    }
    this.#connection.close();
  }

  #prepareTables(): void {
    this.#connection.exec(`
      PRAGMA cache.page_size = 16384; PRAGMA cache.journal_mode = WAL; PRAGMA cache.synchronous = NORMAL;
      PRAGMA cache.cache_size = -32000; PRAGMA cache.journal_size_limit = 32000000`);
    if (this.get<{ user_version: number }>("PRAGMA cache.user_version")?.user_version === VERSION) return;
    // This fails on the tables of another version.
    this.transaction(() => this.#connection.exec(TABLES));
  }

  #statement(sql: string): StatementSyncInstance {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
