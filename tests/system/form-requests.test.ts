// Chromium's recorded requests against the bytes that reach a real server, from the actions as an agent gives them.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { openVault } from "../../host-node/entries/index.ts";
import { asRecorded, bytesOf, CASE_PATH, DEPARTURES, type FormCase, readCases } from "../support/form-cases.ts";
import { hasShared, sharedPath } from "../support/shared-data.ts";
import { testServer } from "../support/test-server.ts";

/** Where a browser silently sends nothing, an agent is told why. */
const REASONS_NOT_TO_SEND = ["invalid_form", "not_submitted", "unsupported"];

/** A typed password is concealed before the engine sees it, so only the server can judge it. */
const JUDGES_A_PASSWORD = "pattern-lookahead-blocks";

const folder = mkdtempSync(join(tmpdir(), "counterfoil-test-"));
const vault = await openVault({ path: folder });
afterAll(() => vault.close().finally(() => rmSync(folder, { recursive: true })));

async function requestSentFor(formCase: FormCase) {
  const { origin, requests } = await testServer((_, response) => {
    if (requests.length > 1) response.writeHead(204).end();
    else response.writeHead(200, { "content-type": formCase.contentType }).end(bytesOf(formCase));
  });
  await vault.allow(origin, { submit: true });
  await vault.run("web.open", { url: origin + CASE_PATH });
  for (const action of formCase.actions) {
    await vault.run("web.act", { state: "latest", actions: [action] }).catch((error) => {
      if (formCase.expect !== null || !REASONS_NOT_TO_SEND.includes(error.code)) throw error;
    });
  }
  const [, sent, ...others] = requests;
  expect(others).toEqual([]);
  return sent ? asRecorded({ ...sent, body: "content-length" in sent.headers ? sent.body : undefined }, origin) : null;
}

function matchAll(cases: FormCase[]) {
  for (const formCase of cases.filter(({ id }) => !DEPARTURES[id] && id !== JUDGES_A_PASSWORD)) {
    test(formCase.id, async () => expect(await requestSentFor(formCase)).toEqual(formCase.expect));
  }
}

describe.runIf(hasShared)("the shared cases", () =>
  matchAll(hasShared ? readCases(sharedPath("data/forms.jsonl")) : []),
);
describe("our own cases", () => matchAll(readCases(join(import.meta.dirname, "../fixtures/forms.jsonl"))));
