// A first sync of a mailbox on Dovecot through the daemon, beside fetching and parsing the same mail with nothing kept.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseMail } from "../../host-node/features/mail/import/parse-mail.ts";
import { installedFile } from "../../host-node/ports/system/installation.ts";
import { MAIL_PASSWORD, startDovecot } from "../support/mail-servers.ts";
import { OWNER, syntheticMessage } from "../support/synthetic-mail.ts";
import { compare, heading, timed } from "./report.ts";
import { scratchDir } from "./scratch.ts";

export async function benchMailSync(count = 10_000): Promise<void> {
  heading(`Syncing ${count.toLocaleString("en")} messages over IMAP`);
  const [dovecot, vault] = [await startDovecot(), scratchDir()];
  const cli = (...args: string[]) =>
    execFileSync(process.execPath, [installedFile("cli.js"), "--vault", vault, ...args], { input: MAIL_PASSWORD });
  const fetchAndParse = () =>
    dovecot.as(OWNER, async (imap) => {
      await imap.mailboxOpen("INBOX");
      for await (const { source } of imap.fetch("1:*", { source: true })) await parseMail(source!);
    });
  try {
    await dovecot.as(OWNER, (imap) => imap.mailboxOpen("INBOX"));
    for (let index = 0; index < count; index++) {
      writeFileSync(join(dovecot.maildir(OWNER), "cur", `${index}.bench:2,`), syntheticMessage(index));
    }
    await fetchAndParse(); // Dovecot builds its index
    const bare = await timed(fetchAndParse);
    const synced = await timed(() => {
      cli("provider", "add-mail", OWNER, "--imap", `localhost:${dovecot.port}`, "--plaintext");
      cli("provider", "sync");
    });
    compare(
      { name: "add-mail and sync, sealed and indexed", value: (1000 * count) / synced, unit: "msg/s" },
      { name: "fetching and parsing alone", value: (1000 * count) / bare, unit: "msg/s" },
    );
  } finally {
    cli("daemon", "stop");
    await dovecot.stop();
  }
}
