import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import PostalMime from "postal-mime";
import { Client } from "../../host-node/toolkit/client/client.ts";
import { readInstallation } from "../../host-node/toolkit/client/installation.ts";
import { writeSyntheticMbox } from "../support/synthetic-mail.ts";
import { pssOf } from "./memory.ts";
import { compare, figure, heading, median, timed } from "./report.ts";
import { scratchDir } from "./scratch.ts";

const MESSAGES = Number(process.env.MESSAGES ?? 100_000);

/** The MIME library and one FTS5 table, in one transaction, from a file that is already in memory. */
async function parseAndInsert(path: string): Promise<number> {
  const mbox = readFileSync(path);
  const db = new DatabaseSync(join(scratchDir(), "bare.sqlite"));
  db.exec("PRAGMA journal_mode = WAL; CREATE VIRTUAL TABLE mail USING fts5 (subject, sender, text); BEGIN");
  const insert = db.prepare("INSERT INTO mail VALUES (?, ?, ?)");
  return timed(async () => {
    for (let start = 0, end = 0; start < mbox.length; start = end) {
      end = mbox.indexOf("\nFrom ", start) + 1 || mbox.length;
      const { subject, from, text, html } = await PostalMime.parse(mbox.subarray(mbox.indexOf("\n", start) + 1, end));
      insert.run(subject ?? "", from?.address ?? "", text ?? html ?? "");
    }
    db.exec("COMMIT");
    db.close();
  });
}

/** Imports into a new vault, twice, while another caller asks for something every 50 ms. */
async function throughDaemon(path: string, count: number) {
  const client = new Client({ vault: join(scratchDir(), "vault"), installation: readInstallation() });
  const { pid } = (await client.call<{ pid: number }>({ entry: "daemon.status" })).data!;
  const waits: number[] = [];
  let memory = 0;
  const caller = setInterval(async () => waits.push(await timed(() => client.call({ entry: "daemon.ping" }))), 50);
  const gauge = setInterval(() => (memory = Math.max(memory, pssOf(pid))), 500);
  const importing = (expected: number) => async () => {
    let reply = await client.call<{ added: number }>({ entry: "evidence.import", input: { path } });
    while (reply.running) reply = await client.call({ entry: "operation.wait", input: { id: reply.running.id } });
    if (reply.data?.added !== expected) throw new Error(`The import gave ${JSON.stringify(reply)}`);
  };
  try {
    const first = await timed(importing(count));
    clearInterval(caller);
    return { first, again: await timed(importing(0)), waits, memory };
  } finally {
    for (const timer of [caller, gauge]) clearInterval(timer);
    await client.stopDaemon();
  }
}

export async function benchMailImport(): Promise<void> {
  heading(`Importing an mbox of ${MESSAGES.toLocaleString("en")} messages`);
  const [path, tenth] = ["all.mbox", "tenth.mbox"].map((name) => join(scratchDir(), name)) as [string, string];
  await writeSyntheticMbox(path, MESSAGES);
  await writeSyntheticMbox(tenth, MESSAGES / 10);
  const small = await throughDaemon(tenth, MESSAGES / 10);
  const { first, again, waits, memory } = await throughDaemon(path, MESSAGES);
  compare(
    { name: "Through the daemon", value: first / 1000, unit: "s" },
    { name: "bare parsing and inserting", value: (await parseAndInsert(path)) / 1000, unit: "s", atMost: 1.5 },
  );
  figure({ name: "The same file again", value: again / 1000, unit: "s" });
  compare(
    { name: "The daemon's peak memory", value: memory, unit: "MB" },
    { name: "that for a tenth of the messages", value: small.memory, unit: "MB" },
  );
  figure({ name: "Another caller's wait meanwhile: median", value: median(waits), unit: "ms" });
  figure({ name: "Another caller's wait meanwhile: longest", value: Math.max(...waits), unit: "ms" });
}
