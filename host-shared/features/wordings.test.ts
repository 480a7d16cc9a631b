import { expect, test } from "vitest";
import { memoryStore } from "../../tests/support/memory-store.ts";
import { inFolders, modulesOf } from "../../tests/support/modules.ts";
import { vaultWithService } from "../../tests/support/stub-service.ts";
import { defineErrors, errorOf } from "../base/errors/failure.ts";
import { at } from "../proof/audit/loose-json.ts";
import { accountOf } from "../proof/audit/step-account.ts";
import { describeChange, type Wording } from "../proof/audit/wording.ts";
import { WORDINGS } from "./wordings.ts";

const failure = defineErrors({ printer_jammed: ({ tray }: { tray: number }) => `Clear tray ${tray}.` });

const printing: Wording = {
  events: ({ error }, answer) =>
    error ? undefined : [{ kind: "printed", text: `${at(answer, "result", "pages")} pages`, change: true }],
  requests: { print: (detail, digest) => `Print ${at(detail, "file")} (${digest})` },
};

test("a feature words its own steps and errors, and the usual words serve for the rest", async () => {
  const history = await memoryStore().open();
  const vault = await vaultWithService(
    async ({ request }) => {
      if (at(request, "jam")) throw failure("printer_jammed", { tray: 2 });
      return { pages: 3 };
    },
    { store: { open: async () => history } },
  );
  const said = async (wordings: Wording[]) =>
    (await accountOf(history, wordings, vault.length - 1)).events.map(({ kind, text }) => `${kind} ${text}`).at(-1);

  await vault.run("network.request", {});
  expect(await said([...WORDINGS, printing])).toBe("printed 3 pages");
  expect(await said(WORDINGS)).toBe('got back {"pages":3}');
  await expect(vault.run("network.request", { jam: true })).rejects.toThrow("Clear tray 2.");
  expect(await said([printing])).toBe('failed network.request: printer_jammed "Clear tray 2."');
});

test("a feature words only the kinds of request that it names", () => {
  expect(describeChange([printing], { kind: "print", file: "a.pdf" }, "d1")).toBe("Print a.pdf (d1)");
  for (const detail of [{ kind: "fax" }, { kind: "constructor" }, null]) {
    expect(describeChange([printing], detail)).toBeUndefined();
  }
});

test("the list brings each feature's errors, and no code has two meanings", () => {
  expect(errorOf({ code: "reply_closed", data: { round: "r1", status: "stale" } }).message).toBe(
    "That cannot be done to r1: it is stale.",
  );
  for (const code of ["timeout", "reply_closed"]) expect(() => defineErrors({ [code]: () => "" })).toThrow("twice");
});

test.each(["host-node/entries/index.ts", "host-node/entries/verify.ts", "host-web/entries/index.ts"])(
  "%s starts without mail's words",
  async (entry) => {
    const { atStart } = await modulesOf(entry, { packages: "external" });
    expect(inFolders(atStart, ["host-shared/features"])).toEqual(["host-shared/features/audit.ts"]);
  },
);
