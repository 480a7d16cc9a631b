import * as z from "zod/mini";
import { described, optional } from "../../../../host-shared/catalog/fields.ts";
import { installed } from "../../../../host-shared/catalog/tools/dapps.ts";
import { command } from "../../../toolkit/command.ts";

export const installCommand = command({
  id: "dapp.installFolder",
  summary: "Install or upgrade the dApp in a folder.",
  cli: {
    route: "install",
    args: ["dir"],
    paths: ["dir"],
    examples: ["install ./tally --grant", "install ./weather --grant --origin https://api.example"],
  },
  input: z.strictObject({
    dir: described(z.string(), "Holds manifest.json, and index.js or index.ts"),
    grant: optional(z.boolean(), "Grant all that its manifest declares"),
    origin: optional(z.array(z.string()), "Confine it to reading this origin. Can be repeated"),
    submitTo: optional(z.array(z.string()), "The same, with POSTs too"),
    fuel: optional(z.int().check(z.gte(1)), "The most fuel that one run may burn"),
    memory: optional(z.int().check(z.gte(1)), "The most bytes that one run may hold"),
  }),
  output: installed,
  role: "operator",
  risk: "write",
  replay: "never",
  trust: "core",
  async run({ dir, grant, origin = [], submitTo = [], fuel, memory }, invocation) {
    const { loadDApp } = await import("../../../ports/dapps/load.ts");
    const origins = [...new Set([...origin, ...submitTo])].map((each) => ({
      origin: each,
      submit: submitTo.includes(each),
    }));
    return invocation.forward("dapp.install", {
      ...(await loadDApp(dir)),
      grant,
      origins: origins.length > 0 ? origins : undefined,
      limits: fuel || memory ? { fuel, memory } : undefined,
    });
  },
});
