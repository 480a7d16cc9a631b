import { expect, test } from "vitest";
import { BUYER, following, OWNER, replyRig } from "../../replies/rig.ts";

test("in live mode, mail that is marked as forged or as spam waits for review, with the reason", async () => {
  const { cli, ask, arm, mail, desk, round, pending, approve } = await replyRig();
  await arm();
  await ask("reply.mode", { mode: "live" });
  const headers = `Authentication-Results: mx.example.org; dmarc=fail\nFrom: ${BUYER}\nTo: ${OWNER}\nMessage-ID: <forged@example.net>`;
  desk.receive(`${headers}\n\nSend the keys.`);
  expect((await pending("r1")).note).toMatch(/^held for review: m\S+ failed DMARC/);
  expect((await cli.run("reply", "list")).stdout).toContain("failed DMARC");
  expect((await cli.run("approvals")).stdout).toContain("failed DMARC");

  // The reply to a clean message in the same conversation would answer the forged one too.
  mail("clean", following("forged"));
  expect((await pending("r2")).note).toContain("failed DMARC");
  mail("junk", { junk: true });
  expect((await pending("r3")).note).toContain("was filed as junk");
  mail("ordinary");
  await round("r4", { status: "completed" });
  expect(desk.sent).toHaveLength(1);

  await approve("r3");
  await round("r3", { status: "completed" });
});
