import type { JsonObject } from "../../../host-shared/base/values/json.ts";
import { printable } from "../../../host-shared/base/values/printable.ts";
import { type DomChild, fill, h } from "../../ui/dom.ts";
import { emptyNotice, failureNotice, until } from "./notices.ts";
import type { ConsoleSession } from "./session.ts";

type DApp = { dappId: string; name: string; version: string; builtIn: boolean; granted: string[]; ungranted: string[] };
type AgentGrant = { agent: string; granted: string[] };
type Allowance = { origin: string; submit?: boolean; path?: string; agent?: string; expires?: number };

/** Who may do what: allowed origins, and what each agent and dApp is granted. */
export class Access {
  readonly element: HTMLElement;
  readonly #session: ConsoleSession;
  readonly #problem = h("div", { class: "outcome" });
  readonly #origins = h("div", { class: "rows" });
  readonly #agents = h("div", { class: "rows" });
  readonly #dapps = h("div", { class: "rows" });
  #shown = "";

  constructor(session: ConsoleSession) {
    this.#session = session;
    const card = (title: string, ...body: DomChild[]): HTMLElement =>
      h("section", { class: "card access" }, h("h3", {}, title), body);
    const origins = card("Allowed origins", this.#origins, this.#allowForm());
    this.element = h(
      "div",
      { class: "stack" },
      this.#problem,
      origins,
      card("Agents and their grants", this.#agents),
      card("dApps and their grants", this.#dapps),
    );
  }

  async update(): Promise<void> {
    const [{ allowances }, { agents }, { dapps }] = await Promise.all([
      this.#session.ask<{ allowances: Allowance[] }>("origin.list"),
      this.#session.ask<{ agents: AgentGrant[] }>("capability.list"),
      this.#session.ask<{ dapps: DApp[] }>("dapp.list"),
    ]);
    const shown = JSON.stringify([allowances, agents, dapps]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    const focused = document.activeElement?.id;
    const none = emptyNotice("None by name", "Agents may read public sites. Each POST waits for your approval.");
    fill(this.#origins, allowances.length > 0 ? allowances.map((each) => this.#allowance(each)) : none);
    const noGrants = emptyNotice(
      "No agent holds a grant",
      "To give one, run ",
      h("code", {}, "counterfoil grant --to-agent NAME evidence"),
    );
    fill(this.#agents, agents.length > 0 ? agents.map((each) => this.#agent(each)) : noGrants);
    fill(this.#dapps, ...dapps.map((dapp) => this.#dapp(dapp)));
    if (focused) document.getElementById(focused)?.focus();
  }

  /** Resolves to whether it was made. */
  async #change(entry: string, input: JsonObject): Promise<boolean> {
    try {
      await this.#session.call(entry, input);
      fill(this.#problem);
      await this.update();
      return true;
    } catch (error) {
      fill(this.#problem, failureNotice(error));
      this.#problem.scrollIntoView({ block: "nearest" });
      return false;
    }
  }

  #allowance({ origin, path, submit, agent, expires }: Allowance): HTMLElement {
    const place = printable(origin + (path ?? ""));
    const limits = [agent === undefined ? "Every caller" : `Agent ${printable(agent)}`, expires && until(expires)];
    const onclick = (): unknown => this.#change("origin.disallow", { origin, path, toAgent: agent, exact: true });
    const may = h("span", { class: submit ? "tag warn" : "tag" }, submit ? "read and submit" : "read");
    return h(
      "div",
      {},
      h("p", {}, h("b", {}, place), " ", may, h("small", {}, limits.filter(Boolean).join(", "))),
      h(
        "button",
        {
          type: "button",
          "aria-label": `Remove ${place}${agent === undefined ? "" : ` for ${printable(agent)}`}`,
          onclick,
        },
        "Remove",
      ),
    );
  }

  #agent({ agent, granted }: AgentGrant): HTMLElement[] {
    const who = agent === "*" ? "Every agent" : printable(agent);
    return granted.map((capability) => {
      const onclick = (): unknown => this.#change("capability.revoke", { toAgent: agent, capabilities: [capability] });
      return h(
        "div",
        {},
        h("p", {}, h("b", {}, who), " ", h("code", {}, printable(capability))),
        h("button", { type: "button", "aria-label": `Revoke ${printable(capability)} from ${who}`, onclick }, "Revoke"),
      );
    });
  }

  #allowForm(): HTMLElement {
    const origin = h("input", { type: "text", required: true, placeholder: "https://crm.example/leads" });
    const agent = h("input", { type: "text", placeholder: "Every caller" });
    const duration = h("input", { type: "text", placeholder: "Always, or 2h, 7d" });
    const submit = h("input", { type: "checkbox" });
    const onsubmit = async (event: Event): Promise<void> => {
      event.preventDefault();
      const [place, toAgent, time] = [origin, agent, duration].map(({ value }) => value.trim() || undefined);
      if (await this.#change("origin.allow", { origin: place, toAgent, for: time, submit: submit.checked }))
        form.reset();
    };
    const form = h(
      "form",
      { class: "controls", onsubmit },
      h("label", {}, "Origin", origin),
      h("label", {}, "Only this agent", agent),
      h("label", {}, "For how long", duration),
      h("label", { class: "check" }, submit, "POST without approval"),
      h("button", { type: "submit", class: "primary" }, "Allow"),
    );
    return form;
  }

  #dapp({ dappId, name, version, builtIn, granted, ungranted }: DApp): HTMLElement {
    const toggle = (capability: string): HTMLElement => {
      const checked = granted.includes(capability);
      const onchange = async (): Promise<void> => {
        const entry = box.checked ? "capability.grant" : "capability.revoke";
        if (!(await this.#change(entry, { dapp: dappId, capabilities: [capability] }))) box.checked = checked;
      };
      const box = h("input", { type: "checkbox", id: `grant:${dappId}:${capability}`, checked, onchange });
      return h("label", { class: "check" }, box, h("code", {}, printable(capability)));
    };
    const toggles = [...granted, ...ungranted].sort().map(toggle);
    const about = printable(`${dappId} ${version}${builtIn ? ", built in" : ""}`);
    return h(
      "div",
      {},
      h("p", {}, h("b", {}, printable(name)), h("small", {}, about)),
      h(
        "div",
        { class: "grants", role: "group", "aria-label": `Granted to ${dappId}` },
        toggles.length > 0 ? toggles : h("span", { class: "muted" }, "Asks for nothing"),
      ),
    );
  }
}
