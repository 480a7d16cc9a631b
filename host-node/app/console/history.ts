// The page's timeline is read from the vault's files, so looking needs no daemon and a long search holds up no agent.

import * as z from "zod/mini";
import type { History } from "../../../host-shared/base/ports.ts";
import type { Reply } from "../../../host-shared/catalog/envelope.ts";
import { checkInput, sequence } from "../../../host-shared/catalog/fields.ts";
import { timelineFilter } from "../../../host-shared/catalog/tools/steps.ts";
import { WORDINGS } from "../../../host-shared/features/wordings.ts";
import { accountOf, endOf, pageOf } from "../../../host-shared/proof/audit/index.ts";
import { openOwnHistory } from "../../ports/history/own-history.ts";

const PAGING = { limit: 200, mayBeEmpty: true };
const filter = z.strictObject(timelineFilter);
const oneStep = z.strictObject({ step: sequence });

type Reading = (history: History, input: object) => Promise<unknown>;

export const READINGS = new Map<string, Reading>([
  ["step.page", (history, input) => pageOf(history, WORDINGS, checkInput(filter, input), PAGING)],
  ["step.show", (history, input) => accountOf(history, WORDINGS, checkInput(oneStep, input).step)],
]);

export const stoppedStatus: Reading = async (history) => ({
  running: false,
  steps: await endOf(history).catch(() => 0),
});

export async function readHistory(vault: string, reading: Reading, input: object = {}): Promise<Reply> {
  const history = await openOwnHistory(vault);
  return { ok: true, data: await reading(history, input).finally(history.close) };
}
