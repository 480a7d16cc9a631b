import type { PrivateStore } from "../../../host-shared/base/ports.ts";
import { PrivateRecord } from "../../../host-shared/base/private-record.ts";
import { failure } from "../../../host-shared/features/tools/errors.ts";
import { ServerConnection } from "./connection/connection.ts";
import { Credentials } from "./registry/credentials.ts";
import type { Registration } from "./registry/registration.ts";

/** A vault's servers. Each starts with its first call, and again with the first call after it has ended. */
export class Servers {
  all: Registration[];
  readonly #record: PrivateRecord<Registration[]>;
  /** Both by a registration's id. */
  readonly #connections = new Map<string, ServerConnection>();
  readonly #credentials = new Map<string, Credentials>();

  private constructor(record: PrivateRecord<Registration[]>, all: Registration[]) {
    this.#record = record;
    this.all = all;
  }

  static async open(store: PrivateStore, storedAs: string): Promise<Servers> {
    const record = new PrivateRecord<Registration[]>(store, storedAs);
    return new Servers(record, (await record.load()) ?? []);
  }

  find(name: unknown): Registration | undefined {
    return this.all.find((each) => each.name === name);
  }

  get(name: unknown): Registration {
    const found = this.find(name);
    if (!found) throw failure("not_found", { what: `server ${JSON.stringify(name)}` });
    return found;
  }

  /** Without a server, it conceals what all of them name as credentials. */
  credentialsOf(server?: Registration): Credentials {
    const credentials = this.#credentials.get(server?.id ?? "") ?? new Credentials(server ?? {}, this.all);
    this.#credentials.set(server?.id ?? "", credentials);
    return credentials;
  }

  async connect(server: Registration): Promise<ServerConnection> {
    await this.#connections.get(server.id)?.probed;
    const running = this.#connections.get(server.id);
    if (running?.isRunning) return running;
    const connection = new ServerConnection(server, () => this.credentialsOf(server));
    this.#connections.set(server.id, connection);
    return connection;
  }

  /** Stores a server under its name, or with none removes that name. */
  async set(name: string, server?: Registration): Promise<void> {
    const old = this.find(name);
    const all = [...this.all.filter((each) => each !== old), ...(server ? [server] : [])];
    await this.#record.save(all.sort((a, b) => (a.name < b.name ? -1 : 1)));
    this.all = all;
    this.#credentials.clear();
    if (old && old.id !== server?.id) await this.stop(old.id);
  }

  async stop(id: string): Promise<void> {
    const connection = this.#connections.get(id);
    this.#connections.delete(id);
    await connection?.close();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#connections.keys()].map((id) => this.stop(id)));
  }
}
