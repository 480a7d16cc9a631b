// Finds the recovery codes that a page prints as text. The markup must name them, and the text must look like a code,
// since help pages have the same headings.

/** A stretch of a page. */
export type Span = { index: number; spelled: string };

const NAME = /(?:recovery|backup|scratch)[\s_-]{0,2}codes?|recovery[\s_-]{0,2}keys?/gi;
/** The markup before a name that is in an element's own id, class or label. */
const IN_ATTRIBUTE =
  /<([a-z][\w-]*)[^<>]*\s(?:id|class|aria-label(?:ledby)?|data-testid)=(?:"[^"<>]*|'[^'<>]*|[\w-]*)$/i;
/** The markup before a name that is in a heading, or in the short text that introduces what follows it. */
const IN_HEADING = /<h([1-6])\b(?:(?!<\/h[1-6]).)*$/is;
const IN_LABEL = /<(?:label|legend|caption|figcaption|summary|dt|th|strong|b|p|div|span)\b[^<>]*>\s*[^<>]{0,60}$/i;
/** A link or a button leads to the codes, and says nothing of what follows it. */
const IN_CONTROL = /<(a|button)\b(?:(?!<\/\1>).)*$/is;
const TEXT = /<(script|style)\b[\s\S]*?(?:<\/\1|$)|>([^<>]+)/gi;
/** Groups of digits with spaces between them, or letters and digits with dashes. Never part of an address or an escape. */
const CODE = /(?<![\w\\/@&#%=+.-])(?:\d{4,5}(?: \d{4,5})+|[A-Za-z\d]{3,}(?:-[A-Za-z\d]{3,})*)(?![\w/@=-]|\.\w)/g;
const MIN_CODE_LENGTH = 8;
const MAX_CODE_LENGTH = 64;
const LOOK_BACK = 300;
const MAX_SECTION_LENGTH = 16_384;
/** Each is searched, and a hostile page could have millions. */
const MAX_MENTIONS = 500;

type Candidate = Span & { standsAlone: boolean };

export function printedCodes(html: string): Span[] {
  const candidates = new Map<number, Candidate>();
  let mentions = 0;
  for (const { index } of html.matchAll(NAME)) {
    if (++mentions > MAX_MENTIONS) break;
    const section = sectionNamedAt(html, index);
    if (!section) continue;
    for (const candidate of candidatesIn(section)) candidates.set(candidate.index, candidate);
  }
  // A random code can come out with no digit, and is then told by being shaped like the others.
  const shapes = new Set([...candidates.values()].filter(isCode).map(shapeOf));
  const isLikeOthers = (each: Candidate): boolean =>
    each.standsAlone && !/^[A-Z][a-z-]+$/.test(each.spelled) && shapes.has(shapeOf(each));
  return [...candidates.values()].filter((each) => isCode(each) || isLikeOthers(each));
}

/** Returns the markup that the name at `index` speaks for: an element's content, or what follows a heading or a label. */
function sectionNamedAt(html: string, index: number): Span | undefined {
  const lead = html.slice(Math.max(0, index - LOOK_BACK), index);
  const rest = html.slice(index, index + MAX_SECTION_LENGTH);
  if (lead.lastIndexOf("<") > lead.lastIndexOf(">")) {
    const tag = IN_ATTRIBUTE.exec(lead)?.[1];
    return tag ? { index, spelled: rest.slice(0, endOfElement(rest, tag)) } : undefined;
  }
  const level = IN_HEADING.exec(lead)?.[1];
  if (!level && (!IN_LABEL.test(lead) || IN_CONTROL.test(lead))) return undefined;
  const next = level ? `h[1-${level}]` : "h[1-6]|label|legend|dt|th|/table|/fieldset|/details";
  const end = rest.search(new RegExp(`<(?:${next}|footer|/main|/section|/article|/nav|/aside)\\b`, "i"));
  // The name's own text is part of it, as in "Your recovery code is kq7m-29xw".
  return { index: index - 1, spelled: `>${end < 0 ? rest : rest.slice(0, end)}` };
}

/** `markup` begins inside the element's start tag. */
function endOfElement(markup: string, tag: string): number {
  if (/^(?:input|img|link|meta)$/i.test(tag)) return 0;
  let depth = 1;
  for (const { 1: slash, index } of markup.matchAll(new RegExp(`<(/?)${tag}(?![\\w-])`, "gi"))) {
    depth += slash ? -1 : 1;
    if (depth === 0) return index;
  }
  return markup.length;
}

function* candidatesIn(section: Span): Generator<Candidate> {
  for (const { 2: text = "", index: textAt } of section.spelled.matchAll(TEXT)) {
    for (const { 0: line, index: lineAt } of text.matchAll(/[^\r\n]+/g)) {
      const found = [...line.matchAll(CODE)].filter(({ 0: code }) => hasCodeLength(code));
      // Only a list's numbers and punctuation may be beside it.
      const standsAlone = !/[A-Za-z]/.test(line.replace(CODE, (code) => (hasCodeLength(code) ? "" : code)));
      for (const { 0: spelled, index } of found)
        yield { index: section.index + textAt + 1 + lineAt + index, spelled, standsAlone };
    }
  }
}

const hasCodeLength = (text: string): boolean =>
  text.replace(/[ -]/g, "").length >= MIN_CODE_LENGTH && text.length <= MAX_CODE_LENGTH;

/** Within a sentence, letters and digits must mingle more than they do in `Windows11` or `base64url`. */
function isCode({ spelled, standsAlone }: Candidate): boolean {
  if (standsAlone) return /\d/.test(spelled) && !/^\d*[A-Z][a-z]{5,}\d*$/.test(spelled);
  const changes = spelled.match(/[A-Za-z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  return changes >= (spelled.includes("-") ? 2 : 3);
}

const shapeOf = ({ spelled }: Span): string => spelled.replace(/[A-Za-z\d]/g, "x");
