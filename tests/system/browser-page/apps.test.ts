import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { hasShared, sharedPath } from "../../support/shared-data.ts";
import { drive, folder } from "./drive.ts";

describe.skipIf(!hasShared)("other people's pages", () => {
  test.each(["react", "vue", "lit"])("TodoMVC in %s: add, complete, edit, delete and filter", async (build) => {
    const web = await drive(folder(sharedPath("data/todomvc", build)));
    await web.open("/index.html");
    const ref = (await web.units()).find(({ role }) => role === "textbox")!.ref;
    for (const value of ["Buy milk", "Walk dog", "Pay rent"])
      await web.act({ do: "fill", ref, value }, { do: "press", ref, key: "Enter" });
    expect(await web.text()).toMatch(/3\s*items left/);

    await web.act({ do: "check", in: "Walk dog" });
    expect(await web.text()).toMatch(/2\s*items left/);
    await web.act({ do: "click", name: "Buy milk", count: 2 });
    const editor = (await web.units()).find(({ value }) => value === "Buy milk");
    expect(editor, await web.text()).toBeDefined();
    await web.act({ do: "fill", ref: editor!.ref, value: "Buy oats" }, { do: "press", key: "Enter" });
    await web.act({ do: "hover", name: "Pay rent" });
    const remove = (await web.units()).findLast(({ name }) => /destroy|delete/i.test(name ?? ""));
    expect(remove, await web.text()).toBeDefined();
    await web.act({ do: "click", ref: remove!.ref }, { do: "click", name: "Active" });
    const text = await web.text();
    expect(text).toContain("Buy oats");
    expect(text).not.toMatch(/Walk dog|Pay rent|Buy milk/);
  });

  test("a link that posts back by script sends its form once", async () => {
    const web = await drive({ "/": readFileSync(sharedPath("data/cases/postback.html"), "utf8") });
    await web.open("/");
    expect((await web.act({ do: "click", name: "2" })).text).toContain("Done");
    const posts = web.site.requests.filter(({ method }) => method === "POST").map(({ body }) => body.toString());
    expect(posts).toEqual(["__EVENTTARGET=grid&__EVENTARGUMENT=Page%242&__VIEWSTATE=dDwxMjM%3D"]);
  });
});
