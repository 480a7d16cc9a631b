import fc from "fast-check";
import { expect, test } from "vitest";
import { allPages, memoryVault } from "../../tests/support/memory-vault.ts";
import { replayAll } from "../../tests/support/replay-all.ts";

test("minting and burning each need their own grant, and sending can be revoked", async () => {
  const vault = await memoryVault();
  await expect(vault.run("wallet.mint", { amount: 5 })).rejects.toThrow("counterfoil grant wallet wallet.mint");
  await vault.grant("wallet", ["wallet.mint"]);
  await vault.run("wallet.mint", { amount: 5 });
  await expect(vault.run("wallet.burn", { amount: 1 })).rejects.toMatchObject({ code: "permission_required" });
  expect((await vault.run("wallet.send", { to: "Alice", amount: 2 })).result).toMatchObject({ balance: 3, supply: 5 });
  await vault.revoke("wallet", ["wallet.send"]);
  await expect(vault.run("wallet.send", { to: "Alice", amount: 2 })).rejects.toMatchObject({
    code: "permission_required",
  });
  expect((await vault.run("wallet.balance", { account: "ALICE" })).result).toEqual({
    account: "alice",
    balance: 2,
    supply: 5,
  });
});

const operation = fc.record({
  kind: fc.constantFrom("send", "mint", "burn"),
  account: fc.constantFrom("me", "ME", "alice", "Alice", "__proto__"),
  amount: fc.oneof(
    fc.integer({ min: -2, max: 30 }),
    fc.integer({ min: 1, max: 9 }),
    fc.constant(Number.MAX_SAFE_INTEGER - 20),
  ),
});

test("balances match a simple model and sum to the supply, whatever overlaps", () =>
  fc.assert(
    fc.asyncProperty(fc.array(operation, { minLength: 20, maxLength: 40 }), async (operations) => {
      const vault = await memoryVault();
      await vault.grant("wallet");
      const steps = await Promise.allSettled(
        operations.map(({ kind, account, amount }) =>
          vault.run(`wallet.${kind}`, { amount, [kind === "burn" ? "from" : "to"]: account }),
        ),
      );

      const model = new Map<string, number>();
      const total = () => [...model.values()].reduce((sum, balance) => sum + balance, 0);
      const allowed = operations.map(({ kind, account, amount }) => {
        const name = account.toLowerCase();
        const [from, to] = { send: ["me", name], mint: [undefined, name], burn: [name, undefined] }[kind];
        const available = from ? (model.get(from) ?? 0) : Number.MAX_SAFE_INTEGER - total();
        if (amount < 1 || amount > available || from === to) return false;
        if (from) model.set(from, available - amount);
        if (to) model.set(to, (model.get(to) ?? 0) + amount);
        return true;
      });

      expect(steps.map(({ status }) => status === "fulfilled")).toEqual(allowed);
      const { accounts, supply } = (await vault.run<any>("wallet.accounts")).result;
      const held = [...model].filter(([, balance]) => balance > 0);
      expect(new Map(accounts.map(({ account, balance }: any) => [account, balance]))).toEqual(new Map(held));
      expect(supply).toBe(total());
      const history = await allPages(vault, "wallet.history", "transfers", { limit: 7 });
      expect(history.flat().reverse()).toMatchObject(
        operations.filter((_, n) => allowed[n]).map(({ kind, amount }) => ({ kind, amount })),
      );
      expect(await replayAll(vault)).toEqual([]);
    }),
    { numRuns: 12 },
  ));
