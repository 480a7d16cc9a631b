import { timingSafeEqual } from "node:crypto";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { Pack } from "../../../host-shared/catalog/packs.ts";
import type { CatalogCaller } from "../../../host-shared/catalog/tool.ts";
import type { Address } from "../../toolkit/client/address.ts";
import { type Build, type Hello, MIN_FRAME_BUDGET, PROTOCOL } from "../../toolkit/client/protocol.ts";

const MAX_DEADLINE_MS = 24 * 3_600_000;
const MAX_NAME = 64;

/** Who is calling, or `superseded` if this daemon should give way to the caller's newer build. Throws a refusal. */
export function acceptHello(hello: Hello, address: Address, build: Build): CatalogCaller | "superseded" {
  const holder = Object.entries(address.credentials).find(([, secret]) =>
    matches(secret, String(hello.credential)),
  )?.[0];
  if (!holder) throw new CounterfoilError("permission_required", "That credential is not one of this daemon's.");
  if (hello.vault !== address.vault) throw new CounterfoilError("wrong_vault", `This daemon serves ${address.vault}.`);

  if (hello.build?.id !== build.id && hello.build?.installed > build.installed) return "superseded";
  if (hello.protocol !== PROTOCOL || hello.build?.catalog !== build.catalog) {
    const message =
      `A newer installation of Counterfoil (${build.version}) serves this vault, as process ${process.pid}. ` +
      "Restart this program, or the MCP client that started it, from that installation.";
    throw new CounterfoilError("client_outdated", message);
  }

  const { name = "", deadlineMs, frameBudget } = hello;
  const check = (holds: boolean, path: string, problem: string): void => {
    if (!holds) throw failure("invalid_input", { path, problem });
  };
  check(
    Number.isInteger(deadlineMs) && deadlineMs > 0 && deadlineMs <= MAX_DEADLINE_MS,
    "The deadline",
    "must be from 1 ms to a day",
  );
  check(
    Number.isInteger(frameBudget) && frameBudget >= MIN_FRAME_BUDGET,
    "frameBudget",
    `must be at least ${MIN_FRAME_BUDGET}`,
  );
  if (holder === "operator") return { actor: { role: "operator" }, pack: "admin" };
  check(
    /^\P{Cc}+$/u.test(name) && Buffer.byteLength(name) <= MAX_NAME,
    "An agent's name",
    `must be text of 1 to ${MAX_NAME} bytes`,
  );
  return { actor: { role: "agent", name }, pack: holder as Pack };
}

function matches(secret: string, given: string): boolean {
  const [a, b] = [Buffer.from(secret), Buffer.from(given)];
  return a.length === b.length && timingSafeEqual(a, b);
}
