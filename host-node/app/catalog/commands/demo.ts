import * as z from "zod/mini";
import { nothing } from "../../../../host-shared/catalog/fields.ts";
import { command } from "../../../toolkit/command.ts";

export const demoCommand = command({
  id: "demo",
  summary: "Watch an agent work a bundled shop, and a stranger verify it. It uses a temporary vault.",
  cli: { route: "demo" },
  input: nothing,
  output: z.unknown(),
  role: "agent",
  risk: "read",
  replay: "safe",
  trust: "core",
  async run(_, { flags }) {
    const { runDemo } = await import("../../demo/index.ts");
    await runDemo({ json: flags.json });
  },
});
