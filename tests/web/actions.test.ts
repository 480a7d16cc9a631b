import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempDir } from "../support/temp.ts";
import { browse, failureOf, redirect, unitNamed } from "./browse.ts";

const ORDER = `<title>Order</title><form method="post" action="/order">
  <label>City <input name="city" required></label> <label>Code <input name="code" maxlength="4" value="ab"></label>
  <label>Notes <textarea name="notes">teh cat\r\nteh dog</textarea></label>
  <label><input type="checkbox" name="gift"> Gift</label> <label><input type="checkbox" name="news" checked> News</label>
  <label>Size <select name="size"><option>Small<option value="l">Large</select></label>
  <button type="reset">Clear</button> <button>Send</button></form>
  <form action="/find"><label>Query <input name="q"></label></form> <a href="/help">Help</a>`;
const city = { do: "fill", name: "City", value: "Lund" } as const;
const send = { do: "submit", name: "Send" } as const;

describe("actions", () => {
  test("fill a form by name and by ref, and the reply shows what came of it", async () => {
    const web = await browse({ "/": ORDER, "/order": redirect("/thanks"), "/thanks": '<p class="success">Ordered.' });
    const { ref } = unitNamed(await web.open("/", { format: "json" }), "Gift");
    const reply = await web.act([
      city,
      { do: "click", ref },
      { do: "uncheck", name: "News" },
      { do: "select", name: "Size", options: ["Large"] },
      { do: "replace", name: "Notes", old: "cat\r\nteh", new: "$& the" },
      send,
    ]);
    expect(web.posts()).toEqual(["city=Lund&code=ab&notes=teh+%24%26+the+dog&gift=on&size=l"]);
    expect(reply.text).toContain("Ordered.");
  });

  test("a form that is rejected in the same words twice says so both times", async () => {
    const web = await browse({
      "/": ({ method }) =>
        `${method === "POST" ? '<p class="error">Wrong.</p>' : ""}<form method="post"><button>Try</button></form>`,
    });
    await web.open("/");
    for (const _ of [1, 2])
      expect((await web.act([{ do: "submit", name: "Try" }])).text).toMatch(/status=200.*Wrong\./s);
  });

  test("edits last from one call to the next, until the form is reset", async () => {
    const web = await browse({ "/": ORDER });
    await web.open("/");
    expect((await web.act([{ do: "fill", name: "Code", value: "123456" }])).text).toContain("limit of 4 characters");
    await web.act([city]);
    expect(unitNamed(await web.observe({ format: "json" }), "Code").value).toBe("1234");
    await web.act([{ do: "click", name: "Clear" }, city, { do: "press", name: "City", key: "Enter" }]);
    expect(web.posts()[0]).toContain("city=Lund&code=ab");
  });

  test.each([
    [{ name: "Notes", old: "teh", new: "the" }, /2 times/],
    [{ name: "Notes", old: "bird", new: "" }, /does not hold/],
    [{ name: "Code", old: "a", new: "aaaa" }, /at most 4 characters/],
  ])("replace refuses %j", async (fields, words) => {
    const web = await browse({ "/": ORDER });
    await web.open("/");
    await expect(web.act([{ do: "replace", ...fields }])).rejects.toThrow(words);
  });

  test("navigate takes relative addresses, and addresses without a scheme", async () => {
    const web = await browse({});
    const host = web.site.origin.slice("http://".length);
    await web.call("web.open", { url: `${host}/a/b` });
    for (const url of ["c", "../d.html?x=1", "e.php", "?y=2", `${host}/f`]) await web.act([{ do: "navigate", url }]);
    expect(web.site.requests.map(({ url }) => url)).toEqual([
      "/a/b",
      "/a/c",
      "/d.html?x=1",
      "/e.php",
      "/e.php?y=2",
      "/f",
    ]);
  });

  test("a link to a place on the page shows that place, with no request", async () => {
    const web = await browse({ "/": '<a href="#café">Jump</a><h2>One</h2><p>First<h2 id="café">Two</h2><p>Second' });
    await web.open("/");
    const { text } = await web.act([{ do: "follow", name: "Jump" }]);
    expect(text).toContain("Second");
    expect(text).not.toContain("First");
    expect(web.site.requests).toHaveLength(1);
  });

  test("a control that needs scripts says so, and a button that sends nothing is a failure", async () => {
    const web = await browse({
      "/": '<div role="button">Menu</div><form method="dialog"><button>Close</button></form>',
    });
    await web.open("/");
    await expect(web.act([{ do: "click", name: "Menu" }])).rejects.toMatchObject({ code: "unsupported" });
    await expect(web.act([{ do: "click", name: "Close" }])).rejects.toThrow(/scripts|Nothing was submitted/);
  });

  test("files go up from a granted folder, and come down by link, by button and from the page itself", async () => {
    const folder = tempDir();
    for (const name of ["a.txt", "b.txt"]) writeFileSync(join(folder, name), `This is ${name}`);
    const web = await browse({
      "/": `<a href="/file">Report</a><form method="post" action="/file" enctype="multipart/form-data">
        <label>Files <input type="file" name="f" multiple></label><button>Convert</button></form>`,
      "/file": ({ method }, response) => response.setHeader("content-type", "application/pdf").end(`%PDF ${method}`),
    });
    for (const key of ["files.uploads", "files.downloads"]) await web.vault.run("config.set", { key, value: [folder] });
    await web.open("/");
    expect((await web.act([{ do: "download", name: "Report", file: "link.pdf" }])).text).toContain("saved 8 bytes");
    await web.act([
      { do: "upload", name: "Files", file: "a.txt" },
      { do: "upload", name: "Files", file: "b.txt" },
      { do: "download", name: "Convert", file: "button.pdf" },
    ]);
    const { units } = await web.act([{ do: "follow", name: "Report" }], { format: "json" });
    await web.act([{ do: "download", ref: units.find(({ role }) => role === "page")?.ref, file: "page.pdf" }]);
    expect(web.posts()).toEqual([expect.stringMatching(/This is a\.txt.*This is b\.txt/s)]);
    const saved = ["link", "button", "page"].map((name) => readFileSync(join(folder, `${name}.pdf`), "utf8"));
    expect(saved).toEqual(["%PDF GET", "%PDF POST", "%PDF GET"]);
  });

  test("an upload of the largest size leaves a history that verifies", { timeout: 60_000 }, async () => {
    const folder = tempDir();
    writeFileSync(join(folder, "scan.bin"), Buffer.alloc(50_000_000));
    const web = await browse({ "/": `<form><input type="file" name="f" aria-label="Scan"></form>` });
    await web.vault.run("config.set", { key: "files.uploads", value: [folder] });
    await web.open("/");
    expect((await web.act([{ do: "upload", name: "Scan", file: "scan.bin" }])).text).toContain("scan.bin");
  });

  test("an answer with no content leaves the page, and what was typed", async () => {
    const web = await browse({ "/": ORDER, "/order": (_, response) => response.writeHead(204).end() });
    await web.open("/");
    expect((await web.act([city, send])).text).toContain("HTTP 204");
    expect(unitNamed(await web.observe({ format: "json" }), "City").value).toBe("Lund");
  });
});

