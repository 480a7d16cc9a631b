import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { tempDir } from "./temp.ts";

/** A vault in a folder, with the browser engine on, and its web calls. It closes when the test ends. */
export async function browserVault(path = join(tempDir(), "vault")) {
  const vault = await openVault({ path });
  onTestFinished(() => vault.close());
  await vault.run("config.set", { key: "web.browser", value: "auto" });
  const call = async (action: string, payload: object) => (await vault.run<any>(action, payload)).result.text as string;
  return {
    vault,
    path,
    open: (url: string, more = {}) => call("web.open", { url, engine: "browser", ...more }),
    act: (...actions: object[]) => call("web.act", { state: "latest", actions }),
    observe: () => call("web.observe", {}),
  };
}

/** The error with which a call fails. */
export const errorOf = (call: Promise<unknown>): Promise<any> =>
  call.then(
    (value) => Promise.reject(new Error(`It did not fail: ${JSON.stringify(value)}`)),
    (error) => error,
  );
