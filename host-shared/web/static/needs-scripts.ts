// What a page with scripts lacks while they do not run. Menus and other conveniences do not count: nearly every page
// has some, and still does its job.

import {
  attribute,
  type Element,
  hasAttribute,
  isControl,
  isText,
  lastIndexIn,
  textContent,
  withTag,
} from "../contract/dom.ts";
import {
  type ControlSnapshot,
  type FrameSnapshot,
  handleOf,
  type ScriptNeed,
  type Snapshot,
} from "../contract/snapshot.ts";
import { Display, Visibility } from "../contract/visibility.ts";

const ASKS_FOR_SCRIPTS =
  /(?:enabl|requir|need|turn on|activ|aktiv).{0,40}javascript|javascript.{0,40}(?:abled|requir|activ|aktiv)/i;
const LOADING =
  /^(?:(?:loading|please wait|wird geladen|chargement|cargando|загрузка)(?:[^.…]{0,30}(?:…|\.{3}))?|(?:読み込み|加载)中[.…]*)$/i;
/** The ids, and tags, of the places where frameworks draw a whole app. */
const APP_MOUNT = /^(?:_*(?:root|app|next|nuxt|gatsby|svelte)|(?:app|react|vue|application)[-_]?(?:root|app|mount))$/i;
const CONTROL_MOUNT = /[-_](?:form|button|editor|picker)$|[a-z](?:Form|Button|Editor|Picker)$/;
const PICKER = /(?:^|[\s_-])(?:dropdown|combobox|listbox|picker|select|autocomplete)(?:$|[\s_-])/;
const SURROUNDINGS = /^(?:nav|header|footer|aside|navigation|banner|contentinfo|complementary)$/;
/** Less text than this is no content. */
const FEW_WORDS = 16;
const SHORT_PAGE = 1500;
const MAX_NEEDS = 50;

/** Returns undefined if the page works as it is. */
export function scriptNeedsOf(frame: FrameSnapshot, controls: Snapshot["controls"]): ScriptNeed[] | undefined {
  const needs = new ScriptSurvey(frame, controls).needs();
  return needs.length > 0 ? needs : undefined;
}

class ScriptSurvey {
  readonly #frame: FrameSnapshot;
  readonly #controls: Snapshot["controls"];
  readonly #visibility: Visibility;
  readonly #parts: ScriptNeed[] = [];
  /** Characters of visible text: all of it, and what lies outside the page's surroundings. */
  #text = 0;
  #content = 0;
  /** Characters of prose that has its box but is out of sight, as until a script fades it in. */
  #veiled = 0;
  #live = 0;
  #dead = 0;
  #hasWorkingField = false;
  #isAsked = false;
  #hasEmptyApp = false;

  constructor(frame: FrameSnapshot, controls: Snapshot["controls"]) {
    this.#frame = frame;
    this.#controls = controls;
    this.#visibility = new Visibility(frame.display);
  }

