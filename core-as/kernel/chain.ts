// Making receipts and checking them, side by side so that the two cannot drift.

import { Bytes, hexValue } from "./bytes";
import { canonicalize, ENTRY_DEPTH } from "./canonical";
import { fault } from "./fault";
import { ABSENT, Json, NULL, ObjectBuilder, object } from "./json";
import { State } from "./state";

const RECEIPT_VERSION = Json.integer(2);
const RECEIPT_MEMBERS = 16;
const UNSIGNED = Json.text("0".repeat(128));
const UNHASHED = ["receiptHash", "signature"];
const UNCOMMITTED = ["nextStateRoot", "receiptHash", "signature"];
export const GENESIS = "system.genesis";
/** The one step that may be dated before the step that it follows. */
export const CLOCK = "system.clock";

export function isHex(value: Json, digits: i32): bool {
  if (!value.isString || value.length !== digits + 2) return false;
  for (let i = 1; i <= digits; i++) if (hexValue(value.at(i)) < 0 || (value.at(i) & 0x20) === 0) return false;
  return true;
}

function mismatch(field: string, expected: Json, found: Json): Json {
  return fault("entry_mismatch", object().setText("field", field).set("expected", expected).set("found", found));
}

/** `ABSENT` if the receipt's field is as expected. */
function expect(receipt: Json, field: string, expected: Json): Json {
  return receipt.get(field).equals(expected) ? ABSENT : mismatch(field, expected, receipt.get(field));
}

function malformed(what: string): Json {
  return fault("entry_malformed", object().setText("what", what));
}

/** The head of the receipt chain, with the state that it commits to. Each check returns a fault, or `ABSENT`. */
export class Chain {
  state: State = new State();
  /** The sequence of the next step. */
  length: i64 = 0;
  private publicKey: Json = NULL;
  private timestamp: i64 = 0;
  private receiptHash: Json = NULL;
  private commitment: Json = NULL;
  /** Computed from the trees and the commitment, and kept until the commitment moves, as it does in each step. */
  private computedRoot: Json = ABSENT;
  /** A verifier rehearses an entry and then follows it, and need not parse it twice. */
  private lastRead: Json = ABSENT;

  /** Applies an outcome, and returns the entry. `receipt` arrives holding what the run decided. */
  extend(receipt: ObjectBuilder, input: Json, outcome: Json, now: i64): Json {
    if (this.length === 0) this.publicKey = input.get("payload").get("publicKey");
    this.timestamp = input.get("action").says(CLOCK) ? now : max(this.timestamp, now);
    receipt
      .set("inputHash", input.hash())
      .set("previousReceiptHash", this.receiptHash)
      .set("previousStateRoot", this.root())
      .set("publicKey", this.publicKey)
      .set("resultHash", outcome.hash())
      .set("sequence", Json.integer(this.length++))
      .set("timestamp", Json.integer(this.timestamp))
      .set("version", RECEIPT_VERSION);
    const applied = this.state.apply(outcome.get("writes"));
    assert(applied);

    // The next root covers this receipt, so the commitment must leave that root out.
    this.commitTo(receipt.build());
    this.receiptHash = receipt.set("nextStateRoot", this.root()).build().hash();
    receipt.set("receiptHash", this.receiptHash).set("signature", UNSIGNED);
    return object().set("input", input).set("outcome", outcome).set("receipt", receipt.build()).build();
  }

  /** An entry's canonical form, or `ABSENT`. */
  read(text: Bytes): Json {
    if (!this.lastRead.equals(text)) this.lastRead = canonicalize(text, ENTRY_DEPTH).value;
    return this.lastRead;
  }

  /** Checks an entry as the next link and moves past it. `withState` also applies its writes and checks its roots. */
  follow(text: Bytes, withState: bool): Json {
    const entry = this.read(text);
    this.lastRead = ABSENT;
    if (!entry.exists || !entry.equals(text)) return malformed("is not canonical JSON");
    const receipt = entry.get("receipt");
    if (entry.size !== 3 || !entry.get("input").isObject || !entry.get("outcome").isObject) {
      return malformed("is not {input, outcome, receipt}");
    }
    if (this.length === 0) this.publicKey = receipt.get("publicKey");

    let problem = this.checkLinks(receipt);
    if (!problem.exists) problem = expect(receipt, "inputHash", entry.get("input").hash());
    if (!problem.exists) problem = expect(receipt, "resultHash", entry.get("outcome").hash());
    if (!problem.exists) problem = expect(receipt, "intent", entry.get("input").get("action"));
    if (!problem.exists && withState) problem = expect(receipt, "previousStateRoot", this.root());
    if (!problem.exists) problem = this.moveTo(receipt, withState);
    if (problem.exists || !withState) return problem;

    if (!this.state.apply(entry.get("outcome").get("writes"))) return malformed("has writes that are not well formed");
    return this.state.incomplete ? fault("witness_missing") : expect(receipt, "nextStateRoot", this.root());
  }

  /** Takes up an empty chain after a receipt, with the state that its next root names. */
  restore(trees: Bytes, text: Bytes): Json {
    const receipt = canonicalize(text).value;
    this.publicKey = receipt.get("publicKey");
    const problem = this.moveTo(receipt, true);
    if (problem.exists) return problem;
    if (!this.state.decode(trees)) return malformed("has a witness or snapshot that is not well formed");
    return expect(receipt, "nextStateRoot", this.root());
  }

  private checkLinks(receipt: Json): Json {
    let problem = expect(receipt, "sequence", Json.integer(this.length));
    if (!problem.exists) problem = expect(receipt, "previousReceiptHash", this.receiptHash);
    if (!problem.exists) problem = expect(receipt, "publicKey", this.publicKey);
    if (!problem.exists && this.length === 0) problem = expect(receipt, "intent", Json.text(GENESIS));
    const earliest = receipt.get("intent").says(CLOCK) ? 0 : this.timestamp;
    if (problem.exists || receipt.get("timestamp").asInteger(-1) >= earliest) return problem;
    return malformed("is dated before the step that it follows");
  }

  private moveTo(receipt: Json, withState: bool): Json {
    const wellFormed =
      receipt.size === RECEIPT_MEMBERS &&
      receipt.get("version").equals(RECEIPT_VERSION) &&
      receipt.get("sequence").asInteger(-1) >= 0 &&
      isHex(receipt.get("publicKey"), 64) &&
      isHex(receipt.get("signature"), 128);
    if (!wellFormed) return malformed("has no well-formed version 2 receipt");
    const receiptHash = receipt.without(UNHASHED).hash();
    const problem = expect(receipt, "receiptHash", receiptHash);
    if (problem.exists) return problem;

    this.length = receipt.get("sequence").asInteger() + 1;
    this.timestamp = receipt.get("timestamp").asInteger();
    this.receiptHash = receiptHash;
    if (withState) this.commitTo(receipt.without(UNCOMMITTED));
    return ABSENT;
  }

  private root(): Json {
    if (!this.computedRoot.exists) this.computedRoot = this.state.root(this.publicKey, this.commitment);
    return this.computedRoot;
  }

  private commitTo(receipt: Json): void {
    this.commitment = receipt.hash();
    this.computedRoot = ABSENT;
  }
}
