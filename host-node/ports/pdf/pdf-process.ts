// The process that reads one PDF, with PDF.js. It is sent the bytes, and answers with parts of a `PdfText`.

import { Worker } from "node:worker_threads";
import { getDocumentProxy } from "unpdf";
import { PDF_LIMITS, type PdfText } from "../../../host-shared/net/http/pdf-text.ts";

// Inflating a stream holds this thread, and takes memory that no heap limit counts, so another thread watches.
const WATCH = `setInterval(() => {
  if (process.memoryUsage.rss() > ${PDF_LIMITS.megabytes}e6 || process.uptime() > ${PDF_LIMITS.seconds}) process.kill(process.pid, "SIGKILL");
}, 50)`;
new Worker(WATCH, { eval: true, execArgv: [] }).unref();

const send = (part: Partial<PdfText>): Promise<unknown> => new Promise((sent) => process.send?.(part, sent));

process.on("message", async (bytes: Uint8Array) => {
  const problem = await sendPages(bytes).catch((error) =>
    error?.name === "PasswordException" ? "encrypted" : "damaged",
  );
  await send({ problem });
  process.exit();
});

async function sendPages(bytes: Uint8Array): Promise<PdfText["problem"]> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, useSystemFonts: false });
  await send({ pageCount: pdf.numPages });
  for (let number = 1, size = 0; number <= pdf.numPages; number++) {
    if (number > PDF_LIMITS.pages) return "limit";
    const page = await pdf.getPage(number);
    const items: { str?: string; hasEOL?: boolean }[] = (await page.getTextContent()).items;
    const text = items.map(({ str = "", hasEOL }) => (hasEOL ? `${str}\n` : str)).join("");
    size += text.length;
    if (size > PDF_LIMITS.characters) return "limit";
    await send({ pages: [text.replaceAll("\f", "\n")] });
    page.cleanup();
  }
  return undefined;
}
