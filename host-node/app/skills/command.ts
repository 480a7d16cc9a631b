import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import { optional } from "../../../host-shared/catalog/fields.ts";
import { installedFile } from "../../ports/system/installation.ts";
import { command } from "../../toolkit/command.ts";

export const skillsCommand = command({
  id: "skills",
  summary: "List the Agent Skills that teach a model these tools, or copy them into a folder.",
  cli: { route: "skills", args: ["dir"], paths: ["dir"], examples: ["skills", "skills .agents/skills"] },
  input: z.strictObject({ dir: optional(z.string(), "Where your agent looks for skills. None there is overwritten") }),
  output: z.object({ skills: z.array(z.object({ name: z.string(), path: z.string(), copied: z.boolean() })) }),
  role: "agent",
  risk: "read",
  replay: "safe",
  trust: "core",
  async run({ dir }, invocation) {
    const shipped = installedFile("skills");
    const skills = readdirSync(shipped).map((name) => {
      const path = join(dir ?? shipped, name);
      const copied = !existsSync(path);
      try {
        if (copied) cpSync(join(shipped, name), path, { recursive: true });
      } catch (error) {
        throw failure("file_unwritable", { path, problem: (error as Error).message });
      }
      return { name, path, copied };
    });
    const rows = skills.map(({ name, path, copied }) => [name, dir && !copied ? `${path} (already there)` : path]);
    return invocation.done({ skills }, [{ head: ["SKILL", "FOLDER"], rows }]);
  },
});
