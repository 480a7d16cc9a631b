// Types whose values stand for numbers: their syntax (HTML §2.3.4.3, §2.3.5), range and step (§4.10.5.3.7-8).

import { attribute, type Element } from "../../contract/dom.ts";
import { keyword } from "./control-types.ts";

const DAY = 86_400_000;

function parseNumber(text: string): number | undefined {
  const number = /^-?(?:\d+(?:\.\d+|\.(?=e))?|\.\d+)(?:e[+-]?\d+)?$/i.test(text) ? Number(text) : Number.NaN;
  return Number.isFinite(number) ? number : undefined;
}

function midnight(year: number, month: number, day: number): number | undefined {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return year > 0 && date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() : undefined;
}

function parseDate(text: string): number | undefined {
  const parts = /^(\d{4,20})-(\d\d)-(\d\d)$/.exec(text);
  return parts ? midnight(Number(parts[1]), Number(parts[2]), Number(parts[3])) : undefined;
}

function parseMonth(text: string): number | undefined {
  if (parseDate(`${text}-01`) === undefined) return undefined;
  return (Number(text.slice(0, -3)) - 1970) * 12 + Number(text.slice(-2)) - 1;
}

/** A week belongs to the year of its Thursday, and the first always holds 4 January. */
function parseWeek(text: string): number | undefined {
  const parts = /^(\d{4,20})-W(\d\d)$/.exec(text);
  const fourth = parts ? midnight(Number(parts[1]), 1, 4) : undefined;
  if (!parts || fourth === undefined) return undefined;
  const monday = fourth + ((Number(parts[2]) - 1) * 7 - ((new Date(fourth).getUTCDay() + 6) % 7)) * DAY;
  return new Date(monday + 3 * DAY).getUTCFullYear() === Number(parts[1]) ? monday : undefined;
}

function parseTime(text: string): number | undefined {
  const parts = /^([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,3}))?)?$/.exec(text);
  if (!parts) return undefined;
  const [, hours, minutes, seconds = "0", fraction = ""] = parts;
  return ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000 + Number(fraction.padEnd(3, "0"));
}

function parseDateTime(text: string): number | undefined {
  const [date = "", time = "", extra] = text.split(/[T ]/, 3);
  const [day, ms] = [parseDate(date), parseTime(time)];
  return day === undefined || ms === undefined || extra !== undefined ? undefined : day + ms;
}

export type NumericType = {
  parse(text: string): number | undefined;
  /** What a value looks like, in words. */
  format: string;
  defaultStep: number;
  /** From the unit of `step` to the unit of `parse`. */
  scale: number;
  unit?: string;
  defaultBase?: number;
};

const NUMBER: NumericType = { parse: parseNumber, format: "a number, such as 12 or -0.5", defaultStep: 1, scale: 1 };
const SECONDS = { defaultStep: 60, scale: 1000, unit: "seconds" };

export const NUMERIC_TYPES: Record<string, NumericType | undefined> = {
  number: NUMBER,
  range: NUMBER,
  date: { parse: parseDate, format: "a date as YYYY-MM-DD", defaultStep: 1, scale: DAY, unit: "days" },
  month: { parse: parseMonth, format: "a month as YYYY-MM", defaultStep: 1, scale: 1, unit: "months" },
  week: {
    parse: parseWeek,
    format: "a week as YYYY-Www, such as 2025-W07",
    defaultStep: 1,
    scale: 7 * DAY,
    unit: "weeks",
    defaultBase: -3 * DAY,
  },
  time: { parse: parseTime, format: "a 24-hour time as HH:MM", ...SECONDS },
  "datetime-local": { parse: parseDateTime, format: "a date and time as YYYY-MM-DDTHH:MM", ...SECONDS },
};

/** `step` is absent where any value will do. */
export type NumericRange = { min?: number; max?: number; step?: number; base: number };

export function numericRangeOf(control: Element, type: NumericType): NumericRange {
  const read = (name: string): number | undefined => type.parse(attribute(control, name) ?? "");
  const min = read("min");
  return { min, max: read("max"), step: stepOf(control, type), base: min ?? read("value") ?? type.defaultBase ?? 0 };
}

function stepOf(control: Element, { defaultStep, scale, unit }: NumericType): number | undefined {
  const text = keyword(control, "step") ?? "";
  if (text === "any") return undefined;
  const given = parseNumber(text) ?? 0;
  const step = given > 0 ? given : defaultStep;
  if (!unit) return step;
  // Browsers step by whole milliseconds, days, weeks and months.
  return unit === "seconds" ? Math.max(1, Math.round(step * scale)) : Math.max(1, Math.round(step)) * scale;
}

/** Drops the noise of binary arithmetic, where browsers count in decimal: 0.1 * 3 is 0.3. */
export const tidyNumber = (number: number): number => Number(number.toPrecision(15));
