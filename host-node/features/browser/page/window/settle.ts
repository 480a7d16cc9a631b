// Waiting until a page is ready, with no fixed sleep: nothing in flight, no short timer due, and a frame with no change.

import { setTimeout as pause } from "node:timers/promises";
import type { Traffic } from "../../proxy/traffic.ts";
import { type Rest, restCall } from "./watcher.ts";
import { type BrowserWindow, unlessGone } from "./window.ts";
import type { Windows } from "./windows.ts";

/** How long a page's scripts may keep it changing, once its requests are answered. */
const CAP_MS = 2500;
/** How long requests that are in flight are waited for. A document is waited for until the proxy gives up on it. */
const NETWORK_CAP_MS = 10_000;
/** The page is asked in slices, between which a navigation or a held request is noticed. */
const SLICE_MS = 250;
const POLL_MS = 4;

export async function settle(windows: Windows, traffic: Traffic): Promise<Rest> {
  const networkEnd = performance.now() + NETWORK_CAP_MS;
  const total: Rest = { isQuiet: false, refusals: 0 };
  let hadTraffic = false;
  const stop = traffic.onChange(() => {
    hadTraffic = true;
  });
  try {
    for (let spent = 0; spent < CAP_MS && !traffic.report.held; ) {
      await windows.ready();
      const window = windows.current;
      if (!window || window.dialog) return { ...total, isQuiet: true };
      if (window.end instanceof Error) throw window.end;
      if (window.destination || traffic.inFlight > 0) {
        if (!window.destination && performance.now() > networkEnd) break;
        await pause(POLL_MS);
        continue;
      }
      hadTraffic = false;
      const start = performance.now();
      const rests = await untilHeld(traffic, restOf(window, spent + SLICE_MS >= CAP_MS));
      spent += performance.now() - start;
      for (const rest of rests ?? []) total.refusals += rest?.refusals ?? 0;
      await windows.ready();
      const isStill = !hadTraffic && !window.destination && window === windows.current;
      // A stream can keep a page loading for ever.
      const isLoaded = !window.isLoading || spent > CAP_MS / 2;
      if (isStill && isLoaded && rests?.[0] && rests.every((rest) => rest?.isQuiet ?? true))
        return { ...total, isQuiet: true };
    }
    return total;
  } finally {
    stop();
  }
}

/** Gives up on a call when a request is held, since a page that waits for one may answer nothing. */
export async function untilHeld<Value>(traffic: Traffic, call: Promise<Value>): Promise<Value | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const held = new Promise<undefined>((resolve) => {
    timer = setInterval(() => traffic.report.held && resolve(undefined), 20);
  });
  return Promise.race([call, held]).finally(() => clearInterval(timer));
}

/** The top frame's answer comes first. A frame whose document went meanwhile has none. */
function restOf(window: BrowserWindow, isLast: boolean): Promise<(Rest | undefined)[]> {
  const call = { expression: restCall(SLICE_MS, isLast), awaitPromise: true, returnByValue: true };
  return Promise.all(
    [window.sessionId, ...window.remoteFrames.keys()].map(async (sessionId) => {
      const answer = await window
        .send<{ result: { value?: Rest } }>("Runtime.evaluate", call, sessionId)
        .catch(unlessGone);
      return (
        answer && {
          isQuiet: answer.result.value?.isQuiet !== false,
          refusals: Number(answer.result.value?.refusals) || 0,
        }
      );
    }),
  );
}
