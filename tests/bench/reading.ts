// How well observations serve an agent: goals kept, tokens a page and the use of a budget, in real o200k_base tokens.

import { readdirSync, readFileSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import type { Page } from "../../host-shared/web/contract/page.ts";
import { MAX_BUDGET, type ObserverOptions } from "../../host-shared/web/observe/index.ts";
import { observerOf } from "../support/observer.ts";
import { read } from "../support/read-page.ts";
import { hasShared, sharedPath } from "../support/shared-data.ts";
import { figure, heading, median, timed } from "./report.ts";

export type Goal = { page: string; goal: string; kind: string; expect: string };

export const tokensIn = (text: string): number => countTokens(text, { disallowedSpecial: new Set() });

const pages = new Map<string, Page>();

export function savedPage(name: string): Page {
  if (!pages.has(name)) pages.set(name, read(readFileSync(sharedPath("data/pages", name))));
  return pages.get(name)!;
}

export const savedPageNames = (): string[] => readdirSync(sharedPath("data/pages")).sort();

/** The goals, split by page. The weights were tuned on the first half only. */
export function goalHalves(): { tuning: Goal[]; heldOut: Goal[] } {
  const lines = readFileSync(sharedPath("data/goals.jsonl"), "utf8").trim().split("\n");
  const goals: Goal[] = lines.map((line) => JSON.parse(line));
  const names = [...new Set(goals.map(({ page }) => page))].sort();
  const half = (parity: number): Goal[] => goals.filter(({ page }) => names.indexOf(page) % 2 === parity);
  return { tuning: half(0), heldOut: half(1) };
}

export function isKept({ page, goal, expect }: Goal, budget = 1000, options: Partial<ObserverOptions> = {}): boolean {
  return observerOf(savedPage(page), options).text({ goal, budget }).replace(/\s+/g, " ").includes(expect);
}

/** Real tokens over the budget, for each saved page that has more to show than fits. */
export function budgetUse(budget: number, format: "text" | "json", goal?: string): number[] {
  return savedPageNames().flatMap((name) => {
    const reply = observerOf(savedPage(name)).observe({ budget, format, goal });
    return reply.cursor ? tokensIn(format === "text" ? (reply.text as string) : JSON.stringify(reply)) / budget : [];
  });
}

export async function benchReading(): Promise<void> {
  if (!hasShared) return;
  heading("Reading");
  const { tuning, heldOut } = goalHalves();
  for (const [half, goals] of Object.entries({ tuning, "held-out": heldOut })) {
    for (const budget of [500, 1000, 2000]) {
      const kept = goals.filter((goal) => isKept(goal, budget)).length;
      const name = `goals kept at a budget of ${budget}, ${half} half`;
      figure({ name, value: (100 * kept) / goals.length, unit: "%" }, `${kept} of ${goals.length}`);
    }
  }

  const all = savedPageNames().map(savedPage);
  const large = all.filter((_, at) => readFileSync(sharedPath("data/pages", savedPageNames()[at]!)).length >= 10_000);
  const whole = large.map((page) => tokensIn(observerOf(page).text({ budget: MAX_BUDGET })));
  const words = large.map(({ units }) => tokensIn(units.flatMap(({ name, span }) => (span ? [] : name)).join(" ")));
  figure({ name: `a whole page, median of ${large.length} over 10 kB`, value: median(whole), unit: "tokens" });
  figure({ name: "  its words alone", value: median(words), unit: "tokens" });

  for (const format of ["text", "json"] as const) {
    for (const budget of [210, 1000, 2000]) {
      const uses = budgetUse(budget, format);
      const spread = `from ${Math.min(...uses).toFixed(2)} to ${Math.max(...uses).toFixed(2)}`;
      figure({ name: `share of a budget of ${budget} used, ${format}, median`, value: median(uses), unit: "" }, spread);
    }
  }

  for (const goal of [undefined, "Which company published the report, and when?"]) {
    const times: number[] = [];
    for (const page of large) times.push(await timed(() => observerOf(page).text({ goal })));
    figure({
      name: `units to observation, ${goal ? "with" : "without"} a goal, median`,
      value: median(times),
      unit: "ms",
    });
  }
}
