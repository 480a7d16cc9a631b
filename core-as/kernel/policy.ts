// The origin policy, which binds every actor.

import { isOperator, mayReadEvidence } from "./capabilities";
import { Json, object } from "./json";
import { Transaction } from "./transaction";

export class Permits {
  /** The operator allowed the origin by name, so it may be private. */
  named: bool = false;
  /** A GET needs no approval. */
  read: bool = false;
  /** Nor does a GET whose URL the caller composed. */
  compose: bool = false;
  submit: bool = false;
  /** The caller is a dApp that may reach its own origins alone, so no approval can open another. */
  confined: bool = false;

  toJson(): Json {
    return object()
      .set("compose", Json.boolean(this.compose))
      .set("confined", Json.boolean(this.confined))
      .set("named", Json.boolean(this.named))
      .set("read", Json.boolean(this.read))
      .set("submit", Json.boolean(this.submit))
      .build();
  }
}

/** `target` is `{dappId?, origin, path}`, and `time` is steady time. */
export function permitsFor(view: Transaction, actor: Json, target: Json, time: i64): Permits {
  const origin = target.get("origin");
  const dappId = target.get("dappId");
  // A dApp that was installed with its own origins gets those and no others.
  const confinement = dappId.exists ? view.record("origins", dappId) : dappId;
  const allowances = (confinement.exists ? confinement : view.record("origin", origin)).items();

  const permits = new Permits();
  permits.confined = confinement.exists;
  for (let i = 0; i < allowances.length; i++) {
    if (!covers(allowances[i], actor, target, time)) continue;
    permits.named = true;
    if (allowances[i].get("submit").isTrue) permits.submit = true;
  }
  // A URL can carry data out, so an agent that may read private evidence reads only origins allowed by name.
  const holdsEvidence = !isOperator(actor) && mayReadEvidence(view, actor);
  permits.read = permits.named || !(confinement.exists || holdsEvidence);
  permits.compose = permits.named || (permits.read && !hasReadElsewhere(view, actor, origin));
  return permits;
}

/** Returns true if an agent has read a logged-in page of another origin. Only steps under rules 2 record that. */
function hasReadElsewhere(view: Transaction, actor: Json, origin: Json): bool {
  if (isOperator(actor)) return false;
  const origins = view.record("restriction", actor.get("name")).items();
  for (let i = 0; i < origins.length; i++) if (!origins[i].equals(origin)) return true;
  return false;
}

function covers(allowance: Json, actor: Json, target: Json, time: i64): bool {
  const agent = allowance.get("agent");
  return (
    allowance.get("origin").equals(target.get("origin")) &&
    allowance.get("expires").asInteger(i64.MAX_VALUE) > time &&
    (!agent.exists || (!isOperator(actor) && agent.equals(actor.get("name")))) &&
    (!allowance.get("path").exists || isWithin(target.get("path").asString(), allowance.get("path").asString()))
  );
}

/** Whether a path is a folder or lies in it. Servers disagree on escaped slashes and on `..;`, so those are outside. */
function isWithin(path: string, folder: string): bool {
  if (!path.startsWith(folder)) return false;
  const rest = path.slice(folder.length).replaceAll("%2F", "%2f").replaceAll("%5C", "%5c").replaceAll("%2E", "%2e");
  if (rest.includes("%2f") || rest.includes("%5c") || rest.replaceAll("%2e", ".").includes("..;")) return false;
  return rest.length === 0 || folder.endsWith("/") || rest.startsWith("/");
}
