import type { Intent, IntentDeclaration, Manifest, Shape, Widget, WidgetType } from "counterfoil/dapp";
import { inputsFor } from "./form.ts";
import {
  axisField,
  isMembers,
  type Members,
  measures,
  membersOf,
  plainFields,
  pointerTo,
  shapeAt,
  timeField,
} from "./shapes.ts";

type Request = { action: string; manifest: Manifest; shape: Shape };
type Hint = NonNullable<IntentDeclaration["widgets"]>[number];

/** Every entry holds its widgets, so they stay few. */
const MAX_CHOSEN = 8;

export function run({ payload }: Intent<{ "ui.plan": Request }>): { widgets: Widget[] } {
  const { widgets, input } = payload.manifest.intents[payload.action] ?? {};
  const hints = widgets ?? hintsFor(payload.shape, "").slice(0, MAX_CHOSEN);
  if (!widgets && inputsFor(input).length > 0) hints.push({ type: "form" });
  return { widgets: hints.flatMap((hint) => complete(hint, payload) ?? []) };
}

/** What suits a value, where the manifest does not say. */
function hintsFor(shape: Shape, source: string): Hint[] {
  if (Array.isArray(shape)) return typesForItems(membersOf(shape)).map((type) => ({ type, source }));
  if (shape === "deep") return [{ type: "panel", source }];
  if (shape === "null" || (isMembers(shape) && Object.keys(shape).length === 0)) {
    return source === "" ? [{ type: "panel", region: "statusbar" }] : [];
  }
  if (!isMembers(shape)) return [{ type: "card", source }];

  const card: Hint[] = plainFields(shape).length > 0 ? [{ type: "card", source }] : [];
  const nested = Object.entries(shape).filter(([, member]) => typeof member === "object" || member === "deep");
  const parts = nested.flatMap(([key, member]) => hintsFor(member, pointerTo(source, key)));
  // Beside a table or a list, the remaining fields are a summary.
  const isSummary = parts.some(({ type }) => type !== "card");
  return [...card.map((hint): Hint => (isSummary ? { ...hint, region: "sidebar" } : hint)), ...parts];
}

function typesForItems(members: Members): WidgetType[] {
  const fields = plainFields(members);
  if (fields.length === 0) return ["list"];
  const isSeries = fields.length > 1 && axisField(members) && measures(members).length === fields.length - 1;
  if (isSeries) return ["chart", "table"];
  return [timeField(members) ? "timeline" : "table"];
}

/** Fills in what a hint leaves out. One that points at something the result lacks is dropped. */
function complete(hint: Hint, { action, manifest, shape }: Request): Widget | undefined {
  const { type, source = "" } = hint;
  const shown = shapeAt(shape, source);
  if (shown === undefined) return undefined;
  if (type !== "form") {
    const title = source === "" ? manifest.name : titleOf(source.slice(source.lastIndexOf("/") + 1));
    return { region: "workspace", title, source, fields: fieldsFor(type, membersOf(shown)), ...hint };
  }
  const issued = hint.action ?? action;
  const title = titleOf(issued.slice(issued.lastIndexOf(".") + 1));
  const inputs = inputsFor(manifest.intents[issued]?.input);
  return { region: "dock", title, source, fields: [], action: issued, ...hint, inputs };
}

function fieldsFor(type: WidgetType, members: Members): string[] {
  const axis = type === "chart" ? axisField(members) : type === "timeline" ? timeField(members) : undefined;
  const rest = type === "chart" ? measures(members) : plainFields(members);
  return axis === undefined ? rest : [...new Set([axis, ...rest])];
}

/** `openOrders` and `open_orders` both become "Open orders". */
function titleOf(key: string): string {
  const words = key
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_-]+|~1/g, " ")
    .toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}
