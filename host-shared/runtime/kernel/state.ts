// The one place in the hosts that knows how the kernel lays out its keys. docs/protocol.md lists them.

import type { Actor, Entry, Write } from "../../base/values/entry.ts";
import type { Json } from "../../base/values/json.ts";
import type { InstalledDApp } from "../../base/values/manifest.ts";
import type { Allowance, Approval, IdempotencyRecord, OpenOperation, Permit } from "../../base/values/records.ts";
import type { Kernel } from "./kernel.ts";

const DAPPS_SPACE = "@dapps";
const SYSTEM_SPACE = "@system";

/** The kernel's records, each of which is stored under `KIND/NAME`. */
type Records = {
  agent: string[];
  approval: Approval;
  clock: number;
  grant: string[];
  idempotency: IdempotencyRecord;
  operation: OpenOperation;
  origin: Allowance[];
  origins: Json;
  permit: Permit[];
  request: string;
  restriction: string[];
  route: { dappId: string };
  unfinished: Json;
  uninstalled: Json;
};

type Named<Value> = { name: string; value: Value };

/** Reads the kernel's records as of the newest commit. Expiries are as stored, in the kernel's steady time. */
export class KernelState {
  readonly #kernel: Kernel;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
  }

  dapp(dappId: string): InstalledDApp | undefined {
    return this.#kernel.read(DAPPS_SPACE, dappId);
  }

  dapps(): InstalledDApp[] {
    return this.#kernel.scan<InstalledDApp>(DAPPS_SPACE).map(({ value }) => value);
  }

  wasUninstalled(dappId: string): boolean {
    return Boolean(this.#read("uninstalled", dappId));
  }

  /** The dApp that an action routes to. */
  ownerOf(action: string): string | undefined {
    return this.#read("route", action)?.dappId;
  }

  dappGrants(dappId: string): string[] {
    return this.#read("grant", dappId) ?? [];
  }

  agentGrants(agent: string): string[] {
    return this.#read("agent", agent) ?? [];
  }

  grantedAgents(): { agent: string; granted: string[] }[] {
    return this.#scan("agent").flatMap(({ name, value }) => (value.length > 0 ? { agent: name, granted: value } : []));
  }

  /** The origins that a dApp is confined to, if it is. */
  dappOrigins(dappId: string): Json | undefined {
    return this.#read("origins", dappId);
  }

  allowancesFor(origin: string): Allowance[] {
    return this.#read("origin", origin) ?? [];
  }

  allowances(): Allowance[] {
    return this.#scan("origin").flatMap(({ value }) => value);
  }

  permits(): Permit[] {
    return this.#scan("permit").flatMap(({ value }) => value);
  }

  /** The origins that an agent has read while logged in. */
  restrictionOf(agent: string): string[] {
    return this.#read("restriction", agent) ?? [];
  }

  restrictions(): { agent: string; origins: string[] }[] {
    return this.#scan("restriction").map(({ name, value }) => ({ agent: name, origins: value }));
  }

  approval(id: string): Approval | undefined {
    return this.#read("approval", id);
  }

  /** The approvals that are pending or approved, including any that have expired. */
  requestedApprovalIds(): string[] {
    return this.#scan("request").map(({ value }) => value);
  }

  /** The approvals whose runs made changes and have not finished. */
  unfinishedApprovalIds(): string[] {
    return this.#scan("unfinished").map(({ name }) => name);
  }

  isUnfinished(approvalId: string): boolean {
    return this.#read("unfinished", approvalId) !== undefined;
  }

  /** An operation's number is the sequence of the step that wrote it ahead. */
  openOperation(operation: number): OpenOperation | undefined {
    return this.#read("operation", String(operation));
  }

  openOperations(): (OpenOperation & { operation: number })[] {
    return this.#scan("operation").map(({ name, value }) => ({ ...value, operation: Number(name) }));
  }

  idempotencyRecord(actor: Actor, key: string | undefined): IdempotencyRecord | undefined {
    return this.#read("idempotency", this.#kernel.digest({ actor, key }));
  }

  /** How far the host's clock has been set back in all, in ms. */
  clockSetback(): number {
    return this.#read("clock", "setback") ?? 0;
  }

  #read<Kind extends keyof Records>(kind: Kind, name: string): Records[Kind] | undefined {
    return this.#kernel.read(SYSTEM_SPACE, `${kind}/${name}`);
  }

  #scan<Kind extends keyof Records>(kind: Kind): Named<Records[Kind]>[] {
    const prefix = `${kind}/`;
    const records = this.#kernel.scan<Records[Kind]>(SYSTEM_SPACE, { prefix });
    return records.map(({ key, value }) => ({ name: key.slice(prefix.length), value }));
  }
}

export const isSystemWrite = ({ space }: Write): boolean => space === SYSTEM_SPACE;

/** The records of one kind that a step wrote. One that it deleted has no value. */
export function recordsWritten<Kind extends keyof Records>(
  { outcome }: Pick<Entry, "outcome">,
  kind: Kind,
): Named<Records[Kind] | undefined>[] {
  const prefix = `${kind}/`;
  return outcome.writes
    .filter((write) => isSystemWrite(write) && write.key.startsWith(prefix))
    .map(({ key, value }) => ({ name: key.slice(prefix.length), value: value as Records[Kind] | undefined }));
}

export function operationsClosedBy(entry: Entry): number[] {
  return recordsWritten(entry, "operation").flatMap(({ name, value }) => (value === undefined ? Number(name) : []));
}
