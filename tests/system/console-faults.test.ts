// The console under clumsy hands and a bad connection.

import { expect, test } from "vitest";
import { readAddress } from "../../host-node/toolkit/client/address.ts";
import { command, press, sees, useBrowser } from "../console/page.ts";
import { consoleRig } from "../console/rig.ts";

const visit = useBrowser();

async function walletRig() {
  const rig = await consoleRig();
  const run = (action: string, payload = {}) => rig.operator("intent.run", { action, payload });
  await rig.operator("capability.grant", { dapp: "wallet" });
  await run("wallet.mint", { amount: 100 });
  return { ...rig, run, balance: async () => (await run("wallet.balance")).data.balance, page: await visit(rig.url) };
}

test("a second press of Run sends nothing, and a send whose answer is lost runs once and reads as sent", async () => {
  const { page, balance } = await walletRig();
  await command(page, 'wallet.send {"to":"alice","amount":5}');
  await page.getByRole("heading", { name: "Sent" }).waitFor();
  await page.getByRole("button", { name: "Run", exact: true }).press("Enter");
  expect(await page.getByRole("textbox", { name: "Command" }).inputValue()).toBe("");

  let isCut = false;
  await page.route("**/*", async (route) => {
    if (isCut) return route.abort();
    if (!route.request().postData()?.includes('\\"amount\\":7')) return route.continue();
    await route.fetch({ headers: await route.request().allHeaders() });
    isCut = true;
    await route.abort();
  });
  await command(page, 'wallet.send {"to":"alice","amount":7}');
  await sees(page, "Reconnecting");
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await page.locator("[data-widget=card]").getByText("88").waitFor();
  await sees(page, "Live");
  expect([await balance(), await page.getByRole("alert").count()]).toEqual([88, 0]);
});

test("Remove takes one allowance, even at a double click, and agents' grants are shown after a reload", async () => {
  const { url, operator } = await consoleRig();
  const origin = "https://a.example";
  for (const input of [{ origin }, { origin, path: "/x" }, { origin, toAgent: "scout" }])
    await operator("origin.allow", input);
  await operator("capability.grant", { toAgent: "scout", capabilities: ["evidence"] });
  const page = await visit(url);
  await press(page, "Access");
  await page.reload();
  await page.getByRole("button", { name: `Remove ${origin}`, exact: true }).click();
  await page.getByRole("button", { name: `Remove ${origin}`, exact: true }).waitFor({ state: "detached" });
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await press(page, "Revoke evidence from scout");
  await sees(page, "No agent holds a grant");
  expect((await operator("origin.list")).data.allowances).toMatchObject([{ path: "/x" }, { agent: "scout" }]);
});

test("a long list leads to its next page, a form shows its refusal, and looking wakes no daemon", async () => {
  const { page, run, cli } = await walletRig();
  await Promise.all(Array.from({ length: 80 }, (_, n) => run("notes.add", { text: `Note ${n}` })));
  await command(page, "notes.list");
  await sees(page, "This is not the whole list");
  await page.getByLabel("Text").fill(" ");
  await page.keyboard.press("Enter");
  await page.locator("[data-widget=form] [role=alert]").waitFor();
  expect(await page.evaluate("document.activeElement.value")).toBe(" ");
  await page.getByLabel("Text").fill("");
  await press(page, "Next page");
  await page.locator("[data-widget=timeline]").getByText("41", { exact: true }).waitFor();

  await cli.run("daemon", "stop");
  await sees(page, "Asleep");
  await page.getByRole("listbox").press("Home");
  await page.locator(".pane").getByText("the vault, with the key").waitFor();
  expect(readAddress(cli.vault)).toBeUndefined();
});
