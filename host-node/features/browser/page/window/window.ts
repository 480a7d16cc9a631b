// One of the browser's windows: its frames' sessions, how far it has loaded, and the dialog that it shows.

import type { CounterfoilError } from "../../../../../host-shared/base/errors/error.ts";
import { failure } from "../../../../../host-shared/web/browser/errors.ts";
import { type Cdp, CdpError } from "../../process/cdp.ts";
import { WATCHER } from "./watcher.ts";

export type Dialog = { type: "alert" | "confirm" | "prompt" | "beforeunload"; message: string; defaultPrompt?: string };

/** A frame that another process shows. */
export type RemoteFrame = { frameId: string; parentSessionId: string };

/** Thrown by a call that cannot be answered while a dialog is open. */
export class DialogOpened extends Error {}

const PATIENCE_SECONDS = 8;
const MAX_ALERTS = 20;
const VIEWPORT = { width: 1280, height: 720, deviceScaleFactor: 1, mobile: false };

type Frame = { id: string; loaderId: string; url: string; urlFragment?: string; parentId?: string };
type Attached = { sessionId: string; targetInfo: { targetId: string; type: string } };

/** Ignores the browser's refusal of a call whose target may have gone. */
export function unlessGone(error: unknown): undefined {
  if (error instanceof CdpError) return undefined;
  throw error;
}

export class BrowserWindow {
  readonly targetId: string;
  readonly sessionId: string;
  readonly remoteFrames = new Map<string, RemoteFrame>();
  /** Resolves once it is set up. A popup answers only when its first document has come, so it is not waited for. */
  prepared?: Promise<unknown>;
  url = "about:blank";
  /** The address that it is on its way to. Until that answers, the browser holds back every call to the page. */
  destination?: string;
  isLoading = false;
  /** Whether its document answers a form that was posted. */
  wasPosted = false;
  dialog?: Dialog;
  /** The alerts that were shown, and dismissed, since this was last emptied. */
  readonly alerts: string[] = [];
  /** Whether the last command led to an alert, which a caller may still mean to accept. */
  hadAlert = false;
  /** Why it can no longer be used. */
  end?: CounterfoilError | "closed";
  readonly #cdp: Cdp;
  readonly #loads = new Map<string, string>();
  readonly #stops: (() => void)[] = [];
  readonly #waiting = new Set<(reason: Error) => void>();
  #isPosting = false;

  static async attach(cdp: Cdp, targetId: string): Promise<BrowserWindow> {
    const { sessionId } = await cdp.send<Attached>("Target.attachToTarget", { targetId, flatten: true });
    const window = new BrowserWindow(cdp, targetId, sessionId);
    const send = (method: string, params: object): Promise<unknown> => cdp.send(method, params, sessionId);
    window.prepared = Promise.all([
      window.#prepare(sessionId),
      send("Emulation.setDeviceMetricsOverride", VIEWPORT),
      send("Emulation.setFocusEmulationEnabled", { enabled: true }),
      send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-reduced-motion", value: "reduce" }] }),
      send("Page.setInterceptFileChooserDialog", { enabled: true }),
    ]).catch(() => {});
    return window;
  }

  private constructor(cdp: Cdp, targetId: string, sessionId: string) {
    this.#cdp = cdp;
    this.targetId = targetId;
    this.sessionId = sessionId;
    this.#followFrames();
    this.#followLoading();
    this.on<Dialog>("Page.javascriptDialogOpening", (dialog) => this.#onDialog(dialog));
    this.on("Page.javascriptDialogClosed", () => {
      this.dialog = undefined;
    });
    this.on("Inspector.targetCrashed", (_, from) => {
      if (from === sessionId) this.close(failure("page_crashed"));
      else this.remoteFrames.delete(from);
    });
    this.#stops.push(
      cdp.on<{ sessionId: string }>("Target.detachedFromTarget", (gone) => {
        if (gone.sessionId === sessionId) this.close();
        else this.remoteFrames.delete(gone.sessionId);
      }),
    );
  }

  /** Names a frame's current document. */
  loadOf(frameId: string): string {
    return `${frameId} ${this.#loads.get(frameId)}`;
  }

