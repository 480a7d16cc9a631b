import type { JsonObject, Widget } from "counterfoil/dapp";

type Input = NonNullable<Widget["inputs"]>[number];
type ObjectSchema = { properties?: Record<string, JsonObject | boolean>; required?: string[] };

/** A form's inputs for an intent's schema: the required ones first, in the author's order. */
export function inputsFor({ properties = {}, required = [] }: ObjectSchema = {}): Input[] {
  return [...new Set([...required, ...Object.keys(properties)])].map((name) => {
    const { type, enum: options } = Object(properties[name]) as JsonObject;
    const input: Input = { name, type: "json", required: required.includes(name) };
    if (Array.isArray(options) && options.every((option) => typeof option === "string")) {
      return { ...input, type: "string", options };
    }
    if (type === "number") return { ...input, type: "integer" };
    return type === "string" || type === "integer" || type === "boolean" ? { ...input, type } : input;
  });
}
