import { expect, test } from "vitest";
import { observerOf } from "../../../tests/support/observer.ts";
import { read, sourceOf } from "../../../tests/support/read-page.ts";

const LAYOUTS: Record<string, (names: string[]) => string> = {
  "table rows": (names) =>
    `<table><tr><th>No<th>Name<th>Act${names.map((name, at) => `<tr id=r${at}><td>${at}<td>${name}<td><button data-of=${name}>Delete</button>`).join("")}</table>`,
  "list items": (names) =>
    `<ul>${names.map((name) => `<li>${name} <button data-of=${name}>Delete</button>`).join("")}</ul>`,
  "plain blocks": (names) => names.map((name) => `<div>${name} <button data-of=${name}>Delete</button></div>`).join(""),
  "buttons first": (names) =>
    names.map((name) => `<div><button data-of=${name}>Delete</button> ${name}</div>`).join(""),
  "a form each": (names) =>
    names.map((name) => `<form>${name} <button data-of=${name}>Delete</button></form>`).join(""),
};

function refsByOwner(observer: ReturnType<typeof observerOf>): Record<string, string> {
  const buttons = observer.json().units.filter(({ role }) => role === "button");
  const ownerOf = (ref: string) =>
    sourceOf(observer.shown(), observer.resolve(ref)).element.attrs.find(({ name }) => name === "data-of")!.value;
  return Object.fromEntries(buttons.map(({ ref }) => [ownerOf(ref as string), ref as string]));
}

test.each(Object.entries(LAYOUTS))(
  "look-alikes in %s keep their refs through insertion, removal and reordering",
  (_, layout) => {
    const observer = observerOf(read(layout(["Ann", "Bob", "Cat", "Dan"])));
    const before = refsByOwner(observer);
    observer.show(read(layout(["Zed", "Dan", "Ann", "Eve", "Cat"])), "reload");
    const { Zed, Eve, ...kept } = refsByOwner(observer);
    expect(kept).toEqual({ Ann: before.Ann, Cat: before.Cat, Dan: before.Dan });
    expect(Object.values(before)).not.toContain(Zed);
    expect(Object.values(before)).not.toContain(Eve);
    expect(() => observer.resolve(before.Bob!)).toThrow(expect.objectContaining({ code: "missing_ref" }));
  },
);

test.each(["table rows", "list items"])("the only record in %s does not hand its ref to another", (name) => {
  const observer = observerOf(read(LAYOUTS[name]!(["Ann"])));
  const { Ann } = refsByOwner(observer);
  observer.show(read(LAYOUTS[name]!(["Bob"])), "reload");
  expect(refsByOwner(observer).Bob).not.toBe(Ann);
});

test("a control keeps its ref when its id, its label or its value changes", () => {
  const page = (id: string, label: string) =>
    read(`<form><input id=${id} aria-label=City value=${id}><button name=toggle>${label}</button></form>`);
  const observer = observerOf(page("x1", "Follow"));
  const refs = () => observer.json().units.map(({ ref }) => ref);
  const before = refs();
  observer.show(page("x2", "Unfollow"), "reload");
  expect(refs()).toEqual(before);
});

test("another page gets new refs, even for the same markup", () => {
  const observer = observerOf(read("<a href=/x>Go</a>"));
  expect(observer.text()).toContain("[e1 Go]");
  observer.show(read("<a href=/x>Go</a>", { url: "https://example.test/other" }), "navigation");
  expect(observer.text()).toContain("[e2 Go]");
});

test("a stale state, a missing ref and another session's ref are different errors", () => {
  const observer = observerOf(read("<a href=/x>Go</a>"), { firstRef: 10 });
  observer.show(read("<a href=/x>Go</a>"), "reload");
  expect(() => observer.expect("s1")).toThrow(expect.objectContaining({ code: "stale_state" }));
  expect(() => observer.resolve("e3")).toThrow(expect.objectContaining({ code: "foreign_ref" }));
  for (const ref of ["e99", "e0", "e010", "x", ""]) {
    expect(() => observer.resolve(ref)).toThrow(expect.objectContaining({ code: "missing_ref" }));
  }
});

test("refs are handed out only for what is shown", () => {
  const links = Array.from({ length: 500 }, (_, at) => `<p><a href=/${at}>Item ${at}</a>`).join("");
  const observer = observerOf(read(links));
  const shown = observer.text({ budget: 150 }).match(/\[e\d+/g)!;
  expect(observer.refOf(500)).toBe(`e${shown.length + 1}`);
});
