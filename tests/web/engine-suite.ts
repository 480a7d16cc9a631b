// What every web engine must do. Pages are real, on loopback, and each test's history is derived again when it ends.

import { expect, test } from "vitest";
import type { Engine, Tab } from "../../host-shared/web/contract/engine.ts";
import { elementOf, type Snapshot } from "../../host-shared/web/contract/snapshot.ts";
import { Visibility } from "../../host-shared/web/contract/visibility.ts";
import { extractPage } from "../../host-shared/web/extract/index.ts";
import { observerOf } from "../support/observer.ts";
import { browse, failureOf, unitNamed } from "./browse.ts";

const PAGES = {
  "/": `<!doctype html><title>Shop</title><h1>Order</h1><p id=gone style="display:none">Sold out</p>
    <form id=order method=post action=/order>
      <label>Name <input id=name name=name required></label> <label>Password <input id=password type=password></label>
      <label><input id=gift type=checkbox name=gift> Gift</label>
      <label>Size <select id=size name=size><option>Small<option>Large</select></label>
      <button id=send>Send</button> <button id=later disabled>Later</button></form>
    <p><a href=/help>Help</a> <iframe title=Note srcdoc="<p>Inside the frame"></iframe>`,
  "/help": "<!doctype html><title>Help</title><p>Ask us",
  "/order": "<!doctype html><title>Thanks</title><p>Ordered",
};

/** Opens the shop in the engine, and keeps each snapshot that it gives and its open tabs. */
async function shopIn(engine: Engine, options = {}) {
  const snapshots: Snapshot[] = [];
  const tabs = new Set<Tab>();
  async function open(): Promise<Tab> {
    const tab = await engine.open();
    const [snapshot, close] = [tab.snapshot.bind(tab), tab.close.bind(tab)];
    tab.snapshot = async () => {
      const taken = await snapshot();
      snapshots.push(taken);
      return taken;
    };
    tab.close = () => {
      tabs.delete(tab);
      close();
    };
    tabs.add(tab);
    return tab;
  }
  const web = await browse(PAGES, { ...options, engine: { name: engine.name, open } });
  const reply = await web.open("/", { format: "json" });
  return { web, reply, tabs, latest: () => snapshots.at(-1)! };
}

function handleWithId({ frames: [frame] }: Snapshot, id: string) {
  return frame!.handles[frame!.document.ids.get(id)!.index]!;
}
const controlWithId = (snapshot: Snapshot, id: string) => snapshot.controls.get(handleWithId(snapshot, id))!;

function prototypesIn(snapshot: Snapshot) {
  const values = new Set<unknown>([snapshot]);
  const names = new Set<string>();
  for (const value of values) {
    if (Object(value) !== value) continue;
    names.add(value!.constructor.name);
    for (const member of value instanceof Map ? value.values() : Object.values(value!)) values.add(member);
  }
  return [...names].sort();
}

