import type { Awaitable } from "../../base/ports.ts";
import { fromUtf8 } from "../../base/values/json.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { Program } from "../sandbox/contract.ts";
import type { ReadBlob } from "./blobs.ts";

/** The installed dApps' routes and code, remembered so that a step need not read them again. */
export class Programs {
  readonly #kernel: Kernel;
  readonly #readBlob: ReadBlob;
  readonly #owners = new Map<string, string>();
  #programs = new Map<string, Program | null>();

  constructor(kernel: Kernel, readBlob: ReadBlob) {
    this.#kernel = kernel;
    this.#readBlob = readBlob;
  }

  /** Call after each step, with its action. */
  notice(action: string): void {
    if (action !== "system.install" && action !== "system.uninstall") return;
    this.#owners.clear();
    this.#programs = new Map();
  }

  /** The dApp that an action routes to. */
  ownerOf(action: string): string | undefined {
    const owner = this.#owners.get(action) ?? this.#kernel.state.ownerOf(action);
    if (owner !== undefined) this.#owners.set(action, owner);
    return owner;
  }

  /** Null if it is not installed, and undefined if it has not been loaded since the last install. */
  loaded(dappId: string): Program | null | undefined {
    return this.#programs.get(dappId);
  }

  load(dappId: string): Awaitable<Program | null> {
    const known = this.loaded(dappId);
    return known === undefined ? this.#read(dappId) : known;
  }

  async #read(dappId: string): Promise<Program | null> {
    // An install during the wait below replaces the map, and so drops this answer.
    const programs = this.#programs;
    const installed = this.#kernel.state.dapp(dappId);
    const program = installed ? { ...installed, source: fromUtf8(await this.#readBlob(installed.sourceHash)) } : null;
    programs.set(dappId, program);
    return program;
  }
}
