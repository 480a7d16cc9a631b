import { expect, test } from "vitest";
import { read, sketch } from "../../../tests/support/read-page.ts";

test.each([
  ["<p>Now <del>$20</del> <ins>$10</ins>", "text Now ~~$20~~ $10"],
  ["<p>An icon<s></s> says nothing", "text An icon says nothing"],
  ["<del><p>Whole blocks</p></del>", "text Whole blocks"],
  ["<p>10<sup>3</sup> or 10<sup>−3</sup> or 101<sub>2</sub>", "text 10^3 or 10^−3 or 101_2"],
  ["<p>H<sub>2</sub>O on the 1<sup>st</sup>", "text H2O on the 1st"],
  ["<p><ruby>漢字<rp>(</rp><rt>かんじ</rt><rp>)</rp></ruby>です", "text 漢字(かんじ)です"],
  ["<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac></math>", "text (a+1)/2"],
])("%s keeps its meaning", (html, expected) => {
  expect(sketch(read(html))).toEqual([expected]);
});

test("a heading with struck words is still said once", () => {
  expect(sketch(read("<h1>Sale <s>today</s></h1>"))).toHaveLength(1);
});
