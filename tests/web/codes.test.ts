import { expect, test } from "vitest";
import { browse } from "./browse.ts";

test("a numeric field that is called only Code is concealed, and a product's code is not", async () => {
  const web = await browse({
    "/": `<form method="post"><label>Code <input name="code" inputmode="numeric"></label>
      <label>Product code <input name="item" inputmode="numeric"></label><button>Go</button></form>`,
  });
  await web.open("/");
  await web.act([
    { do: "fill", name: "Code", value: "602 214" },
    { do: "fill", name: "Product code", value: "314 159" },
    { do: "submit", name: "Go" },
  ]);
  expect(web.posts()).toEqual(["code=602+214&item=314+159"]);
  expect(web.recorded()).not.toMatch(/602.214/);
  expect(web.recorded()).toContain("314 159");
});

test("codes and cards in a JSON answer are concealed, and their neighbours stay", async () => {
  const secret = { recovery_codes: ["aaaa-11111", "bbbb-22222"], card_number: "4242424242424242", otp: "918273" };
  const plain = { code: "E404", zip_code: "10115", number: "4000056655665556", verification_code: "Enter 6 digits" };
  const web = await browse({
    "/api": (_, response) =>
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ ...secret, plain })),
  });
  await web.open("/api");
  const { result } = await web.vault.run<{ body: string }>("network.request", { url: `${web.site.origin}/api` });
  expect(JSON.parse(result.body).plain).toEqual(plain);
  for (const value of Object.values(secret).flat()) expect(web.recorded()).not.toContain(value);
});
