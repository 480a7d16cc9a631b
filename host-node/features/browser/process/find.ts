import { constants } from "node:fs";
import { access, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { failure } from "../../../../host-shared/web/browser/errors.ts";

/** The headless shells come first: they start in half the time, and take half the memory. */
const COMMANDS = [
  "chromium-headless-shell",
  "chrome-headless-shell",
  "google-chrome-stable",
  "google-chrome",
  "chromium",
  "chromium-browser",
  "microsoft-edge",
];
const MAC_APPS = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_PROGRAMS = [
  "Google/Chrome/Application/chrome.exe",
  "Chromium/Application/chrome.exe",
  "Microsoft/Edge/Application/msedge.exe",
];

/** Resolves to the program that a `web.browser` of `auto` or a path stands for. */
export async function findBrowser(setting: string, env: NodeJS.ProcessEnv = process.env): Promise<string> {
  for (const path of setting === "auto" ? usualPlaces(env) : [setting]) if (await isProgram(path)) return path;
  throw failure("browser_missing", setting === "auto" ? {} : { path: setting });
}

function usualPlaces({ PATH = "", ...env }: NodeJS.ProcessEnv): string[] {
  const within = (folders: (string | undefined)[], names: string[]): string[] =>
    names.flatMap((name) => folders.flatMap((folder) => (folder && isAbsolute(folder) ? [join(folder, name)] : [])));
  if (process.platform === "win32")
    return within([env.LOCALAPPDATA, env.PROGRAMFILES, env["PROGRAMFILES(X86)"]], WINDOWS_PROGRAMS);
  const apps = process.platform === "darwin" ? MAC_APPS.map((app) => `${app}.app/Contents/MacOS/${app}`) : [];
  return [
    ...within(PATH.split(delimiter), COMMANDS),
    ...within(["/Applications", join(homedir(), "Applications")], apps),
  ];
}

const isProgram = (path: string): Promise<boolean> =>
  Promise.all([stat(path), access(path, constants.X_OK)]).then(
    ([stats]) => stats.isFile(),
    () => false,
  );
