import type { Service } from "../../../../host-shared/runtime/pipeline/service.ts";
import type { VaultPorts } from "../../../toolkit/feature.ts";
import type { Archive } from "./archive.ts";
import { removeIndexFile } from "./cache/file.ts";

/** One vault's evidence. The archive loads on first use, since a prune needs only to remove the index's file. */
export class VaultEvidence {
  readonly #ports: VaultPorts;
  #archive?: Archive;
  #isClosed = false;

  constructor(ports: VaultPorts) {
    this.#ports = ports;
  }

  async archive(): Promise<Archive> {
    const { folder, store, settings } = this.#ports;
    const [{ Archive }, vault, keyring] = await Promise.all([
      import("./archive.ts"),
      this.#ports.vault,
      settings.keyring(),
    ]);
    this.#archive ??= new Archive(vault, store, keyring, folder);
    if (this.#isClosed) this.close();
    return this.#archive;
  }

  async queryService(): Promise<Service> {
    const { folder, store, settings } = this.#ports;
    const { EvidenceService } = await import("./service.ts");
    const { GrantedFiles } = await import("../../../ports/transport/granted-files.ts");
    const files = new GrantedFiles(await settings.config(), folder, store);
    return new EvidenceService(await this.archive(), await settings.keyring(), files);
  }

  async addService(): Promise<Service> {
    const archive = await this.archive();
    return { perform: (call, scope) => archive.seal(call, scope) };
  }

  dropIndex(): void {
    if (this.#archive) this.#archive.index.drop();
    else if (this.#ports.folder) removeIndexFile(this.#ports.folder);
  }

  close(): void {
    this.#isClosed = true;
    this.#archive?.index.close();
  }
}