describe("a batch", () => {
  test.each([
    ["missing_target", { do: "check", name: "Nothing" }],
    ["missing_ref", { do: "check", ref: "e9999" }],
    ["unknown_option", { do: "select", name: "Size", options: ["Huge"] }],
    ["secret_unknown", { do: "fill", name: "Code", secret: "none" }],
  ] as const)("has no effect at all after %s", async (code, bad) => {
    const web = await browse({ "/": ORDER });
    const { state } = await web.open("/");
    const error = await failureOf(web.act([city, bad, send]));
    expect(error).toMatchObject({ code, retryable: false, data: { progress: "not_started", batch: { at: 1, state } } });
    expect(error.message).toContain(`state=${state}`);
    await web.act([{ do: "check", name: "Gift" }]);
    expect(unitNamed(await web.observe({ format: "json" }), "City").value ?? "").toBe("");
    expect(web.posts()).toEqual([]);
  });

  test("reports the answer that a navigation then leaves", async () => {
    const web = await browse({ "/": ORDER, "/order": '<p role="alert">Ordered.', "/last": "<p>The end" });
    await web.open("/");
    const { text } = await web.act([city, send, { do: "navigate", url: `${web.site.origin}/last` }]);
    expect(text).toMatch(/HTTP 200: Ordered\..*The end/s);
  });

  test("takes 64 actions and no more", async () => {
    const web = await browse({ "/": ORDER });
    await web.open("/");
    await web.act(Array(64).fill(city));
    await expect(web.act(Array(65).fill(city))).rejects.toMatchObject({ code: "limit_exceeded" });
  });

  test("continues with what does not depend on the failure", async () => {
    const web = await browse({ "/": ORDER });
    await web.open("/");
    const bad = { do: "select", name: "Size", options: ["Huge"] } as const;
    const error = await failureOf(web.act([bad, city, send] as never, { onFailure: "continue" }));
    const { results, state } = error.data.batch as { results: { outcome: string }[]; state: string };
    expect(results.map(({ outcome }) => outcome)).toEqual(["failed", "ok", "skipped"]);
    expect(error.message).toContain("Lund");
    expect(web.posts()).toEqual([]);

    const search = [bad, { do: "fill", name: "Query", value: "tea" }, { do: "press", name: "Query", key: "Enter" }];
    await failureOf(web.act(search as never, { onFailure: "continue", state }));
    expect(web.site.requests.at(-1)?.url).toBe("/find?q=tea");
  });

  test("keeps its edits when the form is invalid, and says which field and why", async () => {
    const web = await browse({ "/": ORDER });
    await web.open("/");
    const error = await failureOf(web.act([{ do: "check", name: "Gift" }, send]));
    expect(error.code).toBe("invalid_form");
    expect(error.message).toMatch(/"City" is required/);
    await web.act([city, send], { state: /state=(\w+)/.exec(error.message)![1] });
    expect(web.posts()).toEqual([expect.stringContaining("gift=on")]);
  });

  test("can be corrected and sent again whole after invalid_form", async () => {
    const web = await browse({ "/": ORDER });
    await web.open("/");
    await failureOf(web.act([send]));
    await web.act([city, send]);
    expect(web.posts()).toHaveLength(1);
  });

  test("cannot be blindly repeated once its POST may have arrived", async () => {
    const web = await browse({ "/": ORDER, "/order": (_, response) => response.destroy() });
    await web.open("/");
    for (const actions of [[city, send], [send]]) {
      const { state } = await web.observe();
      const error = await failureOf(web.act(actions));
      expect(error).toMatchObject({ retryable: false, data: { progress: "sent" } });
      await expect(web.act(actions, { state })).rejects.toMatchObject({ code: "stale_state" });
    }
    expect(web.posts()).toHaveLength(2);
  });

  test("can be repeated as it is after a GET that failed", async () => {
    let isDown = true;
    const web = await browse({ "/": ORDER, "/help": (_, response) => (isDown ? response.destroy() : "<p>Ask us") });
    await web.open("/");
    const batch = [city, { do: "follow", name: "Help" } as const];
    expect(await failureOf(web.act(batch))).toMatchObject({ retryable: true });
    isDown = false;
    expect((await web.act(batch)).text).toContain("Ask us");
  });
});

