import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { openVault } from "../../host-node/entries/index.ts";
import { CHROMIUM_ARGS, chromiumPath } from "../support/chromium.ts";
import { memoryStore } from "../support/memory-store.ts";
import { APP_PASSWORD, startApp } from "../support/real-app.ts";
import { hasShared } from "../support/shared-data.ts";

type Reply = { state: string; units: { role: string; name?: string; description?: string; value?: string }[] };

const APPS = [
  {
    app: "django",
    login: ["/admin/login/", "admin", "Username:", "Password:", "#id_username"],
    paths: ["/admin/", "/admin/auth/user/", "/admin/auth/user/2/change/"],
  },
  {
    app: "dokuwiki",
    login: ["/doku.php?do=login", "admin", "Username", "Password", "[name=u]"],
    paths: ["/doku.php?id=wiki:syntax", "/doku.php?do=admin", "/doku.php?do=admin&page=usermanager"],
  },
  {
    app: "gitea",
    login: ["/user/login", "boss", "Username or Email Address", "Password", "#user_name"],
    paths: ["/boss/shop", "/boss/shop/issues/new", "/boss/shop/pulls/1", "/boss/shop/pulls/1/files", "/user/settings"],
  },
  {
    app: "wordpress",
    login: ["/wp-login.php", "admin", "Username or Email Address", "Password", "#user_login"],
    paths: ["/?p=1", "/wp-admin/edit.php", "/wp-admin/options-general.php", "/wp-admin/users.php"],
  },
] as const;
const TEXT_ROLES = /^(?:text|heading|cell|listitem|alert)$/;

/** Gitea prints how long each page took, which differs between two loads. */
const wordsOf = (texts: (string | undefined)[]) =>
  texts
    .join(" ")
    .replace(/\d+ms/g, "")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** Runs in Chromium. Closed details are opened, since the engine reads them as anyone could. An icon in a cell counts as its alt text. */
const SEEN_TEXT = `(() => {
  for (const details of document.querySelectorAll("details")) details.open = true;
  const generated = [];
  const unseen = [];
  for (const element of document.body.querySelectorAll("*")) {
    const style = getComputedStyle(element);
    const box = element.getBoundingClientRect();
    const isClipped = style.overflow !== "visible" && style.display !== "inline" && Math.min(box.width, box.height) <= 1;
    if (style.opacity === "0" || isClipped || box.right < -500 || box.bottom < -500) unseen.push(element);
    else if (element.checkVisibility({ visibilityProperty: true }))
      for (const part of ["::before", "::after"]) generated.push(getComputedStyle(element, part).content.match(/^"(.*)"$/)?.[1]);
  }
  for (const element of unseen) element.style.setProperty("display", "none", "important");
  const pictures = [...document.querySelectorAll("td img")].filter((image) => image.checkVisibility());
  return [document.body.innerText, ...generated, ...pictures.map((image) => image.alt)];
})()`;

test.skipIf(!hasShared || !chromiumPath).each(APPS)(
  "the text of $app is what Chromium shows with scripts off",
  async ({ app, login: [loginPath, user, userLabel, passwordLabel, userField], paths }) => {
    const { origin, stop } = await startApp(app);
    onTestFinished(stop);
    const browser = await chromium.launch({ executablePath: chromiumPath, args: CHROMIUM_ARGS });
    onTestFinished(() => browser.close());
    const tab = await browser.newPage({ javaScriptEnabled: false, viewport: { width: 1280, height: 720 } });
    await tab.goto(origin + loginPath);
    await tab.fill(userField, user);
    await tab.fill("[type=password]", APP_PASSWORD);
    await Promise.all([tab.waitForNavigation(), tab.press("[type=password]", "Enter")]);

    const vault = await openVault({ store: memoryStore() });
    onTestFinished(() => vault.close());
    await vault.allow(origin, { submit: true });
    const open = async (path: string) =>
      (await vault.run<Reply>("web.open", { url: origin + path, format: "json", budget: 100_000 })).result;
    const actions = [
      { do: "fill", name: userLabel, value: user },
      { do: "fill", name: passwordLabel, value: APP_PASSWORD },
      { do: "press", name: passwordLabel, key: "Enter" },
    ];
    await vault.run("web.act", { state: (await open(loginPath)).state, actions });

    const lacking = { missing: [] as string[], extra: [] as string[] };
    let [shownCount, ourCount] = [0, 0];
    for (const path of paths) {
      await tab.goto(origin + path);
      const shown = wordsOf(await tab.evaluate<string[]>(SEEN_TEXT));
      const { units } = await open(path);
      const all = wordsOf(units.flatMap(({ name, description, value }) => [name, description, value]));
      const text = wordsOf(units.filter(({ role }) => TEXT_ROLES.test(role)).map(({ name }) => name));
      const names = wordsOf(units.filter(({ role }) => /link|button|image/.test(role)).map(({ name }) => name));
      const [ours, excused] = [new Set(all), new Set([...shown, ...names])];
      lacking.missing.push(...shown.filter((word) => !ours.has(word)));
      lacking.extra.push(...text.filter((word) => !excused.has(word)));
      shownCount += shown.length;
      ourCount += all.length;
    }
    expect(shownCount).toBeGreaterThan(200);
    expect.soft(lacking.missing.length / shownCount, `missing: ${lacking.missing}`).toBeLessThanOrEqual(0.01);
    expect.soft(lacking.extra.length / ourCount, `extra: ${lacking.extra}`).toBeLessThanOrEqual(0.01);
  },
  120_000,
);
