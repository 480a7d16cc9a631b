import { expect, test } from "vitest";
import { parseDocument } from "../parse.ts";
import { createControls } from "./index.ts";

function controlsIn(html: string) {
  const tree = parseDocument(`<form id=form>${html}</form>`, "http://127.0.0.1/", "utf-8");
  return { controls: createControls(tree), byId: (id: string) => tree.ids.get(id)! };
}

test("a savepoint undoes every kind of change, a reset included", () => {
  const { controls, byId } = controlsIn(`
    <input id=text value=page><input id=one type=radio name=r checked><input id=two type=radio name=r>
    <select id=list><option id=ash>Ash<option id=birch>Birch</select><input id=file type=file>`);
  const state = () => [
    ...["text", "list", "file"].map((id) => controls.valueOf(byId(id))),
    ...["one", "two"].map((id) => controls.isChecked(byId(id))),
  ];
  controls.fill(byId("text"), "kept");
  const undo = controls.savepoint();
  controls.reset(byId("form"));
  controls.setChecked(byId("two"), true);
  controls.select(byId("list"), ["Birch"]);
  controls.setFiles(byId("file"), [{ filename: "a.txt", type: "", bytes: new Uint8Array() }]);
  expect(state()).toEqual(["page", "Birch", "a.txt", false, true]);
  undo();
  expect(state()).toEqual(["kept", "Ash", "", true, false]);
  expect(controls.changed).toEqual(new Set(["text", "one", "two", "list", "ash", "birch", "file"].map(byId)));
});

test("fill says when maxlength cut the text", () => {
  const { controls, byId } = controlsIn("<input id=a maxlength=3>");
  expect(controls.fill(byId("a"), "abc")).toEqual({});
  expect(controls.fill(byId("a"), "abcd")).toEqual({ cutAt: 3 });
});

test.each([
  ["type=number", "1,5", "takes a number"],
  ["type=date", "5 Jan 2027", "YYYY-MM-DD"],
  ["type=date", "2027-02-29", "YYYY-MM-DD"],
  ["type=time", "2pm", "HH:MM"],
  ["type=color", "sunset", "#rrggbb"],
  ["type=range max=10 step=2", "11", "from 0 to 10 in steps of 2; the nearest is 10"],
])("a field with %s refuses %s and keeps its value", (attributes, text, words) => {
  const { controls, byId } = controlsIn(`<input id=a ${attributes}>`);
  expect(() => controls.fill(byId("a"), text)).toThrow(words);
  expect(controls.changed.size).toBe(0);
});

test("an option is found by label, then by value, then without regard to case and spacing", () => {
  const { controls, byId } = controlsIn(`
    <select id=s><option value=2>1<option value=1>2<option value=x disabled>Oak<option value=oak>Red&nbsp;oak</select>`);
  const choose = (...wanted: string[]) => {
    controls.select(byId("s"), wanted);
    return controls.valueOf(byId("s"));
  };
  expect([choose("2"), choose("oak"), choose("1"), choose(" RED OAK")]).toEqual(["1", "oak", "2", "oak"]);
  expect(() => choose("Oak")).toThrow('the option "Oak" disabled');
  expect(() => choose("1", "2")).toThrow("exactly one option");
});

test("an unknown option in a long list is answered with the likeliest labels", () => {
  const options = Array.from({ length: 5000 }, (_, index) => `<option>City ${index}`).join("");
  const { controls, byId } = controlsIn(`<select id=s>${options}<option>Lisbon, Portugal</select>`);
  expect(() => controls.select(byId("s"), ["Lisbon"])).toThrow(
    /Choose from "Lisbon, Portugal", "City 0".* and 4989 more/,
  );
});
