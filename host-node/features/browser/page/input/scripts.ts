// Functions that run in the page, with an element as `this`. They find and measure. The input itself is real, except where
// a person would use a part of the browser that has none: a select's list, a date picker, a file dialog.

const PARENT = "const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;";

/** Where to point in the element's frame, or what is in the way. */
export type Aim =
  { x: number; y: number; width: number; height: number; scrolled: boolean } | { covered: string } | null;

/** Takes text to aim at, and for an `iframe` the point within it. Returns an `Aim`, null if the element is not shown. */
export const AIM = `function (text, inner) {
  ${PARENT}
  if (!this.isConnected) return null;
  const hasArea = ({ width, height }) => width > 1 && height > 1;
  const boxesOf = (element) => {
    const own = [...element.getClientRects()].filter(hasArea);
    if (own.length > 0) return own;
    const range = document.createRange();
    range.selectNodeContents(element);
    return [...range.getClientRects()].filter(hasArea);
  };
  const holds = (outer, node) => {
    for (let at = node; at; at = parentOf(at)) if (at === outer) return true;
    return [...outer.querySelectorAll("slot")].some((slot) => slot.assignedNodes({ flatten: true }).some((each) => each.contains(node)));
  };
  const rangeOfText = () => {
    const places = [];
    let all = "";
    const gather = (node) => {
      if (node.nodeType === 3) {
        for (let at = 0; at < node.data.length; at++) {
          const letter = node.data[at].trim().toLowerCase().slice(0, 1);
          if (letter) { all += letter; places.push([node, at]); }
        }
      } else if (node.nodeType === 1 && (node.checkVisibility() || getComputedStyle(node).display === "contents")) {
        const assigned = node.assignedNodes?.() ?? [];
        for (const child of assigned.length > 0 ? assigned : (node.shadowRoot ?? node).childNodes) gather(child);
      }
    };
    gather(this);
    const wanted = text.replace(/\\s+/g, "").toLowerCase();
    const starts = [];
    for (let at = all.indexOf(wanted); at >= 0 && wanted; at = all.indexOf(wanted, at + 1)) starts.push(at);
    const isEdge = (node, at) => !/[\\p{L}\\p{N}]/u.test(node.data[at] ?? "");
    const isWord = (at) => {
      const [[first, from], [last, to]] = [places[at], places[at + wanted.length - 1]];
      return isEdge(first, from - 1) && isEdge(last, to + 1);
    };
    const start = starts.find(isWord) ?? starts[0];
    if (start === undefined) return undefined;
    const [node, from] = places[start];
    const range = document.createRange();
    range.setStart(node, from);
    range.setEnd(node, places.slice(start, start + wanted.length).findLast(([each]) => each === node)[1] + 1);
    return range;
  };
  const range = text ? rangeOfText() : undefined;
  const subject = range?.startContainer.parentElement ?? this;
  const labels = [...(this.labels ?? [])];
  const boxes = () => {
    if (range) return [...range.getClientRects()];
    if (!inner) return [this, ...labels].flatMap(boxesOf);
    const box = this.getBoundingClientRect(), style = getComputedStyle(this), scale = box.width / this.offsetWidth || 1;
    const left = box.left + (this.clientLeft + parseFloat(style.paddingLeft) + inner.x) * scale;
    return [{ left, top: box.top + (this.clientTop + parseFloat(style.paddingTop) + inner.y) * scale, width: 0, height: 0 }];
  };
  // A field is often under a drawing of it, which lies beside it in a wrapper of about its size.
  const isDrawing = (hit) => this.matches("input, select") && !hit.closest("a[href], dialog") &&
    [this.parentElement, this.parentElement?.parentElement].some((wrapper) => wrapper?.contains(hit) && wrapper.offsetHeight < this.offsetHeight + 40);
  const takes = (hit) => holds(this, hit) || labels.some((label) => holds(label, hit)) || isDrawing(hit) ||
    (hit !== document.body && hit !== document.documentElement && holds(hit, subject) && getComputedStyle(subject).pointerEvents === "none");
  // A card's middle may be a button of its own.
  const isOther = (hit) => {
    const other = !range && hit.closest("a[href], button, input, select, textarea");
    return other && other !== this && this.contains(other);
  };
  let cover;
  const look = (scrolled) => {
    let fallback;
    for (const { left, top, width, height } of boxes()) {
      const [x0, y0] = [Math.max(left, 0), Math.max(top, 0)];
      const [x1, y1] = [Math.min(left + width, innerWidth), Math.min(top + height, innerHeight)];
      if (x1 < x0 || y1 < y0) continue;
      for (const [across, down] of [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]]) {
        const [x, y] = [x0 + (x1 - x0) * across, y0 + (y1 - y0) * down];
        const hit = subject.getRootNode().elementFromPoint(x, y);
        if (!hit) continue;
        if (!takes(hit)) cover ??= hit;
        else if (isOther(hit)) fallback ??= { x, y, width, height, scrolled };
        else return { x, y, width, height, scrolled };
      }
    }
    return fallback;
  };
  let found = look(false);
  for (const block of ["center", "end", "start"]) {
    if (found) return found;
    if (block === "center") cover = undefined;
    (boxesOf(subject).length > 0 ? subject : (labels[0] ?? subject)).scrollIntoView({ block, inline: "center", behavior: "instant" });
    found = look(true);
  }
  if (found || !cover) return found ?? null;
  const wordsOf = (element) => element && (element.ariaLabel || element.innerText || element.title || "").trim();
  const dialog = [...document.querySelectorAll("dialog[open], [role=dialog], [role=alertdialog]")].findLast((each) => each.checkVisibility() && !holds(each, this));
  let named = cover;
  while (!wordsOf(named) && parentOf(named) && !holds(parentOf(named), this)) named = parentOf(named);
  const words = (!holds(named, this) && wordsOf(named)) || wordsOf(dialog);
  return { covered: (words || [cover.localName, cover.id, cover.classList[0]].filter(Boolean).join(" ")).replace(/\\s+/g, " ") };
}`;

