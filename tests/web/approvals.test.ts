import { describe, expect, test } from "vitest";
import type { Action } from "../../host-shared/web/actions/requests.ts";
import { browse, failureOf, type Reply, redirect, unitNamed } from "./browse.ts";

const PAGES = {
  "/": `<form method="post" action="/save" enctype="multipart/form-data"><label>Name <input name="name"></label>
    <label>Password <input type="password" name="pw"></label>
    <label><input type="checkbox" name="staff"> Staff status</label><button>Save</button></form>`,
  "/save": redirect("/saved"),
  "/saved": '<p role="alert">Saved.</p><a href="/">Again</a>',
  "/last": "<p>The end",
};
const name: Action = { do: "fill", name: "Name", value: "Ada" };
const staff: Action = { do: "click", name: "Staff status" };
const password: Action = { do: "fill", name: "Password", value: "c0rrect-h0rse" };
const save: Action = { do: "submit", name: "Save" };

async function refused(actions: (origin: string) => Action[]) {
  const web = await browse(PAGES, { submit: false });
  const payload = { state: (await web.open("/")).state, actions: actions(web.site.origin) };
  const error = await failureOf(web.call("web.act", payload));
  expect(error).toMatchObject({ code: "approval_required", data: { progress: "not_started" } });
  return { web, payload, id: String(error.data.id) };
}

describe("a submission that needs approval", () => {
  test("leaves the session as it was, and shows the operator what changed", async () => {
    const { web, payload, id } = await refused(() => [name, staff, password, save]);
    const page = await web.observe({ format: "json" });
    expect(page.state).toBe(payload.state);
    expect(unitNamed(page, "Name").value ?? "").toBe("");
    const detail = Buffer.from(await web.vault.blob(web.vault.approval(id)!.change.detail)).toString();
    expect(detail).toContain('{"from":"off","label":"Staff status","to":"on"}');
    expect(web.posts()).toEqual([]);
  });

  test.each([
    ["with a password", [name, staff, password, save], false],
    ["with a password, after a restart", [name, staff, password, save], true],
    ["after a restart", [name, staff, save], true],
  ])("is sent once when the same call is repeated %s", async (_, actions, restarts) => {
    const { web, payload, id } = await refused(() => actions);
    if (restarts) await web.restart();
    await web.vault.approve(id);
    expect((await web.call("web.act", payload)).text).toContain("Saved.");
    await web.act([{ do: "follow", name: "Again" }]);
    await failureOf(web.call("web.act", payload));
    expect(web.posts()).toEqual([expect.stringMatching(/Ada.*name="staff"/s)]);
    expect(web.posts()[0]?.includes("c0rrect-h0rse")).toBe(actions.includes(password));
    expect(web.recorded()).not.toContain("h0rse");
  });

  test.each([
    ["Ada", undefined, ["Ada"]],
    ["Eve", "approval_stale", []],
  ])("repeated on the latest page, which now holds %s, gives %s", async (value, code, sent) => {
    const web = await browse(PAGES, { submit: false });
    const submit = async (value: string) => {
      await web.open("/");
      await web.act([{ ...name, value }]);
      return web.act([save], { state: "latest" }).catch((error) => error);
    };
    const { id } = (await submit("Ada")).data;
    await web.vault.approve(id);
    expect((await submit(value)).code).toBe(code);
    expect(web.posts().map((body) => /Ada|Eve/.exec(body)?.[0])).toEqual(sent);
    expect(web.vault.approvals()).toEqual([]);
  });

  test("is sent as stored when the session has moved on, and the rest of its batch follows", async () => {
    const { web, id } = await refused((origin) => [name, save, { do: "navigate", url: `${origin}/last` }]);
    await web.open("/saved");
    await web.vault.approve(id);
    const { result } = await web.vault.resume(id);
    expect((result as Reply).text).toMatch(/Saved\..*The end/s);
    expect(web.posts()).toEqual([expect.stringContaining("Ada")]);
  });
});
