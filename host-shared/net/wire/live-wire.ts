import { BoundedMap } from "../../base/bounded-map.ts";
import { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf, failure } from "../../base/errors/failure.ts";
import type { Bytes, Hash, Json } from "../../base/values/json.ts";
import { placeholdersIn } from "../../base/values/placeholder.ts";
import type { RequestDetail } from "../../base/values/sealed-request.ts";
import type { ReadBlob } from "../../runtime/pipeline/blobs.ts";
import type { EffectScope } from "../../runtime/pipeline/service.ts";
import type { CookieJars } from "../cookies/jar.ts";
import type { FieldChange, FormFile, WebRequest, WebResponse } from "../http/http.ts";
import type { PdfReader } from "../http/pdf-text.ts";
import type { Files } from "../http/transport.ts";
import { type LinkedPage, ShownLinks } from "../policy/shown-links.ts";
import type { CredentialKind } from "../secrets/classify.ts";
import { Redactor } from "../secrets/redactor.ts";
import { concealWritten } from "../secrets/written.ts";
import { isNavigation } from "./fetch-metadata.ts";
import type { HopContext, HopResponse } from "./hop.ts";
import { type JarOwner, type LiveWire, type Network, ownerKey, type PageWire } from "./network.ts";
import { readDocument } from "./read-document.ts";
import { limitedBody, readRedacted } from "./read-response.ts";
import { questionFor, questionForSave, sealFile, unsealRequest, type WireRecord } from "./record.ts";
import { WireRecorder } from "./recorder.ts";
import { followRedirects } from "./redirect-chain.ts";
import type { SheetRequest, SheetResponse } from "./sheet-reader.ts";
import { SheetCache } from "./stylesheets.ts";
import type { ApprovedRequest, Download } from "./wire.ts";
import type { ReviewContext } from "./write-ahead.ts";

const MAX_ACTORS = 32;

export type NetworkPorts = Pick<HopContext, "config" | "keyring" | "transport"> & {
  jars: CookieJars;
  readBlob: ReadBlob;
  /** Absent where the host has no folders. */
  files?: Files;
  /** Absent where the host cannot read PDFs. */
  readPdf?: PdfReader;
};

type WirePorts = NetworkPorts & Pick<HopContext, "links"> & { sheets: SheetCache };

export function createNetwork(ports: NetworkPorts): Network {
  const linksByActor = new BoundedMap<ShownLinks>(MAX_ACTORS);
  const sheets = new SheetCache();
  return {
    wire(caller, scope) {
      const key = ownerKey({ actor: caller.actor, session: "" });
      const links = linksByActor.get(key) ?? new ShownLinks();
      linksByActor.set(key, links);
      return new SealingWire({ ...ports, sheets, links }, caller, scope);
    },
    conceal: async (text, caller) => ports.keyring.conceal(text, ownerKey(caller)),
    concealCredentials: (url, conceal) => concealWritten(ports.keyring, url, conceal),
    lend: (text) => ports.keyring.lend(placeholdersIn(text)),
    typed: (handle, caller) => ports.keyring.reveal(handle, ownerKey(caller)),
    keepTyped: (key, handles) => ports.keyring.keepWaiting(key, handles),
    checkFolder(use, path) {
      const setting = `files.${use}s` as const;
      if (ports.files && ports.config.get(setting).length === 0)
        throw failure("file_denied", { path, problem: "outside", setting, folders: [] });
    },
    close: () => ports.transport.close(),
  };
}

/** The wire of a live effect. It records each call with its answer, as `PlaybackWire` reads them. */
class SealingWire implements LiveWire {
  readonly #ports: WirePorts;
  readonly #caller: JarOwner;
  readonly #scope: EffectScope;
  readonly #recorder = new WireRecorder();
  readonly #keep = async (bytes: Bytes): Promise<Hash> => this.#scope.keep(bytes);

  constructor(ports: WirePorts, caller: JarOwner, scope: EffectScope) {
    this.#ports = ports;
    this.#caller = caller;
    this.#scope = scope;
  }

