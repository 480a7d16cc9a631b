export type WidgetType = "card" | "table" | "list" | "chart" | "timeline" | "form" | "panel";
export type Region = "workspace" | "sidebar" | "dock" | "statusbar";

/** One piece of a step's screen. It points into the result and holds none of it. */
export type Widget = {
  type: WidgetType;
  region: Region;
  title: string;
  /** A JSON Pointer into the result. */
  source: string;
  /** Members of the source, or of each of its items, in the order to show. A chart's or timeline's first is its axis. */
  fields: string[];
  /** The intent that a form issues. */
  action?: string;
  /** A form's inputs. */
  inputs?: { name: string; type: "string" | "integer" | "boolean" | "json"; required: boolean; options?: string[] }[];
};

/** `regions` holds indexes into the widget list. */
export type Layout = {
  kind: "empty" | "single" | "vertical" | "grid" | "dashboard";
  regions: Record<Region, number[]>;
};

/** A value's keys and types, which is all that the planner sees of a result. An array's shape is its first item's. */
export type Shape = "null" | "boolean" | "integer" | "string" | "deep" | [] | [Shape] | { [key: string]: Shape };
