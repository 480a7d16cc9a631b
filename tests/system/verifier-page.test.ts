// The verifier page as its reader meets it: opened from disk, with no network.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { ShoppingAgent } from "../../host-node/app/demo/agent.ts";
import { Shop } from "../../host-node/app/demo/shop.ts";
import { openVault, verify } from "../../host-node/entries/index.ts";
import { logOf, repack, resign, unpack } from "../history/forge.ts";
import { collect, openSample, shelf } from "../history/sample.ts";
import { axeViolations } from "../support/axe.ts";
import { launchChromium } from "../support/browser.ts";
import { memoryStore } from "../support/memory-store.ts";
import { memoryVault } from "../support/memory-vault.ts";

const PAGE = pathToFileURL(createRequire(import.meta.url).resolve("counterfoil/verifier.html")).href;

let browser: Browser;
let story: Awaited<ReturnType<typeof tellShopStory>>;

async function tellShopStory() {
  const [shop, vault] = [new Shop(), await openVault({ store: memoryStore() })];
  const errand = new ShoppingAgent(vault, shop, await shop.start());
  const earlier = (await vault.checkpoint()).note;
  await errand.logIn();
  await errand.find();
  await errand.order();
  await errand.takeNote();
  const file = await collect((stream) => vault.export(stream));
  const proof = await collect((stream) => vault.prove(errand.orderStep, stream));
  const { note, publicKey } = await vault.checkpoint();
  await Promise.all([vault.close(), shop.stop()]);
  return { file, proof, earlier, note, publicKey, order: errand.orderStep };
}

/** An export that ends in that many reads of one key. */
async function shelfExport(reads: number) {
  const vault = await openSample(memoryStore());
  onTestFinished(() => vault.close());
  await vault.install(shelf, { grant: true });
  await vault.run("shelf.put", { key: "k", value: "true" });
  await Promise.all(Array.from({ length: reads }, () => vault.run("shelf.get", { key: "k" })));
  return { file: await collect((stream) => vault.export(stream)), last: vault.length - 1 };
}

beforeAll(async () => {
  [browser, story] = await Promise.all([launchChromium(), tellShopStory()]);
});
afterAll(() => browser.close());

/** A page that must end its test with no error, CSP violation or request behind it. */
async function openPage(width = 1200) {
  const context = await browser.newContext({ offline: true, viewport: { width, height: 800 } });
  const page = await context.newPage();
  await page.goto(PAGE);
  const complaints: string[] = [];
  page.on("pageerror", ({ message }) => complaints.push(message));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("request", (request) => request.url().startsWith("blob:") || complaints.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(complaints).toEqual([]);
  });
  return page;
}

async function pick(page: Page, buffer: Buffer, name = "audit.cfx") {
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: /Choose a file|Another file/ }).click();
  await (await chooser).setFiles({ name, mimeType: "application/octet-stream", buffer });
}

const shows = (page: Page, selector: string, text: string | RegExp) =>
  vi.waitFor(async () => expect(await page.locator(selector).innerText()).toMatch(text), { timeout: 30_000 });

async function goTo(page: Page, step: number) {
  await page.getByLabel("Go to step").fill(String(step));
  await page.keyboard.press("Enter");
  await shows(page, ".step > h3", `Step ${step} `);
}

test("an export gets Node's counts, and its steps open to what was asked, sent and seen", async () => {
  const page = await openPage();
  expect(await axeViolations(page)).toEqual([]);
  await pick(page, story.file);
  const { steps, levels } = await verify(story.file);
  await shows(page, "#outcome", `Verified: ${steps} steps`);
  await shows(page, "[aria-label=Integrity]", `${steps} passed\n0 failed\n0 unchecked`);
  await shows(page, "[aria-label=Replay]", `${steps} passed`);
  await shows(page, "[aria-label=Re-derivation]", `${levels.rederivation.passed} passed`);
  await shows(page, ".trust", new RegExp(`not pinned ${story.publicKey}.*Who holds the key`, "s"));

  await goTo(page, story.order);
  await shows(page, ".step", /asked.*sent in step \d+\s+POST .*saw/is);
  expect(await axeViolations(page)).toEqual([]);
});

