// The system rules. Old steps replay through them, so a change to one applies only from a new `run.rules` on.

import { Checked } from "../canonical";
import { CLOCK, GENESIS, isHex } from "../chain";
import { invalidInput } from "../fault";
import { Json, NULL } from "../json";
import { Run } from "../run";
import { approve, ask, reject, setLifetime } from "./approvals";
import { setClock } from "./clock";
import { install, uninstall } from "./dapps";
import { grant, revoke } from "./grants";
import { dispatched, reserve, settle } from "./operations";
import { allow, disallow } from "./origins";
import { permit, unpermit } from "./permits";
import { restrict, unrestrict } from "./restrictions";

/** Who may name a rule. The pipeline takes its own on an actor's behalf. */
export enum Caller {
  Operator,
  Anyone,
  Pipeline,
}

export class Rule {
  constructor(
    public action: string,
    public apply: (run: Run) => Checked,
    public caller: Caller = Caller.Operator,
  ) {}
}

const RULES: Array<Rule> = [
  new Rule(GENESIS, genesis, Caller.Pipeline),
  new Rule(CLOCK, setClock, Caller.Pipeline),
  new Rule("system.install", install),
  new Rule("system.uninstall", uninstall),
  new Rule("system.grant", grant),
  new Rule("system.revoke", revoke),
  new Rule("system.allow", allow),
  new Rule("system.disallow", disallow),
  new Rule("system.permit", permit),
  new Rule("system.unpermit", unpermit),
  new Rule("system.lifetime", setLifetime),
  new Rule("system.restrict", restrict, Caller.Anyone),
  new Rule("system.unrestrict", unrestrict),
  new Rule("system.ask", ask, Caller.Pipeline),
  new Rule("system.approve", approve),
  new Rule("system.reject", reject),
  new Rule("system.withdraw", reject, Caller.Anyone),
  new Rule("system.dispatched", dispatched, Caller.Pipeline),
  new Rule("system.settle", settle, Caller.Pipeline),
  new Rule("system.reserve", reserve),
  new Rule("system.prune", prune),
  new Rule("system.note", note),
];

export function ruleFor(action: Json): Rule | null {
  for (let i = 0; i < RULES.length; i++) if (action.says(RULES[i].action)) return RULES[i];
  return null;
}

function genesis(run: Run): Checked {
  if (run.sequence === 0 && isHex(run.payload.get("publicKey"), 64)) return new Checked(NULL);
  return Checked.failed(invalidInput("The genesis", "must be the first step and name the vault's key"));
}

/** Says that blobs of steps before `before` may be gone. The host removes them once this step is durable. */
function prune(run: Run): Checked {
  const before = run.payload.get("before").asInteger(-1);
  if (before >= 0 && before <= run.sequence) return new Checked(NULL);
  return Checked.failed(invalidInput("before", "must be the sequence of a step"));
}

/** Records something that the operator did outside the state, such as a repair. */
function note(_run: Run): Checked {
  return new Checked(NULL);
}
