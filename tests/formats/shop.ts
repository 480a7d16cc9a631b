// The site that the frozen vaults worked, and the way to open one of them.

import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { text } from "node:stream/consumers";
import { openVault } from "../../host-node/app/library/open-vault.ts";

export const SHOP = "http://shop.example";
export const PASSWORD = "frozen-password";
export const COOKIE = "session=8f14e45fceea167a";

const PAGE = `<title>Shop</title><h1>Copper kettle</h1><form method=post action=/order>
<label>Quantity <input name=quantity value=1></label><label>Password <input type=password name=password></label>
<button>Order</button></form>`;

/** Opens a vault whose every connection reaches a shop on loopback, at a time when its approvals have not lapsed. */
export async function openAtShop(path: string) {
  const orders: { body: string; cookie?: string }[] = [];
  const server = createServer(async (request, response) => {
    response.setHeader("content-type", "text/html");
    if (request.method === "GET") return void response.setHeader("set-cookie", COOKIE).end(PAGE);
    orders.push({ body: await text(request), cookie: request.headers.cookie });
    response.end("<title>Shop</title><p role=alert>Ordered.");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const vault = await openVault({
    path,
    clock: () => Date.UTC(2027, 0, 1),
    network: {
      resolve: async () => ["127.0.0.1"],
      dial: () => connect((server.address() as AddressInfo).port, "127.0.0.1"),
    },
  });
  return { vault, orders, close: () => vault.close().finally(() => server.close().closeAllConnections()) };
}
