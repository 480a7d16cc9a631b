import { describe, expect, test } from "vitest";
import { SESSION_BOUNDS } from "../../host-shared/web/session/table.ts";
import { browse, failureOf, unitNamed } from "./browse.ts";

const HOME = '<title>Home</title><label>City <input></label><a href="/next">Next</a>';
const next = { do: "follow", name: "Next" } as const;
const codeOf = async (call: Promise<unknown>) => (await failureOf(call)).code;

describe("sessions", () => {
  test("belong to one actor and one name, with their own cookies", async () => {
    const web = await browse({
      "/login": (_, response) => response.setHeader("set-cookie", "who=me") && HOME,
      "/who": ({ headers }) => `<p>${headers.cookie ? "Known" : "Stranger"}`,
    });
    const url = `${web.site.origin}/who`;
    await web.open("/login");
    expect(await codeOf(web.call("web.observe", {}, { actor: "other" }))).toBe("no_page");
    expect((await web.call("web.open", { url }, { actor: "other" })).text).toContain("Stranger");
    expect((await web.open("/who", { session: "second" })).text).toContain("Stranger");
    await web.restart();
    expect((await web.open("/who")).text).toContain("Known");
  });

  test("give each connection a default tab, which goes when it closes and so crowds out no other", async () => {
    const web = await browse({ "/": HOME });
    const url = web.site.origin;
    const kept = { connection: { id: "kept", closed: new AbortController().signal } };
    await web.call("web.open", { url }, kept);
    expect(await codeOf(web.call("web.observe", {}))).toBe("no_page");
    const visits = Array.from({ length: SESSION_BOUNDS.sessions }, async (_, n) => {
      const closing = new AbortController();
      const options = { connection: { id: `window ${n}`, closed: closing.signal } };
      const opening = web.call("web.open", { url }, options);
      if (n % 2) await opening;
      closing.abort();
      await opening;
      return codeOf(web.call("web.observe", {}, options));
    });
    expect(new Set(await Promise.all(visits))).toEqual(new Set(["no_page"]));
    expect((await web.call("web.observe", {}, kept)).text).toContain("Home");
  });

  test("that stay idle are still verified after any number of others have closed", async () => {
    const web = await browse({ "/": HOME });
    await web.open("/");
    for (let n = 0; n <= SESSION_BOUNDS.sessions * 2; n++) {
      const closing = new AbortController();
      await web.call("web.open", { url: web.site.origin }, { connection: { id: `w${n}`, closed: closing.signal } });
      closing.abort();
    }
    await web.observe();
    expect((await web.vault.verify()).levels.rederivation).toEqual({ passed: 259, failed: 0, unchecked: {} });
  });

  test("tell a stale state, a missing ref and another session's ref apart", async () => {
    const web = await browse({ "/": HOME });
    const theirs = unitNamed(await web.open("/", { session: "theirs", format: "json" }), "Next");
    const first = await web.open("/", { format: "json" });
    expect(await codeOf(web.act([{ do: "follow", ref: theirs.ref }]))).toBe("foreign_ref");
    const { state } = await web.act([next]);
    await expect(web.act([next], { state: first.state })).rejects.toThrow(state);
    expect(await codeOf(web.act([{ do: "follow", ref: unitNamed(first, "Next").ref }]))).toBe("missing_ref");
  });

  test("stay as they were after a failed open", async () => {
    const web = await browse({ "/": HOME, "/broken": (_, response) => response.destroy() });
    await failureOf(web.open("/broken"));
    const { state } = await web.open("/");
    await failureOf(web.open("/broken"));
    expect((await web.observe()).state).toBe(state);
    await web.act([next]);
  });

  test("do not wait for each other", async () => {
    let release = () => {};
    const held = new Promise<string>((resolve) => (release = () => resolve(HOME)));
    const web = await browse({ "/stalled": () => held, "/": HOME });
    const stalled = web.open("/stalled", { session: "slow" });
    const opened = await Promise.all(["a", "b", "c"].map((session) => web.open("/", { session, format: "json" })));
    release();
    await stalled;
    expect(new Set(opened.map((reply) => unitNamed(reply, "Next").ref)).size).toBe(3);
  });

  test("lose their page when too many others are newer, and then start a new session", async () => {
    const web = await browse({ "/": HOME });
    const first = await web.open("/");
    for (let other = 0; other < SESSION_BOUNDS.sessions; other++) await web.open("/", { session: `s${other}` });
    expect(await codeOf(web.act([next], { state: first.state }))).toBe("stale_state");
    await web.open("/");
    expect(await codeOf(web.act([next], { state: first.state }))).toBe("stale_state");
  });

  test.each(["a clean close", "a crash"])("never hand out a state or a ref again after %s", async (ending) => {
    const web = await browse({ "/": HOME });
    const before = await web.open("/", { format: "json" });
    // A crash leaves what was stored while the vault was open.
    const stored = new Map(web.store.secrets);
    await web.vault.close();
    if (ending === "a crash") for (const [name, value] of stored) web.store.secrets.set(name, value);
    await web.restart();
    expect(await codeOf(web.act([next]))).toBe("stale_state");
    const after = await web.open("/", { format: "json" });
    expect(after.state).not.toBe(before.state);
    expect(await codeOf(web.act([{ do: "follow", ref: unitNamed(before, "Next").ref }]))).toBe("missing_ref");
  });
});

describe("a request that is wrong", () => {
  test.each([
    ["web.open", {}, "url is required"],
    ["web.open", { url: "file:///etc/hosts" }, "url must be an http or https address"],
    ["web.open", { url: "x", budget: 100_001 }, "budget must be a whole number of tokens from 1 to 100000"],
    ["web.observe", { format: "yaml" }, "format must be one of text, json"],
    ["web.observe", { gaol: "x" }, "gaol is not a field"],
    ["web.act", { actions: [next] }, "state is required"],
    ["web.act", { state: "a1", actions: "[]" }, "actions must be an array"],
    ["web.act", { state: "a1", actions: [{ do: "tap" }] }, "actions[0].do must be one of fill,"],
    ["web.act", { state: "a1", actions: [next, { do: "check" }] }, "actions[1] (check) needs a target"],
    ["web.act", { state: "a1", actions: [{ do: "select", ref: "e1", value: "x" }] }, "value is not for select"],
    ["web.act", { state: "a1", actions: [{ do: "fill", ref: "e1", value: 7 }] }, "actions[0].value must be a string"],
  ])("%s %j names the field, and has a receipt", async (action, payload, words) => {
    const error = await failureOf((await browse({})).call(action, payload));
    expect(error).toMatchObject({ code: "invalid_input", message: expect.stringContaining(words) });
    expect(error.receipt).toBeDefined();
  });
});
