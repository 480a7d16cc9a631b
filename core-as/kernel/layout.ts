import { EMPTY_ARRAY, Json, object } from "./json";
import { isAmong } from "./names";

const TYPES = ["card", "table", "list", "chart", "timeline", "form", "panel"];
const REGIONS = ["dock", "sidebar", "statusbar", "workspace"];
const MAX_SCHEMA = 64 << 10;

/** The planner is a dApp like any other, so what it answers is checked. A bad schema becomes an empty one. */
export function checkWidgets(widgets: Json): Json {
  const valid = widgets.isArray && widgets.length <= MAX_SCHEMA && widgets.items().every(isWidget);
  return valid ? widgets : EMPTY_ARRAY;
}

function isWidget(widget: Json, _index: i32, _all: Array<Json>): bool {
  const fields = widget.get("fields");
  return (
    isAmong(widget.get("type").content(), TYPES) &&
    isAmong(widget.get("region").content(), REGIONS) &&
    widget.get("title").isString &&
    widget.get("source").isString &&
    fields.isArray &&
    fields.items().every((field: Json): bool => field.isString)
  );
}

export function layOut(schema: Json): Json {
  const widgets = checkWidgets(schema).items();
  const regions = object();
  for (let r = 0; r < REGIONS.length; r++) {
    const members: Json[] = [];
    for (let i = 0; i < widgets.length; i++)
      if (widgets[i].get("region").says(REGIONS[r])) members.push(Json.integer(i));
    regions.set(REGIONS[r], Json.array(members));
  }
  return object().setText("kind", kindFor(widgets.length)).set("regions", regions.build()).build();
}

function kindFor(count: i32): string {
  if (count === 0) return "empty";
  if (count === 1) return "single";
  if (count <= 3) return "vertical";
  return count === 4 ? "grid" : "dashboard";
}
