// What is checked of a batch before the agent, or the batch itself, builds on it.

import { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf, failure } from "../../base/errors/failure.ts";
import { URL } from "../../base/text/url.ts";
import { isHandle } from "../../base/values/placeholder.ts";
import { swapInUrl } from "../../net/secrets/swap.ts";
import { writtenCredential } from "../../net/secrets/written.ts";
import type { Planned } from "../actions/plan.ts";
import type { Page } from "../contract/page.ts";
import type { FileUse, SessionHost } from "./host-answers.ts";

/** Runs a check of a whole batch. Its refusal says that nothing was started. */
export function beforeStart<Result>(check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof CounterfoilError)) throw error;
    throw errorOf({ code: error.code, data: { ...error.fault.data, progress: "not_started", wholeBatch: true } });
  }
}

/** A dApp's calls are recorded as they are. */
export function refuseCredential({ action, credential, url }: Planned): void {
  const parameter = url && writtenCredential((swap) => swapInUrl(url, swap));
  if (parameter) throw failure("secret_required", { parameter });
  const hasLogin = url !== undefined && (new URL(url).username || new URL(url).password);
  const hasHandle = [action.secret, action.old, action.new].some((text) => text !== undefined && isHandle(text));
  if (hasLogin || hasHandle || (action.value && credential)) throw failure("secret_required", {});
}

/** Gives each upload and download that has no granted folder its problem now, and not several pages later. */
export async function withFoldersChecked(plan: readonly Planned[], host: SessionHost): Promise<Planned[]> {
  const checked: Planned[] = [];
  for (const planned of plan) {
    const { do: verb, file = "" } = planned.action;
    const usesFolder = (verb === "upload" || verb === "download") && !planned.problem;
    const problem = usesFolder ? await folderProblem(verb, file, host) : undefined;
    checked.push(problem ? { ...planned, problem } : planned);
  }
  return checked;
}

/** Returns a notice if the page is there to be downloaded, or asks for a file, and no folder is granted for that. */
export async function folderNotice({ snapshot, units }: Page, host: SessionHost): Promise<string | undefined> {
  const isDownload = snapshot.file !== undefined && snapshot.file.text === undefined;
  if (!isDownload && !units.some(({ actions }) => actions.includes("upload"))) return undefined;
  const use = isDownload ? "download" : "upload";
  if ((await folderProblem(use, "", host))?.code !== "file_denied") return undefined;
  return `No folder is granted for ${use}s. The operator can grant one: counterfoil config set files.${use}s FOLDER`;
}

function folderProblem(use: FileUse, path: string, host: SessionHost): Promise<CounterfoilError | undefined> {
  return host.checkFolder(use, path).then(
    () => undefined,
    (error) => (error instanceof CounterfoilError ? error : Promise.reject(error)),
  );
}
