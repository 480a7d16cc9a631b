import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { publint } from "publint";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { installUnder, run } from "../support/installs.ts";
import { mcpOn } from "../support/mcp.ts";
import { nodes } from "../support/node-versions.ts";
import { hasPostgres, startPostgres } from "../support/postgres.ts";
import { APP_PASSWORD, startApp } from "../support/real-app.ts";
import { hasShared } from "../support/shared-data.ts";
import { tempDir } from "../support/temp.ts";
import { testServer } from "../support/test-server.ts";

const postgres = hasPostgres ? await startPostgres() : undefined;
afterAll(() => postgres?.stop());

const root = mkdtempSync(join(tmpdir(), "counterfoil-package-"));
let installed: Awaited<ReturnType<typeof installUnder>>;
beforeAll(async () => {
  installed = await installUnder(root);
}, 900_000);
afterAll(() => rmSync(root, { recursive: true, force: true }));

const packageIn = (app: string) => join(app, "node_modules/counterfoil");

function filesIn(app: string): Map<string, Buffer> {
  const folder = packageIn(app);
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  return new Map(files.map((path) => [path, readFileSync(join(folder, path))]));
}

/** The installed CLI on a fresh vault, whose daemon is stopped when the test ends. */
function cliOf(app: string, node: string) {
  const vault = join(tempDir(), "vault");
  const script = join(packageIn(app), "dist/cli.js");
  const cli = async (...args: string[]) =>
    JSON.parse(await run(app, node, script, "--vault", vault, "--json", ...args));
  onTestFinished(async () => void (await cli("daemon", "stop")));
  return { cli, vault, script };
}

const LIBRARY = `
import { loadDApp, openVault } from "counterfoil";
import { verify } from "counterfoil/verify";
const [folder] = process.argv.slice(1);
const vault = await openVault({ path: folder + "/vault" });
await vault.install(await loadDApp(folder + "/double"), { grant: true });
const { result } = await vault.run("double.it", { n: 21 });
await vault.export(folder + "/export");
await vault.close();
console.log(JSON.stringify([result, (await verify(folder + "/export")).ok]));`;
const MANIFEST = { id: "double", name: "Double", version: "1.0.0", capabilities: [], intents: { "double.it": {} } };
const DAPP = "export const run = ({ payload }: { payload: { n: number } }) => ({ n: 2 * payload.n });";

const IN_POSTGRES = `
import { createRequire } from "node:module";
import { openVault } from "counterfoil";
import { postgresStore } from "counterfoil/postgres";
const [pg, connectionString] = process.argv.slice(1);
const pool = new (createRequire(pg)(pg).Pool)({ connectionString });
const store = postgresStore(pool, crypto.randomUUID(), { key: crypto.getRandomValues(new Uint8Array(32)) });
const first = await openVault({ store });
await first.run("notes.add", { text: "Buy stamps" });
await first.close();
const second = await openVault({ store });
console.log(JSON.stringify([JSON.stringify((await second.run("notes.list")).result), (await second.verify()).ok]));
await second.close();
await pool.end();`;

const MAIL = "From: sales@example.org\r\nTo: office@example.org\r\nSubject: Teapots\r\n\r\nTwelve have shipped.\r\n";

describe.each(["tarball", "git"] as const)("installed from %s", (source) => {
  describe.each(nodes)("on Node $version", ({ path: node }) => {
    const evaluate = async (code: string, ...args: string[]) =>
      JSON.parse(await run(installed.apps[source], node, "--input-type=module", "--eval", code, ...args));

    test("the demo runs", async () => {
      expect(await cliOf(installed.apps[source], node).cli("demo")).toMatchObject({ ok: true });
    });

    test("the library runs a TypeScript dApp, and both verifiers pass its export", async () => {
      const folder = tempDir();
      mkdirSync(join(folder, "double"));
      writeFileSync(join(folder, "double/manifest.json"), JSON.stringify(MANIFEST));
      writeFileSync(join(folder, "double/index.ts"), DAPP);
      expect(await evaluate(LIBRARY, folder)).toEqual([{ n: 42 }, true]);
      const { cli } = cliOf(installed.apps[source], node);
      expect(await cli("verify", join(folder, "export"))).toMatchObject({ data: { ok: true } });
    });

    test("the MCP server reads a page", async () => {
      const { cli, vault, script } = cliOf(installed.apps[source], node);
      const { origin } = await testServer(() => "<h1>Opening hours</h1>");
      await cli("allow", origin);
      const { call } = await mcpOn(vault, { command: [node, script] });
      expect(await call("web_open", { url: origin })).toMatchObject({ text: expect.stringContaining("Opening hours") });
    });

    test("imported mail is found", async () => {
      const { cli } = cliOf(installed.apps[source], node);
      const file = join(tempDir(), "order.eml");
      writeFileSync(file, MAIL);
      expect(await cli("evidence", "import", file)).toMatchObject({ data: { added: 1 } });
      expect((await cli("evidence", "search", "teapots")).data.results).toHaveLength(1);
    });

    test.skipIf(!hasShared)("the mail provider starts and logs in", async () => {
      const mail = await startApp("mail");
      onTestFinished(mail.stop);
      const { cli, vault, script } = cliOf(installed.apps[source], node);
      const account = ["office@example.org", "--imap", `imap://127.0.0.1:${mail.port}`, "--plaintext"];
      execFileSync(node, [script, "--vault", vault, "provider", "add-mail", ...account], { input: APP_PASSWORD });
      expect(await cli("provider", "sync")).toMatchObject({ ok: true });
      expect((await cli("provider", "status")).data.providers).toMatchObject([{ name: "mail", state: "running" }]);
    });

    test.skipIf(!postgres)("a vault in PostgreSQL is opened again", async () => {
      const outcome = await evaluate(IN_POSTGRES, resolve("node_modules/pg"), postgres!.url);
      expect(outcome).toEqual([expect.stringContaining("Buy stamps"), true]);
    });
  });
});

