import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, onTestFinished, test } from "vitest";
import { APP_PASSWORD, startApp } from "../support/real-app.ts";
import { hasShared } from "../support/shared-data.ts";
import { tempDir } from "../support/temp.ts";
import { agentAt } from "../web/agent.ts";

const LINES = Array.from(
  { length: 720 },
  (_, line) => `Line ${line} of the handbook says that café crate ${line} is kept in aisle ${line % 9}.`,
);
/** It holds the password, which must stay out of the log and yet be saved intact. */
const HANDBOOK = ["====== Handbook ======", `The key is ${APP_PASSWORD} today.`, ...LINES].join("\n\n");

test.skipIf(!hasShared)(
  "DokuWiki: log in, change one line of a 50 kB page, upload, search and see the history",
  async () => {
    const app = await startApp("dokuwiki");
    onTestFinished(app.stop);
    const stored = (path: string) => join(app.dir, "wiki/data", path);
    expect(HANDBOOK.length).toBeGreaterThan(50_000);
    writeFileSync(stored("pages/handbook.txt"), HANDBOOK);
    const folder = tempDir();
    const report = Buffer.from("%PDF-1.4\n\xff\x00 a report\n", "latin1");
    writeFileSync(join(folder, "report.pdf"), report);
    const agent = await agentAt(app.origin, async (vault) => {
      await vault.run("secret.set", { name: "wiki", origin: app.origin, value: APP_PASSWORD });
      await vault.run("config.set", { key: "files.uploads", value: [folder] });
      await vault.run("config.set", { key: "files.downloads", value: [folder] });
    });

    await agent.open("/doku.php?id=handbook&do=login");
    const loggedIn = await agent.act(
      [
        { do: "fill", name: "Username", value: "admin" },
        { do: "fill", name: "Password", secret: "wiki" },
        { do: "submit", name: "Log In" },
      ],
      { goal: "edit this page", budget: 300 },
    );
    expect(loggedIn).toContain("Edit this page");

    const editor = await agent.act([{ do: "follow", name: "Edit this page" }], { format: "json" });
    const { ref } = JSON.parse(editor).units.find(({ value }: { value?: string }) => value?.includes("== Handbook =="));
    const replaced = await agent.act([{ do: "replace", ref, old: "crate 512 is kept", new: "crate 512 is zanzibar" }]);
    expect(replaced).toContain("zanzibar");
    expect(countTokens(replaced)).toBeLessThan(100);
    await agent.act([
      { do: "fill", name: "Edit summary", value: "Move one crate" },
      { do: "submit", name: "Save" },
    ]);
    expect(readFileSync(stored("pages/handbook.txt"), "utf8")).toBe(HANDBOOK.replace("512 is kept", "512 is zanzibar"));

    const history = await agent.act([{ do: "follow", name: "Old revisions" }]);
    expect(history).toContain("Move one crate");

    // DokuWiki indexes a page when a browser loads this image.
    await agent.open("/lib/exe/taskrunner.php?id=handbook");
    await agent.open("/doku.php?id=start");
    const found = await agent.act([
      { do: "fill", name: "Search", value: "zanzibar" },
      { do: "press", name: "Search", key: "Enter" },
    ]);
    expect(found).toMatch(/handbook.*crate 512 is zanzibar/s);

    await agent.act([{ do: "follow", name: "Media Manager" }]);
    await agent.act([{ do: "follow", name: "Upload" }]);
    const uploaded = await agent.act([
      { do: "upload", name: "Select file to upload", file: "report.pdf" },
      { do: "submit", name: "Upload" },
    ]);
    expect(uploaded).toContain("Upload successful");
    expect(readFileSync(stored("media/report.pdf"))).toEqual(report);
    await agent.act([{ do: "download", url: "/lib/exe/fetch.php?media=report.pdf", file: "copy.pdf" }]);
    expect(readFileSync(join(folder, "copy.pdf"))).toEqual(report);

    await app.stop();
    await agent.audit(APP_PASSWORD);
  },
);
