// Builds and installs the package as its users do, outside the checkout.

import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";

/** Without the checkout's own tools, which `npm run` puts first. */
const PATH = process.env
  .PATH!.split(delimiter)
  .filter((folder) => !folder.includes("node_modules"))
  .join(delimiter);

export async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const env = { ...process.env, PATH, npm_config_prefer_offline: "true" };
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** A repository of the working tree's sources, whether they are committed or not. */
async function copySources(folder: string): Promise<string> {
  const listed = await run(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const path of listed.split("\0").filter(existsSync)) cpSync(path, join(folder, path));
  await run(folder, "git", "init");
  await run(folder, "git", "add", ".");
  const settings = ["user.name=test", "user.email=test@example.org", "commit.gpgsign=false"];
  await run(folder, "git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "--quiet", "-m", "Copy");
  return folder;
}

async function project(folder: string, ...install: string[]): Promise<string> {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  await run(folder, "npm", "install", ...install);
  return folder;
}

async function fromTarball(root: string) {
  const sources = await copySources(join(root, "packed"));
  await run(sources, "npm", "ci", "--ignore-scripts");
  await run(sources, "npm", "pack");
  const tarball = join(sources, readdirSync(sources).find((name) => name.endsWith(".tgz"))!);
  const prefix = join(root, "global");
  await run(root, "npm", "install", "--global", "--prefix", prefix, tarball);
  return { tarball, prefix, app: await project(join(root, "an app"), "--ignore-scripts", tarball) };
}

async function fromGit(root: string): Promise<string> {
  return project(join(root, "git-app"), `git+${pathToFileURL(await copySources(join(root, "cloned")))}`);
}

/** Two clean builds, in different folders: one by `npm pack`, installed with no scripts, and one from a git URL. */
export async function installUnder(root: string) {
  const [{ tarball, prefix, app }, git] = await Promise.all([fromTarball(root), fromGit(root)]);
  return { tarball, prefix, apps: { tarball: app, git } };
}