test("a global install puts a working command on the path", async () => {
  expect(await run(root, join(installed.prefix, "bin/counterfoil"), "demo")).toContain("Tamper");
});

test("two clean builds in different folders are the same, byte for byte", () => {
  const [packed, cloned] = Object.values(installed.apps).map((app) =>
    Object.fromEntries([...filesIn(app)].map(([path, bytes]) => [path, hash("sha256", bytes)])),
  );
  expect(Object.keys(packed!)).toEqual(expect.arrayContaining(["dist/component.wasm", "dist/sandbox.wasm"]));
  expect(cloned).toEqual(packed);
});

test("publint has nothing to say", async () => {
  const tarball = new Uint8Array(readFileSync(installed.tarball)).buffer;
  expect((await publint({ pack: { tarball }, strict: true })).messages).toEqual([]);
});

test("only runtime files ship, and none names the folder that it was built in", () => {
  const files = filesIn(installed.apps.tarball);
  const paths = [...files.keys()];
  const wit = readdirSync("wit").flatMap((name) => (name.endsWith(".wit") ? `wit/${name}` : []));
  expect(paths.filter((path) => !path.startsWith("dist/"))).toEqual(["LICENSE", "README.md", "package.json", ...wit]);
  expect(paths.filter((path) => /\.test\.|\.map$|\/build[./]|(?<!\.d)\.ts$/.test(path))).toEqual([]);
  expect(paths.filter((path) => files.get(path)!.includes(root))).toEqual([]);
});

test("every dependency is used, and every package in the bundle has its licence", () => {
  const files = filesIn(installed.apps.tarball);
  const code = [...files].flatMap(([path, bytes]) => (path.endsWith(".js") ? String(bytes) : [])).join("\n");
  const { dependencies } = JSON.parse(String(files.get("package.json")));
  expect(Object.keys(dependencies).filter((name) => !code.includes(`"${name}"`))).toEqual([]);

  const licences = String(files.get("dist/THIRD-PARTY-LICENSES.txt"));
  const bundled = new Set(code.match(/(?<=^\/\/ \S*node_modules\/)(@[^/]+\/)?[^/]+(?!\S*node_modules)(?=\/)/gm));
  expect([...bundled]).toContain("parse5");
  const unseen = ["ajv", "assemblyscript", "idb", "quickjs-wasi"];
  expect([...bundled, ...unseen].filter((name) => !licences.includes(`\n${name} (`))).toEqual([]);
  expect(licences).toContain("Fabrice Bellard");
});

test("the lock file names no registry", () => {
  expect(readFileSync("package-lock.json", "utf8")).not.toContain('"resolved"');
});

const CONSUMER = `
import { CounterfoilError, openVault } from "counterfoil";
import type { Context } from "counterfoil/dapp";
import { verify } from "counterfoil/verify";
const vault = await openVault({ path: "vault" });
const { receipt } = await vault.run("notes.list");
export const used: [number, boolean, unknown] = [receipt.sequence, (await verify(new Uint8Array())).ok, CounterfoilError];
// @ts-expect-error: a hash is text
export const wrong: number = receipt.receiptHash;
// @ts-expect-error: there is no such call
export const missing = (ctx: Context) => ctx.storage.erase;`;

describe("a strict TypeScript project with none of our development dependencies", () => {
  /** Checks a program that imports these entries, and returns the package's files that it read. */
  async function compile(entries: string[], ...flags: string[]): Promise<string[]> {
    const app = installed.apps.tarball;
    const imports = entries.map((entry) => `import "${join("counterfoil", entry)}";`);
    writeFileSync(join(app, "main.ts"), [...imports, CONSUMER].join("\n"));
    const strict = ["--strict", "--exactOptionalPropertyTypes", "--skipLibCheck", "false", "--target", "es2022"];
    const tsc = [resolve("node_modules/typescript/bin/tsc"), "--noEmit", "--listFiles", ...strict];
    const listed = await run(app, process.execPath, ...tsc, ...flags, "main.ts");
    return listed.match(/(?<=node_modules\/counterfoil\/).*/g) ?? [];
  }
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const entries = Object.keys(exports).filter((entry) => exports[entry].types);

  test("compiles under nodenext and bundler, and between them reaches every declaration", async () => {
    const bundler = ["--module", "esnext", "--moduleResolution", "bundler", "--customConditions", "browser"];
    const reached = [...(await compile(entries, "--module", "nodenext")), ...(await compile(entries, ...bundler))];
    const shipped = [...filesIn(installed.apps.tarball).keys()].filter((path) => path.endsWith(".d.ts"));
    expect([...new Set(reached)].sort()).toEqual(shipped);
  });

  test("compiles with Node's types and no DOM", async () => {
    const forNode = entries.filter((entry) => entry !== "./web");
    const types = ["--lib", "es2022", "--typeRoots", resolve("node_modules/@types"), "--types", "node"];
    expect(await compile(forNode, "--module", "nodenext", ...types)).not.toEqual([]);
  });
});
