import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { hasShared, sharedPath } from "../support/shared-data.ts";
import { type SeenRequest, testServer } from "../support/test-server.ts";
import { agentAt } from "../web/agent.ts";

type Case = {
  id: string;
  contentType: string;
  html?: string;
  htmlBase64?: string;
  actions: unknown[];
  expect: unknown;
};

/** A request in the form in which Chromium's were recorded. */
function described({ method, url, headers, body }: SeenRequest, origin: string) {
  const boundary = /boundary=(.+)/.exec(headers["content-type"] ?? "")?.[1] ?? "BOUNDARY";
  const fields = {
    method,
    url,
    contentType: headers["content-type"],
    body: "content-length" in headers ? body.toString("latin1") : undefined,
    referer: headers.referer,
    origin: headers.origin,
  };
  return JSON.parse(JSON.stringify(fields).replaceAll(boundary, "BOUNDARY").replaceAll(origin, "{origin}"));
}

test.skipIf(!hasShared)("every recorded form case sends Chromium's bytes, through MCP", async () => {
  const lines = readFileSync(sharedPath("data/forms.jsonl"), "utf8").trim().split("\n");
  const cases = lines.map((line): Case => JSON.parse(line));
  let unserved: Case | undefined;
  const { origin, requests, stop } = await testServer((_, response) => {
    if (!unserved) return response.writeHead(204).end();
    const { contentType, html, htmlBase64 = "" } = unserved;
    unserved = undefined;
    return response.writeHead(200, { "content-type": contentType }).end(html ?? Buffer.from(htmlBase64, "base64"));
  });
  const agent = await agentAt(origin);

  for (const each of cases) {
    unserved = each;
    const { state } = await agent.call("web_open", { url: `${origin}/case/page?x=1` });
    requests.length = 0;
    const { text } = await agent.call("web_act", { state, actions: each.actions });
    const sent = requests.map((request) => described(request, origin));
    expect.soft(sent, `${each.id}: ${text}`).toEqual(each.expect ? [each.expect] : []);
    // Sending nothing is only right for the right reason.
    expect.soft(text, each.id).not.toMatch(/missing_target|ambiguous_target|invalid_input|internal_error/);
  }
  expect(cases.length).toBeGreaterThanOrEqual(65);
  await stop();
  await agent.audit();
});
