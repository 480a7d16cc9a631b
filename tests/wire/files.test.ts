import { mkdirSync, readdirSync, readFileSync, realpathSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { GrantedFiles } from "../../host-node/ports/transport/granted-files.ts";
import { Config } from "../../host-shared/net/config/config.ts";
import { cliOn } from "../support/cli.ts";
import { memoryStore } from "../support/memory-store.ts";
import { tempDir } from "../support/temp.ts";
import { testServer } from "../support/test-server.ts";
import { refusal, rig } from "./rig.ts";

const FORM =
  "<form method=post enctype=multipart/form-data><label>File <input type=file name=f></label><button>Send</button></form>";

describe("granted folders", () => {
  it("hold every path, wherever it seems to lead", async () => {
    const root = realpathSync(tempDir());
    const granted = join(root, "granted");
    for (const folder of ["granted/vault", "granted-not"]) mkdirSync(join(root, folder), { recursive: true });
    for (const file of ["granted/..ok.pdf", "granted/vault/key", "granted-not/file"])
      writeFileSync(join(root, file), file);
    symlinkSync(join(root, "granted-not"), join(granted, "door"));
    symlinkSync(join(root, "granted-not/new"), join(granted, "dangling"));
    symlinkSync(join(granted, "vault/key"), join(granted, "key"));
    const config = await Config.open((await memoryStore().open()).private);
    const files = new GrantedFiles(config, join(granted, "vault"));
    expect((await refusal(files.read("..ok.pdf"))).message).toContain("counterfoil config set files.uploads FOLDER");
    await config.set("files.uploads", [granted]);
    await config.set("files.downloads", [granted]);

    expect(await files.read("..ok.pdf")).toMatchObject({ filename: "..ok.pdf", type: "application/pdf" });
    for (const path of [
      "../granted-not/file",
      "../absent",
      join(root, "granted-not/file"),
      "door/file",
      "door/new",
      "vault/key",
      "vault/new",
      "key",
    ]) {
      for (const use of [files.read, files.prepare])
        expect((await refusal(use.call(files, path))).code, path).toBe("file_denied");
    }
    for (const path of ["dangling", ".", "absent/file"]) {
      for (const use of [files.read, files.prepare])
        expect((await refusal(use.call(files, path))).code, path).toBe("file_error");
    }
  });
});

describe("a download", () => {
  it("is saved whole or not at all, and overwrites nothing", async () => {
    const [test, folder] = [await rig(), tempDir()];
    const { origin } = await test.site(({ url }, response) => {
      if (url === "/cut")
        return void response.writeHead(200, { "content-length": 9 }).write("abc", () => response.destroy());
      if (url === "/absent") return void response.writeHead(404).end("No");
      if (url === "/raced") writeFileSync(join(folder, "raced"), "mine");
      if (url === "/") return "<p>Files</p>";
      response.write(Buffer.alloc(Number(url.slice(1)) || 1));
      return void response.end();
    });
    await test.set("files.downloads", folder);
    await test.set("files.maxDownloadBytes", 12_000_000);
    await test.open(origin);
    const download = (file: string) => test.act({ do: "download", url: `${origin}/${file}`, file });

    expect(await download("11000000")).toContain("saved 11000000 bytes");
    const failures = {
      11000000: "file_error",
      raced: "file_error",
      12000001: "limit_exceeded",
      cut: "network_error",
      absent: "download_failed",
    };
    for (const [file, code] of Object.entries(failures)) expect((await refusal(download(file))).code).toBe(code);
    expect(readdirSync(folder).sort()).toEqual(["11000000", "raced"]);
    expect(readFileSync(join(folder, "raced"), "utf8")).toBe("mine");
    await test.expectVerified();
  });

  it("that was killed leaves nothing once the vault is next on the web", async () => {
    const [cli, folder] = [cliOn(), tempDir()];
    const { origin } = await testServer(({ url }, response) => (url === "/" ? "<p>Files" : void response.write("abc")));
    await cli.run("allow", origin);
    await cli.run("config", "set", "files.downloads", folder);
    await cli.run("web", "open", origin);
    const { pid } = (await cli.json("daemon", "status")).data;
    const actions = JSON.stringify([{ do: "download", url: `${origin}/endless`, file: "file" }]);
    const download = cli.run("web", "act", "--state", "latest", "--actions", actions);
    const sizes = () => readdirSync(folder).map((name) => statSync(join(folder, name)).size);
    await expect.poll(sizes, { timeout: 30_000 }).toEqual([3]);
    const config = await Config.open((await memoryStore().open()).private);
    await config.set("files.downloads", [folder]);
    await new GrantedFiles(config).tidy();
    expect(readdirSync(folder), "another vault leaves it alone while it is written").toHaveLength(1);
    process.kill(pid, "SIGKILL");
    await download;
    await expect.poll(() => cli.run("web", "open", origin).then(({ status }) => status), { timeout: 30_000 }).toBe(0);
    await expect.poll(() => readdirSync(folder), { timeout: 30_000 }).toEqual([]);
  });
});

describe("an upload", () => {
  it("sends the bytes that were approved, with a secret in them unsealed and intact", async () => {
    const [test, folder] = [await rig(), tempDir()];
    const { origin, requests } = await test.site(() => FORM, "read");
    const bytes = Buffer.concat([Buffer.of(0, 0xff), Buffer.from("key=sécret-in-file __secret_a_0123456789ab__")]);
    writeFileSync(join(folder, "data.bin"), bytes);
    await test.set("files.uploads", folder);
    await test.run("secret.set", { name: "key", origin, value: "sécret-in-file" });
    await test.open(origin);
    const { data } = await refusal(
      test.act({ do: "upload", name: "File", file: "data.bin" }, { do: "submit", name: "Send" }),
    );

    writeFileSync(join(folder, "data.bin"), "changed since");
    await test.restart();
    await test.vault.approve(String(data.id));
    await test.vault.resume(String(data.id));
    const { body, headers } = requests[1]!;
    const sent = await new Response(new Uint8Array(body), {
      headers: { "content-type": headers["content-type"]! },
    }).formData();
    expect(Buffer.from(await (sent.get("f") as File).arrayBuffer())).toEqual(bytes);
    test.expectNoTraceOf("sécret-in-file");
    await test.expectVerified();
  });
});
