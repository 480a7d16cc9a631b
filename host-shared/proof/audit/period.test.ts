import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { localDay, parsePeriod } from "./period.ts";

beforeAll(() => void vi.stubEnv("TZ", "America/New_York"));
afterAll(() => void vi.unstubAllEnvs());

/** A Tuesday evening in New York, when it is already Wednesday in UTC. The clocks went forward two days before. */
const NOW = Date.parse("2027-03-17T01:30:00Z");

test.each([
  ["today", "2027-03-16T04:00", "2027-03-17T04:00"],
  [" Yesterday ", "2027-03-15T04:00", "2027-03-16T04:00"],
  ["tuesday", "2027-03-16T04:00", "2027-03-17T04:00"],
  ["last Tuesday", "2027-03-09T05:00", "2027-03-10T05:00"],
  ["sun", "2027-03-14T05:00", "2027-03-15T04:00"],
  ["2027-01", "2027-01-01T05:00", "2027-02-01T05:00"],
  ["2027-01-31", "2027-01-31T05:00", "2027-02-01T05:00"],
  ["2027-01-05 14:30", "2027-01-05T19:30", "2027-01-05T19:31"],
  ["2027-01-05T14:30:07Z", "2027-01-05T14:30:07", "2027-01-05T14:30:08"],
  ["2027-01-05T14:30:07.250-03:30", "2027-01-05T18:00:07.250", "2027-01-05T18:00:07.251"],
  ["2027-01-05Z", "2027-01-05T00:00", "2027-01-06T00:00"],
  ["9:15", "2027-03-16T13:15", "2027-03-16T13:16"],
  ["2h", "2027-03-16T23:30", "2027-03-16T23:30"],
  ["3 days ago", "2027-03-14T01:30", "2027-03-14T01:30"],
])("%s runs from %s to %s in UTC", (text, start, end) => {
  expect(parsePeriod(text, "since", NOW)).toEqual({ start: Date.parse(`${start}Z`), end: Date.parse(`${end}Z`) });
});

test.each(["", "soon", "2027-02-30", "2027-13", "2027-01-05T24:00", "12:60", "05/01/2027", "2 months", "7"])(
  "%j is refused, with examples",
  (text) => expect(() => parsePeriod(text, "since", NOW)).toThrow(/^since must be a time such as/),
);

test("a day's heading tells the two passes of a repeated hour apart", () => {
  expect(["05:30", "06:30"].map((time) => localDay(Date.parse(`2027-11-07T${time}Z`)))).toEqual([
    "Sunday 2027-11-07 (UTC-04:00)",
    "Sunday 2027-11-07 (UTC-05:00)",
  ]);
});
