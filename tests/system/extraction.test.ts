import { readdirSync, readFileSync } from "node:fs";
import { CookieJar } from "tough-cookie";
import { describe, expect, onTestFinished, test } from "vitest";
import { attribute, withTag } from "../../host-shared/web/contract/dom.ts";
import type { Page } from "../../host-shared/web/contract/page.ts";
import { parseDocument } from "../../host-shared/web/static/parse.ts";
import { read, sketch, sourceOf, spokenText } from "../support/read-page.ts";
import { APP_PASSWORD, startApp } from "../support/real-app.ts";
import { hasShared, sharedPath } from "../support/shared-data.ts";
import { outline, stockOutline } from "../support/stock-parse.ts";

describe.skipIf(!hasShared)("saved pages", () => {
  const files = hasShared ? readdirSync(sharedPath("data/pages")).filter((file) => file.endsWith(".html")) : [];
  const lines = hasShared ? readFileSync(sharedPath("data/goals.jsonl"), "utf8").trim().split("\n") : [];
  const goals: { page: string; expect: string }[] = lines.map((line) => JSON.parse(line));

  test.each(files)("%s parses as in unmodified parse5, and its units hold together", (file) => {
    const html = readFileSync(sharedPath("data/pages", file), "utf8");
    const ours = outline(parseDocument(html, "https://example.test/", "utf-8").root);
    expect(JSON.stringify(ours) === JSON.stringify(stockOutline(html))).toBe(true);

    const page = read(html);
    const { units } = page;
    const broken = units.filter(
      ({ name, parent, span, headers }, index) =>
        parent >= index ||
        !name.isWellFormed() ||
        (span && units[parent]!.name.slice(...span) !== name) ||
        headers?.some((header) => units[header]?.role !== "cell"),
    );
    expect(broken.map(({ name }) => name)).toEqual([]);
    // These are articles, and every alert is paid for in every observation.
    expect(units.filter(({ role }) => role === "alert").length).toBeLessThanOrEqual(2);
    const text = spokenText(page).replace(/\s+/g, " ");
    for (const goal of goals) if (goal.page === file) expect(text).toContain(goal.expect);
  });
});

/** Starts an app, and gives a function that gets a path, or posts to it with the last page's anti-forgery token. */
async function visitor(name: "django" | "dokuwiki") {
  const app = await startApp(name);
  onTestFinished(app.stop);
  const jar = new CookieJar();
  const tokens: Record<string, string> = {};
  return async function visit(path: string, fields?: Record<string, string>): Promise<Page> {
    const url = new URL(path, app.origin).href;
    const method = fields ? "POST" : "GET";
    const body = fields && new URLSearchParams({ ...tokens, ...fields });
    const response = await fetch(url, {
      method,
      body,
      redirect: "manual",
      headers: { cookie: jar.getCookieStringSync(url) },
    });
    for (const cookie of response.headers.getSetCookie()) jar.setCookieSync(cookie, url);
    const page = read(await response.text(), { url, method, status: response.status });
    for (const input of withTag(sourceOf(page, page.units[0]!).document, "input")) {
      const field = attribute(input, "name") ?? "";
      if (field === "csrfmiddlewaretoken" || field === "sectok") tokens[field] = attribute(input, "value")!;
    }
    const location = response.headers.get("location");
    return location ? visit(location) : page;
  };
}

const news = (page: Page) =>
  sketch(page)
    .map((line) => line.trim())
    .filter((line) => line.startsWith("alert") || line.endsWith("invalid]"));

describe.skipIf(!hasShared)("messages in real apps", () => {
  test("Django's admin", async () => {
    const visit = await visitor("django");
    expect(news(await visit("/admin/login/"))).toEqual([]);
    await visit("/admin/login/?next=/admin/auth/user/add/", { username: "admin", password: APP_PASSWORD });
    const user = { username: "admin", password1: "long-enough-1", password2: "long-enough-1" };
    expect(news(await visit("/admin/auth/user/add/", user))).toEqual([
      "alert:error Please correct the error below.",
      "alert:error A user with that username already exists.",
      "textbox Username: = admin [required,invalid]",
    ]);
    expect(news(await visit("/admin/auth/user/add/", { ...user, username: "zoe" }))).toEqual([
      expect.stringMatching(/^alert:success The user “zoe” was added/),
    ]);
    const { units } = await visit("/admin/auth/user/?q=user003");
    const box = units.findLast(({ role }) => role === "checkbox")!;
    expect(box.name).toBe("user003");
    const email = units.find(({ name }) => name === "user003@example.test")!;
    expect(email.headers!.map((header) => units[header]!.name)).toEqual(["Email address", "user003"]);
  });

  test("DokuWiki", async () => {
    const visit = await visitor("dokuwiki");
    expect(news(await visit("/doku.php?do=login"))).toEqual([]);
    expect(news(await visit("/doku.php?id=start", { do: "login", u: "admin", p: "wrong" }))).toEqual([
      "alert:error Sorry, username or password was wrong.",
    ]);
    expect(news(await visit("/doku.php?id=wiki:syntax"))).toEqual([]);
  });
});
