import { expect, test } from "vitest";
import { testServer } from "../support/test-server.ts";
import { agentAt } from "../web/agent.ts";

test("an agent on MCP pays, and no credential is in a reply, a file of the vault or its export", async () => {
  const sent = { csrf: "f0rg+ery/8c1d2e", number: "4000 0566 5566 5556", otp: "70419386" };
  const [given, issued] = ["g1ven-7d3e9a", "1ssued-5b2c8f"];
  const { origin, requests } = await testServer(({ method, body }, response) => {
    response.setHeader("x-auth-token", issued);
    if (method === "POST") return `<p>Paid: ${body}`;
    return `<form method=post><input type=hidden name=csrf value="${sent.csrf}">
      <label>Card number <input name=number></label><label>Code <input name=otp></label><button>Pay</button></form>`;
  });
  const agent = await agentAt(origin);
  await agent.open(`/?access_token=${given}`);
  await agent.act([
    { do: "fill", name: "Card number", value: sent.number },
    { do: "fill", name: "Code", value: sent.otp },
    { do: "submit", name: "Pay" },
  ]);
  expect(requests.map(({ url }) => url)).toEqual(Array(2).fill(`/?access_token=${given}`));
  expect(Object.fromEntries(new URLSearchParams(String(requests[1]!.body)))).toEqual(sent);
  await agent.audit(...Object.values(sent), given, issued);
});