  needs(): ScriptNeed[] {
    this.#visit(this.#frame.document.root, true);
    this.#findPickers();
    if (this.#veiled > Math.max(this.#content, 200)) this.#add("content", "main");
    const isBare = this.#text < FEW_WORDS && this.#live === 0;
    const isLittle = this.#content < FEW_WORDS || (this.#text < 300 && this.#live <= 5);
    const isDead = !this.#hasWorkingField && (this.#dead > this.#live || (this.#isAsked && isLittle));
    const isShell = isBare || (this.#hasEmptyApp && this.#content < SHORT_PAGE) || (isDead && this.#text < SHORT_PAGE);
    return isShell ? [{ kind: "page", name: "" }, ...this.#parts] : this.#parts;
  }

  #add(kind: ScriptNeed["kind"], name: string): void {
    if (this.#parts.length < MAX_NEEDS) this.#parts.push({ kind, name: name.slice(0, 100).toWellFormed() });
  }

  #stateOf(control: Element): ControlSnapshot | undefined {
    return this.#controls.get(handleOf(this.#frame, control));
  }

  #visit(element: Element, isInContent: boolean): void {
    const { tag } = element;
    if (tag === "template" && isInContent) this.#notePending(element);
    if (this.#visibility.isRemoved(element)) return;
    if (tag === "noscript" && /javascript/i.test(textContent(element))) {
      this.#isAsked = true;
      return;
    }
    if (isControl(element)) {
      this.#count(element);
      return;
    }
    if (tag === "a" && hasAttribute(element, "href")) this.#live++;
    if (tag === "img" || tag === "iframe") this.#text += FEW_WORDS / 2;
    const isContent = isInContent && !SURROUNDINGS.test(attribute(element, "role") ?? tag);
    const [text, controls] = [this.#text, this.#live + this.#dead];
    const isShown = !this.#visibility.has(element, Display.invisible | Display.unseen);
    for (const child of element.children) {
      if (!isText(child)) this.#visit(child, isContent);
      else if (isShown) this.#read(child.text.trim(), element, isContent);
      else if (isContent && /^(?:p|h\d)$/.test(tag)) this.#veiled += child.text.trim().length;
    }
    const held = this.#text - text;
    if (held < FEW_WORDS && controls === this.#live + this.#dead && isShown && isContent)
      this.#noteEmpty(element, held);
  }

  #read(text: string, element: Element, isContent: boolean): void {
    if (text === "") return;
    if (this.#text < SHORT_PAGE && text.length < 300) this.#isAsked ||= ASKS_FOR_SCRIPTS.test(text);
    const isAlone = isContent && text.length < 50 && /^(?:p|div|span|main|section|td)$/.test(element.tag);
    // Without its dots the word may be a datum, such as a ship's state.
    if (isAlone && LOADING.test(text) && (/[.…]$/.test(text) || this.#content === 0)) this.#add("content", text);
    this.#text += text.length;
    if (isContent) this.#content += text.length;
  }

  #count(control: Element): void {
    const state = this.#stateOf(control);
    if (state?.isInert) this.#dead++;
    else this.#live++;
    this.#hasWorkingField ||= state?.form !== undefined && !state.isInert;
    if (state?.type !== "button" || state.form === undefined) return;
    // A form with no submit button is sent by a script, from a plain one.
    const hasSubmitter = this.#controls.get(state.form)?.submitter !== undefined;
    const name = this.#firstWords(control) || attribute(control, "value");
    if (!hasSubmitter && name) this.#add("control", name);
  }

  /** A streamed page marks the place of each late part, which arrives hidden for a script to move there. */
  #notePending(template: Element): void {
    const id = attribute(template, "id") ?? "";
    if (!/B:[\da-f]+$/.test(id) || !template.parent || this.#visibility.isRemoved(template.parent)) return;
    const fallback = this.#frame.document.elements[lastIndexIn(template) + 1];
    this.#add("content", (fallback?.parent === template.parent && this.#firstWords(fallback)) || template.parent.tag);
  }

  #noteEmpty(element: Element, text: number): void {
    const { tag } = element;
    const id = attribute(element, "id") ?? "";
    const isBox = tag === "div" || tag === "main" || tag === "section" || tag.includes("-");
    if (!isBox) return;
    const isLazy =
      (tag.includes("-") && /frame|fragment/.test(tag) && hasAttribute(element, "src")) ||
      /\b(?:load|revealed)\b/.test(attribute(element, "hx-trigger") ?? "") ||
      attribute(element, "aria-busy") === "true";
    const isMain = tag === "main" || attribute(element, "role") === "main";
    if (APP_MOUNT.test(id) || APP_MOUNT.test(tag)) this.#hasEmptyApp = true;
    else if (text > 0) return;
    else if (isLazy || isMain) this.#add("content", attribute(element, "aria-label") || id || tag);
    else if (CONTROL_MOUNT.test(id) && lastIndexIn(element) === element.index) {
      this.#add("control", id.replace(/[-_]+/g, " "));
    }
  }

  /** A picker is a drawn list, which keeps its choice in a hidden field inside it or just before it. */
  #findPickers(): void {
    const { document } = this.#frame;
    for (const input of withTag(document, "input")) {
      const { parent } = input;
      const isKeeper = this.#stateOf(input)?.type === "hidden" && hasAttribute(input, "name");
      if (!isKeeper || !parent || this.#parts.length >= MAX_NEEDS) continue;
      const next = document.elements[input.index + 1];
      const picker = [parent, next?.parent === parent ? next : undefined].find((box) => box && this.#isPicker(box));
      if (!picker) continue;
      const label =
        picker.parent?.tag === "form" ? undefined : picker.parent?.children.find(({ tag }) => tag === "label");
      const words = (label && this.#firstWords(label as Element)) || this.#firstWords(picker);
      this.#add("control", words || (attribute(input, "name") as string));
    }
  }

  #isPicker(box: Element): boolean {
    if (box.tag === "form" || isControl(box) || this.#visibility.isHidden(box)) return false;
    if (!PICKER.test(`${attribute(box, "class")} ${attribute(box, "role")}`)) return false;
    const isNative = (inner: Element): boolean =>
      /^(?:select|checkbox|radio|submit)$/.test(this.#stateOf(inner)?.type ?? "") && !this.#visibility.isHidden(inner);
    return !this.#frame.document.elements
      .slice(box.index, Math.min(lastIndexIn(box) + 1, box.index + 200))
      .some(isNative);
  }

  #firstWords(element: Element): string {
    if (this.#visibility.isHidden(element)) return "";
    for (const child of element.children) {
      const words = isText(child) ? child.text.trim() : this.#firstWords(child);
      if (words !== "") return words;
    }
    return "";
  }
}
