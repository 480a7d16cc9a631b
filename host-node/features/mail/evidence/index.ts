// Attaches evidence to a vault. Nothing more of it loads, SQLite least of all, until it is first used.

import { failure } from "../../../../host-shared/base/errors/failure.ts";
import type { DerivedIndex, History, OpenStore } from "../../../../host-shared/base/ports.ts";
import type { Service, Services } from "../../../../host-shared/runtime/pipeline/service.ts";
import { type SharedSettings, serving } from "../../../../host-shared/vault/services/standard.ts";
import type { Vault } from "../../../../host-shared/vault/vault.ts";
import type { Archive } from "./archive.ts";
import { removeIndexFile } from "./cache/file.ts";
import type { Evidence } from "./records/contract.ts";

const READING = ["resolve", "recall", "search", "context", "attachments", "export"].map((name) => `evidence.${name}`);

const hosts = new WeakMap<Vault, EvidenceHost>();

/**
 * The evidence of a vault that was opened in Node, for code that adds messages or follows them.
 * @example const { added } = await (await evidenceOf(vault)).add({ source: "crm/notes", messages, complete: true });
 */
export async function evidenceOf(vault: Vault): Promise<Evidence> {
  const host = hosts.get(vault);
  if (!host) throw failure("unsupported", { feature: "Evidence in this vault" });
  return host.load();
}

/** @internal */
export class EvidenceHost implements DerivedIndex {
  readonly #folder?: string;
  #vault!: Vault;
  #history!: History;
  #kept!: SharedSettings;
  #archive?: Archive;
  #isClosed = false;

  constructor(folder: string | undefined) {
    this.#folder = folder;
  }

  services(store: OpenStore, kept: SharedSettings): Services {
    this.#history = store;
    this.#kept = kept;
    const reading = async (): Promise<Service> => {
      const { EvidenceService } = await import("./service.ts");
      const { GrantedFiles } = await import("../../../ports/transport/granted-files.ts");
      const files = new GrantedFiles(await kept.config(), this.#folder, store);
      return new EvidenceService(await this.load(), await kept.keyring(), files);
    };
    return {
      ...serving(READING, reading),
      "evidence.add": async () => {
        const archive = await this.load();
        return { perform: (call, scope) => archive.seal(call, scope) };
      },
    };
  }

  attach(vault: Vault): Vault {
    this.#vault = vault;
    hosts.set(vault, this);
    return vault;
  }

  async load(): Promise<Archive> {
    const [{ Archive }, keyring] = await Promise.all([import("./archive.ts"), this.#kept.keyring()]);
    this.#archive ??= new Archive(this.#vault, this.#history, keyring, this.#folder);
    if (this.#isClosed) this.close();
    return this.#archive;
  }

  drop(): void {
    if (this.#archive) this.#archive.index.drop();
    else if (this.#folder) removeIndexFile(this.#folder);
  }

  close(): void {
    this.#isClosed = true;
    this.#archive?.index.close();
  }
}
