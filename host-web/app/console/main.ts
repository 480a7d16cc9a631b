import { printable } from "../../../host-shared/base/values/printable.ts";
import { fill, h } from "../../ui/dom.ts";
import { ignoreRepeatClicks } from "../../ui/repeat-clicks.ts";
import { Access } from "./access.ts";
import { Activity } from "./activity.ts";
import { ApprovalCards } from "./approvals.ts";
import { CommandBar } from "./command-bar.ts";
import { emptyNotice } from "./notices.ts";
import { Replies } from "./replies.ts";
import { ConsoleSession, type Refusal } from "./session.ts";

type Status = { running: false; steps: number } | { running: true; vault: string; mode: string; steps: number };

const POLL_MS = 500;
/** Approvals and allowances lapse with no step to say so. */
const REFRESH_MS = 30_000;

/** A cut that lasts this long is more likely the end of the console. The page keeps trying all the same. */
const GONE_MS = 8000;
const SCREEN = "screen";

const state = h("p", { class: "state muted" });
const main = h("main", { class: "stack" });
fill(
  document.body,
  h("header", { class: "masthead" }, h("h1", {}, "Counterfoil ", h("span", {}, "console")), state),
  main,
);

ignoreRepeatClicks(document.body);

async function start(): Promise<void> {
  const session = await ConsoleSession.open();
  await session.call("daemon.status");
  const commandBar = new CommandBar(session);
  const activity = new Activity(session, (intent) => commandBar.issue(intent));
  const [approvals, access] = [new ApprovalCards(session), new Access(session)];
  const replies = new Replies(session, () => show("Approvals"));
  const badge = h("span", { class: "tag warn", hidden: true });
  const screens = Object.entries({ Timeline: activity, Approvals: approvals, Replies: replies, Access: access }).map(
    ([name, view]) => {
      const tab = h("button", { type: "button", onclick: () => show(name) }, name, view === approvals && [" ", badge]);
      return { name, tab, panel: h("section", {}, h("h2", { class: "unseen" }, name), view.element) };
    },
  );
  let seen = { steps: 0, at: 0 };

  function show(chosen: string): void {
    sessionStorage.setItem(SCREEN, chosen);
    approvals.tidy();
    for (const { name, tab, panel } of screens) {
      tab.ariaCurrent = name === chosen ? "page" : null;
      panel.hidden = name !== chosen;
    }
    activity.update();
    seen.at = 0;
  }

  async function refresh(): Promise<void> {
    const status = await session.ask<Status>("daemon.status");
    if (!status.running) {
      activity.update(status.steps);
      return showState("warn", "Asleep", "The daemon has stopped. Your next command starts it.");
    }
    const { steps, vault, mode } = status;
    const about = `${printable(vault)} · ${steps.toLocaleString("en")} ${steps === 1 ? "step" : "steps"}`;
    showState(mode === "open" ? "good" : "warn", mode === "open" ? "Live" : mode.replace("_", " "), about);
    if (steps === seen.steps && Date.now() - seen.at < REFRESH_MS) return;
    activity.update(steps);
    const [pending] = await Promise.all([approvals.update(), access.update(), replies.update()]);
    seen = { steps, at: Date.now() };
    fill(badge, pending);
    badge.hidden = pending === 0;
    document.title = `${pending > 0 ? `(${pending}) ` : ""}Counterfoil console`;
  }

  const tabs = h("nav", { class: "tabs", "aria-label": "Screens" }, ...screens.map(({ tab }) => tab));
  const gone = closedNotice("It does not answer. This page carries on if it comes back.");
  gone.hidden = true;
  session.onCut = (ms) => {
    gone.hidden = ms < GONE_MS;
    if (ms > 0) showState("warn", "Reconnecting", "The console does not answer.");
  };
  fill(main, gone, commandBar.element, tabs, ...screens.map(({ panel }) => panel));
  show(screens.find(({ name }) => name === sessionStorage.getItem(SCREEN))?.name ?? "Timeline");
  for (;;) {
    try {
      await refresh();
    } catch (error) {
      const { code, message } = error as Refusal;
      if (code === "session_required") throw error;
      if (code !== "connection_lost" && code !== "daemon_stopped")
        showState("bad", "Not connected", printable(message.replaceAll("\n", " ")));
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

function showState(tone: string, word: string, about: string): void {
  if (state.textContent !== `${word} ${about}`) fill(state, h("span", { class: `tag ${tone}` }, word), " ", about);
}

function closedNotice(why: string): HTMLElement {
  const advice = [why, " For a new link, run ", h("code", {}, "counterfoil console")];
  return h("div", { class: "card", role: "alert" }, emptyNotice("The console is closed", advice));
}

start().catch(({ message }: Error) => {
  fill(state);
  fill(main, closedNotice(message));
});
