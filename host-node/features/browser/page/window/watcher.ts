// The script that runs first in every frame, and tells when the frame has come to rest. A page can lie through it, which
// only makes its own snapshot early or late.

const KEY = 'Symbol.for("counterfoil")';

/** What `restCall` resolves to. */
export type Rest = {
  isQuiet: boolean;
  /** How many fields the browser has refused since the last call. */
  refusals: number;
};

export const WATCHER = `(() => {
  if (window[${KEY}]) return;
  const { setTimeout: later, clearTimeout: cancel, requestAnimationFrame: nextFrame } = window;
  const now = performance.now.bind(performance);
  const SHORT_TIMER = 400, SHORT_ANIMATION = 1000, LONG_TASK = 60;

  // A timer that keeps coming back is a poll, and is not waited for.
  const timers = new Map(), rounds = new Map();
  const isPoll = ({ key, delay }) => (rounds.get(key) ?? 0) >= (delay > 20 ? 3 : 25);
  window.setTimeout = function setTimeout(task, wait, ...rest) {
    const delay = Number(wait) || 0;
    if (typeof task !== "function" || delay > SHORT_TIMER) return later(task, wait, ...rest);
    const key = delay + Function.prototype.toString.call(task).slice(0, 80);
    const id = later(function () {
      timers.delete(id);
      if (![...timers.values()].some((other) => other.key === key)) rounds.set(key, (rounds.get(key) ?? 0) + 1);
      return task.apply(this, rest);
    }, wait);
    timers.set(id, { key, delay });
    return id;
  };
  // A fast interval that has just begun is an animation, which may pass a frame without a change.
  const { setInterval: repeat } = window;
  window.setInterval = function setInterval(task, wait, ...rest) {
    const id = repeat(task, wait, ...rest);
    if (Number(wait) <= 50) {
      timers.set(id, { key: "interval", delay: 0 });
      later(() => timers.delete(id), SHORT_ANIMATION);
    }
    return id;
  };
  for (const name of ["clearTimeout", "clearInterval"]) window[name] = (id) => { timers.delete(id); cancel(id); };

  // Idle work is waited for as a timer is, since editors start in it.
  const { requestIdleCallback: whenIdle, cancelIdleCallback: cancelIdle } = window;
  window.requestIdleCallback = (task, options) => {
    const id = whenIdle((deadline) => {
      timers.delete("idle" + id);
      rounds.set("idle", (rounds.get("idle") ?? 0) + 1);
      task(deadline);
    }, options);
    timers.set("idle" + id, { key: "idle", delay: 50 });
    return id;
  };
  window.cancelIdleCallback = (id) => { timers.delete("idle" + id); cancelIdle(id); };

  // What was still changing when a wait gave up, such as a ticker, is not waited for again.
  const restless = new WeakSet();
  let changed = new Set(), refusals = 0;
  const observer = new MutationObserver((records) => {
    rest.hasChanged = true;
    for (const { target } of records) if (changed.size < 1000 && !restless.has(target)) changed.add(target);
  });
  const watch = (root) => observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  watch(document);
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    watch(root);
    return root;
  };
  addEventListener("invalid", () => refusals++, true);
  addEventListener("scroll", () => changed.add(window), true);

  // A file that a script makes never crosses the network, and its address is often revoked at once.
  const blobs = new Map(), { createObjectURL } = URL;
  URL.createObjectURL = (blob) => {
    const url = createObjectURL(blob);
    if (blobs.set(url, blob).size > 8) blobs.delete(blobs.keys().next().value);
    return url;
  };
  const noteOffer = (link) => {
    if (link instanceof HTMLAnchorElement && /^(blob|data):/.test(link.href)) rest.offered = blobs.get(link.href) ?? link.href;
  };
  addEventListener("click", (event) => event.composedPath().forEach(noteOffer), true);
  // The click of a link that is in no document reaches no listener of ours.
  for (const name of ["click", "dispatchEvent"]) {
    const original = HTMLAnchorElement.prototype[name];
    HTMLAnchorElement.prototype[name] = function (...all) { noteOffer(this); return original.apply(this, all); };
  }

  // Colours that fade change nothing that is read.
  const MOVES = /opacity|transform|translate|scale|height|width|visibility|display|top|left|right|bottom|margin|grid/i;
  const isMoving = (animation) => {
    const { endTime, localTime } = animation.effect?.getComputedTiming() ?? {};
    if (animation.playState !== "running" || !(endTime - localTime < SHORT_ANIMATION)) return false;
    return !animation.effect.pseudoElement && MOVES.test(animation.transitionProperty ?? "opacity");
  };
  // A frame that is out of sight is never painted.
  const painted = () => new Promise((done) => { nextFrame(() => later(done)); later(done, 50); });

  async function rest(limit, isLast) {
    const end = now() + limit;
    let isQuiet = false;
    do {
      const start = now();
      changed = new Set();
      await painted();
      isQuiet = changed.size === 0 && now() - start < LONG_TASK && document.readyState !== "loading" &&
        [...timers.values()].every(isPoll) && !document.getAnimations().some(isMoving);
    } while (!isQuiet && now() < end);
    if (isLast && !isQuiet) for (const target of changed) restless.add(target);
    const pending = new Set([...timers.values()].map(({ key }) => key));
    if (isQuiet) for (const key of rounds.keys()) if (!pending.has(key) && rounds.get(key) < 6) rounds.delete(key);
    // Frames of the same origin share this process, and have no session of their own.
    const inner = await Promise.all(Array.from({ length: window.length }, async (_, at) => {
      // A frame that navigates or is removed meanwhile never answers.
      const silence = new Promise((done) => later(done, 150, { isQuiet: false }));
      try { return await Promise.race([window[at][${KEY}](0, isLast), silence]); } catch {}
    }));
    for (const frame of inner) {
      isQuiet &&= frame?.isQuiet ?? true;
      refusals += frame?.refusals ?? 0;
    }
    const result = { isQuiet, refusals };
    refusals = 0;
    rest.hasChanged = false;
    return result;
  }
  Object.defineProperty(window, ${KEY}, { value: rest });
})()`;

/** An expression that waits up to `limit` ms for a painted frame in which nothing changed and nothing is due. */
export const restCall = (limit: number, isLast: boolean): string => `window[${KEY}]?.(${limit}, ${isLast})`;

/** Whether an element has gone, or its frame has changed, since the frame last came to rest. */
export const HAS_CHANGED = `function () { return !this.isConnected || window[${KEY}]?.hasChanged !== false; }`;

/** Resolves to the file that the frame's scripts last offered, once, as a `data:` URL. */
export const TAKE_OFFERED = `async function () {
  const { offered } = window[${KEY}];
  window[${KEY}].offered = undefined;
  if (!(offered instanceof Blob)) return offered?.startsWith("data:") ? offered : undefined;
  const reader = new FileReader();
  await new Promise((done) => { reader.onloadend = done; reader.readAsDataURL(offered); });
  return reader.result;
}`;
