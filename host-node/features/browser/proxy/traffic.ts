// What a tab knows of its own requests.

import type { CounterfoilError } from "../../../../host-shared/base/errors/error.ts";
import type { CredentialKind } from "../../../../host-shared/net/secrets/classify.ts";
import type { Redactor } from "../../../../host-shared/net/secrets/redactor.ts";
import type { Download } from "../../../../host-shared/net/wire/wire.ts";
import type { ActContext, Command } from "../../../../host-shared/web/contract/engine.ts";

export interface Traffic {
  /**
   * Lets requests leave, as part of that command's step, while `task` runs. At other times they wait for the next.
   * Rejects with `approval_required` if the command caused a request that must wait, whatever `task` did. For a
   * `resume`, it first releases the approved request, so that `task` only has to wait for the page to settle.
   * With a `file` in the command, the answer to the next navigation is saved there, and the page stays.
   */
  during<Value>(context: ActContext, task: () => Promise<Value>, command?: Command): Promise<Value>;
  /** The requests whose answers the page is waiting for. Streams, long polls and held requests do not count. */
  readonly inFlight: number;
  /** Calls `listener` whenever `inFlight` changes. Returns the function that stops it. */
  onChange(listener: () => void): () => void;
  /** What has happened so far in the current or latest `during`. */
  readonly report: TrafficReport;
  /** The HTTP status of the latest document from that address. */
  statusOf(url: string): number | undefined;
  /** Why the latest document from that address was refused or failed. Its frame then stays as it was. */
  failureOf(url: string): CounterfoilError | undefined;
  /** The real text to type into a field of a frame at `origin`. Fails as `Wire.secret` does. Call it within `during`. */
  secret(name: string, origin: string, field: string, kind?: CredentialKind): Promise<string>;
  /** Swaps secrets, cookies and tokens for placeholders, in what a frame at `origin` shows. */
  redactor(origin: string): Promise<Redactor>;
}

export type TrafficReport = {
  /** The `approval_required` of a request that is now held. There is no point in waiting for the page any longer. */
  held?: CounterfoilError;
  /** Why a document or a change was refused or failed. */
  failure?: CounterfoilError;
  /** The number of changes to third parties that were not sent. */
  dropped: number;
  download?: Download;
  /** Sentences for the reply: what was dropped, refused, sent late or saved, and what is still waiting. */
  remarks: string[];
};
