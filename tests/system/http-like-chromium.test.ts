import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, Socket } from "node:net";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { firstConnection } from "../../host-node/ports/transport/first-connection.ts";
import { launchChromium } from "../support/browser.ts";
import { tempDir } from "../support/temp.ts";
import { browse, redirect } from "../web/browse.ts";

const OK = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n";
const gzip = gzipSync("Hello").toString("latin1");
const READ = {
  control: `${OK}Set-Cookie: a=b\x01c\r\nX: \x02\r\n\r\nHello`,
  continue: `HTTP/1.1 100 Continue\r\n\r\n${OK}\r\nHello`,
  folded: `${OK}X: a\r\n\tb\r\n\r\nHello`,
  lf: `${OK.replaceAll("\r", "")}Transfer-Encoding: chunked\n\n2\nHe\n3 \nllo\n0\n\n`,
  spaces: `${OK}X Y: a\r\nContent-Length : 5\r\n\r\nHello there`,
  repeated: `${OK}Content-Length: 5\r\nContent-Length: 5\r\n\r\nHello`,
  both: `${OK}Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nHello\r\n0\r\n\r\n`,
  trailerless: `${OK}Content-Encoding: gzip\r\n\r\n${gzip.slice(0, -8)}`,
  trailing: `${OK}Content-Encoding: gzip\r\n\r\n${gzip}<!-- cached in 0.2 seconds -->`,
};
const REFUSED = {
  lengths: `${OK}Content-Length: 5\r\nContent-Length: 4\r\n\r\nHello`,
  nul: `${OK}X: a\0b\r\n\r\nHello`,
};

async function rawServer(answer: (path: string) => string) {
  const server = createServer((socket) => {
    socket
      .on("error", () => {})
      .once("data", (head) => socket.end(answer(String(head).split(" ")[1]!.slice(1)), "latin1"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { server, port: (server.address() as AddressInfo).port };
}

async function chromiumPage() {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  return browser.newPage();
}

test("malformed responses are read or refused as Chromium does", async () => {
  const responses: Record<string, string> = { ...READ, ...REFUSED };
  const origin = `http://127.0.0.1:${(await rawServer((name) => responses[name] ?? `${OK}\r\n`)).port}`;
  const [web, page] = [await browse({}), await chromiumPage()];
  await web.vault.allow(origin);
  for (const name of Object.keys(responses)) {
    const url = `${origin}/${name}`;
    const theirs = await page.goto(url).then(
      () => page.innerText("body"),
      () => "malformed",
    );
    const ours = await web.call("web.open", { url }).then(
      ({ text }) => text.split("\n").at(-1),
      (error) => error.data.problem,
    );
    const expected = name in READ ? "Hello" : "malformed";
    expect({ name, ours, theirs }).toEqual({ name, ours: expected, theirs: expected });
  }
});

test("Sec-Fetch headers, and cookies with escaped paths, are sent as Chromium sends them", async () => {
  const web = await browse({
    "/My%20App/": (_, response) =>
      response
        .writeHead(200, { "content-type": "text/html", "set-cookie": ["a=1; Path=/My%20App", "b=2"] })
        .end('<form method="post" action="save"><button>Save</button></form>'),
    "/My%20App/save": redirect("done"),
  });
  const sent = () =>
    web.site.requests
      .splice(0)
      .filter(({ url }) => url.startsWith("/My"))
      .map(({ headers }) =>
        Object.fromEntries(Object.entries(headers).filter(([name]) => /^sec-fetch|^cookie/.test(name))),
      );
  await web.open("/My%20App/");
  await web.act([{ do: "click", name: "Save" }]);
  const ours = sent();
  const page = await chromiumPage();
  await page.goto(`${web.site.origin}/My%20App/`);
  await page.click("button");
  await page.waitForURL(/done$/);
  expect(ours).toEqual(sent());
  expect(ours[2]).toMatchObject({ cookie: "a=1; b=2", "sec-fetch-site": "same-origin" });
});

test("a slow attempt to connect goes on while later ones are tried", async () => {
  const sockets: Socket[] = [];
  const dial = () => sockets[sockets.push(new Socket()) - 1]!;
  const first = firstConnection(["127.0.0.1", "::1"], dial, (socket) => once(socket, "connect"));
  await vi.waitUntil(() => sockets.length === 2, 10_000);
  sockets[0]!.emit("connect");
  expect(await first).toBe(sockets[0]);
  expect(sockets.map(({ destroyed }) => destroyed)).toEqual([false, true]);
});

test.skipIf(!existsSync("/usr/sbin/squid"))("plain HTTP passes a Squid that refuses CONNECT", async () => {
  const { server, port } = await rawServer(() => "");
  await once(server.close(), "close");
  const folder = tempDir();
  chmodSync(folder, 0o755);
  const rules = [`http_port 127.0.0.1:${port}`, "http_access deny CONNECT", "http_access allow localhost"];
  const quiet = [
    "pid_filename none",
    "access_log none",
    "cache_log /dev/null",
    "pinger_enable off",
    "visible_hostname squid",
  ];
  writeFileSync(join(folder, "squid.conf"), [...rules, ...quiet, "dns_nameservers 127.0.0.1", ""].join("\n"));
  const squid = spawn("/usr/sbin/squid", ["-N", "-f", join(folder, "squid.conf")], { stdio: "ignore" });
  onTestFinished(() => void squid.kill("SIGKILL"));
  await vi.waitFor(() => once(connect(port, "127.0.0.1").end(), "connect"), 20_000);

  const web = await browse({ "/": "<p>Through" });
  await web.vault.run("config.set", { key: "network.proxy", value: `http://127.0.0.1:${port}` });
  expect((await web.open("/")).text).toContain("Through");
  expect(web.site.requests[0]?.headers.via).toContain("squid");
});
