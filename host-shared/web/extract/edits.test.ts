import { expect, test } from "vitest";
import { read, reread, sketch, sourceOf } from "../../../tests/support/read-page.ts";

const HTML = `<p>Text</p><form><input id=a aria-label=A><input type=password id=p aria-label=P>
  <input type=radio name=r checked aria-label=R1><input type=radio name=r id=r aria-label=R2>
  <select id=s aria-label=S><option>One<option>Two<option>Three</select></form>`;

function open() {
  const page = read(HTML);
  const { controls, document } = sourceOf(page, page.units[0]!);
  return { page, controls, byId: (id: string) => document.ids.get(id)! };
}

test("only the changed units are new, and the first page stays as it was", () => {
  const { page, controls, byId } = open();
  const before = sketch(page);
  controls.fill(byId("a"), "typed");
  controls.fill(byId("p"), "hunter2");
  controls.setChecked(byId("r"), true);
  controls.select(byId("s"), ["Two"]);
  const next = reread(page);
  expect(sketch(next).filter((_, at) => next.units[at + 1] !== page.units[at + 1])).toEqual([
    "  textbox A = typed",
    "  textbox:password P [filled]",
    "  radio R1",
    "  radio R2 [checked]",
    "  select S = Two",
    "    option One",
    "    option Two [selected]",
  ]);
  expect(sketch(page)).toEqual(before);
  expect(reread(next).units.every((unit, at) => unit === next.units[at])).toBe(true);
});

test("a complaint makes a field invalid until it is withdrawn", () => {
  const { page, controls, byId } = open();
  controls.complain(byId("a"), "is required");
  const refused = reread(page);
  expect(refused.units[3]).toMatchObject({ states: ["invalid"], description: "is required" });
  controls.complain(byId("a"), undefined);
  expect(reread(refused).units[3]).toMatchObject({ states: [], description: undefined });
});

test("controls in a srcdoc frame are followed too", () => {
  const page = read('<iframe srcdoc="<form><input name=a></form>"></iframe>');
  const { controls, element } = sourceOf(page, page.units.at(-1)!);
  controls.fill(element, "inner");
  expect(reread(page).units.at(-1)!.value).toBe("inner");
});
