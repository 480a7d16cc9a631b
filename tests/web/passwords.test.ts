import { describe, expect, test } from "vitest";
import { browse, failureOf } from "./browse.ts";

const PASSWORD = "c0rrect-h0rse&<staple>";
const LOGIN = `<form method="post" action="/login"><label>User <input name="user"></label>
  <label>Password <input type="password" name="pw"></label><button>Log in</button></form><a href="/">Again</a>`;
const user = { do: "fill", name: "User", value: "ada" } as const;
const password = { do: "fill", name: "Password", value: PASSWORD } as const;
const logIn = { do: "submit", name: "Log in" } as const;
/** What every encoding of it leaves alone. */
const TELLTALE = "h0rse";

describe("a typed password", () => {
  test("reaches the server and nothing else, though the page echoes it", async () => {
    const echo = `<p>Wrong: ${PASSWORD.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")}`;
    const web = await browse({ "/": LOGIN, "/login": echo });
    await web.open("/");
    const replies = [await web.act([user, password]), await web.observe(), await web.act([logIn])];
    expect(web.posts()).toEqual([`user=ada&pw=${encodeURIComponent(PASSWORD)}`]);
    expect(JSON.stringify(replies) + web.recorded()).not.toContain(TELLTALE);
    expect(web.recorded()).toContain('"value":"ada"');
  });

  test.each<[string, (state: string) => unknown]>([
    ["a stale state", () => ({ state: "zz9", actions: [password] })],
    ["another session", (state) => ({ state, session: "other", actions: [password] })],
    ["an unknown name", (state) => ({ state, actions: [{ ...password, name: "Passwort" }] })],
    ["an unknown ref", (state) => ({ state, actions: [{ do: "fill", ref: "e999", value: PASSWORD }] })],
    [
      "a field of the next page",
      (state) => ({
        state,
        actions: [{ do: "follow", name: "Again" }, password, { ...password, name: "Passwort" }],
      }),
    ],
    ["replace", (state) => ({ state, actions: [{ do: "replace", name: "Password", old: PASSWORD, new: PASSWORD }] })],
    ["a key", (state) => ({ state, actions: [{ do: "press", name: "Password", key: PASSWORD }] })],
    ["an unknown verb", (state) => ({ state, actions: [{ ...password, do: "type" }] })],
    ["an unknown field", (state) => ({ state, actions: [{ do: "fill", name: "Password", text: PASSWORD }] })],
    ["a nested value", (state) => ({ state, actions: [{ ...password, value: { text: [PASSWORD] } }] })],
    ["actions as text", (state) => ({ state, actions: JSON.stringify([password]) })],
    ["an action alone", (state) => ({ state, ...password })],
    ["too many actions", (state) => ({ state, actions: Array(65).fill(password) })],
    ["a bare list", () => [password]],
  ])("stays out of the log with %s", async (_, payload) => {
    const web = await browse({ "/": LOGIN });
    const error = await failureOf(web.call("web.act", payload((await web.open("/")).state)));
    expect(error.receipt).toBeDefined();
    expect(error.message + web.recorded()).not.toContain(TELLTALE);
  });

  test("cannot be sent elsewhere by its handle", async () => {
    const web = await browse({ "/": LOGIN });
    await web.open("/");
    await web.act([password]);
    const [, secret] = /"secret":"([^"]+)"/.exec(web.recorded())!;
    await failureOf(web.act([{ do: "fill", name: "User", secret }, logIn]));
    expect(web.posts()).toEqual([]);
  });

  test("is sent once under an idempotency key", async () => {
    const web = await browse({ "/": LOGIN });
    const payload = { state: (await web.open("/")).state, actions: [user, password, logIn] };
    const first = await web.call("web.act", payload, { idempotencyKey: "k" });
    expect(await web.call("web.act", payload, { idempotencyKey: "k" })).toEqual(first);
    expect(web.posts()).toHaveLength(1);
  });
});

describe("credentials in a URL", () => {
  test.each([
    ["http://ada:c0rrect%40h0rse@HOST/", "ada:c0rrect@h0rse"],
    ["http:\\\\ada:c0rrect@h0rse@HOST/", "ada:c0rrect@h0rse"],
    [" HTTP://t0ken-h0rse@HOST/", "t0ken-h0rse:"],
  ])("%s become Basic authentication, and stay out of the log", async (url, sent) => {
    const web = await browse({});
    const reply = await web.call("web.open", { url: url.replace("HOST", new URL(web.site.origin).host) });
    expect(web.site.requests[0]?.headers.authorization).toBe(`Basic ${btoa(sent)}`);
    expect(reply.text + web.recorded()).not.toContain(TELLTALE);
  });

  test.each(["ftp://ada:h0rse@HOST/", "ada:h0rse@HOST/", "http://ada:h0rse/x@HOST/", "http://ada:h0rse@[HOST"])(
    "stay out of the log when %s is refused",
    async (url) => {
      const web = await browse({});
      const error = await failureOf(web.call("web.open", { url: url.replace("HOST", new URL(web.site.origin).host) }));
      expect(error.code).toBe("invalid_input");
      expect(error.message + web.recorded()).not.toContain(TELLTALE);
    },
  );
});
