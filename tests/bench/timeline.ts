import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../support/browser.ts";
import { chromiumPath } from "../support/chromium.ts";
import { figure, heading, median, rate, timed } from "./report.ts";
import { scratchDir } from "./scratch.ts";
import { addTo, tallyVault } from "./steps.ts";

const STEPS = 100_000;

/** Runs in the page: the times between frames, while each scrolls a screenful. */
async function scrollFrames(timeline: Element): Promise<number[]> {
  const gaps = [];
  for (let last = await new Promise(requestAnimationFrame); gaps.length < 600; last += gaps.at(-1)!) {
    timeline.scrollTop += timeline.clientHeight;
    gaps.push((await new Promise(requestAnimationFrame)) - last);
  }
  return gaps;
}

export async function benchTimeline(): Promise<void> {
  heading("The verifier page, on 100,000 steps");
  if (!chromiumPath) return console.log("Chromium is not installed, so this is left out.");
  const [vault, file] = [await tallyVault(), join(scratchDir(), "history.cfx")];
  await rate(STEPS, 64, addTo(vault, 1000));
  await vault.export(file);
  await vault.close();

  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.goto(pathToFileURL(resolve("dist/verifier.html")).href);
    const timeline = page.getByRole("listbox");
    const verifying = await timed(async () => {
      await page.locator("[type=file]").first().setInputFiles(file);
      await timeline.waitFor({ timeout: 300_000 });
    });
    figure({ name: "From the file to its verdict", value: verifying / 1000, unit: "s" });
    await timeline.press("Home");
    const gaps = await timeline.evaluate(scrollFrames);
    figure({ name: "A frame while scrolling, median", value: median(gaps), unit: "ms" });
    figure({ name: "A frame while scrolling, longest", value: Math.max(...gaps), unit: "ms" });
  } finally {
    await browser.close();
  }
}
