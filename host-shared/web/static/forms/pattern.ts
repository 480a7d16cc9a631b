// The `pattern` attribute (HTML §4.10.5.3.6). A page's expression never reaches the host's backtracking engine,
// which could run for ever. It is matched here by sets of positions, counting steps, so every host gives one answer.

import { type AST, RegExpParser } from "@eslint-community/regexpp";
import { type CharacterTest, characterTest, Undecidable } from "./character-class.ts";

const STEPS = 1_000_000;
/** Parsing a character of a pattern, and compiling it if it is in a class, costs about this many steps. */
const STEPS_TO_READ = 40;
/** Bounds nesting, and so the depth of the stack. */
const MOST_BRACKETS = 200;

/** Offsets into the text, in code points. */
type Positions = ReadonlySet<number>;

/** Matches patterns within one allowance of steps, so that a form with many costs no more than a form with one. */
export class PatternMatcher {
  readonly #parser = new RegExpParser({ ecmaVersion: 2025 });
  readonly #classes = new Map<string, CharacterTest>();
  #steps = STEPS;
  #text: string[] = [];

  /** Whether the whole text matches. Undefined for a pattern that browsers ignore, or that is left to the server. */
  matches(pattern: string, text: string): boolean | undefined {
    try {
      this.#spend(pattern.length * STEPS_TO_READ + text.length);
      if (pattern.split(/[([]/).length > MOST_BRACKETS) return undefined;
      const parsed = this.#parser.parsePattern(pattern, 0, pattern.length, { unicodeSets: true });
      this.#text = [...text];
      return this.#either(parsed.alternatives, new Set([0])).has(this.#text.length);
    } catch (error) {
      if (error instanceof Undecidable || error instanceof SyntaxError) return undefined;
      throw error;
    }
  }

  #spend(steps: number): void {
    this.#steps -= steps;
    if (this.#steps < 0) throw new Undecidable();
  }

  #either(alternatives: AST.Alternative[], starts: Positions): Positions {
    const ends = new Set<number>();
    for (const { elements } of alternatives) {
      this.#spend(1 + starts.size);
      for (const end of elements.reduce((at, element) => this.#advance(element, at), starts)) ends.add(end);
    }
    return ends;
  }

  /** Every position where `node` can end, having started at any of `starts`. */
  #advance(node: AST.Element, starts: Positions): Positions {
    this.#spend(1 + starts.size);
    if (starts.size === 0) return starts;
    if (node.type === "Backreference" || (node.type === "Group" && node.modifiers)) throw new Undecidable();
    if (node.type === "Group" || node.type === "CapturingGroup") return this.#either(node.alternatives, starts);
    if (node.type === "Quantifier") return this.#repeat(node, starts);
    if (node.type === "Assertion") return new Set([...starts].filter((at) => this.#holds(node, at)));
    const accepts = this.#characterTest(node);
    const ends = new Set<number>();
    for (const at of starts) if (at < this.#text.length && accepts(this.#text[at] as string)) ends.add(at + 1);
    return ends;
  }

  #repeat({ element, min, max }: AST.Quantifier, starts: Positions): Positions {
    let frontier = starts;
    for (let count = 0; count < min && frontier.size > 0; count++) frontier = this.#advance(element, frontier);
    const reached = new Set(frontier);
    for (let count = min; count < max && frontier.size > 0; count++) {
      frontier = new Set([...this.#advance(element, frontier)].filter((at) => !reached.has(at)));
      for (const at of frontier) reached.add(at);
    }
    return reached;
  }

  #holds(node: AST.Assertion, at: number): boolean {
    const isWord = (index: number): boolean => /\w/.test(this.#text[index] ?? "");
    switch (node.kind) {
      case "start":
        return at === 0;
      case "end":
        return at === this.#text.length;
      case "word":
        return (isWord(at - 1) !== isWord(at)) !== node.negate;
      case "lookahead":
        return this.#either(node.alternatives, new Set([at])).size > 0 !== node.negate;
      case "lookbehind":
        return this.#either(node.alternatives, new Set(Array(at + 1).keys())).has(at) !== node.negate;
    }
  }

  #characterTest(node: AST.Element): CharacterTest {
    const test = this.#classes.get(node.raw) ?? characterTest(node, (steps) => this.#spend(steps));
    this.#classes.set(node.raw, test);
    return test;
  }
}
