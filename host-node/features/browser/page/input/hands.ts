// The mouse and the keyboard, and the elements that they work on.

import { failure } from "../../../../../host-shared/web/browser/errors.ts";
import type { Spot } from "../../../../../host-shared/web/contract/engine.ts";
import type { Handle } from "../../../../../host-shared/web/contract/snapshot.ts";
import type { Handles, Place } from "../capture/handles.ts";
import { type BrowserWindow, unlessGone } from "../window/window.ts";
import type { KeyEvent } from "./keys.ts";
import { AIM, type Aim } from "./scripts.ts";

type Point = { x: number; y: number };
type Area = Point & { width: number; height: number };
type Called<Value> = { result: { value: Value }; exceptionDetails?: object };

const HOVER_TRIES = 15;
const DRAG_STEPS = 8;
const TWO_FRAMES =
  "new Promise((done) => { requestAnimationFrame(() => requestAnimationFrame(done)); setTimeout(done, 500); })";

export class Hands {
  readonly window: BrowserWindow;
  readonly #handles: Handles;
  readonly #nameOf: (handle: Handle) => string | undefined;

  constructor(window: BrowserWindow, handles: Handles, nameOf: (handle: Handle) => string | undefined) {
    this.window = window;
    this.#handles = handles;
    this.#nameOf = nameOf;
  }

  placeOf(target: Handle): Place {
    const place = this.#handles.placeOf(target);
    if (!place) throw this.gone(target);
    return place;
  }

  gone(target: Handle): Error {
    return failure("target_gone", { name: this.#nameOf(target) });
  }

  /** Runs one of `scripts.ts` on an element. */
  async call<Value>(target: Handle, script: string, ...values: unknown[]): Promise<Value> {
    const called = await this.callAt<Value>(this.placeOf(target), script, values);
    if (!called || called.exceptionDetails) throw this.gone(target);
    return called.result.value;
  }

  async callAt<Value>(
    { backendNodeId, frame }: Place,
    script: string,
    values: unknown[],
  ): Promise<Called<Value> | undefined> {
    const send = <Result>(method: string, params: object): Promise<Result | undefined> =>
      this.window.send<Result>(method, params, frame.sessionId).catch(unlessGone);
    const resolved = await send<{ object: { objectId: string } }>("DOM.resolveNode", { backendNodeId });
    if (!resolved) return undefined;
    const { objectId } = resolved.object;
    const call = {
      objectId,
      functionDeclaration: script,
      arguments: values.map((value) => ({ value })),
      returnByValue: true,
      awaitPromise: true,
    };
    const called = send<Called<Value>>("Runtime.callFunctionOn", call);
    send("Runtime.releaseObject", { objectId }).catch(() => {});
    return called;
  }

  /** Brings a spot into view, and returns where it is in the window. Fails if something else would take the click. */
  async aim({ target, text }: Spot, mayWait: boolean = true): Promise<Area> {
    let area: Area | undefined;
    let hasScrolled = false;
    const own = this.placeOf(target);
    for (let place: Place | undefined = own; place; place = place.frame.owner) {
      const aim: Aim | undefined = (await this.callAt<Aim>(place, AIM, area ? [undefined, area] : [text]))?.result
        .value;
      if (!aim) throw this.gone(target);
      if ("covered" in aim)
        throw failure("target_covered", { name: text ?? this.#nameOf(target), by: String(aim.covered) });
      area = { ...(area ?? aim), x: aim.x, y: aim.y };
      hasScrolled ||= aim.scrolled;
    }
    if (!hasScrolled || !mayWait) return area as Area;
    // Scrolling moves sticky parts, and the browser learns where frames are only when it paints.
    await this.frames();
    return this.aim({ target, text }, false);
  }

  async hover(spot: Spot): Promise<void> {
    await this.#mouse("mouseMoved", await this.aim(spot));
  }

  /** Follows a target that moves under the pointer, or that has no size until its picture for that state has loaded. */
  async #follow(spot: Spot): Promise<Point> {
    let point = await this.aim(spot);
    for (let tries = 1; ; tries++) {
      await this.#mouse("mouseMoved", point);
      const now = await this.aim(spot).catch((error) => {
        if (tries === HOVER_TRIES || error.code !== "target_gone") throw error;
        return undefined;
      });
      if (!now) await this.frames();
      else if (tries === HOVER_TRIES || Math.hypot(now.x - point.x, now.y - point.y) < 2) return now;
      point = now ?? point;
    }
  }

  async click(spot: Spot, count: number = 1): Promise<void> {
    const point = await this.#follow(spot);
    const events: Promise<unknown>[] = [];
    for (let clickCount = 1; clickCount <= count; clickCount++) {
      events.push(this.#mouse("mousePressed", point, { button: "left", buttons: 1, clickCount }));
      events.push(this.#mouse("mouseReleased", point, { button: "left", clickCount }));
    }
    await Promise.all(events);
  }

  /** Works for pages that follow the mouse, and for those that use the browser's own drag and drop. */
  async drag(from: Spot, to: Spot): Promise<void> {
    const { window } = this;
    await this.aim(to);
    const start = await this.aim(from);
    let data: object | undefined;
    const stop = window.on<{ data: object }>("Input.dragIntercepted", (drag) => {
      data = drag.data;
    });
    const held = { button: "left", buttons: 1 };
    const drop = (type: string, { x, y }: Point): Promise<unknown> =>
      window.send("Input.dispatchDragEvent", { type, x, y, data });
    let end: Point = start;
    await window.send("Input.setInterceptDrags", { enabled: true });
    await Promise.all([
      this.#mouse("mouseMoved", start),
      this.#mouse("mousePressed", start, { ...held, clickCount: 1 }),
    ]);
    try {
      end = pastMiddle(start, await this.aim(to));
      for (let step = 1; step <= DRAG_STEPS + 1 && !data; step++) {
        const share = Math.min(step / DRAG_STEPS, 1);
        const point = { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share };
        await this.#mouse("mouseMoved", point, held);
      }
      if (!data) await this.frames();
      for (const type of data ? ["dragEnter", "dragOver", "dragOver", "drop"] : []) await drop(type, end);
    } finally {
      stop();
      await this.#mouse("mouseReleased", end, { button: "left", clickCount: 1 });
      await window.send("Input.setInterceptDrags", { enabled: false });
    }
  }

  async keys(events: KeyEvent[]): Promise<void> {
    await Promise.all(events.map((event) => this.window.send("Input.dispatchKeyEvent", event)));
  }

  /** As an input method or a paste would. */
  async insert(text: string): Promise<void> {
    await this.window.send("Input.insertText", { text });
  }

  async frames(): Promise<void> {
    await this.window.send("Runtime.evaluate", { expression: TWO_FRAMES, awaitPromise: true }).catch(unlessGone);
  }

  #mouse(type: string, { x, y }: Point, more: object = {}): Promise<unknown> {
    return this.window.send("Input.dispatchMouseEvent", { type, x, y, ...more });
  }
}

/** A sortable list gives way only once the pointer has passed an item's middle. */
function pastMiddle(start: Point, { x, y, width, height }: Area): Point {
  const isVertical = Math.abs(y - start.y) >= Math.abs(x - start.x);
  const past = (distance: number, size: number): number => Math.sign(distance) * Math.min(size / 4, 10);
  return isVertical ? { x, y: y + past(y - start.y, height) } : { x: x + past(x - start.x, width), y };
}
