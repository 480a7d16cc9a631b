import { describe, expect, it } from "vitest";
import type { SeenRequest } from "../support/test-server.ts";
import { refusal, rig } from "./rig.ts";

const TOKEN = "t0k+en/Zq83hd71Lm==";
const ENCODED = encodeURIComponent(TOKEN);
const form = (fields: string, method = "post") =>
  `<form method=${method} action=/in>${fields}<button>Go</button></form>`;
const go = { do: "submit", name: "Go" };
const posted = (requests: SeenRequest[]) =>
  Object.fromEntries(new URLSearchParams(String(requests.findLast(({ method }) => method === "POST")?.body)));

async function site(handle: Parameters<Awaited<ReturnType<typeof rig>>["site"]>[0], allow?: "read") {
  const test = await rig();
  return { test, ...(await test.site(handle, allow)) };
}

describe("typed text", () => {
  it.each([
    ["Entry", "autocomplete=one-time-code", "493817"],
    ["Recovery code", "", "kq7m-29xw"],
    ["Entry", "id=cardNumber type=tel", "4242 4242 4242 4242"],
    ["Entry", "autocomplete=current-password", "z~Q7"],
    ["Entry", "type=password", "z~Q7"],
  ])("in the field %s %s reaches only the site, though its page repeats it", async (label, attributes, value) => {
    const field = (text: string) => form(`<label>${label} <input name=f ${attributes} value="${text}"></label>`);
    const said = value.length < 6 ? "" : value.replaceAll(" ", "");
    const { test, origin, requests } = await site(({ method }) =>
      method === "GET" ? field("") : `<p>Wrong: ${said}.</p>${field(value)}`,
    );
    await test.open(origin);
    await test.act({ do: "fill", name: label, value }, go);
    await test.act(go);
    expect(requests.slice(1).map(({ body }) => new URLSearchParams(String(body)).get("f"))).toEqual([value, value]);
    for (const text of [value, said || value]) test.expectNoTraceOf(text);
    await test.expectVerified();
  });

  it("leaves ordinary text alone", async () => {
    const text = "A cat has a token for /list?key=name&code=SUMMER2024 or /api?api_key=YOUR_KEY";
    const fields = `<label>Search <input name=q></label><label>Promo code <input name=code></label>
      <label>Password <input type=password name=pw></label>`;
    const { test, origin } = await site(() => `<p>${text}</p>${form(fields)}`);
    const query = "/?q=token&key=name&code=SW1A1AA&pageToken=a1b2c3d4e5";
    expect(await test.open(origin + query)).toContain(query);
    const fills = Object.entries({ Search: "token", "Promo code": "SAVE20", Password: "cat" });
    await test.act(...fills.map(([name, value]) => ({ do: "fill", name, value })), go);
    expect(await test.web("web.observe", {})).toContain(text);
    expect(Buffer.concat(test.store.log).toString()).toContain('"value":"SAVE20"');
  });
});

describe("what a page holds", () => {
  const PAGE = `<meta name="csrf-token" content="meta9f8e7d6c5b"><script>go("${TOKEN}", {"apiKey": "k3y-in-a-script"})</script>
    <a href="/next?a=1&amp;access_token=l1nk%2Btoken">Next</a> <a href="/copy/${ENCODED}">Copy</a>
    ${form(`<input type=hidden name=authenticity_token value="${TOKEN}"><input type=password name=p value="é&amp;x">
      <input type=number autocomplete=cc-number name=n value=4000056655665556>`)}`;

  it("is concealed, and sent as it came, after an approval and a restart", async () => {
    const { test, origin, requests } = await site(() => PAGE, "read");
    await test.open(origin);
    await test.act({ do: "follow", name: "Next" });
    await test.act({ do: "follow", name: "Copy" });
    await test.act({ do: "back" });
    const id = String((await refusal(test.act(go))).data.id);
    await test.restart();
    await test.vault.approve(id);
    await test.vault.resume(id);
    const next = "/next?a=1&access_token=l1nk%2Btoken";
    expect(requests.map(({ url }) => url)).toEqual(["/", next, `/copy/${ENCODED}`, next, "/in"]);
    expect(requests[2]!.headers.referer).toBe(origin + next);
    expect(posted(requests)).toEqual({ authenticity_token: TOKEN, p: "é&x", n: "4000056655665556" });
    for (const text of [TOKEN, "meta9f8e7d6c5b", "k3y-in-a-script", "l1nk+token", "é&x", "4000056655665556"])
      test.expectNoTraceOf(text);
    await test.expectVerified();
  });
});

describe("a URL's credentials", () => {
  it("reach the site when typed or redirected to, and stay out of a refusal", async () => {
    const { test, origin, requests } = await site(({ url }, response) =>
      url.startsWith("/go")
        ? void response.writeHead(302, { location: "/cb?api_key=fr0m-redirect#id_token=in-fragment" }).end()
        : `You asked for ${url}`,
    );
    await test.open(`${origin}/go?access_token=${ENCODED}`);
    await test.act({ do: "navigate", url: "?x=1&apiKey=sh0rt" });
    await test.act({ do: "reload" });
    await refusal(test.open("http://10.0.0.7/?password=refused-one"));
    await refusal(test.web("web.act", { state: "zz9", actions: [{ do: "navigate", url: "/?api_key=stale-one" }] }));
    expect(requests.map(({ url }) => url)).toEqual([
      `/go?access_token=${ENCODED}`,
      "/cb?api_key=fr0m-redirect",
      ...Array(2).fill("/cb?x=1&apiKey=sh0rt"),
    ]);
    for (const text of [TOKEN, "fr0m-redirect", "in-fragment", "sh0rt", "refused-one", "stale-one"])
      test.expectNoTraceOf(text);
    await test.expectVerified();
  });
});

