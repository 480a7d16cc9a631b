// What a session learns from its host, besides the wire. A live step notes each answer, and a verifier is given them.

import { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf } from "../../base/errors/failure.ts";
import type { Fault } from "../../base/values/entry.ts";
import type { Hash, Json } from "../../base/values/json.ts";
import type { Tab } from "../contract/engine.ts";

export type SealedImage = { type: string; blob: Hash };
export type FileUse = "upload" | "download";

export type SessionHost = {
  /** Opens a tab in the browser, or fails with the reason why none can run. */
  browser(): Promise<Tab>;
  screenshot(tab: Tab): Promise<SealedImage>;
  /** Returns the text that the caller typed, given its handle. */
  typed(handle: string): Promise<string>;
  /** Fails if the operator has granted no folder for that use. */
  checkFolder(use: FileUse, path: string): Promise<void>;
};

/** Stored, so it may only gain optional members. */
export type HostAnswer = { asked: keyof SessionHost; answer?: Json; error?: Fault };

/** Returns a host that adds each of its answers to `answers`. */
export function noting(host: SessionHost, answers: HostAnswer[]): SessionHost {
  async function note<Value>(asked: HostAnswer["asked"], answering: Promise<Value>): Promise<Value> {
    try {
      const value = await answering;
      answers.push({ asked, answer: asked === "browser" ? undefined : (value as Json) });
      return value;
    } catch (error) {
      if (error instanceof CounterfoilError) answers.push({ asked, error: error.fault });
      throw error;
    }
  }
  return {
    browser: () => note("browser", host.browser()),
    screenshot: (tab) => note("screenshot", host.screenshot(tab)),
    typed: (handle) => note("typed", host.typed(handle)),
    checkFolder: (use, path) => note("checkFolder", host.checkFolder(use, path)),
  };
}

/** Returns a host that answers as a live one did. `openBrowser` makes the verifier's own kind of tab. */
export function playing(answers: readonly HostAnswer[], openBrowser: () => Promise<Tab>): SessionHost {
  const left = [...answers];
  async function next<Value>(asked: HostAnswer["asked"]): Promise<Value> {
    const sealed = left.shift();
    if (sealed?.asked !== asked) throw new Error(`The host is asked for ${asked}, which is not what was sealed.`);
    if (sealed.error) throw errorOf(sealed.error);
    return sealed.answer as Value;
  }
  return {
    browser: () => next("browser").then(openBrowser),
    screenshot: () => next("screenshot"),
    typed: () => next("typed"),
    checkFolder: () => next("checkFolder"),
  };
}
