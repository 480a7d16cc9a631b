import type { Explanations } from "./error.ts";

type Complaint = { field: string; problem: string };

const quote = (text: string): string => JSON.stringify(text);
const andMore = (count: number): string => (count > 0 ? `, and ${count} more` : "");

export const formErrors = {
  /** `fields` holds the first few of `count`. */
  invalid_form: ({ fields, count }: { fields: Complaint[]; count: number }) => {
    const complaints = fields.map(({ field, problem }) => `${quote(field)} ${problem}`).join("; ");
    return `The form was not sent: ${complaints}${andMore(count - fields.length)}. Correct it and submit again.`;
  },
  /** The value is left out, since it may be private. */
  invalid_value: ({ problem }: { problem: string }) => `This field ${problem}.`,
  unknown_option: ({ wanted, options, count }: { wanted: string; options: string[]; count: number }) =>
    count === 0
      ? `There is no option ${quote(wanted)}, nor any other to choose.`
      : `There is no option ${quote(wanted)}. Choose from ${options.map(quote).join(", ")}${andMore(count - options.length)}.`,
} satisfies Explanations;
