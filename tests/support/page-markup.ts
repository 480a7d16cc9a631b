import fc from "fast-check";

const WORDS = ["alpha", "beta", "gamma", "Delete", "état", "東京", "😀", "[e1 x]", "state=s1", "a|b", "12"];
const words = (maxLength: number) =>
  fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength, size: "max" }).map((list) => list.join(" "));
const short = words(3);
const joined = (part: fc.Arbitrary<string>, maxLength: number) =>
  fc.array(part, { minLength: 1, maxLength, size: "max" }).map((parts) => parts.join(""));

const control = fc.oneof(
  short.map((name) => `<a href="/${name.length}">${name}</a>`),
  short.map((name) => `<button>${name}</button>`),
  fc.tuple(short, short).map(([name, value]) => `<input aria-label="${name}" value="${value}">`),
  fc
    .tuple(short, fc.boolean())
    .map(([name, on]) => `<input type=checkbox aria-label="${name}" ${on ? "checked" : ""}>`),
);
const cell = fc.oneof(short, control, words(90)).map((content) => `<td>${content}`);

/** One part of a page, of any common shape, with many look-alikes. */
export const part: fc.Arbitrary<string> = fc.oneof(
  control,
  short.map((text) => `<h2>${text}</h2>`),
  words(120).map((text) => `<p>${text}</p>`),
  fc.tuple(short, short).map(([text, link]) => `<p>${text} <a href="/in">${link}</a> ${text}</p>`),
  joined(
    fc.oneof(short, control).map((item) => `<li>${item}`),
    4,
  ).map((items) => `<ul>${items}</ul>`),
  joined(
    joined(cell, 3).map((cells) => `<tr>${cells}`),
    4,
  ).map((rows) => `<table><tr><th>A<th>B<th>C${rows}</table>`),
  joined(
    short.map((name) => `<option>${name}`),
    20,
  ).map((options) => `<select aria-label=Pick>${options}</select>`),
  joined(control, 3).map((controls) => `<form>${controls}</form>`),
  joined(control, 3).map((controls) => `<nav>${controls}</nav>`),
);

export const parts = fc.array(part, { minLength: 1, maxLength: 12 });
