import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { browse, failureOf } from "../web/browse.ts";
import { openShop } from "./shop.ts";

const keyed = { idempotencyKey: "k" };
const FORM = `<form method="post" action="/save"><label>Sum <input name="sum"></label>
  <label>Password <input type="password" name="pw"></label><button>Save</button></form>`;
const save = { do: "submit", name: "Save" };

test("no page and a missing secret leave the key free, and a send uses it up", async () => {
  const web = await browse({ "/": FORM });
  const payload = { state: "latest", actions: [{ do: "fill", name: "Password", secret: "site" }, save] };
  const act = () => web.call("web.act", payload, keyed);
  expect((await failureOf(act())).code).toBe("no_page");
  await web.open("/");
  expect((await failureOf(act())).code).toBe("secret_unknown");
  await web.vault.run("secret.set", { name: "site", origin: web.site.origin, value: "c0rrect-h0rse" });
  expect(await act()).toEqual(await act());
  expect(web.posts()).toEqual(["sum=&pw=c0rrect-h0rse"]);
});

test("a POST that found no server leaves the key free, and one that was cut off does not", async () => {
  const rig = await openShop("return (await post(1)).status");
  await rig.vault.allow(rig.site.origin, { submit: true });
  await rig.site.stop();
  expect(await rig.run(keyed)).toMatchObject({ code: "network_error", data: { progress: "not_started" } });

  let arrivals = 0;
  const server = createServer(({ socket }) => socket.destroy(void arrivals++));
  onTestFinished(() => void server.close());
  await once(server.listen(Number(new URL(rig.site.origin).port), "127.0.0.1"), "listening");
  const cut = await rig.run(keyed);
  expect([cut.data.progress, (await rig.run(keyed)).receipt, arrivals]).toEqual(["sent", cut.receipt, 1]);
});

test("a deadline that passes before sending leaves the key free, and a dApp's own refusal does not", async () => {
  const rig = await openShop(`if (await read("closed")) throw new Error("Closed");
    for (let i = 0; i < 20; i++) await ctx.call("price", {});
    await charge(1);`);
  expect((await rig.run({ ...keyed, deadlineMs: 1 })).code).toBe("timeout");
  await rig.run(keyed);
  expect(rig.charges).toHaveLength(1);

  await rig.set({ closed: true });
  const refused = await rig.run({ idempotencyKey: "other" });
  await rig.set({ closed: false });
  expect((await rig.run({ idempotencyKey: "other" })).receipt).toEqual(refused.receipt);
});
