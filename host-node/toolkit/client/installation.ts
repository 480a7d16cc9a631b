// The catalog as the build listed it: all that the CLI and the MCP adapter know of it.

import { readFileSync, statSync } from "node:fs";
import type { Tool as McpTool } from "@modelcontextprotocol/server";
import type { Pack } from "../../../host-shared/catalog/packs.ts";
import type { CliRoute } from "../../../host-shared/catalog/tool.ts";
import { installedFile } from "../../ports/system/installation.ts";
import type { Build } from "./protocol.ts";

export type Field = {
  field: string;
  /** As commander writes it: `<url>`, `[capability...]` or `--to-agent <name>`. */
  usage: string;
  /** A list is of text. Any other structure is typed as JSON. */
  kind: "text" | "integer" | "boolean" | "list" | "json" | "path" | "paths";
  required: boolean;
  about?: string;
  choices?: string[];
};

export type ListedCommand = Pick<CliRoute, "route" | "examples" | "isDefault" | "whenStopped"> & {
  id: string;
  summary: string;
  /** Runs in the caller's process. */
  isLocal: boolean;
  args: Field[];
  flags: Field[];
};

export type ListedTool = { id: string; pack: Pack; tool: McpTool };

export type Listing = {
  commands: ListedCommand[];
  tools: ListedTool[];
  /** The tools that a client may send again when it cannot tell whether they ran. */
  replayable: string[];
};

export type Installation = Listing & { build: Build };

/** Reads plain data, so that a client loads no schema and no handler. */
export function readInstallation(): Installation {
  const path = installedFile("catalog.json");
  const listed: Installation = JSON.parse(readFileSync(path, "utf8"));
  // Package managers may set a file's modification time to a fixed date, but cannot set this.
  listed.build.installed = statSync(path).ctimeMs;
  return listed;
}
