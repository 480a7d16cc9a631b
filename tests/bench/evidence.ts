import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { removeIndexFile } from "../../host-node/features/mail/evidence/cache/file.ts";
import { evidenceOf } from "../../host-node/features/mail/evidence/index.ts";
import type { IncomingMessage } from "../../host-node/features/mail/evidence/records/message.ts";
import { Client } from "../../host-node/toolkit/client/client.ts";
import { readInstallation } from "../../host-node/toolkit/client/installation.ts";
import type { JsonObject } from "../../host-shared/base/values/json.ts";
import { messageNamed } from "../support/messages.ts";
import { seeded } from "../support/odd-text.ts";
import { word } from "../support/synthetic-mail.ts";
import { compare, figure, heading, median, timed } from "./report.ts";
import { scratchDir } from "./scratch.ts";

const MESSAGES = Number(process.env.MESSAGES ?? 100_000);
const BATCH = 500;
const THREAD = 5;
const PEOPLE = MESSAGES / 500;
const ROUNDS = 301;
const WORDS = Array.from({ length: 50_000 }, (_, rank) => word(rank));

/** By the rank of their words, among words that are as unevenly used as those of a language. */
const QUERIES = { "a rare word": [20_000], "a middling word": [500], "two words": [60, 200], "a common word": [3] };

function* batchesOf(count: number): Generator<IncomingMessage[]> {
  const random = seeded(1);
  const words = (length: number) =>
    Array.from({ length }, () => WORDS[Math.floor(WORDS.length ** random()) - 1]).join(" ");
  const person = (n = Math.floor(random() * PEOPLE)) => ({ address: `desk${n}@example.org`, name: `Desk ${n}` });
  for (let first = 0; first < count; first += BATCH) {
    yield Array.from({ length: BATCH }, (_, place) =>
      messageNamed(`n${first + place}`, {
        references: place % THREAD ? [`n${first + place - 1}@example.org`] : [],
        time: Date.UTC(2020, 0, 1) + (first + place) * 60_000,
        direction: place % 4 ? "in" : "out",
        from: person(),
        to: [person()],
        subject: words(5),
        text: words(30 + Math.floor(random() * 240)),
      }),
    );
  }
}

async function vaultOf(count: number) {
  const path = join(scratchDir(), "vault");
  const vault = await openVault({ path });
  const evidence = await evidenceOf(vault);
  const steps: number[] = [];
  let adding = 0;
  for (const messages of batchesOf(count)) {
    adding += await timed(async () =>
      steps.push((await evidence.add({ source: "bench", messages, complete: true })).receipt.sequence),
    );
  }
  await vault.grant({ agent: "bench" }, ["evidence"]);
  await vault.close();
  const client = new Client({
    vault: path,
    installation: readInstallation(),
    agent: { name: "bench", pack: "standard" },
  });
  async function ask(name: string, input: JsonObject, expected = '"citation"'): Promise<void> {
    const reply = await client.call({ entry: `evidence.${name}`, input, reader: "model" });
    if (!reply.ok || !reply.text?.includes(expected)) throw new Error(`${name} gave ${reply.text}`);
  }
  const stop = () => {
    client.close();
    return new Client({ vault: path, installation: readInstallation() }).stopDaemon();
  };
  /** A different message in each round. */
  const place = (round: number) => `${steps[(round * 37) % steps.length]}.${(round * 101) % BATCH}`;
  return { path, adding, ask, place, stop };
}

function bareIndexOf(count: number) {
  const db = new DatabaseSync(join(scratchDir(), "bare.sqlite"));
  db.exec("PRAGMA journal_mode = WAL; CREATE VIRTUAL TABLE mail USING fts5 (subject, sender, text); BEGIN");
  const insert = db.prepare("INSERT INTO mail VALUES (?, ?, ?)");
  for (const batch of batchesOf(count))
    for (const { subject, from, text } of batch) insert.run(subject, from!.address, text);
  db.exec("COMMIT");
  const select = db.prepare("SELECT subject, snippet(mail, 2, '', '', '…', 24) FROM mail(?) ORDER BY rank LIMIT 10");
  return { search: (query: string) => select.all(query), close: () => db.close() };
}

/** Each task's median, with the tasks taking turns so that a busy moment falls on them alike. */
async function medians(rounds: number, tasks: ((round: number) => unknown)[]): Promise<number[]> {
  const times = tasks.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [i, task] of tasks.entries()) times[i]!.push(await timed(() => task(round)));
  return times.map(median);
}

export async function benchEvidence(): Promise<void> {
  heading(`Evidence of ${MESSAGES.toLocaleString("en")} messages, for an agent through the daemon, with receipts`);
  const [all, tenth] = [await vaultOf(MESSAGES), await vaultOf(MESSAGES / 10)];
  const bare = bareIndexOf(MESSAGES);
  figure({ name: "Sealing and indexing a message", value: (1000 * all.adding) / MESSAGES, unit: "µs" });
  try {
    const reads: Record<string, (vault: typeof all, round: number) => Promise<void>> = {
      "Recall of a conversation": ({ ask, place }, round) => ask("recall", { conversation: `t${place(round)}` }),
      "Recall by direction and time": ({ ask }, round) =>
        ask("recall", { direction: "out", until: `2020-01-02T10:${10 + (round % 50)}Z`, limit: 5 + (round % 7) }),
      "Recall of a person": ({ ask }, round) => ask("recall", { person: `desk${round % PEOPLE}@example.org` }),
      Context: ({ ask, place }, round) => ask("context", { citation: `m${place(round)}` }),
    };
    const [floor] = await medians(ROUNDS, [(round) => all.ask("attachments", { budget: 200 + round }, '"results":[]')]);
    figure({ name: "An empty answer, which costs little but its receipt", value: floor!, unit: "ms" });
    for (const [name, read] of Object.entries(reads)) {
      const [ours, smaller] = await medians(
        ROUNDS,
        [all, tenth].map((vault) => (round) => read(vault, round)),
      );
      compare(
        { name, value: ours!, unit: "ms" },
        { name: "the target", value: 3, unit: "ms", atMost: 1 },
        { name: "a tenth of the messages", value: smaller!, unit: "ms", atMost: 1.1 },
      );
    }
    for (const [name, ranks] of Object.entries(QUERIES)) {
      const isSlow = ranks[0]! < 10;
      const query = (round: number) => ranks.map((rank) => WORDS[rank + (isSlow ? round % 7 : round)]).join(" ");
      const [ours, floor] = await medians(isSlow ? 21 : ROUNDS, [
        (round) => all.ask("search", { query: query(round) }),
        (round) => bare.search(query(round)),
      ]);
      compare(
        { name: `Search for ${name}`, value: ours!, unit: "ms" },
        { name: "the bare FTS5 query", value: floor!, unit: "ms" },
        { name: "1.5 times that, plus 2 ms", value: 1.5 * floor! + 2, unit: "ms", atMost: 1 },
      );
    }
    await all.stop();
    removeIndexFile(all.path);
    const vault = await openVault({ path: all.path });
    figure({
      name: "Rebuilding the index",
      value: (await timed(() => vault.run("evidence.recall", {}, { deadlineMs: 3_600_000 }))) / 1000,
      unit: "s",
    });
    await vault.close();
  } finally {
    bare.close();
    await Promise.all([all.stop(), tenth.stop()]);
  }
}
