import * as z from "zod/mini";
import { CounterfoilError } from "../../../../host-shared/base/errors/error.ts";
import { described, optional } from "../../../../host-shared/catalog/fields.ts";
import { administration, tool } from "../../../../host-shared/catalog/tool.ts";
import type { Interpretation } from "../../../../host-shared/vault/say/say.ts";
import { command } from "../../../toolkit/command.ts";
import { atTerminal, prompt } from "../../../toolkit/terminal/input.ts";
import { print } from "../../../toolkit/terminal/output.ts";

const text = described(z.string(), "What you want, such as: send 5 to Alice");

export const sayTools = [
  tool({
    ...administration,
    id: "say.interpret",
    summary: "Work out the intent that a text asks for, without running it.",
    input: z.strictObject({ text }),
    output: z.unknown(),
    role: "agent",
    trust: "untrusted",
    async handle({ text }, { vault, options }) {
      const { interpret } = await import("../../../../host-shared/vault/say/say.ts");
      return { data: await interpret(vault, text, options) };
    },
  }),
  command({
    id: "say",
    summary: "Run the intent that a text asks for.",
    cli: { route: "say", args: ["text"], examples: ['say "send 5 to Alice"'] },
    input: z.strictObject({ text, yes: optional(z.boolean(), "Run a guess that would write, without asking") }),
    output: z.unknown(),
    role: "agent",
    risk: "write",
    replay: "never",
    trust: "untrusted",
    async run({ text, yes }, invocation) {
      const meaning = await invocation.ask<Interpretation>("say.interpret", { text });
      if (meaning.status === "unclear") {
        const lines = [meaning.reason, ...meaning.suggestions.map((phrase) => `Try: ${phrase}`)];
        throw new CounterfoilError("unclear", lines.join("\n"));
      }
      const { action, payload } = meaning.intent;
      if (meaning.status === "confirm") {
        await print(process.stderr, [`Taken to mean: ${action} ${JSON.stringify(payload)}`]);
        const isAccepted = yes || (atTerminal() && /^y(es)?$/i.test((await prompt("Run this? [y/N] ")).trim()));
        if (!isAccepted) throw new CounterfoilError("cancelled", "It was not run. To accept a guess, add --yes.");
      }
      return invocation.forward("intent.run", { action, payload });
    },
  }),
];
