// The commands that change a field, a widget or an editor.

import { URL } from "../../../../../host-shared/base/text/url.ts";
import { failure } from "../../../../../host-shared/web/browser/errors.ts";
import { attribute } from "../../../../../host-shared/web/contract/dom.ts";
import type { EditCommand } from "../../../../../host-shared/web/contract/engine.ts";
import { elementOf, type Handle } from "../../../../../host-shared/web/contract/snapshot.ts";
import type { Place } from "../capture/handles.ts";
import { pressOf, typingOf } from "./keys.ts";
import { ADD_FILE, type FieldState, FOCUS, SELECT_TEXT, SET_VALUE, STATE } from "./scripts.ts";
import { select } from "./select.ts";
import type { Stage } from "./stage.ts";

/** Fields that a person sets in a picker of the browser's, with the form that each takes. */
const PICKED: Record<string, string> = {
  date: "a date, such as 2030-12-31",
  month: "a month, such as 2030-12",
  week: "a week, such as 2030-W52",
  time: "a time, such as 23:59",
  "datetime-local": "a date and time, such as 2030-12-31T23:59",
  color: "a colour, such as #ff8800",
  range: "a number within its range and on its steps",
};
/** So many of a text's last characters are typed key by key, for pages that listen to keys. The rest is inserted. */
const TYPED_KEYS = 24;
const MAX_SLIDER_STEPS = 1000;

/** Resolves to a remark, if the result is not quite what was asked for. */
export async function edit(command: EditCommand, stage: Stage): Promise<string | undefined> {
  const { target } = command;
  const state = await stage.hands.call<FieldState>(target, STATE);
  stage.camera.complaints.delete(target);
  if (command.do === "fill") return fill(target, command.value, state, stage);
  if (command.do === "fillSecret") await fillSecret(command, state, stage);
  else if (command.do === "replace") await replace(command, state, stage);
  else if (command.do === "select")
    await select(target, command.options, stage, (text) => fill(target, text, state, stage));
  else if (command.do === "upload") await upload(target, command.file, state, stage);
  else if (state.isChecked !== command.isChecked) await check(target, command.isChecked, state, stage);
  return undefined;
}

async function fill(target: Handle, value: string, state: FieldState, stage: Stage): Promise<string | undefined> {
  const { hands } = stage;
  const { type, maxLength } = state;
  if (type === "number" && value !== "" && !/^-?(?:\d+|\d*\.\d+)(?:e[-+]?\d+)?$/i.test(value)) {
    throw failure("invalid_value", { problem: "takes a number, such as 12.5" });
  }
  await focus(target, state, stage);
  if (type === "slider" || type === "spinbutton") await slide(target, value, state, stage);
  else if (type in PICKED) {
    if (!(await hands.call(target, SET_VALUE, value)))
      throw failure("invalid_value", { problem: `takes ${PICKED[type]}` });
  } else {
    await selectText(target, state, stage);
    await write(value, state, stage);
  }
  return maxLength >= 0 && value.length > maxLength ? `cut to the field's limit of ${maxLength} characters` : undefined;
}

/** An editor is clicked, since many make their toolbar and their selection only then. */
async function focus(target: Handle, { type, hasFocus }: FieldState, { hands, rest }: Stage): Promise<void> {
  if (hasFocus) return;
  if (type === "editor") {
    await hands.click({ target });
    await rest();
  } else await hands.aim({ target });
  if (!(await hands.call(target, FOCUS)))
    throw failure("invalid_value", { problem: "does not take the keyboard's focus" });
}

async function selectText(
  target: Handle,
  { type, value }: FieldState,
  { hands }: Stage,
  part?: string,
): Promise<boolean> {
  if (value.replace(/[\s\ufeff]/g, "") === "" && type === "editor") return true;
  const isSelected = await hands.call<boolean>(target, SELECT_TEXT, part);
  // An editor learns of a selection from an event that comes later.
  if (type === "editor") await hands.frames();
  return isSelected;
}

/** Types over the selection. In an editor a key can be a command, so there only line breaks are keys. */
async function write(value: string, { type, value: before }: FieldState, { hands }: Stage): Promise<void> {
  const text = value.replace(/\r\n?/g, "\n");
  if (text === "") {
    if (before.trim() !== "" || type !== "editor") await hands.keys(pressOf("Backspace"));
  } else if (type === "editor") {
    for (const [at, line] of text.split(/\n+/).entries()) {
      if (at > 0) await hands.keys(pressOf("Enter")).then(() => hands.frames());
      if (line) await hands.insert(line);
    }
  } else {
    const whole = type === "textarea" ? text : text.replaceAll("\n", "");
    const typed = /[ -~]*$/.exec(whole.slice(-TYPED_KEYS))?.[0] ?? "";
    if (typed !== whole) await hands.insert(whole.slice(0, whole.length - typed.length));
    await hands.keys(typingOf(typed));
  }
}

