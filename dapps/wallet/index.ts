import type { Context, Intent, Json, Storage } from "counterfoil/dapp";
import { fold } from "../shared/fold.ts";
import { newestFirst, nextId, type PageRequest, readPage } from "../shared/paging.ts";
import { refusal } from "../shared/refusal.ts";

type Holding = { account: string; balance: number };
type Amount = { amount: number; memo?: string };

/** A mint comes from no account, and a burn goes to none. */
type Transfer = Amount & { kind: "send" | "mint" | "burn"; from: string | null; to: string | null };

type Payloads = {
  "wallet.balance": { account?: string };
  "wallet.send": Amount & { to: string };
  "wallet.mint": Amount & { to?: string };
  "wallet.burn": Amount & { from?: string };
  "wallet.accounts": PageRequest;
  "wallet.history": PageRequest;
};

/** The vault's own account. */
const OWN = "me";

export async function run({ action, payload }: Intent<Payloads>, { storage }: Context): Promise<Json> {
  switch (action) {
    case "wallet.balance": {
      const account = fold(payload.account ?? OWN);
      return { account, balance: await balanceOf(storage, account), supply: await supplyOf(storage) };
    }
    case "wallet.send":
      return transfer(storage, { ...payload, kind: "send", from: OWN, to: fold(payload.to) });
    case "wallet.mint":
      return transfer(storage, { ...payload, kind: "mint", from: null, to: fold(payload.to ?? OWN) });
    case "wallet.burn":
      return transfer(storage, { ...payload, kind: "burn", from: fold(payload.from ?? OWN), to: null });
    case "wallet.accounts": {
      const { items, more } = await readPage<Holding>(storage, "account/", payload);
      return { accounts: items, supply: await supplyOf(storage), ...more };
    }
    case "wallet.history": {
      const { items, more } = await readPage<Json>(storage, "transfer/", payload);
      return { transfers: items, ...more };
    }
  }
}

/** The only writer of balances. Each side moves by the same amount, so they always sum to the supply. */
async function transfer(storage: Storage, given: Transfer): Promise<Json> {
  const { from, to, amount } = given;
  if (from === to) throw refusal("same_account", `${OWN} is this wallet's own account. Name another to send to.`);
  await (from === null ? changeSupply(storage, amount) : changeBalance(storage, from, -amount));
  await (to === null ? changeSupply(storage, -amount) : changeBalance(storage, to, amount));

  const record = { memo: "", ...given, id: await nextId(storage), time: Date.now() };
  await storage.write(`transfer/${newestFirst(record.id)}`, record);
  return { ...record, balance: await balanceOf(storage, from ?? to ?? OWN), supply: await supplyOf(storage) };
}

async function balanceOf(storage: Storage, account: string): Promise<number> {
  return (await storage.read<Holding>(`account/${account}`))?.balance ?? 0;
}

async function supplyOf(storage: Storage): Promise<number> {
  return (await storage.read<number>("supply")) ?? 0;
}

async function changeBalance(storage: Storage, account: string, by: number): Promise<void> {
  const before = await balanceOf(storage, account);
  const balance = before + by;
  if (balance < 0) {
    const message = `The account ${account} holds ${before}, which is less than ${-by}.`;
    throw refusal("insufficient_funds", message, { account, balance: before, amount: -by });
  }
  const key = `account/${account}`;
  await (balance === 0 ? storage.delete(key) : storage.write(key, { account, balance }));
}

async function changeSupply(storage: Storage, by: number): Promise<void> {
  const supply = (await supplyOf(storage)) + by;
  if (!Number.isSafeInteger(supply)) throw refusal("supply_full", `The supply cannot pass ${Number.MAX_SAFE_INTEGER}.`);
  await storage.write("supply", supply);
}
