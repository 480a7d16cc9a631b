import { build } from "esbuild";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { axeViolations } from "../support/axe.ts";
import { launchChromium } from "../support/browser.ts";
import { memoryVault } from "../support/memory-vault.ts";
import { testServer } from "../support/test-server.ts";

const HTML = `<!doctype html><html lang=en><title>Widgets</title><main><h1>Widgets</h1><div id=screen></div></main><script src=/w.js></script>`;
const POLICY = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'";
const TYPES = ["card", "table", "list", "chart", "timeline", "form", "panel"];

let browser: Browser;
let script: string;
beforeAll(async () => {
  browser = await launchChromium();
  const options = { bundle: true, write: false, globalName: "widgets" } as const;
  script = (await build({ entryPoints: ["host-web/ui/widgets/render.ts"], ...options })).outputFiles[0]!.text;
});
afterAll(() => browser.close());

async function openPage(options?: BrowserContextOptions) {
  const { origin } = await testServer(({ url }, response) => {
    response.setHeader("content-security-policy", POLICY);
    return url === "/w.js" ? void response.end(script) : HTML;
  });
  const context = await browser.newContext(options);
  onTestFinished(() => context.close());
  const page = await context.newPage();
  await page.goto(origin);
  return page;
}

/** Resolves to the markup. Intents collect in `heard`, from the event and from the callback. */
const draw = (page: Page, step: unknown): Promise<string> =>
  page.evaluate(`{
    const element = document.getElementById("screen");
    window.heard = [];
    document.addEventListener("counterfoil-intent", (event) => heard.push(event.detail));
    widgets.render(element, JSON.parse(${JSON.stringify(JSON.stringify(step))}), { onIntent: (intent) => heard.push(intent) });
    element.innerHTML;
  }`);

function stepOf(result: unknown, given: object[]) {
  const widgets = given.map((each) => ({ region: "workspace", title: "Shown", source: "", fields: [], ...each }));
  const regions: Record<string, number[]> = {};
  for (const [index, { region }] of widgets.entries()) regions[region] = [...(regions[region] ?? []), index];
  return { result, widgets, layout: { kind: "dashboard", regions } };
}

const days = ["Monday", "Tuesday", "Wednesday"].map((day, index) => {
  return { day, time: 1_800_000_000_000 + index * 86_400_000, orders: 1200 + index * 450, margin: 400 - index * 350 };
});
const inputs = [
  { name: "parentNode", type: "string", required: true },
  { name: "amount", type: "integer", required: true },
  { name: "urgent", type: "boolean", required: false },
  { name: "size", type: "string", required: false, options: ["small", "large"] },
  { name: "extra", type: "json", required: false },
  { name: "memo", type: "string", required: false },
];
const dashboard = stepOf({ days, total: 4950, open: true, tags: ["new", "gift"] }, [
  { type: "chart", title: "Orders", source: "/days", fields: ["day", "orders", "margin"] },
  { type: "timeline", title: "Days", source: "/days", fields: ["time", "day", "orders"] },
  { type: "table", title: "Figures", source: "/days" },
  { type: "panel", title: "First day", source: "/days/0" },
  { type: "list", title: "Tags", source: "/tags", region: "sidebar" },
  { type: "card", title: "Shop", fields: ["total", "open"], region: "statusbar" },
  { type: "form", title: "Order", action: "shop.order", inputs, region: "dock" },
]);

test("all seven widgets are styled under a strict CSP, accessible, themeable and fit a phone", async () => {
  const page = await openPage();
  await draw(page, dashboard);
  for (const type of TYPES) expect(await page.locator(`[data-widget=${type}]`).count()).toBe(1);
  expect(await page.getByRole("img").getAttribute("aria-label")).toBe(
    "Bar chart: Orders, Margin by day, from -300 to 2100",
  );
  expect(await page.locator("[data-widget=timeline]").innerText()).toContain("2027-01-15 08:00:00 UTC");
  expect(await axeViolations(page)).toEqual([]);

  const paper = () => page.evaluate(`getComputedStyle(document.querySelector(".cf-widget")).backgroundColor`);
  expect(await paper()).toBe("rgb(255, 254, 251)");
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await paper()).toBe("rgb(28, 30, 27)");
  await page.evaluate(`document.body.style.setProperty("--cf-background", "rgb(1, 2, 3)")`);
  expect(await paper()).toBe("rgb(1, 2, 3)");
  await page.setViewportSize({ width: 320, height: 640 });
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(320);
});

test("a form issues its intent from the keyboard, and not with a number that would be rounded", async () => {
  const page = await openPage();
  await draw(page, dashboard);
  await page.getByLabel("Parent node").focus();
  await page.keyboard.type("Ada");
  for (const text of ["5", "N", "l", "[9007199254740993]", ""]) {
    await page.keyboard.press("Tab");
    await page.keyboard.type(text);
  }
  await page.keyboard.press("Enter");
  expect(await page.evaluate("heard")).toEqual([]);
  await page.getByLabel("Extra").fill("[1]");
  await page.getByRole("button", { name: "Run shop.order" }).press("Enter");
  const payload = { parentNode: "Ada", amount: 5, urgent: false, size: "large", extra: [1] };
  expect(await page.evaluate("heard")).toEqual(Array(2).fill({ action: "shop.order", payload }));
});

