import { onTestFinished } from "vitest";
import { startConsole } from "../../host-node/app/console/server.ts";
import { cliOn, daemonClient } from "../support/cli.ts";
import { testServer } from "../support/test-server.ts";

const FORM = `<title>Edit user</title><form method=post action=/users/7>
  <label>Name <input name=name value=Ada></label><label>Team <input name=team value=Support></label><button>Save</button></form>`;

/** A console on a fresh vault, with an operator and an agent who call its daemon. */
export async function consoleRig(decider: string | null = "tester") {
  const cli = cliOn();
  const client = daemonClient(cli.vault);
  const running = await startConsole({ vault: cli.vault, client, decider: decider ?? undefined });
  onTestFinished(running.close);
  const scout = daemonClient(cli.vault, { agent: { name: "scout", pack: "standard" } });
  const operator = (entry: string, input: any = {}): Promise<any> => client.call({ entry, input });
  const agent = (entry: string, input: any = {}): Promise<any> => scout.call({ entry, input });

  /** The agent edits a form on a site of its own, and asks to send it. */
  async function askToPost(team = "Admins") {
    const site = await testServer(({ method }) => (method === "GET" ? FORM : "<title>Saved</title>"));
    await operator("origin.allow", { origin: site.origin });
    const { data } = await agent("web.open", { url: site.origin, format: "json" });
    const actions = [
      { do: "fill", name: "Team", value: team },
      { do: "submit", name: "Save" },
    ];
    const { error } = await agent("web.act", { state: data.state, actions });
    if (error?.code !== "approval_required") throw new Error(`No approval was asked for: ${error?.message}`);
    return { id: error.data.id as string, posts: () => site.requests.filter(({ method }) => method === "POST") };
  }

  return { ...running, cli, operator, agent, askToPost };
}
