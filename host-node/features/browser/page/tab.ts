// A session's tab in the browser. Each command is done with real input, the page is left to settle, and what it then
// shows is sealed.

import { CounterfoilError } from "../../../../host-shared/base/errors/error.ts";
import { type Bytes, encodeJson } from "../../../../host-shared/base/values/json.ts";
import { quote } from "../../../../host-shared/base/values/label.ts";
import type { LiveWire } from "../../../../host-shared/net/wire/network.ts";
import { failure } from "../../../../host-shared/web/browser/errors.ts";
import { SealedTab, type TabAnswer } from "../../../../host-shared/web/browser/sealed-tab.ts";
import type { ActContext, Command, Screenshot, Tab } from "../../../../host-shared/web/contract/engine.ts";
import type { Cdp } from "../process/cdp.ts";
import type { Traffic } from "../proxy/traffic.ts";
import { Answers } from "./answers.ts";
import { BLANK, Camera } from "./capture/capture.ts";
import { perform, refusalOf } from "./input/commands.ts";
import { saveOffered } from "./input/download.ts";
import { Hands } from "./input/hands.ts";
import { retarget } from "./input/retarget.ts";
import { MASK } from "./input/scripts.ts";
import type { Stage } from "./input/stage.ts";
import { settle, untilHeld } from "./window/settle.ts";
import { type BrowserWindow, DialogOpened, unlessGone } from "./window/window.ts";
import { Windows } from "./window/windows.ts";

export type TabPorts = { cdp: Cdp; browserContextId: string; traffic: Traffic };

/** What one command has come to so far. */
type Progress = { remarks: string[]; isQuiet: boolean };

export async function openBrowserTab(ports: TabPorts): Promise<Tab> {
  const live = new LiveTab(ports);
  const sealed = new SealedTab((command, context) => seal(command, context, () => live.answer(command, context)));
  return {
    act: (command, context) => sealed.act(command, context),
    snapshot: () => sealed.snapshot(),
    screenshot: () => live.screenshot(),
    get keptBytes(): number {
      return sealed.keptBytes;
    },
    close: () => live.close(),
  };
}

/** Records a tab's answer, or the error in its place, where a verifier's wire will find it. */
export async function seal(command: Command, context: ActContext, answer: () => Promise<TabAnswer>): Promise<Bytes> {
  const wire = await (context.wire as LiveWire).forPage();
  const bytes = Promise.resolve().then(answer).then(encodeJson);
  wire.record({ call: "tab", command: command.do }, (keep) => bytes.then(keep));
  return bytes;
}

class LiveTab {
  readonly #traffic: Traffic;
  readonly #windows: Windows;
  readonly #camera = new Camera();
  readonly #answers: Answers;

  constructor({ cdp, browserContextId, traffic }: TabPorts) {
    this.#traffic = traffic;
    this.#windows = new Windows(cdp, browserContextId);
    this.#answers = new Answers(traffic);
  }

