import { expect, test } from "vitest";
import { read, spokenText } from "../../../tests/support/read-page.ts";

const isShown = (css: string, html = "<div id=i class='a b' data-x=1><p class=c>Word</p></div>") =>
  spokenText(read(`<style>${css}</style>${html}`)).includes("Word");

test.each([
  "<p hidden>Word",
  "<p aria-hidden=TRUE>Word",
  "<p style='color:red; DISPLAY : None !important'>Word",
  "<div style='visibility:hidden'><p>Word",
  "<svg><desc>Word</desc></svg>",
])("hides %s", (html) => expect(isShown("", html)).toBe(false));

test.each([
  "<div style='visibility:hidden'><p style='visibility:visible'>Word",
  "<p style='display:none;display:block'>Word",
  `<p style='content:";display:none;"'>Word`,
  "<p hidden=until-found>Word",
  "<body style='display:none'>Word",
  "<style media=print>p{display:none}</style><p>Word",
  "<style>p{display:none}</style><p style='display:block'>Word",
])("shows %s", (html) => expect(isShown("", html)).toBe(true));

test.each([
  ".a{display:none}",
  ".missing, #i > P.c {visibility:hidden}",
  "[data-x='1'] .c{display:none}",
  "div:not(.z){display:none}",
  "@import url(x.css); /* } { */ .z{content:'}'} .b{display:/**/none}",
  "#i{display:none} .a{display:block}",
  ".a{display:none!important} #i{display:block}",
  ".a{display:none} @media (max-width:600px){.a{display:block}}",
  "@media screen and (min-width:48em){.a{display:none}}",
  "@media not print{@layer base{.a{display:none}}}",
  ".a{display:none} .a::before{display:block}",
  ".a{display:none; .z{color:red}}",
])("is hidden by %s", (css) => expect(isShown(css)).toBe(false));

test.each([
  ".a.z, .c .a, body > .c{display:none}",
  ".a{display:none} .b{display:block}",
  ".a{display:none} @media (width >= 700px){.a{display:flex}}",
  "@media print{.a{display:none}}",
  "@media (max-width:600px){.a{display:none}}",
  "@media (prefers-color-scheme:dark){.a{display:none}}",
  ".c{display:none} .a:hover .c{display:block}",
  ".a:hover, .a:before, .a::after{display:none}",
  "/* .a{display:none} */",
  ".a{--display:none; backface-visibility:hidden}",
  "@keyframes x{div{display:none}}",
  ".a:{display:none}",
  "<![CDATA[ .z{color:red} .a{display:none} ]]>",
])("is left in sight by %s", (css) => expect(isShown(css)).toBe(true));

test("each of many rules finds its own elements", () => {
  const many = (make: (i: number) => string) => Array.from({ length: 3000 }, (_, i) => make(i)).join("");
  const css = many((i) => `.c${2 * i} p{display:none}`);
  expect(read(`<style>${css}</style>${many((i) => `<div class=c${i}><p>x</div>`)}`).units).toHaveLength(1501);
});
