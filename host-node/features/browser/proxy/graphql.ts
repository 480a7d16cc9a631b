// Tells a GraphQL query, which only reads, from every other POST. In doubt, a request is a change.

const ENDPOINT = /graphql|\bgql\b|\/(?:query|api)\/?$/i;
const MEMBERS = ["query", "variables", "operationName", "extensions"];
const TOKEN = /"""(?:\\"""|[\s\S])*?"""|"(?:\\.|[^"\\\n\r])*"|#[^\n\r]*|\w+|[^\s,]/g;

export function isGraphqlQuery(url: URL, contentType: string, body: string): boolean {
  if (!ENDPOINT.test(url.pathname) || /[?&](?:query|id|doc\w*|extensions|_?method)=/i.test(url.search)) return false;
  if (/^application\/graphql\s*(?:;|$)/i.test(contentType)) return onlyQueries(body);
  if (!/^application\/json\b/i.test(contentType)) return false;
  try {
    const parsed: unknown = JSON.parse(body);
    // A repeated member, which a server might read otherwise, does not survive the round trip.
    const isPlain = JSON.stringify(parsed).split(":").length === body.split(":").length;
    const operations = [parsed].flat();
    return isPlain && operations.length > 0 && operations.every(isQueryRequest);
  } catch {
    return false;
  }
}

function isQueryRequest(request: unknown): boolean {
  const { query } = Object(request);
  const isKnown = Object.keys(Object(request)).every((name) => MEMBERS.includes(name));
  return isKnown && typeof query === "string" && onlyQueries(query);
}

/** Returns true if each definition in a document is a query or a fragment. */
function onlyQueries(document: string): boolean {
  let [depth, isAtStart, definitions] = [0, true, 0];
  for (const [token] of document.matchAll(TOKEN)) {
    if (token.startsWith("#")) continue;
    if (token === '"' || (isAtStart && !["query", "fragment", "{"].includes(token))) return false;
    if (token === "{" || token === "(") depth++;
    if ((token === "}" || token === ")") && --depth < 0) return false;
    isAtStart = depth === 0 && token === "}";
    if (isAtStart) definitions++;
  }
  return isAtStart && definitions > 0;
}
