import { expect, test } from "vitest";
import { read, spokenText } from "../../../../tests/support/read-page.ts";

const isShown = (css: string, html = "<div id=i class='a b' data-x=1><p class=c>Word</p></div>") =>
  spokenText(read(`<style>${css}</style>${html}`)).includes("Word");

test.each([
  "<p hidden>Word",
  "<p aria-hidden=TRUE><a href=/>Word</a>",
  "<p style='opacity:0'><b style='opacity:1'>Word",
  "<p style='font-size:0'><b style='font-size:2em'>Word",
  "<p style='font:0/0 a'>Word",
  "<p style='position:absolute;left:-9999px'>Word",
  "<p style='text-indent:-999em'>Word",
  "<p style='max-height:0;overflow:hidden'>Word",
  "<p style='clip-path:inset(50%)'>Word",
  "<p style='color:red; DISPLAY : None !important'>Word",
  "<div style='visibility:hidden'><p>Word",
  "<svg><desc>Word</desc></svg>",
])("hides %s", (html) => expect(isShown("", html)).toBe(false));

test.each([
  "<div style='visibility:hidden'><p style='visibility:visible'>Word",
  "<p style='display:none;display:block'>Word",
  `<p style='content:";display:none;"'>Word`,
  "<p aria-hidden=true>Word",
  "<p hidden style='display:block'>Word",
  "<p style='font-size:0'><b style='font-size:14px'>Word",
  "<p style='left:-9999px'>Word",
  "<p style='opacity:0;animation:in 1s forwards'>Word",
  "<p style='height:0;overflow:hidden;padding-bottom:56%'>Word",
  "<table><td style='max-width:0;overflow:hidden'>Word",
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
  ".z, .a{color:red; & > .c{@media (600px < width <= 80em){display:none}}}",
  ":root{--d:none} .a{display:var(--x, var(--d))}",
  "@layer x, y; @layer y{p{display:none}} @layer x{#i .c{display:block}}",
  "p{display:none} @layer x{#i .c{display:block}}",
  "@layer x{p{display:none!important}} .c{display:block!important}",
  "div:has(> .c:first-child:nth-last-child(2n+1)){display:none}",
  "head + body :is(.z, #i > p):not(.z .c){display:none}",
  "@supports (display:grid) and (not (-moz-appearance:none)){.a{display:none}}",
  ".a{position:absolute} .b{top:-1000em} .a:focus{top:0}",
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
  ".a:has(.z), .z ~ .c, .c:nth-child(2){display:none}",
  ".a{--d:none} .c{--d:block; display:var(--d)}",
  ".c{opacity:0} .a:hover .c{opacity:1}",
  ".a{height:0} .c{overflow:hidden}",
  "<![CDATA[ .z{color:red} .a{display:none} ]]>",
])("is left in sight by %s", (css) => expect(isShown(css)).toBe(true));

test("each of many rules finds its own elements", () => {
  const many = (make: (i: number) => string) => Array.from({ length: 3000 }, (_, i) => make(i)).join("");
  const css = many((i) => `.c${2 * i} p{display:none}`);
  expect(read(`<style>${css}</style>${many((i) => `<div class=c${i}><p>x</div>`)}`).units).toHaveLength(1501);
});
