// The actions that change a control.

import { failure } from "../../base/errors/failure.ts";
import { URL } from "../../base/text/url.ts";
import type { Wire } from "../../net/wire/wire.ts";
import { attribute } from "../contract/dom.ts";
import type { EditCommand } from "../contract/engine.ts";
import type { Source } from "./forms/controls.ts";

/** Resolves to a remark, if the result is not quite what was asked for. A failure leaves the control as it was. */
export async function edit(command: EditCommand, source: Source, wire: Wire): Promise<string | undefined> {
  const { element, controls } = source;
  if (command.do === "fill") {
    const { cutAt } = controls.fill(element, command.value);
    if (cutAt !== undefined) return `cut to the field's limit of ${cutAt} characters`;
  } else if (command.do === "fillSecret") {
    const field = attribute(element, "name") ?? "";
    controls.fillSecret(element, await wire.secret(command.secret, recipientOf(source), field, command.kind));
  } else if (command.do === "replace") replace(source, command.old, command.new);
  else if (command.do === "select") controls.select(element, command.options);
  else if (command.do === "upload") await upload(source, command.file, wire);
  else controls.setChecked(element, command.isChecked);
  return undefined;
}

/** The origin that a control's form is sent to. */
function recipientOf({ element, document: tree, controls }: Source): string {
  const form = controls.ownerOf(element);
  const action = form && attribute(form, "action");
  return new URL(action && URL.canParse(action, tree.baseUrl) ? action : tree.url, tree.baseUrl).origin;
}

function replace({ element, controls }: Source, old: string, replacement: string): void {
  // A field's line breaks are all LF, whatever the page or the agent wrote.
  const parts = controls.valueOf(element).split(old.replace(/\r\n?/g, "\n"));
  if (parts.length !== 2) throw failure("replace_mismatch", { count: parts.length - 1 });
  const undo = controls.savepoint();
  const { cutAt } = controls.fill(element, parts.join(replacement));
  if (cutAt === undefined) return;
  undo();
  throw failure("invalid_value", { problem: `takes at most ${cutAt} characters, so its end would be lost` });
}

/** A field that takes several files gains one with each upload. */
async function upload({ element, controls }: Source, path: string, wire: Wire): Promise<void> {
  const file = await wire.upload(path);
  const earlier = attribute(element, "multiple") === undefined ? [] : controls.filesOf(element);
  controls.setFiles(element, [...earlier.filter(({ filename }) => filename !== file.filename), file]);
}
