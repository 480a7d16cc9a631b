import { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf } from "../../base/errors/failure.ts";
import type { Bytes } from "../../base/values/json.ts";
import type { SealedFile } from "../../base/values/sealed-request.ts";
import type { ReadBlob } from "../../runtime/pipeline/blobs.ts";
import type { FormFile, WebRequest, WebResponse } from "../http/http.ts";
import {
  openFile,
  questionFor,
  questionForSave,
  type SealedApproval,
  type SealedResponse,
  unsealRequest,
  type WireRecord,
  type WireRequest,
} from "./record.ts";
import type { SheetRequest, SheetResponse } from "./sheet-reader.ts";
import type { ApprovedRequest, Download, Wire } from "./wire.ts";

/** Answers from a record, for as long as it is asked exactly what was sealed. */
export class PlaybackWire implements Wire {
  readonly #record: WireRecord;
  readonly #readBlob: ReadBlob;
  #answered = 0;
  #broken?: unknown;

  constructor(record: WireRecord, readBlob: ReadBlob) {
    this.#record = record;
    this.#readBlob = (hash) => readBlob(hash).catch((error) => this.#break(error));
  }

  async fetch(request: WebRequest): Promise<WebResponse> {
    const response = this.#answer<SealedResponse>(questionFor(request));
    return { ...response, body: await this.#readBlob(response.body) };
  }

  async stylesheet({ url }: SheetRequest): Promise<SheetResponse> {
    const sheet = this.#answer<Omit<SheetResponse, "body">>({ call: "stylesheet", url });
    return { ...sheet, body: await this.#readBlob(sheet.hash) };
  }

  async secret(name: string, origin: string, field: string): Promise<string> {
    return this.#answer({ call: "secret", name, origin, field });
  }

  async upload(path: string): Promise<FormFile> {
    return openFile(this.#answer<SealedFile>({ call: "upload", path }), this.#readBlob);
  }

  async download(request: WebRequest, path: string): Promise<Download> {
    return this.#answer(questionFor(request, path));
  }

  async tab(command: string): Promise<Bytes> {
    // What the browser itself asked for is sealed around its answers, and is not asked for again.
    const skipToTab = (): void => {
      while ((this.#record[this.#answered]?.asked.call ?? "tab") !== "tab") this.#answered++;
    };
    skipToTab();
    try {
      return this.#readBlob(this.#answer({ call: "tab", command }));
    } finally {
      skipToTab();
    }
  }

  async save(path: string, bytes?: Bytes): Promise<string> {
    return this.#answer(questionForSave(path, bytes));
  }

  async approved(): Promise<ApprovedRequest | undefined> {
    // Most effects are no retry, and record nothing for this call.
    if (this.#record[this.#answered]?.asked.call !== "approved") return undefined;
    const approval = this.#answer<SealedApproval>({ call: "approved" });
    return { ...approval, request: await unsealRequest(approval.request, this.#readBlob) };
  }

  /**
   * Throws `effect_mismatch` unless exactly the sealed calls were made, or else what stopped a blob from being read.
   * Call it when the engine ends, however it ends: the engine may have taken those errors for a failed action.
   */
  finish(): void {
    if (this.#broken) throw this.#broken;
    const unasked = this.#record[this.#answered];
    if (unasked) throw mismatch(`${JSON.stringify(unasked.asked)} was sealed, but is not asked for.`);
  }

  #answer<Answer>(question: WireRequest): Answer {
    const sealed = this.#record[this.#answered++];
    const asked: Record<string, string> | undefined = sealed?.asked;
    if (!sealed || Object.entries(question).some(([key, value]) => asked?.[key] !== value)) {
      this.#break(mismatch(`${JSON.stringify(question)} is asked for, which is not what was sealed.`));
    }
    if (sealed.error) throw errorOf(sealed.error);
    return sealed.answer as Answer;
  }

  #break(error: unknown): never {
    this.#broken ??= error;
    throw error;
  }
}

const mismatch = (message: string): CounterfoilError => new CounterfoilError("effect_mismatch", message);
