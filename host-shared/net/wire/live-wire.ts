import { BoundedMap } from "../../base/bounded-map.ts";
import { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf, failure } from "../../base/errors/failure.ts";
import type { Bytes, Hash, Json } from "../../base/values/json.ts";
import { placeholdersIn } from "../../base/values/placeholder.ts";
import type { RequestDetail } from "../../base/values/sealed-request.ts";
import type { ReadBlob } from "../../runtime/pipeline/blobs.ts";
import type { EffectScope } from "../../runtime/pipeline/service.ts";
import type { CookieJars } from "../cookies/jar.ts";
import { isShownHeader } from "../http/headers.ts";
import type { FieldChange, FormFile, WebRequest, WebResponse } from "../http/http.ts";
import type { Files } from "../http/transport.ts";
import { type LinkedPage, ShownLinks } from "../policy/shown-links.ts";
import { type CredentialKind, kindOfParameter } from "../secrets/classify.ts";
import { Redactor } from "../secrets/redactor.ts";
import { concealWritten } from "../secrets/written.ts";
import { type JarOwner, type LiveWire, type Network, ownerKey } from "./network.ts";
import { questionFor, sealFile, unsealRequest, type WireCall, type WireRecord, type WireRequest } from "./record.ts";
import { type FinalResponse, RedirectChain, type WireContext } from "./redirect-chain.ts";
import type { ReviewContext } from "./request-policy.ts";
import type { ApprovedRequest, Download } from "./wire.ts";

const MAX_PAGE_BYTES = 10_000_000;
const MAX_ACTORS = 32;

export type NetworkPorts = Pick<WireContext, "config" | "keyring" | "transport"> & {
  jars: CookieJars;
  readBlob: ReadBlob;
  /** Absent where the host has no folders. */
  files?: Files;
};

export function createNetwork(ports: NetworkPorts): Network {
  const linksByActor = new BoundedMap<ShownLinks>(MAX_ACTORS);
  return {
    wire(caller, scope) {
      const key = ownerKey({ actor: caller.actor, session: "" });
      const links = linksByActor.get(key) ?? new ShownLinks();
      linksByActor.set(key, links);
      return new SealingWire({ ...ports, links }, caller, scope);
    },
    conceal: async (text, caller) => ports.keyring.conceal(text, ownerKey(caller)),
    concealCredentials: (url, conceal) => concealWritten(ports.keyring, url, conceal),
    lend: (text) => ports.keyring.lend(placeholdersIn(text)),
    close: () => ports.transport.close(),
  };
}

/** The wire of a live effect. It records each call with its answer, as `PlaybackWire` reads them. */
class SealingWire implements LiveWire {
  readonly #ports: NetworkPorts & Pick<WireContext, "links">;
  readonly #caller: JarOwner;
  readonly #scope: EffectScope;
  readonly #calls: Promise<WireCall>[] = [];
  readonly #saving: Promise<void>[] = [];
  readonly #keep = async (bytes: Bytes): Promise<Hash> => this.#scope.keep(bytes);

  constructor(ports: NetworkPorts & Pick<WireContext, "links">, caller: JarOwner, scope: EffectScope) {
    this.#ports = ports;
    this.#caller = caller;
    this.#scope = scope;
  }

