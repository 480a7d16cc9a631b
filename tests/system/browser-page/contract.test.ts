import { afterAll, describe } from "vitest";
import { BrowserEngine } from "../../../host-node/features/browser/engine.ts";
import type { Config } from "../../../host-shared/net/config/config.ts";
import { engineSuite } from "../../web/engine-suite.ts";

const browser = new BrowserEngine({ get: () => "auto" } as unknown as Config);
afterAll(() => browser.close());

describe("the browser engine", () => engineSuite({ name: "browser", open: () => browser.open() }));
