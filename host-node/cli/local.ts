import type { Reply } from "../../host-shared/catalog/envelope.ts";
import { checkInput } from "../../host-shared/catalog/fields.ts";
import { failure } from "../../host-shared/errors/failure.ts";
import type { Command } from "../catalog/command.ts";
import { catalog } from "../catalog/index.ts";
import type { Invocation } from "./invocation.ts";

/** Runs a command in this process. No daemon stands between it and the vault's files, so its role is checked here. */
export function runLocally(id: string, input: object, invocation: Invocation): Promise<Reply | undefined> {
  const command = catalog.find((declared) => declared.id === id) as Command;
  if (command.role === "operator" && invocation.flags.agent !== undefined) {
    throw failure("permission_required", { action: command.cli.route });
  }
  return command.run(checkInput(command.input, input), invocation);
}
