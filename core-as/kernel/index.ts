// The kernel interface of wit/kernel.wit, over one vault's chain.

import { route } from "./admit";
import { Bytes } from "./bytes";
import { Checked, canonicalize, ENTRY_DEPTH } from "./canonical";
import { Chain } from "./chain";
import { Conclusion, conclude } from "./conclude";
import { Reply, serve } from "./context";
import { fault } from "./fault";
import { idempotencyName, normalise } from "./intent";
import { ABSENT, Json, object } from "./json";
import { permitsFor } from "./policy";
import { totalSetback } from "./rules/clock";
import { decisionFor } from "./rules/permits";
import { Route, Run } from "./run";
import { Transaction } from "./transaction";

const ROUTE_NAMES = ["system", "service", "dapp"];

export class Kernel {
  chain: Chain = new Chain();
  private runs: Map<u32, Run> = new Map<u32, Run>();
  private lastHandle: u32 = 0;

  admit(text: Bytes): Checked {
    const intent = normalise(text);
    if (!intent.ok) return intent;
    const run = new Run(intent.value, this.view(), this.chain.length);

    const key = run.intent.get("idempotencyKey");
    const first = key.exists ? run.view.record("idempotency", idempotencyName(run.actor, key)) : ABSENT;
    const isSame = first.get("digest").equals(run.digest);
    if (isSame && !first.get("open").isTrue) return new Checked(object().set("repeat", first.get("sequence")).build());
    if (first.exists && !isSame)
      return Checked.failed(fault("idempotency_conflict", object().set("key", key).copy("sequence", first)));

    if (!route(run)) return Checked.failed(fault("unknown_action", object().set("action", run.action)));
    this.runs.set(++this.lastHandle, run);
    const admission = object()
      .copy("codeHash", run.dapp)
      .copy("dappId", run.dapp)
      .set("digest", run.digest)
      .copy("limits", run.dapp)
      .set("payload", Json.string(run.payload))
      .set("refusal", run.refusal)
      .setText("route", ROUTE_NAMES[run.route])
      .set("run", Json.integer(this.lastHandle));
    return new Checked(admission.build());
  }

  call(handle: u32, request: Bytes): Reply {
    return serve(this.runs.get(handle), request);
  }

  commit(handle: u32, text: Bytes): Json {
    const ending = parse(text);
    const conclusion = this.end(handle, ending);
    return this.chain.extend(conclusion.receipt, conclusion.input, conclusion.outcome, ending.get("now").asInteger());
  }

  /** `ABSENT` if ending the run would record this very entry. */
  rehearse(handle: u32, ending: Bytes, text: Bytes): Json {
    const conclusion = this.end(handle, parse(ending));
    const recorded = this.chain.read(text);
    const receipt = conclusion.receipt.build();
    let same = recorded.get("input").equals(conclusion.input) && recorded.get("outcome").equals(conclusion.outcome);
    for (let i = 0; same && i < receipt.size; i++) {
      same = recorded.get("receipt").get(receipt.keyAt(i).asString()).equals(receipt.valueAt(i));
    }
    if (same) return ABSENT;
    return object().set("input", conclusion.input).set("outcome", conclusion.outcome).set("receipt", receipt).build();
  }

  discard(handle: u32): void {
    if (!this.runs.has(handle)) return;
    this.runs.get(handle).view.discard();
    this.runs.delete(handle);
  }

  read(text: Bytes): Json {
    const address = parse(text);
    return this.chain.state.read(address.get("space").content(), address.get("key").content());
  }

  scan(text: Bytes): Json {
    const range = parse(text);
    return this.view().list(range.get("space").content(), range, i32.MAX_VALUE);
  }

  permits(text: Bytes): Json {
    const request = parse(text);
    const view = this.view();
    const time = request.get("time").asInteger() + totalSetback(view);
    if (request.get("server").exists) return decisionFor(view, request.get("actor"), request, time);
    return permitsFor(view, request.get("actor"), request, time).toJson();
  }

  /** A refused snapshot leaves the kernel as it was, so the host can fall back on the log. */
  restore(trees: Bytes, receipt: Bytes): Json {
    const restored = new Chain();
    const problem = restored.restore(trees, receipt);
    (problem.exists ? restored : this.chain).state.clear();
    if (!problem.exists) this.chain = restored;
    return problem;
  }

  private end(handle: u32, ending: Json): Conclusion {
    const run = this.runs.get(handle);
    // A system rule was applied at admission, so nothing may have committed since.
    assert(run.route !== Route.System || run.sequence === this.chain.length);
    const conclusion = conclude(run, ending, this.chain.length);
    this.discard(handle);
    return conclusion;
  }

  private view(): Transaction {
    return new Transaction(this.chain.state);
  }
}

/** What cannot be parsed reads as absent. */
export function parse(text: Bytes): Json {
  return canonicalize(text, ENTRY_DEPTH).value;
}
