import { decodeHTMLAttribute } from "entities/decode";
import { InsertionMode, type Parser, Token, Tokenizer, TokenizerMode, type TreeAdapterTypeMap } from "parse5";
import { lowerCase } from "../../base/text/unicode.ts";

const NULL = 0x00;
const DOUBLE_QUOTE = 0x22;
const AMPERSAND = 0x26;
const SINGLE_QUOTE = 0x27;
const SLASH = 0x2f;
const LESS_THAN = 0x3c;
const EQUALS = 0x3d;
const GREATER_THAN = 0x3e;

/** Beyond this many, parse5's own search for duplicates is the faster one. */
const MAX_PLAIN_ATTRIBUTES = 32;
const SCRIPT_STOP = /<(?:!--|\/script)/gi;
const ESCAPED_SCRIPT_STOP = /-->|<\/?script/gi;

const isSpace = (code: number): boolean => code === 0x20 || code === 0x0a || code === 0x09 || code === 0x0c;
const isLetter = (code: number): boolean => (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;
/** Letters, digits, `-`, `.`, `:` and `_`. */
const isNameCharacter = (code: number): boolean =>
  isLetter(code) || (code >= 0x2d && code <= 0x3a && code !== SLASH) || code === 0x5f;

/** Recent names by hash. Each was once a property key, so engines compare it with a literal by address. */
const recentNames: string[] = new Array(4096).fill("");

/**
 * parse5's tokenizer, taking whole runs of text, ordinary tags, scripts and comments in one stride instead of a
 * character at a time. Whatever is unusual is left to the standard's states, untouched.
 */
export class StridingTokenizer<T extends TreeAdapterTypeMap> extends Tokenizer {
  private readonly parser: Parser<T>;
  private html = "";
  private hasNulls = false;
  private at = 0;
  /** Reused for every tag, whose own list is then a copy of just the right size. */
  private readonly attributes: Token.Attribute[] = [];
  private attributeCount = 0;

  constructor(parser: Parser<T>) {
    super(parser.options, parser);
    this.parser = parser;
    this.preprocessor.bufferWaterline = Number.POSITIVE_INFINITY;
  }

  /** Tokenizes a whole document. */
  read(html: string): void {
    this.html = html.includes("\r") ? html.replace(/\r\n?/g, "\n") : html;
    this.hasNulls = html.includes("\0");
    this.write(this.html, true);
  }

  protected override _stateData(codePoint: number): void {
    const start = this.startOf(codePoint);
    let next = start;
    while (next < this.html.length && this.state === TokenizerMode.DATA) {
      this.at = next;
      if (!(this.html.charCodeAt(next) === LESS_THAN ? this.takeTag() : this.takeText())) break;
      next = this.at;
    }
    if (next === start) super._stateData(codePoint);
    else this.resumeAt(next);
  }

  protected override _stateRawtext(codePoint: number): void {
    const start = this.startOf(codePoint);
    const stop = this.html.indexOf("</", start);
    const end = stop < 0 ? this.html.length : stop;
    if (end > start) {
      this.emitText(Token.TokenType.CHARACTER, this.html.slice(start, end).replaceAll("\0", "\ufffd"));
      this.resumeAt(end);
    } else super._stateRawtext(codePoint);
  }

  // The text of scripts and comments is never kept, so these only find where it might end.

  protected override _stateScriptData(codePoint: number): void {
    if (!this.skipTo(this.search(SCRIPT_STOP))) super._stateScriptData(codePoint);
  }

  protected override _stateScriptDataEscaped(codePoint: number): void {
    if (!this.skipTo(this.search(ESCAPED_SCRIPT_STOP))) super._stateScriptDataEscaped(codePoint);
  }

  protected override _stateComment(codePoint: number): void {
    if (!this.skipTo(this.html.indexOf("--", this.preprocessor.pos))) super._stateComment(codePoint);
  }

  private search(pattern: RegExp): number {
    pattern.lastIndex = this.preprocessor.pos;
    return pattern.exec(this.html)?.index ?? -1;
  }

  /** Moves on to a position, or to the end for -1. False if that is where we are. */
  private skipTo(position: number): boolean {
    const target = position < 0 ? this.html.length : position;
    if (target <= this.preprocessor.pos) return false;
    this.resumeAt(target);
    return true;
  }

  private startOf(codePoint: number): number {
    return this.preprocessor.pos - (codePoint > 0xffff ? 1 : 0);
  }

  private resumeAt(position: number): void {
    this.preprocessor.pos = position - 1;
  }

  private emitText(type: Token.CharacterToken["type"], chars: string): void {
    this._emitCurrentCharacterToken(null);
    const token = { type, chars, location: null };
    if (type === Token.TokenType.CHARACTER) this.handler.onCharacter(token);
    else this.handler.onWhitespaceCharacter(token);
  }

  /** Takes leading spaces, or else words with the spaces among them, which only framesets tell apart. */
  private takeText(): boolean {
    const { html, at: start } = this;
    if (this.parser.insertionMode >= InsertionMode.IN_FRAMESET) return false;
    this.skipSpaces();
    if (this.at > start) {
      this.emitText(Token.TokenType.WHITESPACE_CHARACTER, html.slice(start, this.at));
      return true;
    }
    let end = start;
    for (; end < html.length; end++) {
      const code = html.charCodeAt(end);
      if (code === LESS_THAN || code === AMPERSAND || code === NULL) break;
    }
    if (end > start) this.emitText(Token.TokenType.CHARACTER, html.slice(start, end));
    this.at = end;
    return end > start;
  }

  private takeTag(): boolean {
    const isEnd = this.html.charCodeAt(++this.at) === SLASH;
    if (isEnd) this.at++;
    if (!isLetter(this.peek())) return false;
    const tagName = this.takeName();
    this.attributeCount = 0;
    let selfClosing = false;
    for (let previousEnd = this.at; ; previousEnd = this.at) {
      this.skipSpaces();
      if (this.peek() === GREATER_THAN) break;
      if (this.peek() === SLASH) {
        this.at++;
        selfClosing = this.peek() === GREATER_THAN;
        if (selfClosing) break;
        return false;
      }
      if (this.at === previousEnd || !this.takeAttribute()) return false;
    }
    this.at++;
    this._emitCurrentCharacterToken(null);
    const attrs = this.attributes.slice(0, this.attributeCount);
    const type = isEnd ? Token.TokenType.END_TAG : Token.TokenType.START_TAG;
    this.currentToken = { type, tagName, tagID: 0, selfClosing, ackSelfClosing: false, attrs, location: null };
    this.emitCurrentTagToken();
    return true;
  }

  private takeAttribute(): boolean {
    const name = this.takeName();
    if (name === "" || this.attributeCount === MAX_PLAIN_ATTRIBUTES) return false;
    for (let at = 0; at < this.attributeCount; at++) if (this.attributes[at]?.name === name) return false;
    const value = this.peek() === EQUALS ? this.takeValue() : "";
    if (value === null || (this.hasNulls && value.includes("\0"))) return false;
    this.attributes[this.attributeCount++] = { name, value: value.includes("&") ? decodeHTMLAttribute(value) : value };
    return true;
  }

  private takeValue(): string | null {
    const { html } = this;
    const start = ++this.at;
    const first = this.peek();
    if (first === DOUBLE_QUOTE || first === SINGLE_QUOTE) {
      const end = html.indexOf(first === DOUBLE_QUOTE ? '"' : "'", start + 1);
      this.at = end + 1;
      return end < 0 ? null : html.slice(start + 1, end);
    }
    while (this.at < html.length && !isSpace(this.peek()) && this.peek() !== GREATER_THAN) this.at++;
    return this.at === start ? null : html.slice(start, this.at);
  }

  private takeName(): string {
    const { html, at: start } = this;
    let end = start;
    let hash = 0;
    for (; end < html.length; end++) {
      const code = html.charCodeAt(end);
      if (!isNameCharacter(code)) break;
      hash = (hash * 33 + code) & 0xfff;
    }
    this.at = end;
    const recent = recentNames[hash] as string;
    if (recent.length === end - start && html.startsWith(recent, start)) return recent;
    const name = lowerCase(html.slice(start, end));
    if (name.length > 64) return name;
    const key = Object.keys({ [name]: 0 })[0] as string;
    recentNames[hash] = key;
    return key;
  }

  private skipSpaces(): void {
    while (isSpace(this.peek())) this.at++;
  }

  private peek(): number {
    return this.at < this.html.length ? this.html.charCodeAt(this.at) : -1;
  }
}
