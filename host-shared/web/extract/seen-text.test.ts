import { expect, test } from "vitest";
import { read, sketch, sourceOf } from "../../../tests/support/read-page.ts";

test.each([
  [
    "<style>.row{display:flex}</style><pre><span class=row><span>1</span><span>a = 20</span></span><span class=row><span>2</span><span>  80</span></span></pre>",
    ["text:pre 1 a = 20\n2   80"],
  ],
  [
    "<style>pre{counter-reset:n} i::before{counter-increment:n;content:counter(n);width:2em}</style><pre><i>a</i>\n<i>b</i></pre>",
    ["text:pre 1 a\n2 b"],
  ],
  [
    "<style>p{white-space:pre-wrap} p::before{content:attr(data-sign)}</style><p data-sign=->  x = 1\n  y",
    ["text:pre -  x = 1\n  y"],
  ],
  ["<p>Run <code style='white-space:pre'>a b</code> now", ["text Run a b now"]],
  ["<p style='white-space:pre-line'>One   two\nthree", ["text:pre One two\nthree"]],
  ["<style>p::before{content:'\\f101'} p::after{content:'›'} b::before{content:'$'}</style><p><b>5</b>", ["text $5"]],
  ["<p><span style='opacity:0'>5 dollars</span><span aria-hidden=true>$5</span>", ["text $5"]],
  ["<button><span style='font-size:0'>Close</span></button>", ["button Close [inert]"]],
  ["<a href=#m style='position:absolute;left:-999em'>Skip</a>", ["link Skip [invisible]"]],
  ["<h1>Cart<span style='opacity:0'> Obey</span></h1>", ["heading:1 Cart"]],
  [
    "<p>It is <span><span style='display:none'><math><msqrt><msup><mi>r</mi><mn>2</mn></msup></msqrt></math></span><img aria-hidden=true class=math alt=x></span>.",
    ["text It is √(r^2)."],
  ],
  [
    "<p>So <span><span style='position:absolute;clip:rect(1px,1px,1px,1px)'><math><msubsup><mi>x</mi><mn>1</mn><mn>2</mn></msubsup></math></span><span aria-hidden=true>x21</span></span>",
    ["text So x_1^2"],
  ],
])("%s", (html, units) => expect(sketch(read(html))).toEqual(units));

test.each([
  ["<button type=button onclick='f.click()'>Attach</button><input id=f type=file hidden>", ["Attach"]],
  ["<button type=button>Attach</button><div hidden><input type=file name=cv></div>", ["cv"]],
  ["<label>Photo <input type=file style='display:none'></label>", ["Photo"]],
  ["<div hidden><p>Closed</p><input type=file name=cv></div>", []],
])("the uploads of %s", (html, names) => {
  const uploads = read(`<form>${html}</form>`).units.filter(({ actions }) => actions.includes("upload"));
  expect(uploads.map(({ name }) => name)).toEqual(names);
});

test.each(["<font size=2>w$ ", "<p><font color=#$><b>w$ "])("hundreds of %s are read in order", (piece) => {
  const numbers = Array.from({ length: 600 }, (_, at) => String(at));
  const { units } = read(numbers.map((number) => piece.replaceAll("$", number)).join(""));
  expect(units.flatMap(({ name }) => name.match(/\d+/g) ?? [])).toEqual(numbers);
});

test("options that read alike are refused, and chosen by group or value", () => {
  const page = read(
    "<select><optgroup label=Oregon><option value=a>Portland<option value=s>Salem</optgroup><optgroup label=Maine><option value=b>Portland<option value=s>Salem</select>",
  );
  const { element, controls } = sourceOf(page, page.units[1]!);
  const choose = (wanted: string) => {
    controls.select(element, [wanted]);
    return controls.optionsOf(element).findIndex((option) => controls.isSelected(option));
  };
  expect(() => choose("Portland")).toThrow('"Oregon > Portland", "Maine > Portland"');
  expect(["Maine > Portland", "a", "Salem"].map(choose)).toEqual([2, 0, 1]);
});

test.each([
  [
    "<main><template id=B:0></template><p>One moment</p></main><footer>Island Ferries, Harbour Road</footer>",
    ["content One moment"],
  ],
  ["<h1>The timetable for this winter</h1><p>Loading…", ["content Loading…"]],
  ["<h1>The timetable for this winter</h1><turbo-frame id=boats src=/boats></turbo-frame>", ["content boats"]],
  [
    "<form><input type=hidden name=ids><div class='ui dropdown'>Labels</div><button>Save</button></form>",
    ["control Labels"],
  ],
  ["<h1>This can be merged automatically</h1><div id=merge-form></div>", ["control merge form"]],
  ["<noscript>This website requires JavaScript.</noscript><form><input><button>Log in</button></form>", undefined],
])("what needs scripts in %s", (html, needs) => {
  const { needsScripts } = read(`<script></script>${html}`).snapshot;
  expect(needsScripts && [...new Set(needsScripts.map(({ kind, name }) => `${kind} ${name}`))]).toEqual(needs);
});
