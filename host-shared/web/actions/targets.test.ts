import { describe, expect, test } from "vitest";
import { read, sourceOf } from "../../../tests/support/read-page.ts";
import { attribute } from "../contract/dom.ts";
import type { Action } from "./requests.ts";
import { Targets } from "./targets.ts";

/** Finds a target, and answers with its element's id, or with the failure. */
function finder(html: string) {
  const page = read(html);
  const targets = new Targets(page, { locate: (ref) => Number(ref.slice(1)), refOf: (index) => `e${index}` });
  return (action: Action) => {
    try {
      return attribute(sourceOf(page, targets.find(action)).element, "id");
    } catch (error) {
      return `${(error as { code: string }).code}: ${(error as Error).message}`;
    }
  };
}

describe("by name", () => {
  const find = finder(`<form aria-label="Search">
    <label>E-mail address: <input id="mail"></label> <label>Straße <input id="street"></label>
    <label>Search <input id="query"></label> <button id="search">Search</button>
    <button id="upper">SAVE</button> <button id="lower">Save</button>
    <button disabled>Send</button> <button id="send">Send</button> <button disabled>Archive</button>
    <label>Code <input readonly value="7"></label> <button type="button">Menu</button></form>
    <p><a id="next" href="/2">Next »</a> <a id="arrow" href="/9">»</a></p> <p>Or: <a href="/2">Next »</a></p>
    <p><a id="v15" href="/15">15</a> <a id="v1.5" href="/1.5">1.5</a> <a href="/a">More</a> <a href="/b">More</a></p>
    <a id="long" href="/long">A title that goes on for much longer than anyone would print</a>`);

  test.each<[Action, string]>([
    [{ do: "fill", name: "email  ADDRESS" }, "mail"],
    [{ do: "fill", name: "STRASSE" }, "street"],
    [{ do: "submit", name: "SAVE" }, "upper"],
    [{ do: "submit", name: "Save" }, "lower"],
    [{ do: "submit", name: "Send" }, "send"],
    [{ do: "fill", name: "Search" }, "query"],
    [{ do: "press", name: "Search" }, "query"],
    [{ do: "submit", name: "Search" }, "search"],
    [{ do: "follow", name: "next" }, "next"],
    [{ do: "follow", name: "»" }, "arrow"],
    [{ do: "follow", name: "1,5" }, "v1.5"],
    [{ do: "follow", name: "A title that goes…" }, "long"],
  ])("%j", (action, id) => expect(find(action)).toBe(id));

  test.each<[Action, RegExp]>([
    [{ do: "submit", name: "save" }, /^ambiguous_target: 2 .*e\d+ button "SAVE".*e\d+ button "Save"/],
    [{ do: "follow", name: "More" }, /^ambiguous_target: .*example.test\/a.*example.test\/b/],
    [{ do: "fill", name: "Email adress" }, /^missing_target: .*Nearest: e\d+ textbox "E-mail address:"/],
    [{ do: "submit", name: "Next" }, /^missing_target: .*Nearest: e\d+ link "Next »"/],
    [{ do: "submit", name: "Archive" }, /^not_actionable: .*is disabled/],
    [{ do: "fill", name: "Code" }, /^not_actionable: .*is readonly/],
    [{ do: "submit", name: "Menu" }, /^unsupported: .*needs scripts/],
    [{ do: "fill", ref: "e0" }, /^not_actionable: Cannot fill e0 page/],
  ])("%j is refused", (action, words) => expect(find(action)).toMatch(words));
});

