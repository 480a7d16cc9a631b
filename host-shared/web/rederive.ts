// The third level of verifying: each web answer is computed again from the sealed exchanges.

// A static reply can quote the browser engine's errors, so their words are needed to derive it again.
import "./browser/errors.ts";
import { CounterfoilError } from "../base/errors/error.ts";
import type { Platform } from "../base/ports.ts";
import type { Answer, Effect, Entry } from "../base/values/entry.ts";
import { decodeJson } from "../base/values/json.ts";
import { PlaybackWire } from "../net/wire/playback.ts";
import { differenceAt } from "../proof/verify/difference.ts";
import type { RederivationVerdict, Rederiver } from "../proof/verify/rederivation.ts";
import { boundedAnswer, type ReadBlob } from "../runtime/pipeline/blobs.ts";
import { nameOfPage } from "./actions/done.ts";
import { sealedBrowser } from "./browser/sealed-tab.ts";
import { BROWSER, type Engine } from "./contract/engine.ts";
import { ENGINE_RELEASES, ENGINE_VERSION } from "./engine-version.ts";
import { loadPageCore, type PageCore } from "./observe/index.ts";
import { tabKey } from "./session/caller.ts";
import { playing } from "./session/host-answers.ts";
import type { Numbering } from "./session/numbering.ts";
import { Session } from "./session/session.ts";
import { type ClosedTab, SESSION_BOUNDS, SessionTable } from "./session/table.ts";
import type { Trace } from "./session/trace.ts";
import { staticEngine } from "./static/engine.ts";

const unchecked = (reason: string): RederivationVerdict => ({ verdict: "unchecked", reason });

function byAnotherEngine(version: number): RederivationVerdict {
  const release = ENGINE_RELEASES.get(version);
  return release ? { verdict: "unchecked", reason: "engine", release } : unchecked("unknown_engine");
}

/** A step is derived again by the one of `engines` that has the name in its trace. */
export function createRederiver(
  platform: Platform,
  readBlob: ReadBlob,
  engines: readonly Engine[] = [staticEngine, sealedBrowser],
): Rederiver {
  // Steps commit in another order than they started in, so these bounds must outlast the live ones.
  const sessions = new SessionTable({ sessions: SESSION_BOUNDS.sessions * 2, units: SESSION_BOUNDS.units * 2 });
  /** Remembered for a while, since a tab's last step can commit after the step that tells of its closing. */
  let closed: ClosedTab[] = [];
  let core: PageCore | undefined;

  async function check(entry: Entry, effect: Effect): Promise<RederivationVerdict> {
    const { trace: sealedTrace, ...sealed } = decodeJson<Answer>(boundedAnswer(await readBlob(effect.answer)));
    const trace = sealedTrace as Trace | undefined;
    const verdict = await checkTraced(entry, effect, sealed, trace).catch(verdictOfError);
    // A browser's page is taken as it was sealed, so only the reading of it is checked.
    const usedBrowser = trace?.engineName === BROWSER || trace?.wire?.some(({ asked }) => asked.call === "tab");
    return usedBrowser ? { ...verdict, apart: "browser observation" } : verdict;
  }

  async function checkTraced(
    { input, receipt }: Entry,
    effect: Effect,
    sealed: Answer,
    trace?: Trace,
  ): Promise<RederivationVerdict> {
    const call = { ...effect, actor: input.actor, dappId: receipt.dappId ?? undefined };
    if (!trace || effect.error === "internal_error") return unchecked("no_answer");
    if (trace.engine !== ENGINE_VERSION) return byAnotherEngine(trace.engine);
    if (trace.tokenizer !== undefined) return unchecked("tokenizer");
    const engine = engines.find(({ name }) => name === (trace.engineName ?? staticEngine.name));
    const browser = engines.find(({ name }) => name === BROWSER);
    const opensBrowser = trace.host?.some(({ asked, error }) => asked === "browser" && !error);
    if (!engine || (opensBrowser && !browser)) return unchecked("unknown_engine");

    closed = [...closed, ...(trace.closed ?? [])].slice(-SESSION_BOUNDS.sessions * 2);
    const key = tabKey(call, trace.connection);
    const known = sessions.take(key);
    const continues = trace.step > 0 && known?.number === trace.life && known?.steps === trace.step;
    if (!continues) known?.close();
    if (!continues && trace.step > 0) return unchecked("session");

    core ??= await loadPageCore(platform);
    const first = engine.name === BROWSER ? staticEngine : engine;
    const session = continues && known ? known : new Session(first, { core, weights: trace.weights });
    let verdict: RederivationVerdict | undefined;
    try {
      verdict = compare(sealed, await derive(session, call, trace, readBlob, () => (browser as Engine).open()));
      // A PDF's text is taken as it was sealed, since the file is not kept.
      if (session.page?.snapshot.file?.type === "application/pdf") verdict.apart = "PDF observation";
      return verdict;
    } finally {
      if (verdict?.verdict === "passed") sessions.put(key, session);
      else session.close();
      sessions.drop(closed);
    }
  }

  return { check: (entry, effect) => check(entry, effect).catch(verdictOfError) };
}

function verdictOfError(error: Error): RederivationVerdict {
  const isPruned = error instanceof CounterfoilError && error.code === "blob_missing";
  return isPruned ? unchecked("blob_missing") : { verdict: "failed", problem: String(error?.message) };
}

async function derive(
  session: Session,
  call: Effect,
  trace: Trace,
  readBlob: ReadBlob,
  openBrowser: Engine["open"],
): Promise<Answer> {
  const wire = new PlaybackWire(trace.wire, readBlob);
  const runs = [...trace.refs];
  const numbering: Numbering = {
    newSession: () => trace.life ?? 0,
    startRefs: () => runs.shift() ?? 0,
    endRefs: () => {},
    isForeign: (ref) => trace.foreign.includes(ref),
  };
  const host = playing(trace.host ?? [], openBrowser);
  const [ending] = await Promise.allSettled([session.perform(call, { wire, seed: trace.seed, numbering, host })]);
  wire.finish();
  const [actions, page] = [session.done, session.page && nameOfPage(session.page)];
  const misnamed =
    trace.page && differenceAt("trace", [trace.actions ?? [], trace.page], JSON.parse(JSON.stringify([actions, page])));
  if (misnamed) throw new Error("The sealed exchanges give other targets than the step names.");
  if (ending.status === "fulfilled") return { result: ending.value };
  if (ending.reason instanceof CounterfoilError) return { error: ending.reason.fault };
  throw ending.reason;
}

/** Values that are equal have the same canonical bytes. */
function compare(sealed: Answer, derived: Answer): RederivationVerdict {
  const difference = differenceAt("answer", sealed, derived);
  if (!difference) return { verdict: "passed" };
  return { verdict: "failed", problem: "The sealed exchanges give another answer.", difference };
}
