import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const inDocs = readdirSync("docs", { recursive: true, encoding: "utf8" }).map((name) => join("docs", name));
const pages = ["README.md", ...inDocs.filter((path) => path.endsWith(".md"))];

const proseOf = (page: string) => readFileSync(page, "utf8").replace(/^```.*?^```/gms, "");

/** As GitHub makes them from headings. */
function anchorsOf(page: string) {
  const headings = [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) => heading!.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
}

function linksIn(page: string) {
  const text = proseOf(page).replace(/`[^`\n]*`/g, "");
  return [...text.matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => {
    return { file: path ? join(dirname(page), path) : page, anchor };
  });
}

test.each(pages)("every relative link and anchor in %s resolves", (page) => {
  const leadsNowhere = ({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  expect(linksIn(page).filter(leadsNowhere)).toEqual([]);
});

test("the README links to every page", () => {
  const linked = linksIn("README.md").map(({ file }) => file);
  expect(pages.filter((page) => dirname(page) === "docs" && !linked.includes(page))).toEqual([]);
});