test("an old export's observations are unchecked, and the page names the release that derives them", async () => {
  const page = await openPage();
  await pick(page, readFileSync("tests/fixtures/formats/0.1.0/history.cfx"));
  await shows(page, "[aria-label=Re-derivation]", "0 passed\n0 failed\n5 unchecked");
  await shows(page, ".verdict", "counterfoil 0.1.0");
});

test("a dropped step proof is verified, and fits a phone", async () => {
  const page = await openPage(360);
  const dataTransfer = await page.evaluateHandle(
    `{ const transfer = new DataTransfer();
       transfer.items.add(new File([new Uint8Array([${story.proof.join()}])], "order.proof"));
       transfer }`,
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await shows(page, "#outcome", `step ${story.order} by its proof`);
  await shows(page, ".step > h3", `Step ${story.order} `);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  expect(await axeViolations(page)).toEqual([]);
});

test("a pasted checkpoint pins key and length, another key fails, and a mistyped one is explained", async () => {
  const page = await openPage();
  await pick(page, story.file);
  const pin = async (label: string, text: string) => {
    await page.getByText("Pin a key").click();
    await page.getByLabel(label).fill(text);
    await page.getByRole("button", { name: "Verify again" }).click();
  };
  await pin("Checkpoint", story.note);
  await shows(page, ".trust", /Key\s+pinned.*Length\s+pinned/s);
  expect(await page.locator(".trust").innerText()).not.toMatch(/Who holds|were cut/);
  await pin("Public key", "ab".repeat(32));
  await shows(page, ".fault", `signed by ${story.publicKey}, and not by abab`);
  await pin("Public key", "abc");
  await shows(page, "[role=alert]", "64 hex digits");
  expect(await axeViolations(page)).toEqual([]);
});

test("a bad step is pinpointed with what differed, and what follows a broken link is not vouched for", async () => {
  const [page, { file, last }] = await Promise.all([openPage(), shelfExport(40)]);
  const lie = (entries: any[]) => (entries[30].outcome.result.value = "forged");
  const resigned = repack(file, ({ entries, contents }) => {
    lie(entries);
    resign(entries);
    contents.checkpoint = undefined;
  });
  await pick(page, resigned);
  await shows(page, "#outcome", "FAILED at step 30");
  await shows(page, ".fault", /Replay.*outcome\.result\.value.*"forged".*"true"/s);
  await page.getByRole("button", { name: "Show step 30" }).click();
  await shows(page, "[aria-selected=true]", /^30\s.*Failed/s);
  expect(await axeViolations(page)).toEqual([]);

  await pick(
    page,
    repack(file, ({ entries }) => lie(entries)),
  );
  await shows(page, "[aria-label=Integrity]", "30 passed\n1 failed");
  await shows(page, "[aria-label=Integrity]", `${last - 30} unchecked: the chain broke before them`);
  await goTo(page, last);
  await shows(page, ".pane", /^Not verified/);
  await shows(page, "[aria-selected=true]", "Not verified");
});

test("pins hold for the next file, whose every false step is marked beside its wrong key", async () => {
  const [page, { file }] = await Promise.all([openPage(), shelfExport(10)]);
  await pick(page, story.file);
  await page.getByText("Pin a key").click();
  await page.getByLabel("Checkpoint").fill(story.earlier + story.note);
  await page.getByRole("button", { name: "Verify again" }).click();
  await shows(page, ".trust", /Length\s+pinned.*step \d+ holds.*step \d+ holds/s);

  await pick(page, story.proof);
  await shows(page, "#outcome", "Verified in part");
  await shows(page, ".trust", /Key\s+pinned.*other steps exist.*before the excerpt.*after the excerpt/s);
  expect(await page.locator(".trust").innerText()).not.toContain("Length");

  const lies = repack(file, ({ entries, contents }) => {
    for (const step of [9, 11]) entries[step].outcome.result.value = "forged";
    resign(entries);
    contents.checkpoint = undefined;
  });
  await pick(page, lies);
  await shows(page, ".fault", new RegExp(`step 9:.*step 11:.*and not by ${story.publicKey}`, "s"));
  await shows(page, ".trust", "WRONG KEY");
  for (const step of [9, 11]) await shows(page, `#step-${step}`, "Failed");
  expect(await page.locator("#step-10").innerText()).not.toContain("Failed");
  expect(await axeViolations(page)).toEqual([]);
});

test("unchecked steps are counted apart with their reason, and a malformed step hides no other", async () => {
  const page = await openPage();
  await pick(page, logOf(unpack(story.file).entries), "receipts.log");
  await shows(page, "#outcome", "Verified in part");
  await shows(page, "[aria-label=Replay]", /[1-9]\d* unchecked: a bare log has no blobs/);
  await goTo(page, story.order);
  await shows(page, "[aria-selected=true]", "Unchecked");

  const malformed = repack(story.file, ({ entries }) => (entries[2].outcome = null));
  await pick(page, malformed);
  await shows(page, ".pane", "Step 2 cannot be read.");
  await shows(page, "#step-3", /Not verified\s+installed/);
});

test("a file that is no export is refused with the reason", async () => {
  const page = await openPage();
  const files = {
    "This is not a vault's log, an export or a step proof.": Buffer.from("name,total\nkettle,2\n"),
    "There are no steps in it.": Buffer.alloc(0),
    "cut short": story.file.subarray(0, -10),
  };
  for (const [reason, file] of Object.entries(files)) {
    await pick(page, file, "odd.csv");
    await shows(page, ".stage", new RegExp(`odd.csv cannot be verified.*${reason}`, "s"));
  }
  expect(await axeViolations(page)).toEqual([]);
});

test("a dApp's step shows its widgets, and markup in a file stays text", async () => {
  const [page, vault] = await Promise.all([openPage(), memoryVault()]);
  const markup = "<img src=x onerror=alert(1)>";
  await vault.run("notes.add", { text: `${markup} a\u202eb` });
  await vault.run("notes.list", {});
  await pick(page, await collect((stream) => vault.export(stream)), `${markup}.cfx`);
  await goTo(page, vault.length - 1);
  await shows(page, ".widgets", markup);
  expect(await page.locator(".widgets [type=submit]").isDisabled()).toBe(true);
  expect(await page.locator("img").count()).toBe(0);
  expect(await page.locator("main").innerText()).not.toContain("\u202e");
  expect(await axeViolations(page)).toEqual([]);
});

test("a long history shows progress, can be cancelled, and is walked by keyboard with few rows in the page", async () => {
  const [page, { file, last }] = await Promise.all([openPage(), shelfExport(1000)]);
  // Watched from inside, since a fast machine could finish between two looks from here.
  await page.evaluate(`new MutationObserver((_, observer) => {
    if (!(document.querySelector("progress")?.value > 0)) return;
    observer.disconnect();
    document.title = document.querySelector(".stage").innerText;
    document.querySelector(".stage button").click();
  }).observe(document.body, { subtree: true, attributes: true })`);
  await pick(page, file);
  await vi.waitFor(async () => expect(await page.title()).toMatch(/Verifying audit.cfx [\d,]+ steps, \d+%/), 30_000);
  await shows(page, "#outcome", "Check what an agent did");

  await pick(page, file);
  for (const [key, step] of Object.entries({ End: last, ArrowUp: last - 1, Home: 0, ArrowDown: 1 })) {
    await page.getByRole("listbox").press(key);
    await shows(page, ".step > h3", `Step ${step} `);
    await shows(page, "[aria-selected=true]", new RegExp(`^${step}\\s+operator`));
    expect(await page.getByRole("option").count()).toBeLessThan(30);
  }
});

test("a key is taken before the first run and a checkpoint as a file, and the timeline is searched", async () => {
  const page = await openPage(390);
  await page.getByText("Pin a key").click();
  await page.getByLabel("Public key").fill(story.publicKey);
  const give = (name: string, buffer: Buffer) =>
    page.locator("[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer });
  await give("audit.cfx", story.file);
  await shows(page, ".trust", /Key\s+pinned.*Length\s+not pinned/s);
  await give("checkpoint.txt", Buffer.from(story.note));
  await shows(page, ".trust", /Key\s+pinned.*Length\s+pinned/s);

  await page.getByRole("searchbox").fill("order 1001 is placed");
  await shows(page, ".history-controls", "newest first");
  await page.getByRole("option", { name: /approved by operator 200 "Order 1001 is placed/ }).click();
  await shows(page, ".story", /asked.*approved.*sent.*got back.*Order 1001/s);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
  expect(await axeViolations(page)).toEqual([]);
});