export function engineSuite(engine: Engine) {
  test("a snapshot has the page's facts, its frames and what is visible", async () => {
    const { web, latest } = await shopIn(engine);
    const snapshot = latest();
    expect(snapshot).toMatchObject({ url: `${web.site.origin}/`, status: 200, isAnswer: false });
    const [top, inner] = snapshot.frames;
    expect(elementOf(snapshot, inner!.owner)?.tag).toBe("iframe");
    const isHidden = (id: string) => new Visibility(top!.display).isHidden(top!.document.ids.get(id)!);
    expect(["gone", "name"].map(isHidden)).toEqual([true, false]);
    const { text } = await web.observe();
    expect(text).toContain("Inside the frame");
    expect(text).not.toContain("Sold out");
  });

  test("a snapshot says what each control can do, and in which form", async () => {
    const snapshot = (await shopIn(engine)).latest();
    const form = handleWithId(snapshot, "order");
    expect(controlWithId(snapshot, "name")).toMatchObject({ form, actions: expect.arrayContaining(["fill"]) });
    expect(controlWithId(snapshot, "later")).toMatchObject({ form, isDisabled: true, actions: [] });
    expect(controlWithId(snapshot, "order").submitter).toBe(handleWithId(snapshot, "send"));
  });

  test("a snapshot is plain data, and a copy of it gives the same observation", async () => {
    const { web, latest } = await shopIn(engine);
    await web.act([{ do: "fill", name: "Name", value: "Ada" }]);
    expect(prototypesIn(latest())).toEqual(["Array", "Map", "Object", "Uint32Array", "Uint8Array"]);
    const [original, copy] = [latest(), structuredClone(latest())].map((each) => observerOf(extractPage(each)));
    expect(original!.text()).toContain("Ada");
    expect(copy!.text()).toBe(original!.text());
    expect(copy!.json()).toEqual(original!.json());
  });

  test("edits show in the next snapshot under the same handles and refs, and a password does not", async () => {
    const { web, reply, latest } = await shopIn(engine);
    const before = latest();
    await web.act([
      { do: "fill", name: "Name", value: "Ada" },
      { do: "fill", name: "Password", value: "correct horse" },
      { do: "click", name: "Gift" },
      { do: "select", name: "Size", options: ["Large"] },
    ]);
    const now = (id: string) => latest().controls.get(handleWithId(before, id))!;
    expect(now("name").value).toBe("Ada");
    expect(now("password").isFilled).toBe(true);
    expect(now("password").value).toBeUndefined();
    expect(now("gift").isChecked).toBe(true);
    expect(now("size").options!.map(({ isSelected }) => isSelected)).toEqual([false, true]);
    expect(controlWithId(before, "name").value).toBe("");
    const after = await web.observe({ format: "json" });
    expect(unitNamed(after, "Name")).toMatchObject({ ref: unitNamed(reply, "Name").ref, value: "Ada" });
  });

  test("an invalid form is not sent, and a corrected one is sent once", async () => {
    const { web, latest } = await shopIn(engine);
    expect((await failureOf(web.act([{ do: "submit", name: "Send" }]))).code).toBe("invalid_form");
    expect(controlWithId(latest(), "name").complaint).toBe("is required");
    // Scripts may have changed more than the controls, so there a correction needs the new state.
    if (latest().runsScripts) await web.observe();
    const { text } = await web.act([
      { do: "fill", name: "Name", value: "Ada" },
      { do: "press", name: "Name", key: "Enter" },
    ]);
    expect(text).toContain("Ordered");
    expect(latest().isAnswer).toBe(true);
    expect((await failureOf(web.act([{ do: "reload" }]))).code).toBe("not_repeatable");
    expect(web.posts()).toEqual(["name=Ada&size=Small"]);
  });

  test("a change waits for its approval, and is then sent once", async () => {
    const { web } = await shopIn(engine, { submit: false });
    await web.act([{ do: "fill", name: "Name", value: "Ada" }]);
    const send = () => web.act([{ do: "submit", name: "Send" }]);
    const { code, data } = await failureOf(send());
    expect([code, web.posts()]).toEqual(["approval_required", []]);
    await web.vault.approve(data.id as string);
    expect((await send()).text).toContain("Ordered");
    expect(web.posts()).toEqual(["name=Ada&size=Small"]);
  });

  test("a link leads on and back returns, and no handle names an element of another page", async () => {
    const { web, latest } = await shopIn(engine);
    const earlier = new Set(latest().frames[0]!.handles);
    expect((await web.act([{ do: "follow", name: "Help" }])).text).toContain("Ask us");
    expect([...latest().frames[0]!.handles].filter((handle) => earlier.has(handle))).toEqual([]);
    expect((await web.act([{ do: "back" }])).text).toContain("Inside the frame");
  });

  test("a session has one tab, which is closed with the vault", async () => {
    const { web, tabs } = await shopIn(engine);
    await web.open("/help");
    expect(tabs.size).toBe(1);
    await web.restart();
    expect(tabs.size).toBe(0);
  });
}