  async answer(command: Command, context: ActContext): Promise<TabAnswer> {
    const answer: TabAnswer = {};
    const onAnswer = (): void => {
      answer.wasAnswered = true;
    };
    const progress: Progress = { remarks: [], isQuiet: true };
    let error: CounterfoilError | undefined;
    const note = (thrown: unknown): void => {
      if (!(thrown instanceof CounterfoilError)) throw thrown;
      error = thrown.code === "approval_required" ? thrown : (error ?? thrown);
    };
    const task = async (): Promise<void> => {
      await this.#run(command, context, progress).catch(note);
      answer.page = await this.#describe(progress).catch((thrown) => void note(thrown));
    };
    await this.#traffic.during({ ...context, onAnswer }, task, command).catch(note);

    const window = this.#windows.current;
    const alerts = window?.alerts.splice(0).map((message) => `the page's alert said ${quote(message)}`) ?? [];
    // A reply that tells only what changed has no notices.
    const news = this.#answers.newNotices.splice(0).filter(() => !answer.page?.isNew);
    const remark = [...progress.remarks, ...news, ...alerts.slice(0, 3), ...this.#traffic.report.remarks].join("; ");
    return { ...answer, ...(await this.#answers.words(window?.url ?? "", remark, error?.fault)) };
  }

  async screenshot(): Promise<Screenshot> {
    const window = this.#shown;
    if (window.dialog) throw failure("dialog_open", { message: window.dialog.type });
    const hands = new Hands(window, this.#camera.handles, () => undefined);
    const holders = this.#answers.holdersOfSecrets;
    const mask = (isOn: boolean): Promise<unknown> =>
      Promise.all(holders.map((holder) => hands.call(holder, MASK, isOn)));
    try {
      await mask(true);
      const { data } = await window.send<{ data: string }>("Page.captureScreenshot", { format: "png" });
      return { type: "image/png", bytes: new Uint8Array(Buffer.from(data, "base64")) };
    } finally {
      await mask(false).catch(() => {});
    }
  }

  close(): void {
    this.#windows.close();
  }

  get #shown(): BrowserWindow {
    const window = this.#windows.current;
    if (!window) throw failure("no_page");
    if (window.end instanceof Error) throw window.end;
    return window;
  }

  async #run(command: Command, context: ActContext, progress: Progress): Promise<void> {
    const traffic = this.#traffic;
    const opens = command.do === "navigate" || command.do === "resume";
    const window = opens ? await this.#windows.usable() : this.#shown;
    if (!(await this.#makeWay(command, window))) return;
    const hands = new Hands(
      window,
      this.#camera.handles,
      (handle) => context.labelOf(handle) || this.#camera.wordsOf(handle),
    );
    let refusals = 0;
    const rest = async (): Promise<void> => {
      const rested = await settle(this.#windows, traffic);
      refusals += rested.refusals;
      progress.isQuiet = rested.isQuiet;
    };
    const stage: Stage = { hands, camera: this.#camera, traffic, context, rest };
    const load = window.loadOf(window.targetId);

    const doing = retarget(command, stage).then((aimed) => perform(aimed, stage, this.#windows.isPopup));
    const remark = await untilHeld(traffic, doing).catch(unlessInterrupted);
    if (remark) progress.remarks.push(remark);
    await rest().catch(unlessInterrupted);

    const now = this.#windows.current;
    if (now && now !== window)
      progress.remarks.push(
        window.end ? "that window closed, so its opener is shown" : "a new window opened, and back returns from it",
      );
    if (traffic.report.failure) throw traffic.report.failure;
    const isUnsaved = "file" in command && command.do !== "upload" && !traffic.report.download && !traffic.report.held;
    if (isUnsaved && command.file !== undefined)
      progress.remarks.push(await saveOffered(command.file, "target" in command ? command.target : undefined, stage));
    const stayed = now === window && !window.dialog && !window.destination && load === window.loadOf(window.targetId);
    const refusal = refusals > 0 && stayed ? await refusalOf(command, stage) : undefined;
    if (refusal) throw refusal;
  }

  /** Deals with a dialog or a held navigation, while which a page answers nothing. Returns false if it has to stay so. */
  async #makeWay(command: Command, window: BrowserWindow): Promise<boolean> {
    const { dialog } = window;
    if (command.do === "wait") return !dialog && !window.destination;
    if (command.do === "dialog") {
      if (dialog) await window.answer(command.accept, command.value ?? dialog.defaultPrompt);
      else if (!window.hadAlert) throw failure("no_dialog");
    } else if (dialog) {
      if (command.do !== "navigate") throw failure("dialog_open", { message: dialog.message });
      await window.answer(false);
    }
    window.hadAlert = false;
    if (window.destination && command.do !== "resume" && command.do !== "dialog") await window.stop();
    return true;
  }

  async #describe({ isQuiet }: Progress): Promise<TabAnswer["page"]> {
    const window = this.#windows.current;
    if (!window || window.end || window.destination || this.#traffic.report.held) return undefined;
    if (!window.dialog) await untilHeld(this.#traffic, this.#camera.capture(window)).catch(unlessInterrupted);
    const capture = this.#camera.latest ?? (window.dialog && BLANK);
    const isBlank = capture?.url === "about:blank" && !this.#windows.isPopup && !window.dialog;
    if (!capture || isBlank) return undefined;
    return this.#answers.page({ capture, isQuiet, wasPosted: window.wasPosted, dialog: window.dialog });
  }
}

/** Input ends early when it opens a dialog, closes its window or replaces its document, and the page then tells the rest. */
const unlessInterrupted = (error: unknown): undefined =>
  error instanceof DialogOpened ? undefined : unlessGone(error);
