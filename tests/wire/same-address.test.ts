import { expect, test } from "vitest";
import { NodeTransport } from "../../host-node/ports/transport/node-transport.ts";
import { FetchTransport } from "../../host-web/ports/transport/fetch-transport.ts";
import { testServer } from "../support/test-server.ts";

test.each([NodeTransport, FetchTransport])(
  "%o sends nothing to an address that its host reads otherwise",
  async (Transport) => {
    const { origin, requests } = await testServer(() => "Reached");
    // Stands for a parser that takes this for a name, where the host's takes it for 127.0.0.1.
    const named = origin.replace("127.0.0.1", "0x7f.1");
    const hop: any = { url: { origin: named, href: `${named}/` }, named: true, method: "GET", headers: {} };
    const transport = new Transport({ get: () => [] } as any);
    await expect(transport.check(hop)).rejects.toMatchObject({ code: "unsupported" });
    await expect(transport.send(hop)).rejects.toMatchObject({ code: "unsupported" });
    expect(requests).toEqual([]);
  },
);
