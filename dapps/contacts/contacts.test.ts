import { expect, test } from "vitest";
import { allPages, memoryVault } from "../../tests/support/memory-vault.ts";

async function addressBook(names = ["Alice", "Alice Ng", "Bob Ng", "Zoë Smith-Jones"]) {
  const vault = await memoryVault();
  await Promise.all(names.map((name) => vault.run("contacts.add", { name })));
  const resolve = (name: string) =>
    vault.run<any>("contacts.resolve", { name }).then(
      ({ result }) => result.name,
      ({ code }) => code,
    );
  return { vault, resolve };
}

test("a name resolves only to the one contact that it can mean", async () => {
  const { resolve } = await addressBook();
  const expected = {
    " ALICE ": "Alice",
    "ng alice": "Alice Ng",
    bob: "Bob Ng",
    zoe: "Zoë Smith-Jones",
    Jones: "Zoë Smith-Jones",
    Ng: "contacts.ambiguous",
    Bo: "contacts.not_found",
    "Bob Smith": "contacts.not_found",
    "-": "contacts.not_found",
  };
  expect(await Promise.all(Object.keys(expected).map(resolve))).toEqual(Object.values(expected));
});

test("a contact is not overwritten, keeps what an update leaves out, and leaves nothing when removed", async () => {
  const { vault, resolve } = await addressBook();
  await expect(vault.run("contacts.add", { name: "bob ng" })).rejects.toMatchObject({ code: "contacts.exists" });
  await vault.run("contacts.update", { name: "bob ng", email: "bob@example.org" });
  const { result } = await vault.run("contacts.update", { name: "Bob Ng", phone: "1" });
  expect(result).toEqual({ name: "Bob Ng", account: "Bob Ng", email: "bob@example.org", phone: "1" });
  await vault.run("contacts.remove", { name: "Bob Ng" });
  expect([await resolve("bob"), await resolve("Ng")]).toEqual(["contacts.not_found", "Alice Ng"]);
});

test("many contacts with a word in common are listed and resolved", async () => {
  const { vault, resolve } = await addressBook(Array.from({ length: 510 }, (_, n) => `Team ${n}`));
  expect([await resolve("team"), await resolve("Team, 99")]).toEqual(["contacts.ambiguous", "Team 99"]);
  expect((await allPages(vault, "contacts.list", "contacts", { limit: 200 })).flat()).toHaveLength(510);
});
