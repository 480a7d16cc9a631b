import { rate } from "../report.ts";
import { peers } from "./install.ts";

/** One-step workflows a second: one at a time, and with 64 in flight. */
export async function dbosRates(databaseUrl: string): Promise<{ serial: number; concurrent: number }> {
  const { DBOS } = peers()("@dbos-inc/dbos-sdk");
  const add = DBOS.registerWorkflow((by: number) => DBOS.runStep(async () => ({ total: by }), { name: "add" }), {
    name: "tally",
  });
  DBOS.setConfig({ name: "bench", systemDatabaseUrl: databaseUrl, runAdminServer: false, logLevel: "error" });
  await DBOS.launch();
  try {
    await rate(1000, 8, add);
    return { serial: await rate(1500, 1, add), concurrent: await rate(4000, 64, add) };
  } finally {
    await DBOS.shutdown({ deregister: true });
  }
}
