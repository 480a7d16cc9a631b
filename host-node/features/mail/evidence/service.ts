// The service behind `evidence.*`. The kernel has checked the grant, and seals each answer as what its caller saw.

import type * as z from "zod/mini";
import { untilAborted } from "../../../../host-shared/base/until-aborted.ts";
import type { Json, JsonObject } from "../../../../host-shared/base/values/json.ts";
import { Cursors } from "../../../../host-shared/catalog/cursors.ts";
import { checkInput } from "../../../../host-shared/catalog/fields.ts";
import type { Keyring } from "../../../../host-shared/net/secrets/keyring.ts";
import type { EffectScope, Service, ServiceCall } from "../../../../host-shared/runtime/pipeline/service.ts";
import type { GrantedFiles } from "../../../ports/transport/granted-files.ts";
import type { Archive } from "./archive.ts";
import type { IndexDatabase } from "./cache/database.ts";
import { horizonsOf } from "./cache/follower.ts";
import { holdingsOf } from "./cache/mail.ts";
import { attachments } from "./queries/attachments.ts";
import { context } from "./queries/context.ts";
import type { QueryContext, QueryResult } from "./queries/query.ts";
import { recall } from "./queries/recall.ts";
import {
  attachmentsRequest,
  contextRequest,
  recallRequest,
  resolveRequest,
  searchRequest,
} from "./queries/requests.ts";
import { resolve } from "./queries/resolve.ts";
import { ResultPage } from "./queries/result-page.ts";
import { search, searchesPages } from "./queries/search.ts";
import { isPage, messageId, parseCitation } from "./records/citation.ts";
import { conceal, secretsIn } from "./records/conceal.ts";
import { saveAttachment } from "./save-attachment.ts";

const BYTES_AN_ID = 8;

type Paged = { cursor?: string; budget?: number; limit?: number };
type Query<Request> = {
  request: z.ZodMiniObject & z.ZodMiniType<Request>;
  find(request: Request, reading: QueryContext<unknown>): QueryResult<unknown>;
  needsPages?(request: Request): boolean;
};

/** What a cursor stands for. */
type Bookmark = Pick<QueryContext<unknown>, "now" | "endId" | "place"> & Pick<Paged, "budget" | "limit">;

const query = <Request>(declared: Query<Request>): Query<Paged> => declared as Query<Paged>;

const QUERIES: Record<string, Query<Paged>> = {
  "evidence.resolve": query({ request: resolveRequest, find: resolve }),
  "evidence.recall": query({ request: recallRequest, find: recall }),
  "evidence.search": query({ request: searchRequest, find: search, needsPages: searchesPages }),
  "evidence.context": query({
    request: contextRequest,
    find: context,
    needsPages: ({ citation }) => isPage(parseCitation(citation, "citation").id),
  }),
  "evidence.attachments": query({ request: attachmentsRequest, find: attachments }),
};

export class EvidenceService implements Service {
  readonly #archive: Archive;
  readonly #keyring: Keyring;
  readonly #files: GrantedFiles;
  readonly #cursors = new Cursors(Date.now);

  constructor(archive: Archive, keyring: Keyring, files: GrantedFiles) {
    this.#keyring = keyring;
    this.#archive = archive;
    this.#files = files;
  }

  /** A query is recorded, and whoever checks that a secret is not in their mail will search for it. */
  conceal({ request }: ServiceCall): Json {
    const secrets = secretsIn(this.#keyring);
    return JSON.parse(JSON.stringify(request ?? null), (_, value) =>
      typeof value === "string" ? conceal(value, secrets) : value,
    );
  }

  perform(call: ServiceCall, scope: EffectScope): Promise<Json> {
    if (call.action === "evidence.export") return saveAttachment(this.#archive, this.#files, call, scope);
    // A rebuild can outlast a deadline. It goes on, so the next call finds it further along.
    return untilAborted(this.#answer(QUERIES[call.action] as Query<Paged>, call, scope.time), scope.signal);
  }

  async #answer({ request: schema, find, needsPages }: Query<Paged>, call: ServiceCall, now: number): Promise<Json> {
    const { cursor, ...given } = checkInput(schema, call.request) as Paged;
    const { filters, place: bookmark } = this.#begin(call, cursor, given, now);
    const { budget = bookmark.budget, limit = bookmark.limit } = given;
    const request = { ...filters, limit };
    const withPages = needsPages?.(request) ?? false;

    return this.#archive.index.read((db) => {
      const { isSound, ...held } = coverageOf(db, withPages);
      const output = new ResultPage(held, budget);
      const { isWhole, next, about } = find(request, {
        ...bookmark,
        actor: call.actor,
        dappId: call.dappId,
        db,
        output,
      });
      const following: Bookmark = { ...bookmark, budget, limit, place: next };
      const bytes = Array.isArray(next) ? next.length * BYTES_AN_ID : 0;
      return {
        untrusted: true,
        ...about,
        results: output.results,
        coverage: { complete: isWhole && isSound, ...held },
        cursor: next === undefined ? undefined : this.#cursors.issue({ ...bindingOf(call), filters }, following, bytes),
        budget: { limit: output.budget, used: output.used },
      };
    }, withPages);
  }

  #begin(
    call: ServiceCall,
    cursor: string | undefined,
    given: Paged,
    now: number,
  ): { filters: JsonObject; place: Bookmark } {
    const { budget: _, limit: __, ...filters } = given;
    if (cursor === undefined) return { filters, place: { now, endId: messageId(this.#archive.steps, 0) } };
    return this.#cursors.resume<Bookmark>(cursor, { ...bindingOf(call), filters });
  }
}

const bindingOf = ({ action, actor, dappId }: ServiceCall): { tool: string; actor: ServiceCall["actor"] } => ({
  tool: `${action} ${dappId}`,
  actor,
});

/** What the vault holds, and what it is known to lack. */
function coverageOf(db: IndexDatabase, withPages: boolean): JsonObject & { isSound: boolean } {
  const { messages, skipped, unreadable, unfinishedSources } = holdingsOf(db);
  const { mail, pages } = horizonsOf(db);
  return {
    isSound: skipped + unreadable + unfinishedSources === 0,
    messages,
    skipped: skipped || undefined,
    unreadable: unreadable || undefined,
    unfinishedSources: unfinishedSources || undefined,
    mailPrunedBefore: mail || undefined,
    pagesPrunedBefore: (withPages && pages) || undefined,
  };
}
