// Times as people type them. Without an offset they are in the local zone, which `TZ` sets.

import { failure } from "../../base/errors/failure.ts";

/** In ms, from `start` up to but not including `end`. */
export type Period = { start: number; end: number };

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const UNITS: [RegExp, number][] = [
  [/^(s|sec|second)s?$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hr|hour)s?$/, 3_600_000],
  [/^(d|day)s?$/, 86_400_000],
  [/^(w|week)s?$/, 604_800_000],
];
const ISO =
  /^(\d{4})-(\d\d)(?:-(\d\d)(?:[t ](\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)?)? ?(z|utc|[+-]\d\d(?::?\d\d)?)?$/;

const two = (number: number): string => String(number).padStart(2, "0");

/** `UTC` or `UTC+05:30`, as the local zone stood then. A zone's name would not tell a repeated hour from the first. */
export function localOffset(ms: number): string {
  const ahead = -new Date(ms).getTimezoneOffset();
  const minutes = Math.abs(ahead);
  return ahead === 0 ? "UTC" : `UTC${ahead < 0 ? "-" : "+"}${two(Math.floor(minutes / 60))}:${two(minutes % 60)}`;
}

/** `Tuesday 2027-01-05 (UTC+01:00)`. */
export const localDay = (ms: number): string =>
  `${WEEKDAYS[new Date(ms).getDay()]} ${localTime(ms).split(" ")[0]} (${localOffset(ms)})`;

/** `2027-01-05 14:30:07`, in the local zone. */
export function localTime(ms: number): string {
  const date = new Date(ms);
  const day = `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
  return `${day} ${two(date.getHours())}:${two(date.getMinutes())}:${two(date.getSeconds())}`;
}

/** The local day that holds a moment, or the one that many days before it. Not every day has 24 hours. */
export function dayOf(ms: number, daysBack = 0): Period {
  const date = new Date(ms);
  const midnight = (days: number): number =>
    new Date(date.getFullYear(), date.getMonth(), date.getDate() + days).getTime();
  return { start: midnight(-daysBack), end: midnight(1 - daysBack) };
}

/** All that the text names: a month, a day, a minute or a second. "2h" names a moment, which has no length. */
export function parsePeriod(typed: string, path: string, now: number): Period {
  const text = String(typed).trim().toLowerCase().replace(/\s+/g, " ");
  const dated = /^\d\d?:/.test(text) ? `${localTime(now).slice(0, 10)} ${text}` : text;
  const period = namedDay(text, now) ?? momentAgo(text, now) ?? isoPeriod(dated);
  if (period) return period;
  throw failure("invalid_input", {
    path,
    problem: 'must be a time such as 2027-01-05, 2027-01-05T14:30, 14:30, yesterday, "last tuesday" or 2h',
  });
}

function namedDay(text: string, now: number): Period | undefined {
  if (text === "today" || text === "yesterday") return dayOf(now, text === "today" ? 0 : 1);
  const name = text.replace(/^last[ -]/, "");
  const weekday = WEEKDAYS.findIndex((day) => name.length >= 3 && day.toLowerCase().startsWith(name));
  if (weekday < 0) return undefined;
  const daysBack = (new Date(now).getDay() - weekday + 7) % 7;
  return dayOf(now, daysBack === 0 && name !== text ? 7 : daysBack);
}

function momentAgo(text: string, now: number): Period | undefined {
  const [, count, unit = ""] = /^(\d{1,6}(?:\.\d+)?) ?([a-z]+)(?: ago)?$/.exec(text === "now" ? "0s" : text) ?? [];
  const length = UNITS.find(([names]) => names.test(unit))?.[1];
  if (length === undefined) return undefined;
  const moment = now - Math.round(Number(count) * length);
  return { start: moment, end: moment };
}

type Fields = [year: number, month: number, day: number, hour: number, minute: number, second: number, ms: number];

function isoPeriod(text: string): Period | undefined {
  const match = ISO.exec(text);
  if (!match) return undefined;
  const [, year, month, day = 1, hour = 0, minute = 0, second = 0, fraction = "", offset] = match;
  const ms = fraction.padEnd(3, "0").slice(0, 3);
  const first = [year, Number(month) - 1, day, hour, minute, second, ms].map(Number) as Fields;
  // `Date` would take 30 February for 2 March.
  const date = new Date(Date.UTC(...first));
  if (date.getUTCMonth() !== first[1] || date.getUTCDate() !== first[2] || first[4] > 59 || first[5] > 59)
    return undefined;

  const finest = match.slice(1, 8).findLastIndex((field) => field !== undefined);
  const next = first.map((field, index) => (index === finest ? field + 1 : field)) as Fields;
  const timeOf = (fields: Fields): number =>
    offset ? Date.UTC(...fields) - offsetMs(offset) : new Date(...fields).getTime();
  return { start: timeOf(first), end: timeOf(next) };
}

function offsetMs(offset: string): number {
  const [, sign, hours = 0, minutes = 0] = /^([+-])(\d\d):?(\d\d)?$/.exec(offset) ?? [];
  return (sign === "-" ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes));
}
