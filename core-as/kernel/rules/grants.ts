// Both rules take `{dappId | agent, capabilities?}`. Without a list they cover all that the grantee could hold.

import { Checked } from "../canonical";
import { setOf, sift } from "../capabilities";
import { fault, invalidInput } from "../fault";
import { Json, object } from "../json";
import { EVIDENCE, isActorName, isEmbedders } from "../names";
import { Run } from "../run";
import { findDApp } from "./dapps";

export function grant(run: Run): Checked {
  return change(run, true);
}

export function revoke(run: Run): Checked {
  return change(run, false);
}

function change(run: Run, granting: bool): Checked {
  const agent = run.payload.get("agent");
  const dappId = run.payload.get("dappId");
  let possible = Json.array([Json.text(EVIDENCE)]);
  if (!agent.exists) {
    const installed = findDApp(run, dappId);
    if (!installed.ok) return installed;
    possible = installed.value.get("manifest").get("capabilities");
  } else if (dappId.exists || !isActorName(agent)) {
    return Checked.failed(invalidInput("agent", "must be an agent's name or *, with no dappId"));
  } else if (run.rules >= 2) {
    // The kernel does not know an embedder's services, so an agent is granted them only by name.
    const listed = run.payload.get("capabilities").items();
    const services = listed.filter((name: Json): bool => isEmbedders(name));
    const revocable = granting ? services : services.concat(run.view.record("agent", agent).items());
    possible = setOf(possible.items().concat(revocable));
  }

  const named = run.payload.get("capabilities").or(possible);
  if (!named.isArray) return Checked.failed(invalidInput("capabilities", "must be a list"));
  const unknown = sift(named, possible, false);
  if (unknown.length > 0) {
    const data = object().set("capability", unknown[0]).set("grantee", agent.or(dappId)).set("possible", possible);
    return Checked.failed(fault("unknown_capability", data));
  }

  const kind = agent.exists ? "agent" : "grant";
  const held = run.view.record(kind, agent.or(dappId));
  const granted = setOf(granting ? held.items().concat(named.items()) : sift(held, named, false));
  run.view.setRecord(kind, agent.or(dappId), granted);
  return new Checked(object().set("agent", agent).set("dappId", dappId).set("granted", granted).build());
}
