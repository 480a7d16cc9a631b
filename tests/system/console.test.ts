import { expect, test } from "vitest";
import { command, expectSound, press, sees, useBrowser } from "../console/page.ts";
import { consoleRig } from "../console/rig.ts";
import { replyRig } from "../replies/rig.ts";

const visit = useBrowser();

test("the link works once, commands give widgets, and the timeline is live", async () => {
  const { url, origin, agent, close } = await consoleRig();
  const page = await visit(url);
  await sees(page, "Live");
  expect(page.url()).toBe(`${origin}/`);
  await sees(await visit(url), "has been used");
  await page.reload();

  await command(page, 'notes.add {"text":1.5}');
  await page.getByRole("alert").waitFor();
  await command(page, "notes.list");
  await page.getByLabel("Text").fill("<b>Buy stamps</b>");
  await press(page, "Run notes.add");
  await sees(page, "Note added");
  expect(await page.locator("[data-widget=card]").innerText()).toContain("<b>Buy stamps</b>");

  await agent("intent.run", { action: "notes.list" });
  await page.getByRole("option", { name: /scout notes.list/ }).click();
  await page.locator(".pane [data-widget=timeline]").getByText("Buy stamps").waitFor();
  await expectSound(page);
  close();
  await sees(page, "The console is closed");
  await expectSound(page);
});

test("plain words run when sure, ask first when a guess would write, and get suggestions when unclear", async () => {
  const { url, operator } = await consoleRig();
  const run = (action: string, payload = {}) => operator("intent.run", { action, payload });
  await operator("capability.grant", { dapp: "wallet" });
  await run("wallet.mint", { amount: 100 });
  await run("contacts.add", { name: "Alice Ng", account: "alice" });
  const page = await visit(url);
  await command(page, "Send 5 to Alice");
  await page.getByRole("heading", { name: "Sent" }).waitFor();

  await command(page, "please transfer 7 to Alice");
  await sees(page, "This is a guess");
  await expectSound(page);
  await press(page, "Cancel");
  await command(page, "please transfer 9 to Alice");
  await press(page, "Yes, run it");
  await page.getByRole("heading", { name: "Sent" }).waitFor();
  expect((await run("wallet.balance")).data.balance).toBe(86);

  await command(page, "balanse");
  await sees(page, "Nothing was run");
  await page.getByRole("button", { name: "balance", exact: true }).click();
  await page.keyboard.press("Enter");
  await page.locator("[data-widget=card]").getByText("86").waitFor();

  // The timeline keeps to its end while another screen is shown.
  await press(page, "Access");
  for (let count = 0; count < 30; count++) await run("notes.list");
  const { receipt } = await run("contacts.list");
  await sees(page, `${receipt.sequence + 1} steps`);
  await press(page, "Timeline");
  await page.getByRole("option", { name: /contacts.list/ }).waitFor();
});

test("a request is shown with its changes first, and is sent only if approved", async () => {
  const { url, agent, askToPost } = await consoleRig();
  const page = await visit(url);
  await press(page, "Approvals");
  await sees(page, "Nothing awaits a decision");
  const first = await askToPost();
  await sees(page, `${first.id}: asked by scout`);
  expect(await page.locator("mark").innerText()).toContain("Team: Support -> Admins");
  await expectSound(page);
  await page.getByLabel("Reason").fill("Ticket 4821");
  await press(page, "Approve once");
  await sees(page, `Approved ${first.id}`);
  expect(await agent("operation.wait", { id: first.id })).toMatchObject({ ok: true });
  expect(first.posts().map(({ body }) => String(body))).toEqual(["name=Ada&team=Admins"]);

  const second = await askToPost("Owners");
  await page
    .getByRole("group", { name: `Decide ${second.id}` })
    .getByText("Reject")
    .click();
  await sees(page, `Rejected ${second.id}`);
  expect(await agent("operation.wait", { id: second.id })).toMatchObject({ error: { code: "approval_closed" } });
  expect(second.posts()).toEqual([]);
  await press(page, "Timeline");
  await page.getByRole("option", { name: /approved by operator tester/ }).click();
  await page.locator(".pane").getByText("Ticket 4821").first().waitFor();
});

test("origins are allowed and removed, and capabilities granted and revoked", async () => {
  const { url, operator } = await consoleRig();
  const page = await visit(url);
  await press(page, "Access");
  await page.getByLabel("Origin").fill("https://crm.example/leads");
  await page.getByLabel("POST without approval").check();
  await press(page, "Allow");
  await sees(page, "read and submit");
  expect((await operator("origin.list")).data.allowances).toMatchObject([
    { origin: "https://crm.example", submit: true },
  ]);
  await expectSound(page);
  await press(page, "Remove https://crm.example");
  await sees(page, "None by name");

  const write = page.getByRole("group", { name: "Granted to notes" }).getByLabel("storage.write");
  const mayWrite = async () => (await operator("intent.run", { action: "notes.add", payload: { text: "a" } })).ok;
  await write.click();
  await expect.poll(mayWrite, { timeout: 15_000 }).toBe(false);
  await page.locator('[id="grant:notes:storage.write"]:not([checked])').click();
  await expect.poll(mayWrite, { timeout: 15_000 }).toBe(true);
});

test("a reply is read as text, approved by its digest, and sent once", async () => {
  const { url, cli } = await consoleRig();
  const { ask, arm, mail, pending, round, model, desk } = await replyRig(cli);
  const page = await visit(url);
  await press(page, "Replies");
  await sees(page, "Automatic replies are off");
  model.answer = async () => "<b>Tuesday</b> suits us.";
  await arm();
  mail("visit");
  const { digest, approval } = await pending("r1");
  await sees(page, "<b>Tuesday</b> suits us.");
  await expectSound(page);

  await press(page, `Decide ${approval}`);
  await sees(page, `Digest: ${digest}`);
  expect(desk.sent).toEqual([]);
  await press(page, "Approve once");
  await round("r1", { status: "completed" });
  expect(desk.sent).toMatchObject([{ text: "<b>Tuesday</b> suits us." }]);

  await press(page, "Replies");
  await sees(page, "completed");
  page.once("dialog", (dialog) => dialog.dismiss());
  await press(page, "live");
  expect(await ask("reply.status")).toMatchObject({ mode: "review" });
  await press(page, "shadow");
  await sees(page, "drafts are made, and never sent");
  await press(page, "Disarm");
  await sees(page, "Automatic replies are off");
});
