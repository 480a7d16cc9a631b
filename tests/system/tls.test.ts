import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { tempDir } from "../support/temp.ts";

it("trusts a private authority once it is configured, and only for the names that it signed", async () => {
  const folder = tempDir();
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const flags = "req -x509 -newkey ed25519 -nodes -days 2 -subj /CN=test -addext subjectAltName=DNS:localhost";
  execFileSync("openssl", [...flags.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) =>
    response.end("safe"),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const vault = await openVault({ path: join(folder, "vault") });
  onTestFinished(() => vault.close().then(() => void server.close()));

  const { port } = server.address() as AddressInfo;
  const get = (host: string) =>
    vault.allow(`https://${host}:${port}`).then(() => vault.run("network.request", { url: `https://${host}:${port}` }));
  const untrusted = { code: "network_error", data: { problem: "certificate", progress: "not_started" } };
  await expect(get("localhost")).rejects.toMatchObject(untrusted);
  await vault.run("config.set", { key: "model.url", value: `https://localhost:${port}` });
  const askModel = () => vault.run("model.complete", { system: "", prompt: "" });
  await expect(askModel()).rejects.toThrow("could not be reached (certificate)");
  await vault.run("config.set", { key: "network.ca", value: cert });
  expect((await get("localhost")).result).toMatchObject({ body: "safe" });
  await expect(askModel()).rejects.toThrow("did not answer with a chat completion");
  await expect(get("127.0.0.1")).rejects.toMatchObject(untrusted);
});

it("says when a site leaves out its intermediate certificate", async () => {
  const folder = tempDir();
  const issue = (name: string, signer?: string) => {
    const flags = `req -x509 -newkey ed25519 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem`;
    const signed = signer ? ` -CA ${signer}.pem -CAkey ${signer}.key` : "";
    execFileSync("openssl", (flags + signed).split(" "), { cwd: folder, stdio: "ignore" });
  };
  issue("root");
  issue("intermediate", "root");
  issue("localhost", "intermediate");
  const [key, cert] = ["key", "pem"].map((extension) => readFileSync(join(folder, `localhost.${extension}`)));
  const server = createServer({ key, cert });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const vault = await openVault({ path: join(folder, "vault") });
  onTestFinished(() => vault.close().then(() => void server.close()));

  const url = `https://localhost:${(server.address() as AddressInfo).port}`;
  await vault.allow(url);
  await vault.run("config.set", { key: "network.ca", value: join(folder, "root.pem") });
  await expect(vault.run("network.request", { url })).rejects.toThrow("without the intermediate certificate");
});