/** What an edit needs to know of its target. */
export type FieldState = {
  type: string;
  value: string;
  maxLength: number;
  isChecked: boolean;
  hasFocus: boolean;
  /** A slider's value. */
  now: number | null;
};

export const STATE = `function () {
  const type = this.isContentEditable ? "editor" : /^(input|textarea|select)$/.test(this.localName) ? this.type : (this.role ?? "");
  const now = this.getAttribute("aria-valuenow");
  return {
    type,
    value: String(type === "editor" ? this.innerText : (this.value ?? "")),
    maxLength: this.maxLength ?? -1,
    isChecked: this.localName === "input" ? this.checked : this.ariaChecked === "true",
    hasFocus: this.matches(":focus-within"),
    now: now === null ? null : Number(now),
  };
}`;

/** Returns whether the element, or the editor that it is part of, took the focus. */
export const FOCUS = `function () {
  if (!this.matches(":focus-within")) this.focus();
  if (this.disabled) return false;
  return this.matches(":focus-within") || (this.isContentEditable && document.activeElement.contains(this));
}`;

/** Selects all of a field or an editor, or only the given text in an editor. Returns false if that is not in one piece. */
export const SELECT_TEXT = `function (text) {
  if (!this.isContentEditable) return this.select?.(), true;
  if (text === undefined) return getSelection().selectAllChildren(this), true;
  const walker = document.createTreeWalker(this, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const at = node.data.replaceAll("\\xa0", " ").indexOf(text);
    if (at >= 0) return getSelection().setBaseAndExtent(node, at, node, at + text.length), true;
  }
  return false;
}`;

const ANNOUNCE = `for (const type of ["input", "change"]) this.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));`;

/** Returns false, and changes nothing, if the field does not take the value. */
export const SET_VALUE = `function (value) {
  const trial = this.cloneNode();
  trial.value = value;
  if (value !== "" && (trial.value === "" || (this.type === "range" && Number(trial.value) !== Number(value)))) return false;
  if (this.type === "color" && trial.value !== value.toLowerCase()) return false;
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(this, value);
  ${ANNOUNCE}
  return true;
}`;

export const CHOOSE = `function (indexes) {
  [...this.options].forEach((option, at) => { option.selected = indexes.includes(at); });
  ${ANNOUNCE}
}`;

/** A field that takes several files gains one. */
export const ADD_FILE = `function (name, type, base64) {
  const transfer = new DataTransfer();
  for (const file of this.multiple ? this.files : []) if (file.name !== name) transfer.items.add(file);
  transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name, { type }));
  this.files = transfer.files;
  ${ANNOUNCE}
}`;

export const SUBMIT = "function () { this.requestSubmit(); }";

/** Finishes a sentence that starts with the field's name, or returns nothing for a valid field. */
export const COMPLAINT = `function () {
  const { validity, type } = this;
  if (!this.willValidate || validity.valid) return "";
  if (validity.valueMissing) return type === "checkbox" ? "must be checked" : "is required";
  if (validity.typeMismatch) return type === "email" ? "must be an email address, such as name@example.org" : "must be a whole URL";
  return "is refused: " + this.validationMessage;
}`;

/** Scrolls the nearest box that can, or else the page's largest. Returns whether it moved, and whether it is at its end. */
export const SCROLL = `function (direction) {
  ${PARENT}
  const scrolls = (box) => box.scrollHeight > box.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(box).overflowY);
  const page = document.scrollingElement ?? document.documentElement;
  const largestIn = (root) => [...root.querySelectorAll("*")].filter(scrolls).sort((a, b) => b.clientHeight * b.clientWidth - a.clientHeight * a.clientWidth)[0];
  const isPage = this === document.documentElement;
  let box = isPage || scrolls(this) ? this : (largestIn(this) ?? this);
  while (box && box !== page && !scrolls(box)) box = parentOf(box);
  // A heading names the list that follows it.
  if ((!box || box === page) && !isPage && parentOf(this) && this.matches("h1, h2, h3, h4, h5, h6, label, legend")) box = largestIn(parentOf(this));
  if (!box || box === page) box = page.scrollHeight > page.clientHeight + 1 ? page : (largestIn(document) ?? page);
  const [before, view] = [box.scrollTop, box.clientHeight * 0.9];
  const top = { down: before + view, up: before - view, top: 0, bottom: box.scrollHeight }[direction];
  box.scrollTo({ top, behavior: "instant" });
  return { moved: box.scrollTop !== before, share: Math.round((100 * (box.scrollTop + box.clientHeight)) / box.scrollHeight) };
}`;

/** Paints an element over, or with false uncovers it. An animation does so without a change that the page would see. */
export const MASK = `function (isOn) {
  if (isOn) this.animate({ filter: ["contrast(0)", "contrast(0)"], backgroundColor: ["#000", "#000"] }, { id: "mask", duration: 1e7 });
  else for (const animation of this.getAnimations()) if (animation.id === "mask") animation.cancel();
}`;
