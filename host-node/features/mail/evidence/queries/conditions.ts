// Filters as SQL. Only fixed text goes into a statement, and all that a caller gave is bound.

import { failure } from "../../../../../host-shared/base/errors/failure.ts";
import { parsePeriod } from "../../../../../host-shared/proof/audit/period.ts";
import type { IndexDatabase, Value } from "../cache/database.ts";
import { agentOf } from "../cache/pages.ts";
import { threadOf } from "../cache/threads.ts";
import { parseCitation } from "../records/citation.ts";
import type { QueryCaller } from "./query.ts";
import type { MailFilters } from "./requests.ts";

export class Conditions {
  readonly values: Value[] = [];
  readonly #parts: string[] = [];

  get isEmpty(): boolean {
    return this.#parts.length === 0;
  }

  get sql(): string {
    return this.#parts.join(" AND ") || "TRUE";
  }

  add(sql: string, ...values: Value[]): this {
    this.#parts.push(sql);
    this.values.push(...values);
    return this;
  }

  within(column: string, { since, until }: MailFilters, now: number): this {
    if (since !== undefined) this.add(`${column} >= ?`, parsePeriod(since, "since", now).start);
    if (until !== undefined) this.add(`${column} < ?`, parsePeriod(until, "until", now).end);
    return this;
  }

  /** For a column of `spacedWords`: each of these words begins one of its own. */
  beginning(column: string, words: string[]): this {
    const [first, ...rest] = words.map((word) => ` ${word}`);
    if (first === undefined) return this;
    const hasRest = `NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT instr(${column}, value))`;
    return this.add(`instr(${column}, ?) AND ${hasRest}`, first, JSON.stringify(rest));
  }
}

/** An agent has the pages that its own steps read, and a dApp those that it read for this actor. */
export function readableBy({ actor, dappId }: QueryCaller): Conditions {
  const conditions = new Conditions();
  if (actor.role === "agent" || dappId !== undefined) conditions.add("agent = ?", agentOf(actor));
  return dappId === undefined ? conditions : conditions.add("dapp = ?", dappId);
}

export function threadNamed(db: IndexDatabase, name: string, path: string): number {
  const thread = threadOf(db, parseCitation(name, path).id);
  if (thread === undefined) throw failure("not_found", { what: `conversation ${name.trim()}` });
  return thread;
}

/** The address in `sales@example.org` or `Sales <sales@example.org>`. */
export const addressIn = (typed: string): string => (/<([^<>]+)>\s*$/.exec(typed)?.[1] ?? typed).trim().toLowerCase();

export const isKnownAddress = (db: IndexDatabase, address: string): boolean =>
  db.get("SELECT 1 FROM names WHERE address = ?", address) !== undefined;

export function personNamed(db: IndexDatabase, typed: string): string {
  const address = addressIn(typed);
  if (address.includes("@") || isKnownAddress(db, address)) return address;
  throw failure("invalid_input", { path: "person", problem: "must be an address. Resolve a name to find its address" });
}
