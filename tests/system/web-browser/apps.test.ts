import { expect, it, onTestFinished } from "vitest";
import { browserVault, errorOf } from "../../support/browser-vault.ts";
import { APP_PASSWORD, startApp } from "../../support/real-app.ts";
import { filesOfVault, placesHolding } from "../../support/secret-search.ts";

it("logs in to Gitea with an approval, and keeps the password out of the record", async () => {
  const gitea = await startApp("gitea");
  onTestFinished(gitea.stop);
  const { vault, path, open, act } = await browserVault();
  await vault.allow(gitea.origin);
  await vault.run("secret.set", { name: "gitea", origin: gitea.origin, value: APP_PASSWORD });
  await open(`${gitea.origin}/user/login`);
  await act({ do: "fill", name: "Username or Email Address", value: "boss" });
  await act({ do: "fill", name: "Password", secret: "gitea" });
  const { data } = await errorOf(act({ do: "press", name: "Password", key: "Enter" }));
  await vault.approve(data.id);
  expect((await vault.resume<any>(data.id)).result.text).toContain("Dashboard");
  expect(placesHolding(APP_PASSWORD, filesOfVault(path))).toEqual([]);
  expect(await vault.verify()).toMatchObject({ ok: true });
}, 60_000);
