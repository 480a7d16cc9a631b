// Whether the address of a GET says that it acts. acting-url.test.ts has the sites that each part of the rule is for.

import { lowerCase } from "../../base/text/unicode.ts";
import { type URL, URLSearchParams } from "../../base/text/url.ts";
import { percentDecoded } from "../../base/values/percent-decoded.ts";

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

/** Verbs that name an act even with nothing to act on. */
const PLAIN_VERBS = setOf(`delete remove destroy erase purge wipe revoke unsubscribe deactivate uninstall
  logout logoff signout signoff`);
/** Verbs that also name forms and topics, so they count only with something to act on. */
const VERBS = setOf(`del rm drop clear empty cancel approve unapprove reject accept decline deny activate enable disable
  publish unpublish restore undelete untrash unarchive revert rollback ban unban suspend unblock unlock close reopen
  resolve dismiss toggle mark hide unhide follow unfollow subscribe unwatch unlike unstar unpin unflag vote upvote
  downvote promote demote kill stop restart reboot shutdown refund resend save`);
/** Verbs that are also the names of lists, as in /archive/2020, so they count only after what they act on. */
const NOUNS = setOf("trash archive spam block lock flag star like pin watch favorite favourite complete");
const PAYMENTS = setOf("transfer pay send withdraw donate");
/** What may follow a verb and a hyphen. Any other such pair is taken for an article's title. */
const OBJECTS = setOf("account user item all post comment file entry record message order cart session read done");
/** Words for the page before an act, or after it. */
const ABOUT_AN_ACT = setOf(`confirm confirmation ask form preview success successful error failed help faq policy
  history log list view show`);
/** Folders whose pages are named for their subject. */
const LIBRARIES = setOf(`wiki doc docs documentation manual reference guide guides tutorial tutorials learn help support
  kb faq blog news article articles questions tag tags tagged topic topics category search dictionary define package
  packages r t`);
/** The parameters by which one script chooses what to do. */
const SELECTORS = setOf(`action action2 act do op operation cmd command task mode func function method event
  fuseaction sa route r`);

const METHOD_OVERRIDE = /^(?:_+method|_?(?:x-)?(?:http-?)?method-?override|x-http-method|_httpmethod)$/i;
const SCRIPT = /\.(?:php\d?|aspx?|ashx|jspa?|do|action|cgi|pl|cfm|json)$/i;
const ID = /^(?:\d+(?:,\d+)*|[\da-f]{8}(?:-?[\da-f]{4}){2,}[\da-f]*|(?=.*\d)[a-z\d]{6,}|[a-z]{1,8}[_-]?\d+)$/i;
const ID_NAME = /^(?:[a-z]{0,12}[_-]?ids?|uuid|pk|key|token|hash|item|post|user|name|file|email)(?:\[\d*\])?$/i;
/** With one of these, a page that would have asked goes ahead. */
const GOES_AHEAD = /^(?:confirm(?:ed)?|sure|yes|force|token|hash)$/i;
/** A file in a repository, as forges show it. */
const SOURCE_FILE = /^(?:\/[^/]+){2,}\/(?:blob|blame|tree|raw|src|commits)\/./;

/** Addresses at which well-known software only asks, matched against the path and the query. */
const ASKS_FIRST = [
  /[^/]\/[^?]*\bdelete\/(?:\?(?:(?:_\w+|next)=[^&]*&?)*)?$|^\/\d+\/delete\/$/, // Django
  /\/(?:node|comment|media|block|user|taxonomy\/term)\/\d+\/(?:revisions\/\d+\/)?(?:delete|cancel|revert)(?:\?destination=[^&]*)?$/, // Drupal
  /\/admin\/(?:structure|config|modules|people)\/[^?]*(?:delete|uninstall)(?:\?destination=[^&]*)?$/, // Drupal
  /\/(?:job|view|computer)\/[^/]+\/(?:\d+\/)?delete$/, // Jenkins
  /\/index\.php\?(?=(?:.*&)?title=)(?!(?:.*&)?id=)|\/wiki\/[^?.]+\?action=\w+$/, // MediaWiki
  /\/posting\.php\?/, // phpBB
  /\/course\/delete\.php\?id=\d+$|\/mod\/forum\/post\.php\?delete=\d+$/, // Moodle
  /[?&]do=subscribe(?:&|$)/, // DokuWiki
];

type Parameter = [name: string, value: string];

/**
 * Returns the verb by which a URL says that it acts, if it does.
 * @example verbOf(new URL("https://shop.example/items/7/remove")) // "remove"
 */