  fetch(request: WebRequest, changes: FieldChange[] = [], note?: Json): Promise<WebResponse> {
    const response = this.#travel(request, { changes, note }, readPage);
    return this.#record(questionFor(request), response, async ({ body, ...rest }) => ({
      ...rest,
      body: await this.#keep(body),
    }));
  }

  secret(name: string, origin: string, field: string, kind?: CredentialKind): Promise<string> {
    const owner = ownerKey(this.#caller);
    const placeholder = this.#ports.keyring.placeholderForFill({ name, origin, field, owner, kind: kind ?? "other" });
    return this.#record({ call: "secret", name, origin, field }, placeholder, (answer) => answer);
  }

  upload(path: string): Promise<FormFile> {
    return this.#record({ call: "upload", path }, this.#readFile(path), (file) => sealFile(file, this.#keep));
  }

  download(request: WebRequest, path: string, note?: Json): Promise<Download> {
    return this.#record(questionFor(request, path), this.#saveFile(request, path, note), (answer) => answer);
  }

  async approved(): Promise<ApprovedRequest | undefined> {
    if (this.#scope.approved?.kind !== "http") return undefined;
    const { request, path, note } = this.#scope.approved as RequestDetail;
    // Kept again, so that this step can be verified alone.
    const read = async (hash: Hash): Promise<Bytes> => {
      const bytes = await this.#ports.readBlob(hash);
      await this.#keep(bytes);
      return bytes;
    };
    const rest = { path, note, mayHaveMoved: this.#scope.mayHaveMoved || undefined };
    const opened = unsealRequest(request, read).then((whole) => ({ request: whole, ...rest }));
    return this.#record({ call: "approved" }, opened, () => ({ request, ...rest }));
  }

  notePage(page: LinkedPage): void {
    if (this.#caller.actor.role !== "operator") this.#ports.links.notePage(page);
  }

  async seal(): Promise<WireRecord> {
    const record = await Promise.all(this.#calls);
    await Promise.all(this.#saving);
    return record;
  }

  /** Sealing starts as soon as there is an answer, so that its blob is written while the caller parses it. */
  #record<Value>(
    asked: WireRequest,
    answer: Promise<Value>,
    seal: (value: Value) => Json | Promise<Json>,
  ): Promise<Value> {
    const call = answer.then(
      async (value) => ({ asked, answer: await seal(value) }),
      (error) => ({
        asked,
        error: (error instanceof CounterfoilError ? error : failure("internal_error", { action: asked.call })).fault,
      }),
    );
    this.#calls.push(reportedLater(call));
    return answer;
  }

  async #travel<Value>(
    request: WebRequest,
    purpose: ReviewContext,
    receive: (arrival: FinalResponse) => Promise<Value>,
  ): Promise<Value> {
    const jar = await this.#ports.jars.of(ownerKey(this.#caller));
    try {
      return await new RedirectChain(
        { ...this.#ports, caller: this.#caller, scope: this.#scope, jar },
        request,
        purpose,
      ).run(receive);
    } finally {
      this.#saving.push(reportedLater(jar.save()));
    }
  }

  async #readFile(path: string): Promise<FormFile> {
    const { keyring } = this.#ports;
    const file = await this.#files("Uploading").read(path);
    return { ...file, bytes: await new Redactor(keyring, "", keyring.needles()).file(file.bytes) };
  }

  async #saveFile(request: WebRequest, path: string, note?: Json): Promise<Download> {
    const file = await this.#files("Downloading")
      .prepare(path)
      .catch((error) => {
        throw error instanceof CounterfoilError
          ? errorOf({ code: error.code, data: { ...error.data, progress: "not_started" } })
          : error;
      });
    const limit = this.#ports.config.get("files.maxDownloadBytes");
    return this.#travel(request, { changes: [], path, note }, async (arrival) => {
      const { url, response, redactor, extend } = arrival;
      const { status } = response;
      if (status < 200 || status > 299) throw failure("download_failed", { url: await redactor.url(url), status });
      return { path: file.path, bytes: await file.write(limited(arrival, "The download", limit, extend)), status };
    });
  }

  #files(use: string): Files {
    if (this.#ports.files) return this.#ports.files;
    throw failure("unsupported", { feature: `${use} a file from this host` });
  }
}

/** `seal` awaits it. Until then, its failure is not unhandled. */
function reportedLater<Value>(promise: Promise<Value>): Promise<Value> {
  promise.catch(() => {});
  return promise;
}

async function readPage(arrival: FinalResponse): Promise<WebResponse> {
  const { method, url, response, redactor, isChange } = arrival;
  const chunks: Bytes[] = [];
  for await (const chunk of limited(arrival, "The response", MAX_PAGE_BYTES)) chunks.push(chunk);
  const body = new Uint8Array(chunks.reduce((size, { length }) => size + length, 0));
  let at = 0;
  for (const chunk of chunks) {
    body.set(chunk, at);
    at += chunk.length;
  }

  const shown = Object.entries(response.headers).filter(([name]) => isShownHeader(name));
  // A token that one part gives away is then known in the parts after it, so the headers are read before and after.
  for (const [name, value] of shown) if (kindOfParameter(name, value)) await redactor.header(name, value);
  const [address, content] = [await redactor.url(url), await redactor.body(body, response.headers["content-type"])];
  const headers = shown.map(async ([name, value]) => [await redactor.text(name), await redactor.header(name, value)]);
  return {
    url: address,
    status: response.status,
    headers: Object.fromEntries(await Promise.all(headers)),
    body: content,
    method,
    ...(isChange && method === "GET" && { acted: true }),
  };
}

async function* limited(
  { method, response }: FinalResponse,
  what: string,
  limit: number,
  onChunk?: () => void,
): AsyncGenerator<Bytes> {
  const tooLarge = (): Error => failure("limit_exceeded", { what, limit, unit: "bytes" });
  if (method !== "HEAD" && Number(response.headers["content-length"]) > limit) throw tooLarge();
  let size = 0;
  for await (const chunk of response.body) {
    size += chunk.length;
    if (size > limit) throw tooLarge();
    onChunk?.();
    yield chunk;
  }
}
