import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openVault, type Vault, verify } from "../../host-node/entries/index.ts";
import type { Action } from "../../host-shared/web/actions/requests.ts";
import { cliOn } from "../support/cli.ts";
import { mcpOn } from "../support/mcp.ts";
import { filesOfVault, placesHolding } from "../support/secret-search.ts";
import { tempDir } from "../support/temp.ts";

type Fields = Record<string, unknown>;

/** An agent on MCP, over a fresh vault that may read and submit to an origin. `prepare` acts as its operator. */
export async function agentAt(origin: string, prepare?: (vault: Vault) => Promise<unknown>) {
  const cli = cliOn();
  const vault = await openVault({ path: cli.vault });
  await vault.allow(origin, { submit: true });
  await prepare?.(vault);
  await vault.close();
  const mcp = await mcpOn(cli.vault);

  const replies: string[] = [];
  let state = "";
  async function call(tool: string, fields: Fields) {
    const reply = await mcp.call(tool, fields);
    replies.push(reply.text);
    state = reply.state ?? state;
    return reply;
  }
  async function succeed(tool: string, fields: Fields) {
    const { isError, text } = await call(tool, fields);
    expect(isError, text).toBe(false);
    return text;
  }
  return {
    call,
    open: (path: string, fields?: Fields) => succeed("web_open", { url: origin + path, ...fields }),
    act: (actions: Action[], fields?: Fields) => succeed("web_act", { state, actions, ...fields }),

    /** Checks that the vault verifies at all three levels, and that no file of it, export or reply holds those texts. */
    async audit(...secrets: string[]) {
      await cli.stop();
      const { ok, failure, levels } = await verify(cli.vault);
      expect({ ok, failure }).toEqual({ ok: true });
      expect(levels.replay.unchecked).toEqual({});
      expect(levels.rederivation).toEqual({ passed: replies.length, failed: 0, unchecked: {} });

      const exported = join(tempDir(), "audit.cfx");
      const reopened = await openVault({ path: cli.vault });
      await reopened.export(exported);
      await reopened.close();
      const places = [...replies, ...filesOfVault(cli.vault), readFileSync(exported)];
      for (const secret of secrets) expect(placesHolding(secret, places).length, secret).toBe(0);
    },
  };
}