/** The frame's origin is the browser's word, not the page's. The text goes in at once, so no key can land elsewhere. */
async function fillSecret(
  { target, secret, kind }: EditCommand & { do: "fillSecret" },
  state: FieldState,
  stage: Stage,
): Promise<void> {
  const { hands, camera, traffic } = stage;
  const element = elementOf(camera.tree, target);
  const field = (element && attribute(element, "name")) ?? "";
  const text = await traffic.secret(secret, originAt(hands.placeOf(target)), field, kind);
  await focus(target, state, stage);
  await selectText(target, state, stage);
  if (!(await hands.call<FieldState>(target, STATE)).hasFocus) throw hands.gone(target);
  camera.secretFields.add(target);
  await hands.insert(text);
}

/** A frame that its parent wrote has its parent's origin. */
function originAt({ frame: { url, owner } }: Place): string {
  return url.startsWith("about:") && owner ? originAt(owner) : (URL.parse(url)?.origin ?? "null");
}

async function replace(
  { target, old, new: replacement }: EditCommand & { do: "replace" },
  state: FieldState,
  stage: Stage,
): Promise<void> {
  const wanted = old.replace(/\r\n?/g, "\n");
  const parts = (state.type === "editor" ? state.value.replaceAll("\xa0", " ") : state.value).split(wanted);
  if (parts.length !== 2) throw failure("replace_mismatch", { count: parts.length - 1 });
  const whole = parts.join(replacement);
  if (state.maxLength >= 0 && whole.length > state.maxLength) {
    throw failure("invalid_value", {
      problem: `takes at most ${state.maxLength} characters, so its end would be lost`,
    });
  }
  if (state.type !== "editor") return void (await fill(target, whole, state, stage));
  await focus(target, state, stage);
  if (!(await selectText(target, state, stage, wanted))) {
    throw failure("invalid_value", { problem: "has that text in several styles or lines. Replace one part at a time" });
  }
  await write(replacement, state, stage);
}

/** Steps with the arrow keys, as ARIA has every slider allow. */
async function slide(target: Handle, value: string, state: FieldState, { hands }: Stage): Promise<void> {
  const wanted = value.trim() === "" ? Number.NaN : Number(value);
  if (Number.isNaN(wanted) || state.now === null) throw failure("invalid_value", { problem: "takes a number" });
  const [isUp, isSlider] = [wanted > state.now, state.type === "slider"];
  const key = pressOf(isSlider ? (isUp ? "ArrowRight" : "ArrowLeft") : isUp ? "ArrowUp" : "ArrowDown");
  const read = async (): Promise<number> => (await hands.call<FieldState>(target, STATE)).now ?? Number.NaN;
  let { now } = state;
  for (let steps = 0; (isUp ? now < wanted : now > wanted) && steps < MAX_SLIDER_STEPS; steps++) {
    const before: number = now;
    await hands.keys(key);
    now = await read();
    if (now === before) now = await hands.frames().then(read);
    if (now === before) break;
  }
  if (now !== wanted) throw failure("invalid_value", { problem: `cannot be set to that, and is now at ${now}` });
}

async function check(target: Handle, isChecked: boolean, { type }: FieldState, { hands }: Stage): Promise<void> {
  if (!isChecked && type.endsWith("radio")) {
    throw failure("invalid_value", { problem: "is a radio button, which is cleared by checking another" });
  }
  await hands.click({ target });
}

/** On anything but a file field, it clicks, and fills the field that the page then opens a dialog for. */
async function upload(target: Handle, path: string, { type }: FieldState, stage: Stage): Promise<void> {
  const { hands, context, rest } = stage;
  const { filename, type: mediaType, bytes } = await context.wire.upload(path);
  let field = type === "file" ? hands.placeOf(target) : undefined;
  if (!field) {
    const stop = hands.window.on<{ backendNodeId: number }>(
      "Page.fileChooserOpened",
      ({ backendNodeId }, sessionId) => {
        field = { backendNodeId, frame: { sessionId, url: "" } };
      },
    );
    await hands.click({ target }).then(rest).finally(stop);
  }
  if (!field) throw failure("invalid_value", { problem: "does not ask for a file" });
  await hands.callAt(field, ADD_FILE, [filename, mediaType, Buffer.from(bytes).toString("base64")]);
}
