import { expect, test } from "vitest";
import { observerOf } from "../../../tests/support/observer.ts";
import { read, sketch } from "../../../tests/support/read-page.ts";

test.each([
  ["<p>Now <del>$20</del> <ins>$10</ins>", "text Now ~~$20~~ $10"],
  ["<p>An icon<s></s> says nothing", "text An icon says nothing"],
  ["<del><p>Whole blocks</p></del>", "text Whole blocks"],
  ["<p>10<sup>3</sup> or 10<sup>−3</sup> or 101<sub>2</sub>", "text 10^3 or 10^−3 or 101_2"],
  ["<p>H<sub>2</sub>O on the 1<sup>st</sup>", "text H2O on the 1st"],
  ["<p><ruby>漢字<rp>(</rp><rt>かんじ</rt><rp>)</rp></ruby>です", "text 漢字(かんじ)です"],
  ["<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac></math>", "text (a+1)/2"],
  ["<h1>Sale <s>today</s></h1>", "heading:1 Sale ~~today~~"],
  ["<h1>10<b><sup>3</sup></b> ways</h1>", "heading:1 10^3 ways"],
  ["<a href=/pen>Pen <del>$20</del>$10</a>", "link Pen ~~$20~~$10"],
  ["<label><input type=checkbox> Gift <s>$5</s> free</label>", "checkbox Gift ~~$5~~ free"],
  ["<p>Upload <progress value=0.7>old browser</progress> done", "text Upload 70% done"],
  ["<p><progress aria-label=Steps value=9 max=8></progress>", "text Steps 8 of 8"],
  ["<p><progress></progress>", "text in progress"],
  ["<p>Disk <meter min=10 max=50 value=20></meter>", "text Disk 20 of 50"],
])("%s keeps its meaning", (html, expected) => {
  expect(sketch(read(html))).toEqual([expected]);
});

test.each([
  ["<ol><li>Boil<li hidden>Wait<li>Pour</ol>", ["1. Boil", "2. Pour"]],
  ["<ol start=7><li>Boil<li value=-0>Pour<li>Stir</ol>", ["7. Boil", "0. Pour", "1. Stir"]],
  ["<ol reversed><li>Boil<ul><li>Gently</ul><li>Pour</ol>", ["2. Boil", "* Gently", "1. Pour"]],
])("%s is numbered as a browser numbers it", (html, expected) => {
  expect(observerOf(read(html)).text().split("\n").slice(2)).toEqual(expected);
});
