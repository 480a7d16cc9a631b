import { expect, test } from "vitest";
import { inFolders, modulesOf } from "../support/modules.ts";

const REPLIES = "host-node/features/mail/replies";

test("a daemon starts with only the switch and the declarations", async () => {
  const { atStart } = await modulesOf("host-node/features/mail/daemon.ts", { packages: "external" });
  const declarations = inFolders(atStart, [`${REPLIES}/tools`]);
  expect(inFolders(atStart, [REPLIES]).filter((path) => !declarations.includes(path))).toEqual([
    `${REPLIES}/switch.ts`,
    `${REPLIES}/schemas.ts`,
  ]);
});
