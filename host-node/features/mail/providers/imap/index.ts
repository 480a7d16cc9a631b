// The built-in provider: one mailbox, read over IMAP and answered over SMTP.

import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ImapFlow } from "imapflow";
import type { Delivery, OutgoingMessage } from "../contract/outbox.ts";
import type { Health, Page, Provider, ProviderAccount, Setup } from "../contract/provider.ts";
import { type MailAccount, mailAccountOf } from "./account.ts";
import { connectImap, mailboxesOf } from "./imap.ts";
import { problemWith } from "./problems.ts";
import { FetchFailed, type ImapPosition, MailboxReader } from "./read.ts";
import { fileCopy, findCopy } from "./sent-copy.ts";
import { checkSmtp, compose, submit } from "./smtp.ts";

const RECONNECT_MS = 5000;
const FORGIVE_MS = 3_600_000;
/** A send that succeeded does not wait longer than this for its copy. */
const COPY_MS = 10_000;

class MailProvider implements Provider {
  readonly #reader = new MailboxReader();
  #account!: MailAccount;
  #client?: ImapFlow;
  #turn: Promise<unknown> = Promise.resolve();
  #changed = (): void => {};

  hello(setup: Setup): { protocol: number } {
    this.#account = mailAccountOf(setup);
    setInterval(() => this.#reader.forgive(), FORGIVE_MS);
    return { protocol: 1 };
  }

  async health(): Promise<Health> {
    const account = this.#account;
    const { smtp, sent, mailboxes } = account;
    this.#reader.forgive();
    const found = await this.#withImap((client) => mailboxesOf(client, account));
    const missing = [sent, ...mailboxes].find((name) => name && !found.some(({ path }) => path === name));
    if (missing) return { ok: false, problem: `There is no mailbox ${missing}. Give its whole path, in its own case.` };
    const problem = smtp && (await checkSmtp(account, smtp).catch((error) => problemWith("smtp", smtp, error)));
    return problem ? { ok: false, problem } : { ok: true };
  }

  accounts(): ProviderAccount[] {
    const { address, aliases, smtp } = this.#account;
    return [{ id: address.toLowerCase(), addresses: [address, ...aliases], canSend: smtp !== undefined }];
  }

  async read(request: { position?: unknown }): Promise<Page> {
    const login = hash("sha256", `${this.#account.login.user} at ${this.#account.imap.host}`);
    const given = request.position as ImapPosition | undefined;
    const position = given?.login === login ? given : { login, marks: [] };
    for (;;) {
      try {
        return await this.#withImap(async (client) =>
          this.#reader.page(client, await mailboxesOf(client, this.#account), position),
        );
      } catch (error) {
        if (!((error as Error).cause instanceof FetchFailed)) throw error;
      }
    }
  }

  /** A read leaves INBOX open, and the library then idles on it. */
  events(changed: () => void): void {
    this.#changed = changed;
  }

  async send({ message }: { message: OutgoingMessage }): Promise<Delivery> {
    const account = this.#account;
    if (!account.smtp) return { status: "failed", reason: "This mailbox was added without --smtp." };
    const mime = await compose(account, message);
    const delivery = await submit(account, account.smtp, message.to.address, mime);
    if (delivery.status !== "completed") return delivery;
    const filing = fileCopy(account, message.messageId, mime).then(this.#changed, (error) => {
      delivery.proof += ` (No copy was put in Sent. ${problemWith("imap", account.imap, error)})`;
    });
    await Promise.race([filing, sleep(COPY_MS)]);
    return delivery;
  }

  /** The lack of a copy proves nothing, so this never says `failed`. */
  async reconcile({ messageId }: { messageId: string }): Promise<Delivery> {
    try {
      const place = await findCopy(this.#account, messageId);
      return place ? { status: "completed", proof: place } : { status: "unknown", reason: "Sent holds no copy of it." };
    } catch (error) {
      return { status: "unknown", reason: problemWith("imap", this.#account.imap, error) };
    }
  }

  /** One at a time, since a connection has one open mailbox. */
  #withImap<Value>(work: (client: ImapFlow) => Promise<Value>): Promise<Value> {
    const done = this.#turn.then(async () => {
      try {
        return await work(this.#client?.usable ? this.#client : await this.#connect());
      } catch (error) {
        const client = this.#client;
        this.#client = undefined;
        client?.close();
        throw new Error(problemWith("imap", this.#account.imap, error), { cause: error });
      }
    });
    this.#turn = done.catch(() => {});
    return done;
  }

  async #connect(): Promise<ImapFlow> {
    const client = await connectImap(this.#account);
    client.on("exists", () => this.#changed());
    // The next read connects again. After a read that failed, the daemon's own backoff decides when.
    client.on("close", () => setTimeout(() => this.#client === client && this.#changed(), RECONNECT_MS));
    this.#client = client;
    return client;
  }
}

export default new MailProvider();
