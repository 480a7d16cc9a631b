import { expect, it } from "vitest";
import { isGraphqlQuery } from "./graphql.ts";

const reads = (body: unknown, path = "/graphql") =>
  isGraphqlQuery(
    new URL(path, "https://a.example"),
    "application/json",
    typeof body === "string" ? body : JSON.stringify(body),
  );

it.each([
  "{ items { id } }",
  'query Find($a: In = { b: "} mutation {" }) { mutation { id } } fragment F on Item { id }',
  "# mutation\nquery { a }",
])("takes %s for a read", (query) => {
  expect(reads({ query, variables: { at: "12:00" } })).toBe(true);
});

it.each([
  "mutation { a }",
  "query A { a } mutation B { b }",
  "{ a } #\rmutation { b }",
  "subscription { a }",
  "{ a",
  "DROP TABLE a",
  "",
])("takes %j for a change", (query) => expect(reads({ query })).toBe(false));

it("takes for a change what a server could read otherwise", () => {
  expect(reads([{ query: "{ a }" }, { query: "mutation { a }" }])).toBe(false);
  expect(reads('{"query": "mutation { a }", "query": "{ a }"}')).toBe(false);
  expect(reads({ query: "{ a }", action: "delete" })).toBe(false);
  expect(reads({ query: "{ a }" }, "/orders/delete")).toBe(false);
});
