// A customer's plug-in for service.ts. It keeps its own count, and asks its host for prices and payments.

import type { Context, Intent } from "counterfoil/dapp";

type Payloads = { "checkout.buy": { item: string; quantity: number } };

export async function run({ payload: { item, quantity } }: Intent<Payloads>, ctx: Context) {
  const order = ((await ctx.storage.read<number>("orders")) ?? 0) + 1;
  const full = quantity * (await ctx.call<number>("price", { item }));
  const cents = order % 3 === 0 ? Math.floor(full / 2) : full;

  await ctx.call("charge", { cents });
  await ctx.storage.write("orders", order);
  return { order, cents };
}
