import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readPdf } from "../../host-node/ports/pdf/read-pdf.ts";
import { readFile } from "../../host-shared/web/read-page.ts";
import { pdfOf } from "../support/pdf.ts";
import { tempDir } from "../support/temp.ts";
import { rig } from "../wire/rig.ts";

async function serving(file: Buffer) {
  const web = await rig();
  const { origin } = await web.site((_, response) =>
    response.writeHead(200, { "content-type": "application/pdf" }).end(file),
  );
  return { web, origin, url: `${origin}/fees.pdf` };
}

test("a PDF is read by page, without its secrets, and is counted as the weaker claim", async () => {
  const file = pdfOf([["Fees", "Key: hunter2-", "is-long"], [], ["Late fee: 40"]]);
  const { web, origin, url } = await serving(file);
  await web.run("secret.set", { name: "key", origin, value: "hunter2-is-long" });
  const text = await web.open(url);
  expect(text).toMatch(/## Page 1 .*\n Fees\n Key: __secret_key_\w+\n## Page 2 .*\n## Page 3 .*\n Late fee: 40/);
  expect(text).toContain("These pages have no text: 2.");
  await web.web("web.observe", { goal: "late fee" });
  web.expectNoTraceOf("hunter2");
  expect([...web.store.blobs.values()].some((blob) => Buffer.from(blob).includes("%PDF"))).toBe(false);
  const { ok, apart } = await web.vault.verify();
  expect({ ok, apart: Object.values(apart ?? {}) }).toEqual({
    ok: true,
    apart: [{ passed: 2, failed: 0, unchecked: {} }],
  });
  expect((await web.request(url)).body).toBe(file.toString("base64"));
});

test("a file is read from its bytes and type alone", async () => {
  const file = { bytes: pdfOf([["Total: 40"], []]), type: "application/octet-stream", name: "bill" };
  const { units, notices } = await readFile(file, readPdf);
  expect(units.map(({ name }) => name)).toEqual(["bill", "Page 1", "Total: 40", "Page 2"]);
  expect(notices).toEqual(["These pages have no text: 2. A scan holds only pictures."]);
});

const locked = `/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<${"ab".repeat(32)}>/U<${"cd".repeat(32)}>>>/ID[<01><01>]`;
test.each([
  ["has no text", pdfOf([[]])],
  ["is encrypted", pdfOf([["Hidden"]], locked)],
  ["is damaged", Buffer.from("%PDF-1.4 and no more")],
  ["Only 500 of its 501 pages", pdfOf(Array(501).fill(["Again"]))],
])("a PDF's note says %s, and gives the call that saves it", async (words, file) => {
  const { web, url } = await serving(file);
  const folder = tempDir();
  await web.set("files.downloads", folder);
  const text = await web.open(url);
  expect(text).toContain(words);
  await web.act(...JSON.parse(/"actions":(\[.*\])/.exec(text)![1]!));
  expect(readFileSync(join(folder, "fees.pdf"))).toEqual(file);
});
