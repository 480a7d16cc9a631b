import { describe, expect, test } from "vitest";
import { read, sketch } from "../../../tests/support/read-page.ts";

const inForm = (html: string, method = "GET") =>
  sketch(read(`<form>${html}</form>`, { method }))
    .slice(1)
    .map((line) => line.slice(2));

describe("controls", () => {
  test.each<[string, string, string[]]>([
    [
      "a label is said once",
      "<label for=a>Name</label><input id=a value=Zoe required>",
      ["textbox Name = Zoe [required]"],
    ],
    [
      "a label's link stays",
      "<label><input type=checkbox checked> Accept <a href=/t>terms</a></label>",
      ["checkbox Accept terms [checked]", "link terms"],
    ],
    ["an overridden label is text", "<label>Seen <input aria-label=Heard></label>", ["text Seen", "textbox Heard"]],
    ["hidden inputs", "<input type=hidden name=a value=b><button>Go</button>", ["button Go"]],
    [
      "a disabled fieldset",
      "<fieldset disabled><legend>Old</legend><input name=a></fieldset>",
      ["region:fieldset Old", "  textbox a [disabled]"],
    ],
    [
      "options",
      "<select name=s><option>A<option selected label=B>b<option disabled>C<option hidden>D</select>",
      ["select s = B", "  option A", "  option B [selected]", "  option C [disabled]"],
    ],
    [
      "an upload behind its label",
      "<div hidden><input type=file id=f></div><label for=f>Attach</label>",
      ["button:file Attach"],
    ],
    ["a switch behind its label", "<label>Dark<input type=checkbox style='display:none'></label>", ["checkbox Dark"]],
    ["a hidden field's label", "<label>Trap<input hidden></label>", ["text Trap"]],
    ["text before", "City: <input> Zip: <input>", ["textbox City:", "textbox Zip:"]],
    ["text after", "<input type=radio> Red <input type=radio> Blue", ["radio Red", "radio Blue"]],
    [
      "boxes after their words",
      "Red: <input type=checkbox> Blue: <input type=checkbox>",
      ["checkbox Red:", "checkbox Blue:"],
    ],
    [
      "boxes after bare words",
      "Red <input type=checkbox> Blue <input type=checkbox>",
      ["checkbox Red", "checkbox Blue"],
    ],
    [
      "the cell before",
      "<table><tr><td>User ID:<td><input><tr><th>Password:<td><input type=password></table>",
      ["textbox User ID:", "textbox:password Password:"],
    ],
    ["a link beside", "<p><input type=checkbox> <a href=/r>Revision 4</a>", ["checkbox Revision 4", "link Revision 4"]],
    ["not a paragraph", "<p>Welcome back.</p><p><input name=q>", ["text Welcome back.", "textbox q"]],
    ["an icon button", "<button><i class='fa fa-trash'></i></button>", ["button trash"]],
    ["a button for scripts", "<button type=button>Add</button>", ["button Add [inert]"]],
  ])("%s", (_name, html, expected) => expect(inForm(html)).toEqual(expected));

  test("a row names its fields", () => {
    const { units } = read(
      "<form><table><tr><th><th>Item<th>Qty<tr><td><input type=checkbox><td>Tea<td>1<tr><td><td>Jam<td><input></table>",
    );
    const fields = units.filter(({ role }) => role === "checkbox" || role === "textbox");
    expect(fields.map(({ name }) => name)).toEqual(["Tea", "Jam Qty"]);
  });

  test("a field outside any form is inert on a page with scripts", () => {
    expect(sketch(read("<input name=a>"))).toEqual(["textbox a"]);
    expect(sketch(read("<input name=a><script></script>"))).toEqual(["textbox a [inert]"]);
  });

  test("help text becomes the description", () => {
    const { units } = read("<input aria-label=A aria-describedby=h><p id=h>Eight letters.</p>");
    expect(units.slice(1)).toMatchObject([{ name: "A", description: "Eight letters." }]);
  });

  test("a password's value is nowhere, not even in a label around it", () => {
    const { units } = read("<label><input type=checkbox> Use <input type=password value=hunter2></label>");
    expect(JSON.stringify(units, (key, value) => (key === "source" ? undefined : value))).not.toContain("hunter2");
  });

  test("controls know their form, also one misnested in a table, and it knows its button", () => {
    const { units } = read("<table><form action=/go><tr><td><input name=a><td><button>Go</button></table>");
    expect(units.slice(1)).toMatchObject([
      { role: "form", destination: "https://example.test/go", submitter: 3, actions: ["submit"] },
      { role: "textbox", form: 1, identity: "a" },
      { role: "button", form: 1 },
    ]);
  });
});

describe("messages", () => {
  const alerts = (html: string, method = "GET") =>
    sketch(read(html, { method }))
      .map((line) => line.trim())
      .filter((line) => line.startsWith("alert"));
  const prose = `<p>${"Words and more words. ".repeat(40)}</p>`;

  test.each([
    ["ARIA", "<div role=alert>Saved</div>", "notice"],
    ["Django", "<ul class=messagelist><li class=success>Saved</li></ul>", "success"],
    ["DokuWiki", `<div class=info>Saved</div>${prose.repeat(5)}`, "notice"],
    ["Fossil", "<p><span class=loginError>Saved</span></p>", "error"],
    ["Rails", "<p id=notice>Saved</p>", "notice"],
    ["Rails scaffolds", "<p style='color: green'>Saved</p>", "success"],
    ["WordPress", "<div id=message class='updated notice notice-success'><p>Saved</p></div>", "success"],
    ["Bootstrap", "<div class='alert alert-warning'>Saved<button type=button class=close>×</button></div>", "warning"],
    ["Tailwind", "<div class=overflow-hidden><p class=flash>Saved</p></div>", "notice"],
  ])("as in %s", (_app, html, tone) => expect(alerts(html)).toEqual([`alert:${tone} Saved`]));

  test.each([
    ["a box in an article", `${prose}<div class=warning>Mind the gap</div>`],
    ["posts", `<div class=messages>${"<div class=message>Hello</div>".repeat(6)}</div>`],
    ["a status in a table", "<table><tr><th>A<th>B<th>C<tr><td>1<td>2<td><span class=success>ok</span></table>"],
    ["highlighted code", "<pre><span class=err>oops</span></pre>"],
    ["colours", "<span class='badge badge-danger'>New</span><a class=btn-success href=/>Go</a>"],
    [
      "a message waiting for a script",
      "<form><input><div class=invalid-feedback>Bad</div><p class='error d-none'>Bad</form>",
    ],
  ])("%s is none", (_what, html) => expect(alerts(html)).toEqual([]));

  test.each([
    ["above, in a wrapper", "<div><input name=a></div><div><ul class=errorlist><li>Bad</ul><input name=b></div>"],
    ["above, bare", "<p><input name=a></p><ul class=errorlist><li>Bad</ul><p><label>b <input></label></p>"],
    ["below", "<p class=errornote>Fix it</p><input name=a><input name=b><span class=error>Bad</span>"],
    ["by a wrapper's class", "<input name=a><div class=field_with_errors><input name=b></div>"],
    ["by Bootstrap", "<input name=a><input name=b class=is-invalid><div class=invalid-feedback>Bad</div>"],
    ["by ARIA", "<input name=a aria-invalid=false><input name=b aria-invalid=true>"],
  ])("a field is invalid: %s", (_how, html) => {
    expect(inForm(html, "POST").filter((line) => line.startsWith("textbox"))).toEqual([
      "textbox a",
      "textbox b [invalid]",
    ]);
  });
});
