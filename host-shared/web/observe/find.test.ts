import { expect, test } from "vitest";
import { observerOf } from "../../../tests/support/observer.ts";
import { read } from "../../../tests/support/read-page.ts";

const rows = Array.from({ length: 200 }, (_, n) => `<tr><td><a href="/u/${n}">user${n}x</a><td>user${n}x@shop.test`);
const page = read(`<title>Staff</title><h1>Staff</h1><p>Nothing here.</p>
  <table><tr><th>Name<th>Mail${rows.join("")}</table>
  <h2>Places</h2><p>Meet at the <b>Café</b> <a href="/z">Zürich</a> on Große Straße, Łódź.</p><p>Bring tea.</p>
  <h2>Post</h2><label>Country <select>${Array.from({ length: 40 }, (_, n) => `<option>Land ${n}.`).join("")}</select></label>
  <p>${"Some words go before. ".repeat(13)}${Array.from({ length: 90 }, (_, n) => `w${n}`).join(" ")}</p>`);
const find = (text: string) => observerOf(page).text({ find: text }).split("\n");

test("gives a row with its table's header, and counts it once", () => {
  const [first, , ...lines] = find("USER77X");
  expect(first).toBe("state=s1 status=200 found=1");
  expect(lines).toEqual(["| Name | Mail", "| [e1 user77x] | user77x@shop.test"]);
});

test.each(["the cafe zurich on", "GROSSE  strasse, lodz"])("finds %j across marks, case and accents", (text) => {
  expect(find(text).slice(2)).toEqual(["## Places [e1]", "Meet at the Café [e2 Zürich] on Große Straße, Łódź."]);
});

test("finds text wherever a long paragraph was divided", () => {
  for (let n = 0; n < 88; n += 2) expect(find(`w${n} w${n + 1} w${n + 2}`)[0]).toContain("found=1");
});

test("gives one option of a long list, with its select", () => {
  const text = find("land 31.").join("\n");
  expect(text).toMatch(/select Country.*\n?.*"Land 31\."$/);
  expect(text).not.toContain("Land 30");
});

test("says when nothing holds the text, and does not join paragraphs", () => {
  expect(find("lodz. bring")).toEqual(["state=s1 status=200 found=0", expect.stringMatching(/^page: /)]);
  expect(observerOf(page).json({ find: "absent" }).found).toBe(0);
});

test("reads on through many matches, each once", () => {
  const observer = observerOf(page);
  let reply = observer.observe({ find: "@shop.test", budget: 400 });
  let text = reply.text as string;
  expect(text).toContain("found=200");
  while (reply.cursor) {
    reply = observer.observe({ cursor: reply.cursor, budget: 400 });
    text += reply.text;
  }
  expect(text.match(/user\d+x@/g)).toEqual(rows.map((_, n) => `user${n}x@`));
  expect(text).not.toContain("Bring tea");
});
