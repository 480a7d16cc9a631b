import { expect, test } from "vitest";
import { hasShared, sharedPath } from "../../support/shared-data.ts";
import { drive, folder } from "./drive.ts";
import { SOLVERS } from "./miniwob-solvers.ts";

const SEEDS = (process.env.MINIWOB_SEEDS ?? "1").split(",");

/** The task's own score goes into the title. */
const seeded = (html: string, url: URL) => `${html}<script>
  core.EPISODE_MAX_TIME = 1e6;
  Math.seedrandom("${url.searchParams.get("seed")}");
  const end = core.endEpisode;
  core.endEpisode = (...all) => { end(...all); document.title = "reward " + WOB_RAW_REWARD_GLOBAL; };
</script>`;

test.skipIf(!hasShared)(
  "MiniWoB's tasks are solved from their observations",
  { timeout: 60_000 * SEEDS.length },
  async () => {
    const web = await drive(folder(sharedPath("data/miniwob"), seeded));
    for (const [task, solve] of Object.entries(SOLVERS)) {
      if (!new RegExp(process.env.MINIWOB_TASKS ?? "").test(task)) continue;
      for (const seed of SEEDS) {
        await web.open(`/miniwob/${task}.html?seed=${seed}`);
        await web.act({ do: "click", name: "START" });
        const error = await solve(web, await web.text()).then(() => "", String);
        const text = await web.text();
        expect.soft(/page: reward 1 /.test(text), `${task} ${seed}: ${error}\n${text}`).toBe(true);
      }
    }
  },
);
