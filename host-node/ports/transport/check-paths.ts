import { stat } from "node:fs/promises";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { CheckSetting } from "../../../host-shared/net/services/config-service.ts";
import { trustedAuthorities } from "./authorities.ts";

/** Refuses a mistyped path when it is set, and not when an agent first needs it. */
export const checkPaths: CheckSetting = async (key, value) => {
  if (key === "network.ca") await trustedAuthorities(value as string);
  if (key !== "files.uploads" && key !== "files.downloads") return;
  for (const folder of value as string[]) {
    const stats = await stat(folder).catch(() => undefined);
    if (!stats?.isDirectory())
      throw failure("invalid_config", { key, problem: `must name folders, which ${folder} is not` });
  }
};