export function verbOf({ pathname, search }: URL): string | undefined {
  const query: Parameter[] = [...new URLSearchParams(search.replaceAll(";", "&"))];
  const override = query.find(([name, value]) => METHOD_OVERRIDE.test(name) && !/^(?:get|head|options|)$/i.test(value));
  if (override) return lowerCase(override[1]);

  const path = percentDecoded(pathname).replace(/;[^/]*/g, "");
  const hasId = query.some(([name, value]) => value && ID_NAME.test(name));
  const verb = verbInQuery(query, hasId) ?? verbInPath(path, query, hasId);
  if (!verb || query.some(([name]) => GOES_AHEAD.test(name))) return verb;
  return ASKS_FIRST.some((address) => address.test(path + search)) ? undefined : verb;
}

function verbInQuery(query: Parameter[], hasId: boolean): string | undefined {
  const hasObject = hasId || query.some(([, value]) => ID.test(value));
  const isSigned = query.some(([name]) => name === "hash");
  for (const [name, value] of query) {
    // PHP reads a button named `do[delete]` as the value `delete`.
    const [, selector = name, chosen = value] = /^(\w+)\[(\w+)\]$/.exec(name) ?? [];
    if (SELECTORS.has(lowerCase(selector))) {
      const verb = verbAmong(wordsOf(chosen), (word) => word === "trash" || (hasObject && isVerb(word)));
      if (verb) return verb;
    } else if (!/^(?:0|false|no|off)$/i.test(value)) {
      const [first = "", second, ...more] = wordsOf(name);
      const isBare = more.length === 0 && (second === undefined || second === "id" || OBJECTS.has(second));
      const acts = PLAIN_VERBS.has(first) || first === "del" || first === "addtocart" || (isSigned && isVerb(first));
      if (isBare && acts && (value || second === undefined)) return first;
    }
  }
  return undefined;
}

function verbInPath(path: string, query: Parameter[], hasId: boolean): string | undefined {
  if (SOURCE_FILE.test(path)) return undefined;
  const segments = path.split("/").filter(Boolean);
  const hasAmount = query.some(([name, value]) => value && /^amount$/i.test(name));
  // The verb is the last segment, or the one before what it acts on.
  for (let at = Math.max(segments.length - 2, 0); at < segments.length; at++) {
    const [before = "", segment = "", after] = [segments[at - 1], segments[at], segments[at + 1]];
    const words = wordsOf(segment.replace(SCRIPT, ""));
    const isTitle = /[-\s]/.test(segment) && words.length > 1 && !SCRIPT.test(segment);
    if (words.length > 3 || /\.\w+$/.test(segment.replace(SCRIPT, ""))) continue;
    if (isTitle && !hasId && !words.slice(1).every((word) => OBJECTS.has(word))) continue;
    if (after !== undefined && wordsOf(after).some((word) => ABOUT_AN_ACT.has(word))) continue;

    const followsId = ID.test(before) && after === undefined;
    const hasObject = followsId || (after === undefined ? hasId : ID.test(after));
    const inLibrary = segments.slice(0, at).some((folder) => LIBRARIES.has(lowerCase(folder)));
    if (inLibrary && (!hasObject || (isTitle && !hasId))) continue;
    const verb = verbAmong(
      words,
      (word) =>
        (hasObject && (VERBS.has(word) || word === "addtocart")) ||
        (NOUNS.has(word) && words.length === 1 && (followsId || (hasId && word === "trash"))) ||
        (after === undefined && /^(?:clear|empty)$/.test(word) && before !== "") ||
        (hasAmount && PAYMENTS.has(word)),
    );
    if (verb) return verb;
  }
  return undefined;
}

const isVerb = (word: string): boolean => VERBS.has(word) || NOUNS.has(word) || word === "addtocart";

/** A name's verb comes first or last, as in `deleteUser` and `user_delete`. */
function verbAmong(words: string[], alsoCounts: (word: string) => boolean): string | undefined {
  if (words.some((word) => ABOUT_AN_ACT.has(word))) return undefined;
  return [words[0], words.at(-1)].find((word) => word && (PLAIN_VERBS.has(word) || alsoCounts(word)));
}

function wordsOf(name: string): string[] {
  return lowerCase(name.replace(/([a-z])([A-Z])/g, "$1 $2"))
    .replace(/(log|sign)[ _-](out|off)(?![a-z])/, "$1$2")
    .replace(/add[ _-]to[ _-](?:cart|basket)/, "addtocart")
    .replace(/^(delete|remove|del)(user|item|post|comment|file|account|all)\b/, "$1 $2")
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}