describe("history", () => {
  test("back and reload fetch a page afresh", async () => {
    let count = 0;
    const web = await browse({ "/": () => `<p>Visit ${++count}</p><a href="/next">Next</a>` });
    await web.open("/");
    await web.act([{ do: "follow", name: "Next" }]);
    expect((await web.act([{ do: "back" }])).text).toContain("Visit 2");
    expect((await web.act([{ do: "reload" }])).text).toContain("Visit 3");
    await expect(web.act([{ do: "back" }])).rejects.toMatchObject({ code: "no_history" });
  });

  test.each([
    ["a POST", "/order", [city, send]],
    ["a link with an anti-forgery token", "/delete", [{ do: "follow", name: "Delete" }]],
  ] as const)("neither repeats %s", async (_, path, actions) => {
    const answer = '<p>Receipt 7</p><a href="/next">Next</a>';
    const link = '<a href="/delete?sectok=0123456789abcdef0123456789abcdef">Delete</a>';
    const web = await browse({ "/": ORDER + link, [path]: answer });
    await web.open("/");
    await web.act([...actions]);
    await expect(web.act([{ do: "reload" }])).rejects.toMatchObject({ code: "not_repeatable" });
    await web.act([{ do: "follow", name: "Next" }]);
    expect((await web.act([{ do: "back" }])).text).toContain("Receipt 7");
    expect(web.site.requests.filter(({ url }) => url.startsWith(path))).toHaveLength(1);
  });

  test("a prompt refresh is followed, within a bound, and leaves no step to go back to", async () => {
    const refresh = (content: string) => `<meta http-equiv="refresh" content="${content}"><p>Waiting`;
    const web = await browse({
      "/": "<p>Home",
      "/prompt": refresh("0; url=/there"),
      "/there": "<p>Arrived",
      "/slow": refresh("30; url=/there"),
      "/self": refresh("0"),
      "/ping": refresh("0; url=/pong"),
      "/pong": refresh("0; url=/ping"),
    });
    await web.open("/");
    expect((await web.open("/prompt")).text).toContain("Arrived");
    expect((await web.act([{ do: "back" }])).text).toContain("Home");
    for (const path of ["/slow", "/self"]) expect((await web.open(path)).text).toContain("Waiting");
    await expect(web.open("/ping")).rejects.toMatchObject({ code: "limit_exceeded" });
  });
});

test("a batch that is refused whole says that nothing was started", async () => {
  const web = await browse({ "/": '<a href="/next">Next</a>' });
  await web.open("/");
  const next = { do: "follow", name: "Next" } as const;
  for (const [code, actions, fields] of [
    ["stale_state", [next], { state: "zz9" }],
    ["invalid_input", [next, { do: "follow" }], {}],
    ["limit_exceeded", Array(65).fill(next), {}],
  ] as const) {
    const error = await failureOf(web.act([...actions], fields));
    expect(error).toMatchObject({ code, data: { progress: "not_started" } });
    expect(error.message).toContain("No action was done: request not started.");
  }
  expect(web.site.requests).toHaveLength(1);
});

test("an inert control takes only the actions that work without scripts", async () => {
  const web = await browse({
    "/": "<script></script><label>Query <input></label><label>Agree <input type=checkbox></label><a href=# onclick=go()>Go</a>",
  });
  await web.open("/");
  await web.act([
    { do: "fill", name: "Query", value: "a" },
    { do: "click", name: "Agree" },
  ]);
  const { ref } = (await web.observe({ format: "json" })).units.find(({ role }) => role === "textbox")!;
  expect((await failureOf(web.act([{ do: "follow", ref }]))).message).toContain("it takes fill");
  expect((await failureOf(web.act([{ do: "press", name: "Go", key: "Enter" }]))).code).toBe("unsupported");
});