describe("network.request", () => {
  it.each([
    [{ card: { cvc: 7319046, number: "4242424242424242" }, password: 'p"ss-w0rd', sort: { key: "name" } }],
    ["cvc=7319046&card%5Bnumber%5D=4242424242424242&password=p%22ss-w0rd&key=name"],
  ])("sends the real header and body %j on an approved retry", async (body) => {
    const { test, origin, requests } = await site(({ headers, body }) => `${headers["x-api-key"]} ${body}`, "read");
    const send = () =>
      test.request(`${origin}/?api_key=qu3ry`, { method: "POST", headers: { "X-Api-Key": TOKEN }, body });
    const id = String((await refusal(send())).data.id);
    await test.restart();
    await test.vault.approve(id);
    await send();
    expect(requests.map(({ url, headers }) => [url, headers["x-api-key"]])).toEqual([["/?api_key=qu3ry", TOKEN]]);
    const sent = String(requests[0]!.body);
    expect(typeof body === "string" ? sent : JSON.parse(sent)).toEqual(body);
    for (const text of [TOKEN, "qu3ry", "7319046", "4242424242424242", 'p"ss-w0rd']) test.expectNoTraceOf(text);
  });

  it("saves a document back with its credentials, and puts a token in a path", async () => {
    const saved = {
      password: "st0red-there",
      token: "j0b-8f3a91c2",
      note: "See https://x.test/?api_key=1n-a-link now",
    };
    const { test, origin, requests } = await site(() => JSON.stringify(saved));
    const body = JSON.parse((await test.request(origin)).body);
    await test.request(`${origin}/jobs/${body.token}`, { method: "PUT", body });
    expect([requests[1]!.url, JSON.parse(String(requests[1]!.body))]).toEqual([`/jobs/${saved.token}`, saved]);
    for (const text of [saved.password, saved.token, "1n-a-link"]) test.expectNoTraceOf(text);
  });

  it("sends back a token that it was given, but only as a credential and to that origin", async () => {
    const { test, origin, requests } = await site(
      (_, response) => void response.setHeader("x-auth-token", TOKEN).end(),
    );
    const other = await test.site(() => "other");
    const token = (await test.request(origin)).headers["x-auth-token"]!;
    await test.restart();
    for (const to of [origin, other.origin])
      await test.request(`${to}/?q=${token}&access_token=${token}`, { headers: { "x-auth-token": token } });
    expect([requests[1]!, other.requests[0]!].map(({ url, headers }) => [url, headers["x-auth-token"]])).toEqual([
      [`/?q=${token}&access_token=${ENCODED}`, TOKEN],
      [`/?q=${token}&access_token=${token}`, token],
    ]);
    test.expectNoTraceOf(TOKEN);
  });
});

describe("a stored secret", () => {
  const VALUE = "Plum-Harbour-71";
  const FIELDS = "<label>Search <input name=q></label><label>Password <input type=password name=pw></label>";
  const fill = (name: string) => ({ do: "fill", name, secret: "crm" });

  it("fills only a field of its kind, and no URL, unless it is stored for any", async () => {
    const { test, origin, requests } = await site(() => form(FIELDS, "get"));
    await test.run("secret.set", { name: "crm", origin, value: VALUE });
    await test.open(origin);
    for (const name of ["Search", "Password"])
      expect((await refusal(test.act(fill(name), go))).message).toContain(
        `secret set crm --origin ${origin} --field any`,
      );
    await test.run("secret.set", { name: "crm", origin, value: VALUE, field: "any" });
    await test.act(fill("Search"), go);
    expect(requests.map(({ url }) => url)).toEqual(["/", `/in?q=${VALUE}&pw=`]);
    test.expectNoTraceOf(VALUE);
    await test.expectVerified();
  });

  it("is not given away by an altered echo, nor once it is replaced, nor by its placeholder", async () => {
    const echoes = [VALUE, VALUE.toUpperCase(), [...VALUE].reverse().join(""), btoa(VALUE)];
    const { test, origin, requests } = await site(({ url }) =>
      url === "/" ? form(FIELDS) : `<p>${url === "/in" ? echoes.join(" ") : VALUE} <a href="?api_key=${VALUE}">Key</a>`,
    );
    await test.run("secret.set", { name: "crm", origin, value: VALUE });
    await test.open(origin);
    const [placeholder] = /__secret_crm_\w+/.exec(await test.act(fill("Password"), go))!;
    await test.request(`${origin}/old?api_key=${placeholder}`, { headers: { "x-api-key": placeholder } });
    expect(JSON.stringify([requests[2]!.url, requests[2]!.headers])).not.toContain(VALUE);
    await test.run("secret.set", { name: "crm", origin, value: "another-value-9" });
    await test.run("secret.remove", { name: "crm" });
    await test.restart();
    await test.open(`${origin}/old`);
    for (const text of echoes) test.expectNoTraceOf(text);
  });
});
