import { expect, test } from "vitest";
import { allPages, memoryVault } from "../../tests/support/memory-vault.ts";

test("a note is added, edited, found and deleted, and its id is not used again", async () => {
  const vault = await memoryVault();
  const { result, entry } = await vault.run("notes.add", { text: "Buy stamps" });
  expect(result).toEqual({ id: 1, text: "Buy stamps", time: entry.input.time });
  await vault.run("notes.edit", { id: 1, text: "Buy ten STAMPS" });
  expect((await vault.run("notes.get", { id: 1 })).result).toMatchObject({ text: "Buy ten STAMPS" });
  expect((await vault.run("notes.search", { query: "stamps  buy" })).result).toMatchObject({ notes: [{ id: 1 }] });
  await vault.run("notes.delete", { id: 1 });
  await expect(vault.run("notes.get", { id: 1 })).rejects.toMatchObject({ code: "notes.not_found" });
  await expect(vault.run("notes.add", { text: " " })).rejects.toMatchObject({ code: "invalid_input" });
  expect((await vault.run("notes.add", { text: "Again" })).result).toMatchObject({ id: 2 });
});

test("pages hold every note once, newest first, and the last has no cursor", async () => {
  const vault = await memoryVault();
  await Promise.all(Array.from({ length: 64 }, (_, n) => vault.run("notes.add", { text: `n${n}` })));
  const pages = await allPages(vault, "notes.list", "notes", { limit: 32 });
  expect(pages.map((page) => page.length)).toEqual([32, 32]);
  expect(pages.flat().map(({ id }) => id)).toEqual(Array.from({ length: 64 }, (_, n) => 64 - n));
});

test("the largest notes can be listed and searched", async () => {
  const vault = await memoryVault();
  await vault.run("notes.add", { text: "needle" });
  for (const text of ["😀", "\u0001", "ﷺ", "a "]) {
    await Promise.all(
      Array.from({ length: 22 }, () => vault.run("notes.add", { text: text.repeat(10_000 / [...text].length) })),
    );
  }
  expect((await allPages(vault, "notes.list", "notes", { limit: 200 })).flat()).toHaveLength(89);
  expect((await allPages(vault, "notes.search", "notes", { query: "needle" })).flat()).toMatchObject([{ id: 1 }]);
});
