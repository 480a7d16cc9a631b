import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { axeViolations } from "../support/axe.ts";
import { launchChromium } from "../support/browser.ts";

/** Starts Chromium for a test file, and returns the way to open a page in it. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  return async function visit(url: string) {
    const context = await browser.newContext();
    onTestFinished(() => context.close());
    const page = await context.newPage();
    page.setDefaultTimeout(15_000);
    await page.goto(url);
    return page;
  };
}

export const press = (page: Page, name: string) => page.getByRole("button", { name }).click();
export const sees = (page: Page, text: string) => page.getByText(text).filter({ visible: true }).first().waitFor();

export async function command(page: Page, text: string) {
  await page.getByRole("textbox", { name: "Command" }).fill(text);
  await page.getByRole("button", { name: "Run", exact: true }).click();
}

export async function expectSound(page: Page) {
  expect(await axeViolations(page)).toEqual([]);
  await page.setViewportSize({ width: 360, height: 740 });
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  await page.setViewportSize({ width: 1280, height: 720 });
}
