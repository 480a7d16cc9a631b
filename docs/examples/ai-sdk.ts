// An AI SDK agent whose tools go through a vault. Put your own model in place of the mock.

import { generateText, stepCountIs, tool } from "ai";
import { openVault } from "counterfoil";
import { z } from "zod";
import { mockModel } from "./mock-model.ts";

const services = {
  weather: ({ latitude }: { latitude: number }) => ({ celsius: latitude > 50 ? 3.5 : 18.5 }),
  refund: { mutating: true, approval: true, run: ({ euros }: { euros: number }) => ({ refunded: euros }) },
};
const vault = await openVault({ path: process.argv[2] ?? "vault", services });
await vault.grant({ agent: "support" }, ["service.weather", "service.refund"]);

const governed = (name: string, description: string, inputSchema: z.ZodObject) =>
  tool({
    description,
    inputSchema,
    execute: async (input, { abortSignal: signal }) =>
      (await vault.run(`service.${name}`, input, { actor: "support", signal })).result,
  });
const tools = {
  weather: governed("weather", "The temperature at a latitude", z.object({ latitude: z.number() })),
  refund: governed("refund", "Refund the customer", z.object({ euros: z.number() })),
};

const prompt = "How cold is Berlin? And refund my ticket.";
const { steps } = await generateText({ model: mockModel, tools, prompt, stopWhen: stepCountIs(5) });
console.log("The model got", steps[0]?.toolResults[0]?.output);

for (const { id, request } of vault.approvals()) {
  await vault.approve(id); // once a person has read the request
  console.log("Approved", request, "and got", (await vault.resume(id)).result);
}
console.log("Verified:", (await vault.verify()).ok);
await vault.close();
