import { resolve } from "node:path";
import * as z from "zod/mini";
import { printable } from "../../../../host-shared/base/values/printable.ts";
import { count } from "../../../../host-shared/base/values/wording.ts";
import type { Display } from "../../../../host-shared/catalog/envelope.ts";
import { described } from "../../../../host-shared/catalog/fields.ts";
import { administration, tool } from "../../../../host-shared/catalog/tool.ts";

const imported = z.object({
  added: z.int(),
  duplicates: z.int(),
  skipped: z.int(),
  problems: z.array(z.object({ where: z.string(), problem: z.string() })),
  ignored: z.object({ count: z.int(), paths: z.array(z.string()) }),
});

function listed(heading: string, total: number, lines: string[]): string[] {
  const more = total > lines.length ? [`and ${(total - lines.length).toLocaleString("en")} more`] : [];
  return total === 0 ? [] : [heading, ...[...lines, ...more].map((line) => `  ${printable(line)}`)];
}

function showImported({ added, duplicates, skipped, problems, ignored }: z.output<typeof imported>): Display {
  const known = duplicates > 0 ? ` The vault already had ${count(duplicates, "message")}.` : "";
  const reasons = problems.map(({ where, problem }) => `${where}: ${problem}`);
  return [
    `Added ${count(added, "message")}.${known}`,
    ...listed(`Skipped ${count(skipped, "message")}:`, skipped, reasons).map(
      (text) => ({ tone: "bad", text }) as const,
    ),
    ...listed(`Found no mail in ${count(ignored.count, "file")}:`, ignored.count, ignored.paths),
  ];
}

export const mailImportTool = tool({
  ...administration,
  id: "evidence.import",
  summary: "Add mail from an mbox file, a Maildir, an .eml file or a folder of these. Nothing is added twice.",
  cli: {
    route: "evidence import",
    args: ["path"],
    paths: ["path"],
    examples: ["evidence import Takeout/Mail", "evidence import archive.mbox"],
  },
  input: z.strictObject({ path: described(z.string(), "The file or folder") }),
  output: imported,
  replay: "safe",
  trust: "untrusted",
  long: true,
  async handle({ path }, { vault, options, job }) {
    const { importMail } = await import("./import-mail.ts");
    const { receipt, ...data } = await importMail(vault, resolve(path), options, (at) => job?.progress(at));
    return { data, receipt, coverage: { complete: data.skipped === 0 } };
  },
  show: showImported,
});
