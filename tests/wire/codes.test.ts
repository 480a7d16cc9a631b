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