test("one entry gives one DOM, in any locale and zone and however often it is drawn", async () => {
  const vault = await memoryVault();
  await vault.run("notes.add", { text: "Buy stamps" });
  const here = await openPage();
  const there = await openPage({ locale: "ar-EG", timezoneId: "Asia/Kathmandu" });
  for (const step of [dashboard, await vault.run("notes.list")]) {
    await draw(there, step);
    expect(await draw(there, step)).toBe(await draw(here, step));
  }
  expect(await here.locator("[data-widget=timeline]").innerText()).toContain("Buy stamps");
});

test("results and widgets of any shape or size stay bounded text", async () => {
  const page = await openPage();
  const markup = '<img src=x onerror="alert(1)">\u202e';
  const results = [
    null,
    markup.repeat(20_000),
    JSON.parse(`${"[".repeat(1000)}${"]".repeat(1000)}`),
    [{ [markup]: markup, time: 9e15, n: -9e15 }, null, 7, [], { n: "x" }],
    Array.from({ length: 20_000 }, (_, n) => ({ [markup]: markup, n })),
    Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`k${n}`, n])),
  ];
  const odd = { title: markup, action: markup, inputs: [null, { name: markup, options: [markup, 1] }, { name: 1 }] };
  const widgets = [
    ...TYPES.map((type) => ({ type, ...odd })),
    { type: "constructor", source: "/constructor/prototype", title: 5, fields: 5 },
    ...Array(500).fill({ type: "form", region: "dock", inputs: 5 }),
  ];
  for (const result of results) {
    const html = await draw(page, stepOf(result, widgets));
    expect(html.length).toBeLessThan(150_000);
    expect(html).not.toMatch(/\u202e|NaN|native code/);
    expect(await page.locator("img").count()).toBe(0);
  }
  expect(await draw(page, { result: "Alone", widgets: 5, layout: { regions: { dock: [9, "length"] } } })).toContain(
    "Alone",
  );

  await draw(page, stepOf([...Array(60).keys()], [{ type: "list" }]));
  await page.getByRole("button", { name: "Show more (10 left)" }).click();
  expect(await page.getByRole("listitem").count()).toBe(60);
});

test("nothing vanishes: later rows' fields, nested values, many fields, empty strings and unplaced members", async () => {
  const page = await openPage();
  const rows = [
    { id: 1, tags: ["gift"] },
    { id: 2, late: "" },
  ];
  const wide = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`f${n + 10}`, `value ${n}`]));
  const widgets = [
    { type: "table", source: "/rows", fields: ["id"] },
    { type: "card", source: "/wide", fields: Object.keys(wide).slice(0, 12) },
  ];
  await draw(page, stepOf({ rows, wide, stray: [7] }, widgets));
  expect(await page.locator("th").allInnerTexts()).toEqual(["Id", "Late", "Tags"]);
  expect(await page.locator("td").allInnerTexts()).toEqual(["1", "—", '["gift"]', "2", "(empty)", "—"]);
  await page.getByRole("button", { name: "8 more fields" }).click();
  expect(await page.locator("dd").allInnerTexts()).toEqual(Object.values(wide));
  expect(await page.locator("summary").innerText()).toBe("Also in the result: Stray");
  expect(await page.getByText("Scroll sideways").isVisible()).toBe(false);
});

test("on a phone, a chart's labels clear its figures and a wide table says that it scrolls", async () => {
  const page = await openPage({ viewport: { width: 390, height: 800 } });
  const row = { day: "W".repeat(28), orders: 123456789012, margin: 123456789012, returns: 123456789012 };
  await draw(page, stepOf([row], [{ type: "chart", fields: Object.keys(row) }, { type: "table" }]));
  const [label, figures] = [
    await page.locator(".cf-chart bdi").boundingBox(),
    await page.locator(".cf-chart span").boundingBox(),
  ];
  expect(figures!.y).toBeGreaterThanOrEqual(label!.y + label!.height - 1);
  await page.locator("[data-widget=table]").getByText("Scroll sideways").waitFor();
});

test("a double click submits once, though the form is drawn again between, and the focus stays in it", async () => {
  const page = await openPage();
  const step = stepOf(null, [{ type: "form", action: "shop.order", inputs: [{ name: "memo", type: "string" }] }]);
  await page.evaluate(`{
    window.heard = [];
    const show = () => widgets.render(document.getElementById("screen"), ${JSON.stringify(step)}, { onIntent: (intent) => show(heard.push(intent)) });
    show();
  }`);
  await page.getByLabel("Memo").fill("once");
  await page.getByRole("button").dblclick();
  await page.getByLabel("Memo").fill("again");
  await page.keyboard.press("Enter");
  expect(await page.evaluate("heard.map(({ payload }) => payload.memo)")).toEqual(["once", "again"]);
  expect(await page.evaluate("document.activeElement.localName")).toBe("input");
});
