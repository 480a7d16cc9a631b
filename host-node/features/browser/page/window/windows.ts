import type { Cdp } from "../../process/cdp.ts";
import { BrowserWindow, unlessGone } from "./window.ts";

type TargetInfo = { targetId: string; type: string; browserContextId?: string; openerId?: string };

const MAX_WINDOWS = 8;

/** A session's windows. The newest is the one shown, and when it closes its opener is shown again. */
export class Windows {
  readonly #cdp: Cdp;
  readonly #browserContextId: string;
  readonly #stop: () => void;
  #stack: BrowserWindow[] = [];
  #attaching: Promise<unknown> = Promise.resolve();
  /** Popups that a page has asked for, and the browser has not yet made. */
  #awaited = 0;

  constructor(cdp: Cdp, browserContextId: string) {
    this.#cdp = cdp;
    this.#browserContextId = browserContextId;
    this.#stop = cdp.on<{ targetInfo: TargetInfo }>("Target.targetCreated", ({ targetInfo }) => {
      const { type, targetId, openerId } = targetInfo;
      if (type !== "page" || !this.#stack.some((window) => window.targetId === openerId)) return;
      this.#attaching = this.#attaching.then(() => this.#add(targetId)).catch(() => {});
    });
  }

  /** A window that crashed stays current until another is opened, so that its error is told. */
  get current(): BrowserWindow | undefined {
    this.#stack = this.#stack.filter(({ end }) => end !== "closed");
    return this.#stack.at(-1);
  }

  get isPopup(): boolean {
    return this.current !== this.#stack[0];
  }

  /** Resolves once each popup that was asked for is current, or has had its time to appear. */
  async ready(): Promise<void> {
    for (let tries = 0; this.#awaited > 0 && tries < 50; tries++) await new Promise((done) => setTimeout(done, 10));
    this.#awaited = 0;
    await this.#attaching;
  }

  /** Returns a window that works, for an address that the caller wrote. */
  async usable(): Promise<BrowserWindow> {
    this.#stack = this.#stack.filter(({ end }) => !end);
    if (this.current) return this.current;
    const blank = { url: "about:blank", browserContextId: this.#browserContextId };
    const [{ targetId }] = await Promise.all([
      this.#cdp.send<TargetInfo>("Target.createTarget", blank),
      this.#cdp.send("Target.setDiscoverTargets", { discover: true }).catch(unlessGone),
    ]);
    const window = await this.#add(targetId);
    // Chromium crashes a renderer that navigates while it is being set up.
    await window.prepared;
    return window;
  }

  close(): void {
    this.#stop();
    for (const window of this.#stack) window.close();
  }

  async #add(targetId: string): Promise<BrowserWindow> {
    const window = await BrowserWindow.attach(this.#cdp, targetId);
    window.on("Page.windowOpen", () => this.#awaited++);
    this.#awaited = Math.max(this.#awaited - 1, 0);
    if (this.#stack.push(window) > MAX_WINDOWS) this.#stack[1]?.close();
    return window;
  }
}
