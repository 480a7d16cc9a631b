import { describe, expect, test } from "vitest";
import type { Answer, Entry } from "../../host-shared/base/values/entry.ts";
import { decodeJson } from "../../host-shared/base/values/json.ts";
import type { Action } from "../../host-shared/web/actions/requests.ts";
import type { Trace } from "../../host-shared/web/session/trace.ts";
import { browse, failureOf, type Reply, redirect, unitNamed } from "./browse.ts";

const PAGES = {
  "/": '<title>Home | Shop</title><a href="/one">Start</a> <a href="/one?x=2">Next</a>',
  "/one": `<title>One | Shop</title><form method=post action=/first><label>Name <input name=name></label>
    <label><input type=checkbox name=gift> Gift</label><button>Next</button></form><a href="/">Leave</a>`,
  "/first": redirect("/two"),
  "/two": `<title>Two | Shop</title><p role=alert>Name saved.</p><form method=post action=/second>
    <label>Town <input name=town></label><label>Magic word <input type=password name=x></label><button>Next</button></form>`,
  "/second": redirect("/end?a=1&state=2"),
  "/end": "<title>End | Shop</title><p role=alert>All done.</p><p>11 items",
};
const fill = (name: string, value: string): Action => ({ do: "fill", name, value });
const start: Action = { do: "follow", name: "Start" };
const next: Action = { do: "submit", name: "Next" };
const shows = (text: string): Action => ({ do: "expect", text });
const TASK = [start, fill("Name", "Ada"), next, fill("Town", "Leeds"), fill("Magic word", "c0rrect-h0rse"), next];
const POSTS = ["name=Ada", "town=Leeds&x=c0rrect-h0rse"];

