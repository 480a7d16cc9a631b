import { decodeJson, encodeJson, fromUtf8, type Json } from "../../base/values/json.ts";
import type { Shape, Widget } from "../../base/values/widgets.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { GuestInput, Program, Sandbox, SandboxResult } from "../sandbox/contract.ts";

export const PLANNER_ID = "ui.planner";

const SHAPE_DEPTH = 4;
const SHAPE_KEYS = 32;
/** Of plans and their keys together, since a dApp chooses how long its results' names are. */
const REMEMBERED_CHARACTERS = 256 << 10;

/** The planner sees nothing that varies, so that its answer can be cached. */
const FIXED: Omit<GuestInput, "payload"> = {
  action: "ui.plan",
  actor: { role: "operator" },
  publicKey: "",
  time: 0,
  seed: "0".repeat(32),
};
const NO_CALLS = encodeJson({ error: { code: "unsupported", data: { feature: "A call from the planner" } } });

function shapeOf(value: Json | undefined, depth: number = SHAPE_DEPTH): Shape {
  if (value === null || value === undefined) return "null";
  if (typeof value === "number") return "integer";
  if (typeof value !== "object") return typeof value as "string" | "boolean";
  if (depth === 0) return "deep";
  if (Array.isArray(value)) return value.length === 0 ? [] : [shapeOf(value[0], depth - 1)];
  const keys = Object.keys(value).slice(0, SHAPE_KEYS);
  return Object.fromEntries(keys.map((key) => [key, shapeOf(value[key], depth - 1)]));
}

/** Asks the planner dApp for widgets. Its failure gives none, and never fails the step. */
export class Planner {
  readonly #kernel: Kernel;
  readonly #plans = new Map<string, Widget[]>();
  #characters = 0;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
  }

  plan(sandbox: Sandbox, planner: Program, dapp: Program, action: string, result: Json): Widget[] {
    const shape = shapeOf(result);
    const key = `${planner.codeHash} ${planner.limits.fuel} ${planner.limits.memory} ${dapp.codeHash} ${action} ${JSON.stringify(shape)}`;
    let widgets = this.#plans.get(key);
    if (!widgets) {
      const payload = fromUtf8(this.#kernel.canonical({ action, manifest: dapp.manifest, shape }));
      widgets = this.#widgetsIn(sandbox.run(planner, { ...FIXED, payload }, () => NO_CALLS) as SandboxResult);
      this.#remember(key, widgets);
    }
    return widgets;
  }

  #remember(key: string, widgets: Widget[]): void {
    this.#plans.set(key, widgets);
    this.#characters += key.length + JSON.stringify(widgets).length;
    if (this.#characters <= REMEMBERED_CHARACTERS) return;
    this.#plans.clear();
    this.#characters = 0;
  }

  #widgetsIn(ending: SandboxResult): Widget[] {
    if ("error" in ending) return [];
    try {
      return decodeJson<{ widgets?: Widget[] } | null>(this.#kernel.canonicalText(ending.result))?.widgets ?? [];
    } catch {
      return [];
    }
  }
}
