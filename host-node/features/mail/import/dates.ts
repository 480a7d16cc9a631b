// `Date.parse` would read a date without a zone in this machine's, and finds dates in text that holds none.

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
/** Hours ahead of UTC. RFC 5322 4.3 reads any other name as UTC. */
const ZONES = new Map(
  Object.entries({
    ...{ edt: -4, est: -5, cdt: -5, cst: -6, mdt: -6, mst: -7, pdt: -7, pst: -8 },
    ...{ bst: 1, cet: 1, met: 1, cest: 2, mest: 2, eet: 2, eest: 3, msk: 3, jst: 9, kst: 9, aest: 10, aedt: 11 },
  }),
);

const MONTH = `(?<month>${MONTHS.join("|")})[a-z]*\\.?`;
const CLOCK = "(?<hour>\\d\\d?)[:.](?<minute>\\d\\d?)(?:[:.](?<second>\\d\\d?)(?:\\.\\d+)?)? ?(?<half>[ap]m)?";
const ZONE = "(?:(?:gmt|utc?)?(?<sign>[+-])(?<hours>\\d\\d?):?(?<minutes>\\d\\d)?(?!\\d)|(?<zone>[a-z]{1,5}))?";
const FORMS = [
  `\\b(?<day>\\d\\d?)[ -]${MONTH}[ -](?<year>\\d{2,4})(?![\\d:])(?: ${CLOCK} ?${ZONE})?`,
  `${MONTH} (?<day>\\d\\d?) ${CLOCK} ?${ZONE} (?<year>\\d{4})`,
  `${MONTH} (?<day>\\d\\d?) (?<year>\\d{4})(?: (?:at )?${CLOCK} ?${ZONE})?`,
  `(?<year>\\d{4})[-/](?<month>\\d\\d?)[-/](?<day>\\d\\d?)(?:[t ]${CLOCK} ?${ZONE})?`,
].map((form) => new RegExp(form));

/** Earlier is a clock that was never set, and later is a typing error. */
const [EARLIEST, LATEST] = [Date.UTC(1971, 0), Date.UTC(2100, 0)];

/** The time in a date as RFC 5322, asctime or ISO 8601 writes it. One without a zone is in UTC. */
export function messageTimeOf(date = ""): number | undefined {
  const text = date
    .slice(0, 200)
    .toLowerCase()
    .replace(/(?:\([^)]*\)|[\s,])+/g, " ");
  for (const form of FORMS) {
    const fields = form.exec(text)?.groups;
    if (fields) return timeOfFields(fields);
  }
  return undefined;
}

function timeOfFields(fields: Record<string, string | undefined>): number | undefined {
  const number = (name: string): number => Number(fields[name] ?? 0);
  const year = number("year") + (number("year") < 50 ? 2000 : number("year") < 1000 ? 1900 : 0);
  const month = (number("month") || MONTHS.indexOf(fields.month as string) + 1) - 1;
  const hour = fields.half ? (number("hour") % 12) + (fields.half === "pm" ? 12 : 0) : number("hour");
  const midnight = new Date(Date.UTC(year, month, number("day")));
  if (midnight.getUTCMonth() !== month || hour > 24 || number("minute") > 59 || number("second") > 60) return undefined;
  const offset = (fields.sign === "-" ? -1 : 1) * (number("hours") * 60 + number("minutes"));
  const ahead = offset + (ZONES.get(fields.zone ?? "") ?? 0) * 60;
  const time = midnight.getTime() + ((hour * 60 + number("minute") - ahead) * 60 + number("second")) * 1000;
  return time >= EARLIEST && time < LATEST ? time : undefined;
}