describe("in a row", () => {
  const row = (id: string, name: string, city: string, deletable = true) =>
    `<tr><td><input type="checkbox" id="pick-${id}"></td><td><a href="/${id}">${name}</a></td><td>${city}</td>
     <td>${deletable ? `<button id="delete-${id}">Delete</button>` : ""}</td></tr>`;
  const find =
    finder(`<p class="success">Saved user3.</p><form><table><tr><th></th><th>Name</th><th>City</th><th></th></tr>
    ${row("3", "user3", "Lund")}${row("30", "user30", "Lund")}${row("o", "Order 12", "Oslo", false)}
    ${row("c", "Order 12 copy", "東京都港区")}</table></form>`);

  test.each<[Action, string]>([
    [{ do: "check", in: "user3" }, "pick-3"],
    [{ do: "submit", name: "Delete", in: "USER30" }, "delete-30"],
    [{ do: "check", in: "user30 Lund" }, "pick-30"],
    [{ do: "check", in: "copy" }, "pick-c"],
    [{ do: "check", in: "港区" }, "pick-c"],
  ])("%j", (action, id) => expect(find(action)).toBe(id));

  test("never takes a neighbour's control for a row that has none", () => {
    expect(find({ do: "submit", name: "Delete", in: "Order 12" })).toMatch(/^missing_target/);
    expect(find({ do: "submit", name: "Delete", in: "Oslo" })).toMatch(/^missing_target/);
  });

  test("says when the text is not on the page", () => {
    expect(find({ do: "check", in: "user" })).toMatch(/^missing_target: The page does not hold the text "user"/);
  });

  test("lists candidates with a context that picks each out", () => {
    const message = find({ do: "submit", name: "Delete" }) as string;
    const contexts = [...message.matchAll(/"Delete" in "([^"]+)"/g)].map(([, context]) => context);
    expect(contexts.map((context) => find({ do: "submit", name: "Delete", in: context }))).toEqual([
      "delete-3",
      "delete-30",
      "delete-c",
    ]);
  });
});

describe("in a form, a section or a card", () => {
  test("a fieldset, a named form, or any text of a form", () => {
    const find = finder(`<form><fieldset><legend>Billing</legend><label>City <input id="billing"></label></fieldset>
      <fieldset><legend>Shipping</legend><label>City <input id="shipping"></label></fieldset><button id="order">Go</button></form>
      <form aria-label="Newsletter"><div class="line">Once a month</div><div class="line"><button id="news">Go</button></div>
      <label>Enter your mail here <input id="mail"></label></form>`);
    expect(find({ do: "fill", name: "City", in: "Shipping" })).toBe("shipping");
    expect(find({ do: "fill", in: "Billing" })).toBe("billing");
    expect(find({ do: "fill", in: "your mail" })).toBe("mail");
    expect(find({ do: "submit", name: "Go", in: "Billing" })).toBe("order");
    expect(find({ do: "submit", name: "Go", in: "Newsletter" })).toBe("news");
    expect(find({ do: "submit", name: "Go", in: "once a month" })).toBe("news");
  });

  test("a heading's section, which ends at the next heading", () => {
    const find = finder(`<h2>Tea</h2><p>Green leaves</p><a id="tea" href="/t">Edit</a><h2>Milk</h2><p>Sold out</p>
      <h2>Coffee</h2><h3>Beans</h3><a id="coffee" href="/c">Edit</a>`);
    expect(find({ do: "follow", name: "Edit", in: "Tea" })).toBe("tea");
    expect(find({ do: "follow", name: "Edit", in: "green leaves" })).toBe("tea");
    expect(find({ do: "follow", name: "Edit", in: "Coffee" })).toBe("coffee");
    expect(find({ do: "follow", name: "Edit", in: "Milk" })).toMatch(/^missing_target/);
  });

  test.each([
    ["a heading", (name: string, form: string) => `<h3>${name}</h3>${form}`],
    ["a heading after its button", (name: string, form: string) => `${form}<h3>${name}</h3>`],
    ["plain text", (name: string, form: string) => `<p>${name}</p>${form}`],
  ])("a card with %s", (_, inside) => {
    const card = (name: string, inStock = true) =>
      `<div class="card ${name}">${inside(name, inStock ? `<form><button id="${name}">Add</button></form>` : "")}</div>`;
    const find = finder(`<h1>Shop</h1><div>${card("kettle")}${card("teapot", false)}${card("mug")}</div>`);
    expect(find({ do: "submit", name: "Add", in: "kettle" })).toBe("kettle");
    expect(find({ do: "submit", in: "mug" })).toBe("mug");
    expect(find({ do: "submit", name: "Add", in: "teapot" })).toMatch(/^missing_target/);
  });
});
