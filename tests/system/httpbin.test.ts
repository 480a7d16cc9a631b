import { expect, onTestFinished, test } from "vitest";
import { startApp } from "../support/real-app.ts";
import { hasShared } from "../support/shared-data.ts";
import { agentAt } from "../web/agent.ts";

const PASSWORD = "open-sesame-77";

test.skipIf(!hasShared)("httpbin: redirects, cookies, compression, auth, error statuses and slow replies", async () => {
  const app = await startApp("httpbin");
  onTestFinished(app.stop);
  const agent = await agentAt(app.origin, (vault) =>
    vault.run("config.set", { key: "network.timeoutMs", value: 2500 }),
  );
  const refusal = async (path: string) => {
    const { isError, text } = await agent.call("web_open", { url: app.origin + path });
    expect(isError, text).toBe(true);
    return text;
  };

  for (const path of ["/redirect/5", "/absolute-redirect/2", "/redirect-to?url=/get&status_code=308"]) {
    expect(await agent.open(path)).toMatch(/^.*\/get\b/m);
  }
  expect(await refusal("/redirect/30")).toMatch(/limit_exceeded|too_many_redirects/);

  expect(await agent.open("/cookies/set?flavour=plain")).toMatch(/flavour.*plain/);
  expect(await agent.open("/cookies", { session: "other" })).not.toContain("flavour");
  expect(await agent.open("/cookies/delete?flavour")).not.toContain("flavour");

  for (const [path, word] of Object.entries({ "/gzip": "gzipped", "/deflate": "deflated", "/brotli": "brotli" })) {
    expect(await agent.open(path)).toMatch(new RegExp(`${word}.*true`));
  }

  for (const status of [401, 404, 418, 500, 503]) {
    expect((await agent.open(`/status/${status}`)).split("\n", 2).join()).toMatch(new RegExp(`(?<!/)\\b${status}\\b`));
  }
  const { text } = await agent.call("web_open", {
    url: `http://ada:${PASSWORD}@${new URL(app.origin).host}/headers`,
    session: "ada",
  });
  expect(text).toMatch(/Authorization.*Basic/);
  const authorised = await agent.call("web_open", {
    url: `${app.origin.replace("//", "//bo:short@")}/basic-auth/bo/short`,
  });
  expect(authorised.text).toMatch(/authenticated.*true/);

  expect(await agent.open("/delay/1")).toContain("/delay/1");
  for (const path of ["/delay/5", "/drip?duration=8&numbytes=8&delay=0"])
    expect(await refusal(path)).toContain("timeout");

  await agent.open("/forms/post");
  const posted = await agent.act([
    { do: "fill", name: "Last name", value: "Byron & King" },
    { do: "submit", name: "Submit" },
  ]);
  expect(posted).toMatch(/lastname.*Byron & King/);

  await app.stop();
  await agent.audit(PASSWORD, btoa(`ada:${PASSWORD}`));
});