  fetch(request: WebRequest, changes: FieldChange[] = [], note?: Json): Promise<WebResponse> {
    const { readPdf, keyring } = this.#ports;
    const response = this.#send(request, { changes, note }, (answer) => {
      if (!readPdf || !isNavigation(request)) return readRedacted(answer);
      return readDocument(answer, readPdf, () => keyring.needlesFor(answer.url.origin, ownerKey(this.#caller)));
    });
    return this.#recorder.record(questionFor(request), response, async ({ body, ...rest }) => ({
      ...rest,
      body: await this.#keep(body),
    }));
  }

  stylesheet(request: SheetRequest): Promise<SheetResponse> {
    const { jars, sheets } = this.#ports;
    const context = { ...this.#ports, caller: this.#caller, scope: this.#scope };
    const sheet = jars.of(ownerKey(this.#caller)).then((jar) => sheets.get({ ...context, jar }, request));
    return this.#recorder.record({ call: "stylesheet", url: request.url }, sheet, ({ body: _, ...sealed }) => sealed);
  }

  secret(name: string, origin: string, field: string, kind?: CredentialKind): Promise<string> {
    const owner = ownerKey(this.#caller);
    const placeholder = this.#ports.keyring.placeholderForFill({ name, origin, field, owner, kind: kind ?? "other" });
    return this.#recorder.record({ call: "secret", name, origin, field }, placeholder, (answer) => answer);
  }

  upload(path: string): Promise<FormFile> {
    return this.#recorder.record({ call: "upload", path }, this.#readFile(path), (file) => sealFile(file, this.#keep));
  }

  download(request: WebRequest, path: string, note?: Json): Promise<Download> {
    return this.#recorder.record(questionFor(request, path), this.#saveFile(request, path, note), (answer) => answer);
  }

  save(path: string, bytes?: Bytes): Promise<string> {
    return this.#recorder.record(questionForSave(path, bytes), this.#writeFile(path, bytes), (answer) => answer);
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
    return this.#recorder.record({ call: "approved" }, opened, () => ({ request, ...rest }));
  }

  async forPage(): Promise<PageWire> {
    return {
      ...this.#ports,
      caller: this.#caller,
      scope: this.#scope,
      jar: await this.#ports.jars.of(ownerKey(this.#caller)),
      record: (asked, seal) => void this.#recorder.record(asked, seal(this.#keep), (answer) => answer),
      prepareDownload: async (path) => this.#files("Downloading").prepare(path),
    };
  }

  notePage(page: LinkedPage): void {
    if (this.#caller.actor.role !== "operator") this.#ports.links.notePage(page);
  }

  seal(): Promise<WireRecord> {
    return this.#recorder.finish();
  }

  async #send<Value>(
    request: WebRequest,
    review: ReviewContext,
    read: (response: HopResponse) => Promise<Value>,
  ): Promise<Value> {
    const jar = await this.#ports.jars.of(ownerKey(this.#caller));
    const context = { ...this.#ports, caller: this.#caller, scope: this.#scope, jar };
    try {
      return await followRedirects(context, request, review, read);
    } finally {
      this.#recorder.waitFor(jar.save());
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
    return this.#send(request, { changes: [], path, note }, async (response) => {
      const { url, status, redactor, extend } = response;
      if (status < 200 || status > 299) throw failure("download_failed", { url: await redactor.url(url), status });
      return { path: file.path, bytes: await file.write(limitedBody(response, "The download", limit, extend)), status };
    });
  }

  async #writeFile(path: string, bytes?: Bytes): Promise<string> {
    const file = await this.#files("Saving").prepare(path);
    async function* chunks(whole: Bytes): AsyncIterable<Bytes> {
      yield whole;
    }
    if (bytes) await file.write(chunks(bytes));
    return file.path;
  }

  #files(use: string): Files {
    if (this.#ports.files) return this.#ports.files;
    throw failure("unsupported", { feature: `${use} a file from this host` });
  }
}
