import { describe, expect, test } from "vitest";
import { chromiumPath } from "../support/chromium.ts";
import { browse, failureOf } from "../web/browse.ts";

const PAGES = {
  "/shell": '<title>App</title><div id="root"></div><script>root.textContent = "Drawn " + "by a script"</script>',
  "/issue": `<title>New issue</title><h1>New issue</h1><form method=post action=/save><label>Title <input name=title></label>
    <input type=hidden name=label id=chosen><div class=dropdown>Labels <a href="#" id=bug>bug</a></div><button>Create</button></form>
    <script>bug.addEventListener("click", (event) => { event.preventDefault(); chosen.value = "bug" })</script>`,
};
const FILING = [
  { do: "fill", name: "Title", value: "It broke" },
  { do: "click", name: "bug" },
  { do: "submit", name: "Create" },
  { do: "expect", text: "Done" },
] as const;

test("while the browser is off, a reply gives the operator's command, and no form goes without its choice", async () => {
  const web = await browse(PAGES);
  expect((await web.open("/shell")).text).toContain("counterfoil config set web.browser auto");
  await web.open("/issue");
  expect((await failureOf(web.act([...FILING]))).message).toContain("counterfoil config set web.browser auto");
  expect(web.posts()).toEqual([]);
});

describe.skipIf(!chromiumPath)("with a browser", () => {
  async function browsing() {
    const web = await browse(PAGES);
    await web.vault.run("config.set", { key: "web.browser", value: "auto" });
    return web;
  }

  test("a shell moves there, unless the static engine was asked for", async () => {
    const web = await browsing();
    expect((await web.open("/shell", { engine: "static" })).text).not.toContain("engine=browser");
    expect((await web.open("/shell")).text).toMatch(/^state=\w+ engine=browser.*Drawn by a script/s);
    const { screenshot } = Object(await web.observe({ screenshot: true }));
    expect((await web.vault.blob(screenshot.blob)).length).toBeGreaterThan(100);
  });

  test("a drawn list moves there with the typed text, and the form is sent once", async () => {
    const web = await browsing();
    expect((await web.open("/issue")).text).not.toContain("engine=browser");
    expect((await web.act([...FILING])).text).toMatch(/engine=browser.*the typed text came along/s);
    expect(web.posts()).toEqual(["title=It+broke&label=bug"]);
  });
});
