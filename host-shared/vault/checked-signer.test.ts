import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { verify } from "../../host-node/ports/history/open-history.ts";
import { nodePlatform } from "../../host-node/ports/system/platform.ts";
import { signerFromKey } from "../../host-node/ports/system/signer.ts";
import { tally } from "../../tests/support/tally.ts";
import { tempDir } from "../../tests/support/temp.ts";
import type { Signer } from "../base/ports.ts";
import { checkedSigner } from "./checked-signer.ts";

const key = signerFromKey("11".repeat(32));
const FAULTS: Record<string, Signer["sign"]> = {
  rejects: () => Promise.reject(new Error("hunter2")),
  "uses another key": signerFromKey("22".repeat(32)).sign,
  "signs something else": (message) => key.sign(message.fill(0)),
  "returns too little": () => new Uint8Array(63),
  "returns nothing": () => undefined as never,
};

/** Answers out of order, and goes wrong once. */
function kms(fault: Signer["sign"], atCall: number): Signer {
  let calls = 0;
  return {
    publicKey: key.publicKey,
    sign: (message) => sleep(++calls % 7, calls).then((call) => (call === atCall ? fault : key.sign)(message)),
  };
}

test.each(Object.entries(FAULTS))("a signer that %s loses nothing acknowledged", async (_, fault) => {
  const path = tempDir();
  const vault = await openVault({ path, signer: kms(fault, 60) });
  await vault.install(tally, { grant: true });
  let acknowledged = 0;
  const addUntilRefused = async () => {
    for (; ; acknowledged++) await vault.run("tally.add", { key: "a", by: 1 });
  };
  for (const error of await Promise.all(Array.from({ length: 20 }, () => addUntilRefused().catch((error) => error)))) {
    expect(error).toMatchObject({ code: "safe_mode", cause: { code: "signer_failed" } });
    expect(error.message).toMatch(/open it again/);
    expect(error.message).not.toContain("hunter2");
  }
  await vault.close();
  expect((await verify(path, { key: key.publicKey })).ok).toBe(true);

  const reopened = await openVault({ path, signer: key });
  expect(acknowledged).toBeGreaterThan(0);
  expect((await reopened.run("tally.add", { key: "a", by: 0 })).result).toEqual({ total: acknowledged });
  await reopened.close();
});

test("a wrong key writes no genesis, and leaves the folder free", async () => {
  const path = tempDir();
  await expect(openVault({ path, signer: kms(FAULTS["uses another key"]!, 1) })).rejects.toThrow(/signature by/);
  const vault = await openVault({ path });
  expect((await vault.verify()).ok).toBe(true);
  await vault.close();
});

test("a signer that never answers is given up on", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const signing = checkedSigner({ ...key, sign: () => new Promise(() => {}) }, nodePlatform).sign(new Uint8Array(32));
  await Promise.all([expect(signing).rejects.toThrow(/took longer/), vi.runAllTimersAsync()]);
});

test.each<any>([{ publicKey: key.publicKey }, { ...key, publicKey: "MCowBQYDK2Vw" }])("%j is no signer", (signer) => {
  expect(() => checkedSigner(signer, nodePlatform)).toThrow(/64 hex digits/);
});
