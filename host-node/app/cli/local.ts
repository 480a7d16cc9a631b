import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { Reply } from "../../../host-shared/catalog/envelope.ts";
import { checkInput } from "../../../host-shared/catalog/fields.ts";
import type { Command } from "../../toolkit/command.ts";
import type { Invocation } from "../../toolkit/invocation.ts";

/** Runs a command in this process. No daemon stands between it and the vault's files, so its role is checked here. */
export async function runLocally(id: string, input: object, invocation: Invocation): Promise<Reply | undefined> {
  const command = (await declarationsFor(id)).find((declared) => declared.id === id) as Command;
  if (command.role === "operator" && invocation.flags.agent !== undefined) {
    throw failure("permission_required", { action: command.cli.route });
  }
  return command.run(checkInput(command.input, input), invocation);
}

/** `log` and `show` are run often, so they do not wait for the rest of the catalog to be built. */
async function declarationsFor(id: string): Promise<{ id: string }[]> {
  if (id === "history.log" || id === "history.show") return (await import("../catalog/commands/log.ts")).logCommands;
  return (await import("../catalog/index.ts")).loadCatalog();
}
