import { digestOf, payloadOf } from "./intent";
import { ABSENT, EMPTY_ARRAY, Json } from "./json";
import { Transaction } from "./transaction";

/** The version of the rules that new steps run under. A replay names the version that its entry records. */
const NEWEST_RULES: i64 = 2;

export enum Route {
  System,
  Service,
  DApp,
}

/** An intent between admission and commit. */
export class Run {
  route: Route = Route.System;
  readonly action: Json;
  readonly actor: Json;
  readonly payload: Json;
  readonly digest: Json;
  readonly rules: i64;

  /** A dApp's `route/` record, and its grants when the run began. */
  dapp: Json = ABSENT;
  grants: Json = EMPTY_ARRAY;
  used: Array<Json> = [];
  writtenBytes: i32 = 0;
  requestedBytes: i32 = 0;
  effectCount: i32 = 0;
  /** What the run was told about its actor's access to evidence, which can change while it waits. */
  evidenceAllowed: bool = false;
  evidenceRefused: bool = false;

  /** What admission settled: a refusal, or a system rule's result. */
  refusal: Json = ABSENT;
  result: Json = ABSENT;

  constructor(
    readonly intent: Json,
    readonly view: Transaction,
    /** The chain's length at admission. A system step commits at once, so this is its sequence. */
    readonly sequence: i64,
  ) {
    this.action = intent.get("action");
    this.actor = intent.get("actor");
    this.payload = payloadOf(intent);
    this.digest = digestOf(intent);
    this.rules = intent.get("rules").asInteger(NEWEST_RULES);
  }

  get time(): i64 {
    return this.intent.get("time").asInteger();
  }

  get dappId(): Json {
    return this.dapp.get("dappId");
  }

  get declared(): Json {
    return this.dapp.get("capabilities").or(EMPTY_ARRAY);
  }

  use(capability: Json): void {
    for (let i = 0; i < this.used.length; i++) if (this.used[i].equals(capability)) return;
    this.used.push(capability);
  }
}
