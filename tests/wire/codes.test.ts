import { describe, expect, it } from "vitest";
import { rig } from "./rig.ts";

describe("a code or a card as a JSON number", () => {
  async function api(answer?: string) {
    const test = await rig();
    const site = await test.site(
      ({ body }, response) => void response.setHeader("content-type", "application/json").end(answer ?? body),
    );
    return { test, ...site };
  }

  it.each([
    ["/", '{"otp":493817}', "493817"],
    ["/", '{"backup_codes":[49381726, 90817263]}', "90817263"],
    ["/", '{"card":{"number":4242424242424242}}', "4242424242424242"],
    ["/", '{"pan":6205500000000000004}', "6205500000000000004"],
    ["/2fa/verify", '{"code":493817}', "493817"],
    ["/mfa", '{"code":"493817"}', "493817"],
  ])("is sent to %s as %s, and its echo is still JSON", async (path, body, secret) => {
    const { test, origin, requests } = await api();
    const reply = await test.request(origin + path, { method: "POST", body });
    expect(String(requests[0]!.body)).toBe(body);
    expect(Object.keys(JSON.parse(reply.body))).toEqual(Object.keys(JSON.parse(body)));
    test.expectNoTraceOf(secret);
  });

  it("is concealed in an answer, and saved back as the number that it was", async () => {
    const saved = {
      totp: 493817,
      passcode: 771204,
      recoveryCodes: [49381726, 90817263],
      card: { brand: "visa", number: 4242424242424242 },
      card_no: 4000056655665556,
      sms_code: "49381726",
    };
    const { test, origin, requests } = await api(JSON.stringify(saved, null, 1));
    const body = JSON.parse((await test.request(origin)).body);
    await test.request(origin, { method: "PUT", body });
    expect(JSON.parse(String(requests[1]!.body))).toEqual(saved);
    for (const secret of JSON.stringify(saved).match(/\d+/g)!) test.expectNoTraceOf(secret);
  });

  it("leaves other numbers alone", async () => {
    const body = '{"code":100234,"status_code":404,"access_code":403,"zip_code":94107,"order_no":20240117,"card":1234}';
    const { test, origin } = await api(body);
    expect((await test.request(`${origin}/orders`, { method: "POST", body: { code: 550912 } })).body).toBe(body);
    expect(Buffer.concat(test.store.log).toString()).toContain("550912");
  });
});

describe("recovery codes that a page prints", () => {
  const items = (codes: string[]) => codes.map((code) => `<li><code>${code}</code></li>`).join("");
  it.each<[string, string[], (codes: string[]) => string]>([
    ["an id", ["a3f9c-07be1", "deadb-cafef"], (codes) => `<ul id="recovery-codes">${items(codes)}</ul>`],
    [
      "a class",
      ["4938 1726", "9081 7263"],
      (codes) => `<div class="box backupCodes"><div>Save</div><pre>1. ${codes.join("\n2. ")}</pre></div>`,
    ],
    ["a label", ["49381726", "90817263"], (codes) => `<ol aria-label="Backup codes">${items(codes)}</ol>`],
    [
      "a heading",
      ["x7kq2mzp", "qwmzkrtb"],
      (codes) => `<h2>Your <em>recovery codes</em></h2><p>Keep them.</p><h3>Unused</h3><p>${codes.join("<br>")}</p>`,
    ],
    ["a term", ["KQ7M-29XW-PL4D"], ([code]) => `<dl><dt>Recovery code</dt><dd>${code}</dd></dl>`],
    ["a sentence", ["kq7m-29xw"], ([code]) => `<p>Your recovery code is ${code}.</p>`],
  ])("are concealed under %s, with their copies", async (_, codes, markup) => {
    const test = await rig();
    const { origin } = await test.site(
      () =>
        `${markup(codes)}<button data-copy="${codes[0]}">Download</button><h2>Account</h2><p>AC-20240117</p><p>77120455</p>`,
    );
    const page = await test.open(origin);
    for (const text of ["Download", "AC-20240117", "77120455"]) expect(page).toContain(text);
    for (const code of codes) test.expectNoTraceOf(code);
    await test.expectVerified();
  });

  it("leave a help page and a settings page alone", async () => {
    const html = `<a href="/recovery-codes"><span>Recovery codes</span></a><p>20240117</p>
      <h2 id="recovery-codes">Recovery codes</h2><p>Use two-factor sign-in on Windows11, as in RFC6238, with base64url.</p>
      <ul><li>2024-01-15</li><li>Download</li><li>1Password</li><li>self-service</li><li>help2024@example.org</li></ul>
      <p>Call 0800 1234 5678 about ticket 48151623.</p><script>\nbuild20240117\n</script>`;
    const test = await rig();
    const { origin } = await test.site(() => html);
    expect((await test.request(origin)).body).toBe(html);
  });
});