  /** Listens to an event of any of its frames, until it closes or the returned function is called. */
  on<Params>(event: string, listener: (params: Params, sessionId: string) => void): () => void {
    const stop = this.#cdp.on<Params>(event, (params, from = "") => {
      if (from === this.sessionId || this.remoteFrames.has(from)) listener(params, from);
    });
    this.#stops.push(stop);
    return stop;
  }

  /** A call that a dialog, a crash or an endless script ends with an error. */
  send<Result = unknown>(method: string, params: object = {}, sessionId: string = this.sessionId): Promise<Result> {
    if (this.end) return Promise.reject(this.#endError);
    if (this.dialog) return Promise.reject(new DialogOpened());
    return new Promise<Result>((resolve, reject) => {
      const timer = setInterval(() => {
        if (!this.destination) this.close(failure("page_unresponsive", { seconds: PATIENCE_SECONDS }));
      }, PATIENCE_SECONDS * 1000);
      const finish = (): void => {
        clearInterval(timer);
        this.#waiting.delete(interrupt);
      };
      const interrupt = (reason: Error): void => {
        finish();
        reject(reason);
      };
      this.#waiting.add(interrupt);
      this.#cdp.send<Result>(method, params, sessionId).then(resolve, reject).finally(finish);
    });
  }

  async answer(accept: boolean, promptText?: string): Promise<void> {
    this.dialog = undefined;
    await this.#cdp.send("Page.handleJavaScriptDialog", { accept, promptText }, this.sessionId).catch(unlessGone);
  }

  /** Gives up the navigation that is under way. */
  async stop(): Promise<void> {
    await this.send("Page.stopLoading");
    this.destination = undefined;
  }

  close(reason?: CounterfoilError): void {
    if (this.end) return;
    this.end = reason ?? "closed";
    for (const stop of this.#stops) stop();
    this.#interrupt(this.#endError);
    this.#cdp.send("Target.closeTarget", { targetId: this.targetId }).catch(() => {});
  }

  get #endError(): Error {
    return this.end instanceof Error ? this.end : new CdpError("the window closed");
  }

  #interrupt(reason: Error): void {
    for (const reject of this.#waiting) reject(reason);
  }

  #prepare(sessionId: string): Promise<unknown> {
    const send = (method: string, params: object = {}): Promise<unknown> => this.#cdp.send(method, params, sessionId);
    // A worker waits for the debugger whether or not it is listed, so it is attached only to be started.
    const filter = [{ type: "iframe" }, { type: "worker" }];
    return Promise.all([
      send("Page.enable"),
      send("Page.addScriptToEvaluateOnNewDocument", { source: WATCHER, runImmediately: true }),
      send("Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter }),
      send("Runtime.runIfWaitingForDebugger"),
    ]);
  }

  #followFrames(): void {
    this.on<Attached>("Target.attachedToTarget", ({ sessionId, targetInfo }, parentSessionId) => {
      if (targetInfo.type === "worker") {
        this.#cdp.send("Runtime.runIfWaitingForDebugger", {}, sessionId).catch(() => {});
        return;
      }
      this.remoteFrames.set(sessionId, { frameId: targetInfo.targetId, parentSessionId });
      this.#loads.set(targetInfo.targetId, sessionId);
      this.#prepare(sessionId).catch(() => {});
    });
    this.on<{ frame: Frame; type: string }>("Page.frameNavigated", ({ frame }) => {
      if (frame.id === this.targetId) {
        this.#loads.clear();
        this.url = frame.url + (frame.urlFragment ?? "");
        this.destination = undefined;
        this.wasPosted = this.#isPosting;
        this.#isPosting = false;
      }
      this.#loads.set(frame.id, frame.loaderId);
    });
  }

  #followLoading(): void {
    const onTop = <Params>(event: string, listener: (params: Params) => void): void =>
      void this.on<Params & { frameId: string }>(event, (params) => {
        if (params.frameId === this.targetId) listener(params);
      });
    onTop<{ reason: string }>("Page.frameRequestedNavigation", ({ reason }) => {
      this.#isPosting = reason === "formSubmissionPost";
    });
    onTop<{ url: string; navigationType: string }>("Page.frameStartedNavigating", ({ url, navigationType }) => {
      if (!/sameDocument/i.test(navigationType)) this.destination = url;
    });
    onTop("Page.frameStartedLoading", () => {
      this.isLoading = true;
    });
    onTop("Page.frameStoppedLoading", () => {
      this.isLoading = false;
      this.destination = undefined;
    });
    onTop<{ url: string }>("Page.navigatedWithinDocument", ({ url }) => {
      this.url = url;
    });
  }

  /** An alert asks nothing, so it is noted and dismissed. */
  #onDialog(dialog: Dialog): void {
    if (dialog.type === "alert" && this.alerts.length < MAX_ALERTS) {
      this.alerts.push(dialog.message);
      this.hadAlert = true;
      this.answer(true).catch(() => {});
      return;
    }
    this.dialog = dialog;
    this.#interrupt(new DialogOpened());
  }
}
