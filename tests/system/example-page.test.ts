import { readFileSync } from "node:fs";
import { createServer } from "vite";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../support/browser.ts";
import { tempDir } from "../support/temp.ts";
import { testServer } from "../support/test-server.ts";

const browser = await launchChromium();
afterAll(() => browser.close());

async function servedAsItIs(): Promise<string> {
  const { origin } = await testServer(({ url }, response) => {
    if (url.endsWith(".js")) return response.setHeader("content-type", "text/javascript").end(readFileSync(`.${url}`));
    return readFileSync("docs/examples/web-page/index.html", "utf8");
  });
  return `${origin}/docs/examples/web-page/`;
}

async function servedByVite(): Promise<string> {
  const config = { root: "docs/examples/web-page", cacheDir: tempDir(), server: { host: "127.0.0.1", port: 0 } };
  const server = await (await createServer({ ...config, logLevel: "error" })).listen();
  onTestFinished(() => server.close());
  return server.resolvedUrls!.local[0]!;
}

test.for([servedAsItIs, servedByVite])("the example page keeps a note and verifies it (%$)", async (serve) => {
  const page = await browser.newPage();
  await page.goto(await serve());
  await page.getByLabel("Note", { exact: true }).fill("Buy <b>stamps</b>");
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await page.getByText("Buy <b>stamps</b>").waitFor();
  await page.reload();
  await page.getByText("Buy <b>stamps</b>").waitFor();
  await expect
    .poll(() => page.textContent("main > [role=status]"), { timeout: 30_000 })
    .toMatch(/^All \d+ steps verify/);
  await page.close();
});

test("a second tab says why it waits and then takes over, and older notes can be reached", async () => {
  const [context, url] = [await browser.newContext(), await servedAsItIs()];
  onTestFinished(() => context.close());
  const [first, second] = [await context.newPage(), await context.newPage()];
  await first.goto(url);
  await first.getByText("steps verify").waitFor();
  await first.evaluate(`for (let n = 0; n < 21; n++) {
    document.forms[0].elements.text.value = "Errand " + n;
    document.forms[0].requestSubmit();
  }`);
  await first.getByText("Errand 20").waitFor();
  await second.goto(url);
  await second.getByText("open in another tab").waitFor();
  await first.close();
  await second.getByRole("button", { name: "Next page" }).click();
  await second.getByText("Errand 0").waitFor();
});
