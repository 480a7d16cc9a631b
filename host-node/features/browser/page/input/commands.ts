// What each command does to the page, up to the point where the page is left to settle.

import { setTimeout as pause } from "node:timers/promises";
import { withoutFragment } from "../../../../../host-shared/base/web-url.ts";
import { failure } from "../../../../../host-shared/web/browser/errors.ts";
import { isTextRow, type Row } from "../../../../../host-shared/web/browser/rows.ts";
import { textContent } from "../../../../../host-shared/web/contract/dom.ts";
import type { Command, Spot } from "../../../../../host-shared/web/contract/engine.ts";
import {
  elementIn,
  elementOf,
  type Handle,
  handleOf,
  type Snapshot,
} from "../../../../../host-shared/web/contract/snapshot.ts";
import { Display } from "../../../../../host-shared/web/contract/visibility.ts";
import { type BrowserWindow, DialogOpened } from "../window/window.ts";
import { edit } from "./edits.ts";
import { pressOf } from "./keys.ts";
import { COMPLAINT, FOCUS, SCROLL, SUBMIT } from "./scripts.ts";
import type { Stage } from "./stage.ts";

const TEXT_WAIT_MS = 5000;
const LISTED_COMPLAINTS = 5;

type History = { currentIndex: number; entries: { id: number; url: string }[] };

/** Resolves to a remark, if there is more to say than that it was done. */
export async function perform(command: Command, stage: Stage, isPopup: boolean): Promise<string | undefined> {
  const { hands, camera } = stage;
  const { window } = hands;
  switch (command.do) {
    case "navigate":
      return navigate(window, command.url);
    case "follow": {
      const { target, url, file } = command;
      const isFetched =
        file !== undefined && /^https?:/.test(url) && withoutFragment(url) !== withoutFragment(window.url);
      if (target === undefined || isFetched || !isClickable(target, stage)) return navigate(window, url, window.url);
      return void (await hands.click({ target }));
    }
    case "click": {
      const control = camera.tree.controls.get(command.target);
      const isOnWords = control?.isChecked !== undefined && (command.count ?? 1) > 1;
      if (isOnWords) await hands.click(wordsBeside(command.target, camera.tree), command.count);
      else if (control?.type !== "form") await hands.click(command, command.count);
      else if (control.submitter === undefined) await hands.call(command.target, SUBMIT);
      else await hands.click({ target: control.submitter });
      return undefined;
    }
    case "hover":
      return void (await hands.hover(command));
    case "drag":
      return void (await hands.drag(command, command.to));
    case "press":
      return press(command.key, command.target, stage);
    case "scroll":
      return scroll(command.direction, command.target, stage);
    case "back":
      return back(window, isPopup);
    case "reload":
    case "save":
      if (window.wasPosted) throw failure("not_repeatable", { url: window.url });
      return command.do === "save" ? navigate(window, withoutFragment(window.url)) : leave(window, "Page.reload", {});
    case "wait":
      return command.text === undefined ? undefined : waitFor(command.text, stage);
    case "dialog":
    case "resume":
      return undefined;
    default:
      return edit(command, stage);
  }
}

/** A checkbox goes by the words beside it, and a double click on that name is meant for them. */
function wordsBeside(target: Handle, tree: Snapshot): Spot {
  const frame = tree.frames.find((each) => elementIn(each, target));
  let holder = frame && elementIn(frame, target);
  while (holder?.parent && textContent(holder).trim() === "") holder = holder.parent;
  if (!frame || !holder) return { target };
  const [text] = textContent(holder).trim().split(/\s/);
  return { target: handleOf(frame, holder), text };
}

/** A frame or a player is offered as a link to its address. */
const isClickable = (target: Handle, { camera }: Stage): boolean =>
  !/^(?:i?frame|video|audio|source|embed|area)$/.test(elementOf(camera.tree, target)?.tag ?? "");

const navigate = (window: BrowserWindow, url: string, referrer?: string): Promise<undefined> =>
  leave(window, "Page.navigate", { url, referrer });

/** The caller asked to leave, so a page that asks whether it is sure is told yes. */
async function leave(window: BrowserWindow, method: string, params: object): Promise<undefined> {
  try {
    await window.send(method, params);
  } catch (error) {
    if (!(error instanceof DialogOpened) || window.dialog?.type !== "beforeunload") throw error;
    await window.answer(true);
  }
  return undefined;
}

async function back(window: BrowserWindow, isPopup: boolean): Promise<string | undefined> {
  const { currentIndex, entries } = await window.send<History>("Page.getNavigationHistory");
  const earlier = entries[currentIndex - 1];
  if (earlier && earlier.url !== "about:blank")
    return leave(window, "Page.navigateToHistoryEntry", { entryId: earlier.id });
  if (!isPopup) throw failure("no_history");
  window.close();
  return undefined;
}

async function press(key: string, target: Handle | undefined, { hands }: Stage): Promise<undefined> {
  const events = pressOf(key);
  // What cannot take the focus is clicked, which gives it to whatever handles its keys.
  if (target !== undefined && !(await hands.call(target, FOCUS))) await hands.click({ target });
  await hands.keys(events);
  return undefined;
}

async function scroll(direction: string, target: Handle | undefined, { hands, camera }: Stage): Promise<string> {
  const from = target ?? (camera.latest?.rows[0]?.[2] as Handle);
  const { moved, share } = await hands.call<{ moved: boolean; share: number }>(from, SCROLL, direction);
  if (moved) return `scrolled to ${Number(share)}%`;
  return `already at the ${direction === "up" || direction === "top" ? "top" : "end"}`;
}

const squeezed = (text: string): string => text.replace(/\s+/g, "").toLowerCase();

function wordsOf(row: Row): string {
  if (isTextRow(row)) return row[1];
  return row[3] & Display.removed ? "" : (row[5]?.control?.value ?? "");
}

async function waitFor(text: string, { hands, camera, rest }: Stage): Promise<undefined> {
  const wanted = squeezed(text);
  for (const end = performance.now() + TEXT_WAIT_MS; performance.now() < end; await pause(50)) {
    if (hands.window.destination) await rest();
    const { rows } = await camera.capture(hands.window);
    const isLabel = (row: Row): boolean =>
      row[4]?.some((value) => squeezed(value) === wanted) === true && !((row[3] ?? 0) & Display.removed);
    if (squeezed(rows.map(wordsOf).join("")).includes(wanted) || rows.some(isLabel)) break;
  }
  return undefined;
}

/** The error for a command that would have sent a form, had the browser not refused its fields. */
export async function refusalOf(command: Command, { hands, camera, context }: Stage): Promise<Error | undefined> {
  if ((command.do !== "click" && command.do !== "press") || command.target === undefined) return undefined;
  const { controls } = camera.tree;
  const { type = "", form = command.target } = controls.get(command.target) ?? {};
  const submits =
    command.do === "press" ? /^(?:enter|return)$/i.test(command.key) : /^(?:submit|image|form)$/.test(type);
  if (!submits) return undefined;
  const fields = [];
  for (const [handle, control] of controls) {
    const problem = control.form === form ? String(await hands.call(handle, COMPLAINT).catch(() => "")) : "";
    if (!problem) continue;
    camera.complaints.set(handle, problem);
    fields.push({ field: context.labelOf(handle) ?? control.type, problem });
  }
  if (fields.length === 0) return undefined;
  return failure("invalid_form", { fields: fields.slice(0, LISTED_COMPLAINTS), count: fields.length });
}
