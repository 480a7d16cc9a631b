import { toDotPath } from "zod/v4/core";
import { failure } from "../../../../host-shared/features/mail/errors.ts";
import { Concealer } from "../../../toolkit/child/concealer.ts";
import { ANSWERS, type ProviderAnswer } from "./answers.ts";
import type { Load } from "./child/messages.ts";
import { ProviderProcess } from "./child/process.ts";
import { type Capability, PROVIDER_PROTOCOL } from "./contract/provider.ts";
import type { Code } from "./pinned-code.ts";
import type { Registration } from "./registry.ts";

/** Node must start within this too, on a busy machine. */
const HELLO_SECONDS = 15;

/** A running provider. Its answers come checked, and its failures as `provider_failed`, free of its secrets. */
export class ProviderConnection {
  readonly name: string;
  readonly concealer: Concealer;
  readonly process: ProviderProcess;
  readonly #manifest: Code["manifest"];
  readonly #load: Load;

  constructor({ manifest, source }: Code, registration: Registration, onChanged: () => void = () => {}) {
    const { name, settings, folder } = registration;
    const given = Object.entries(registration.secrets).filter(([secret]) => manifest.secrets.includes(secret));
    const missing = manifest.secrets.find((secret) => !given.some(([other]) => other === secret));
    if (missing) {
      throw failure("provider_rejected", {
        name,
        problem: `It needs the secret ${missing}. Add it again, with --replace`,
      });
    }
    const setup = { protocol: PROVIDER_PROTOCOL, settings, secrets: Object.fromEntries(given), folder };
    this.name = name;
    this.concealer = new Concealer(Object.values(registration.secrets));
    this.#manifest = manifest;
    this.#load = { source, capabilities: manifest.capabilities, setup };
    this.process = new ProviderProcess(folder, onChanged);
  }

  offers(capability: Capability): boolean {
    return this.#manifest.capabilities.includes(capability);
  }

  /** Loads its code. It must be the first call. */
  async hello(): Promise<void> {
    await this.call("hello", this.#load);
  }

  async call<Method extends keyof typeof ANSWERS>(method: Method, request?: object): Promise<ProviderAnswer<Method>> {
    const seconds = method === "hello" ? HELLO_SECONDS : this.#manifest.timeoutSeconds;
    const outcome = await this.process.call(method, request, seconds);
    if ("problem" in outcome) throw this.failure(String(outcome.problem));
    const { data, error } = ANSWERS[method].safeParse(outcome.answer);
    if (!error) return data as ProviderAnswer<Method>;
    throw this.failure(`broke the contract at ${toDotPath([method, ...(error.issues[0]?.path ?? [])])}`);
  }

  async checkHealth(): Promise<void> {
    const { ok, problem } = await this.call("health");
    if (!ok) throw this.failure(`says: ${problem}`);
  }

  async accounts(): Promise<ProviderAnswer<"accounts">> {
    const accounts = await this.call("accounts");
    if (this.concealer.finds(accounts)) throw this.failure("has an address that holds its secret. Change that secret.");
    return accounts.map((account) => ({ ...account, canSend: account.canSend && this.offers("send") }));
  }

  failure(problem: string): Error {
    return failure("provider_failed", { name: this.name, problem: this.concealer.remark(problem) });
  }

  async close(): Promise<void> {
    this.process.end("was stopped");
    await this.process.ended;
  }
}
