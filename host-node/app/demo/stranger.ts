// The second half: the history leaves as one file, and someone who has nothing else checks it.

import { readFile } from "node:fs/promises";
import { encodeFrames, FRAME_HEADER } from "../../../host-shared/base/frames.ts";
import { encodeJson } from "../../../host-shared/base/values/json.ts";
import { formatReport, readLog } from "../../../host-shared/proof/verify/api.ts";
import type { Vault } from "../../../host-shared/vault/vault.ts";
import { openHistory, verify } from "../../ports/history/open-history.ts";
import { QUANTITY } from "./agent.ts";
import type { Shop } from "./shop.ts";
import { ensure, kilobytes, type Stage } from "./stage.ts";

const FORGED_QUANTITY = 9;

export async function exportHistory(vault: Vault, file: string, { email, password }: Shop["account"]): Promise<Stage> {
  const { to, bytes } = await vault.export(file);
  const exported = await readFile(file);
  // Finding the address shows that this search could have found the password.
  ensure(exported.includes(email) && !exported.includes(password), "the export would hold the email but no password");
  const summary = `${to + 1} signed steps go into one ${kilobytes(bytes)} file. The password is not in it.`;
  return { name: "Export", summary, output: [], facts: { steps: to + 1, bytes } };
}

export async function verifyExport(file: string, key: string): Promise<Stage> {
  const report = await verify(file, { key });
  const isWhole = Object.values(report.levels).every(
    ({ passed, unchecked }) => passed > 0 && Object.keys(unchecked).length === 0,
  );
  ensure(report.ok && isWhole, `the export would pass at all three levels, not:\n${formatReport(report)}\n`);
  const output = formatReport(report)
    .split("\n")
    .filter((line) => line.endsWith("passed"));
  const summary = "With the shop stopped, a stranger replays it from the file alone.";
  return {
    name: "Verify",
    tone: "good",
    summary,
    output: output.map((line) => line.trim()),
    facts: { steps: report.steps, levels: report.levels },
  };
}

export async function forgeAndVerify(file: string, key: string, step: number): Promise<Stage> {
  const forged = await withQuantityForged(await readFile(file), step);
  const report = await verify(forged, { key });
  const { failure } = report;
  ensure(!report.ok && failure?.step === step, `the verifier would refuse the forgery at step ${step}`);
  const summary = `Someone changes the quantity in step ${step} from ${QUANTITY} to ${FORGED_QUANTITY}, and is caught.`;
  const output = formatReport(report)
    .split("\n", 2)
    .map((line) => line.trim());
  return {
    name: "Tamper",
    tone: "bad",
    summary,
    output,
    facts: { altered: step, failedAt: failure.step, code: failure.code },
  };
}

/** The frame gets a good checksum, so that only the receipts can give the forgery away. */
async function withQuantityForged(exported: Buffer, step: number): Promise<Buffer> {
  const { value: entry } = await readLog(await openHistory(exported), { from: step }).next();
  const honest = Buffer.from(encodeJson(entry));
  const forged = Buffer.from(honest.toString().replaceAll(`"value":"${QUANTITY}"`, `"value":"${FORGED_QUANTITY}"`));
  const at = exported.indexOf(honest);
  ensure(at > 0 && !forged.equals(honest), `step ${step} would hold the quantity`);
  exported.set(encodeFrames([forged]), at - FRAME_HEADER);
  return exported;
}