describe("a batch that crosses pages", () => {
  test("has a line for each page passed, and keeps only the password off the record", async () => {
    const web = await browse(PAGES);
    await web.open("/");
    const { text } = await web.act([...TASK, shows("all done")]);
    expect(text.split("\n").slice(1, 5)).toEqual([
      "did: follow (One)",
      "did: fill, submit (Two: Name saved.)",
      "did: fill ×2, submit, expect",
      `page: End | Shop ${web.site.origin}/end?a=1&state=2`,
    ]);
    expect(web.posts()).toEqual(POSTS);
    expect(web.recorded()).toContain("Leeds");
    expect(web.recorded()).not.toContain("h0rse");
  });

  test("stops at an expectation, says what stands, and records no text that it did not reach", async () => {
    const web = await browse(PAGES);
    await web.open("/");
    const error = await failureOf(web.act(TASK.toSpliced(3, 0, shows("Name refused")), { onFailure: "continue" }));
    expect(error.code).toBe("expectation_failed");
    expect(error.message).toContain("Done: 1-3. Requests were sent by: 1, 3. To send again: 4-7.");
    expect(web.recorded()).not.toMatch(/Leeds|h0rse/);
    await web.act(TASK.slice(3), { state: Object(error.data.batch).state });
    expect(web.posts()).toEqual(POSTS);
    expect((await failureOf(web.act([shows("1 items")]))).code).toBe("expectation_failed");
  });

  test("says which edits it took back", async () => {
    const web = await browse(PAGES);
    await web.open("/one");
    const error = await failureOf(web.act([fill("Name", "Ada"), { do: "check", name: "Gift" }, shows("Nothing")]));
    expect(error.message).toContain("Taken back: 1-2. To send again: 1-3.");
  });

  test("does not go on, on the wrong page, after a link that it could not follow", async () => {
    const web = await browse(PAGES);
    await web.open("/");
    const actions: Action[] = [
      { do: "follow", name: "Missing" },
      { do: "click", name: "Next" },
    ];
    await failureOf(web.act(actions, { onFailure: "continue" }));
    expect(web.site.requests).toHaveLength(1);
  });

  test("offers refs of the page where a name was not found", async () => {
    const web = await browse(PAGES);
    await web.open("/");
    const { data } = await failureOf(web.act([start, fill("Names", "Ada")]));
    const [{ ref }] = data.near as [{ ref: string }];
    await web.act([{ do: "fill", ref, value: "Ada" }, next], { state: Object(data.batch).state });
    expect(web.posts()).toEqual(["name=Ada"]);
  });

  test("cannot be made to reveal a password by its handle", async () => {
    const web = await browse(PAGES);
    await web.open("/");
    await web.act(TASK);
    const [, handle = ""] = /"name":"Magic word","secret":"([^"]+)"/.exec(web.recorded()) ?? [];
    expect(handle).not.toBe("");
    const replace: Action = { do: "replace", name: "Name", old: "x", new: handle };
    const attempts: Action[][] = [[{ do: "fill", name: "Name", secret: handle }], [fill("Name", "x"), replace]];
    for (const actions of attempts) {
      for (const path of ["/", "/one"]) {
        await web.open(path);
        await web.act([...(path === "/" ? [start] : []), ...actions]).catch(() => {});
      }
    }
    expect(web.recorded()).not.toContain("h0rse");
  });

  test.each(["by its id", "by the same call"])("goes on through two approvals and restarts, %s", async (way) => {
    const web = await browse(PAGES, { submit: false });
    const payload = { state: (await web.open("/")).state, actions: TASK };
    let call: Promise<unknown> = web.call("web.act", payload);
    for (const sent of [0, 1]) {
      const id = String((await failureOf(call)).data.id);
      expect((await failureOf(web.call("web.act", payload))).data.id).toBe(id);
      expect(web.posts()).toEqual(POSTS.slice(0, sent));
      await web.restart();
      await web.vault.approve(id);
      call = way === "by its id" ? web.vault.resume(id).then(({ result }) => result) : web.call("web.act", payload);
    }
    expect(((await call) as Reply).text).toMatch(/Name saved.*All done/s);
    expect(web.posts()).toEqual(POSTS);
    expect(web.recorded()).not.toContain("h0rse");
  });

  test("seals each target by role, name and place, with its page", async () => {
    const row = (name: string) => `<tr><td>${name}<td><a href="/one?${name}">Edit</a>`;
    const web = await browse({ ...PAGES, "/": `<title>List</title><table>${row("Ada")}${row("Bob")}</table>` });
    const { units } = await web.open("/", { format: "json" });
    await web.act([{ do: "click", ref: units.findLast(({ role }) => role === "link")?.ref }, fill("Name", "Bo")]);
    const { answer } = decodeJson<Entry>(web.store.log.at(-1)!).input.effects[0]!;
    const { actions, page } = decodeJson<Answer>(web.store.blobs.get(answer)!).trace as Trace;
    expect(actions).toMatchObject([
      {
        do: "click",
        page: { title: "List" },
        target: { role: "link", name: "Edit", in: "Bob Edit", hasNamesakes: true },
      },
      { do: "fill", value: "Bo", target: { role: "textbox", name: "Name" } },
    ]);
    expect(page).toEqual({ title: "One | Shop", url: `${web.site.origin}/one?Bob` });
  });
});

test("back keeps what was typed", async () => {
  const web = await browse(PAGES);
  await web.open("/one");
  await web.act([fill("Name", "Ada"), { do: "click", name: "Gift" }, { do: "follow", name: "Leave" }]);
  expect(unitNamed(await web.act([{ do: "back" }], { format: "json" }), "Name").value).toBe("Ada");
  await web.act([next]);
  expect(web.posts()).toEqual(["name=Ada&gift=on"]);
});

test("a missing folder is told before anything is built on it", async () => {
  const web = await browse({ ...PAGES, "/file": "<form><input type=file name=f aria-label=Photo></form>" });
  expect((await web.open("/file")).text).toContain("counterfoil config set files.uploads FOLDER");
  await web.open("/one");
  const error = await failureOf(web.act([next, { do: "download", name: "Receipt", file: "a.pdf" }]));
  expect(error.code).toBe("file_denied");
  expect(web.posts()).toEqual([]);
});
