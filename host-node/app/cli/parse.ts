import { resolve } from "node:path";
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import type { JsonObject } from "../../../host-shared/base/values/json.ts";
import type { Field, Installation, ListedCommand } from "../../toolkit/client/installation.ts";
import type { GlobalFlags } from "../../toolkit/invocation.ts";

const INTRODUCTION =
  "Lets agents act on web pages and data within what you allow, with a signed receipt for each step.";
const FIRST_STEPS = ["demo", "web open example.org", "log", "verify", "help web open"];

export type Parsed = { command: ListedCommand; flags: GlobalFlags; input: JsonObject; typed: Record<string, string> };

/** Undefined if it has printed help or the version. Wrong usage throws an error with the code `usage`. */
export function parseArguments(argv: string[], { commands, build }: Installation): Parsed | undefined {
  let parsed: Parsed | undefined;
  let help = "";
  const program = new Command("counterfoil")
    .description(INTRODUCTION)
    .version(build.version)
    .option("--vault <dir>", "The vault (default: COUNTERFOIL_VAULT, or your data folder)", once(notEmpty))
    .option("--json", "Print one JSON envelope")
    .option("--agent <name>", "Call as this agent, and not as the operator", once(notEmpty))
    .option("--idempotency-key <key>", "A repeat with this key returns the first outcome", once())
    .option("--deadline <seconds>", "Stop a call that takes longer (default: 120). Operations go on", once(wholeNumber))
    .addHelpText("after", examples(FIRST_STEPS))
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({ writeErr: (text) => (help += text), outputError() {} })
    .exitOverride();

  const words = wordsOf(argv);
  // Declaring them all would cost a warm call a twentieth of its time. Help and suggestions need them all.
  const meant = commands.filter(({ route }) => route.split(" ")[0] === words[0]);
  for (const listed of meant.length > 0 && !/^(-h|--help)$/.test(argv[0] ?? "") ? meant : commands) {
    const command = declare(program, { ...listed, isDefault: listed.isDefault && words.length === 1 });
    command.action(() => {
      parsed = { command: listed, flags: program.opts(), ...fieldsOf(listed, command) };
    });
  }
  try {
    program.parse(argv, { from: "user" });
    return parsed;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    const route = meant.find(({ route }) => argv.join(" ").includes(route))?.route ?? meant[0]?.route.split(" ")[0];
    const said = error.message.replace(/^error: (.)/, (_, first) => first.toUpperCase());
    const hint = `For help: ${["counterfoil", route, "--help"].filter(Boolean).join(" ")}`;
    const opening = words[0] === "help" ? `There is no command ${words[1]}` : "Name a command";
    throw new CounterfoilError("usage", help ? `${opening}.\n\n${help.trimEnd()}` : `${said}\n${hint}`);
  }
}

/** The arguments that are neither a flag nor what follows one. */
const wordsOf = (argv: string[]): string[] =>
  argv.filter((word, at) => !word.startsWith("-") && !/^--(?!json$)[\w-]+$/.test(argv[at - 1] ?? ""));

function declare(program: Command, listed: ListedCommand): Command {
  const [first = "", second] = listed.route.split(" ");
  const group = second && (program.commands.find((command) => command.name() === first) ?? program.command(first));
  const command = group ? group.command(second, { isDefault: listed.isDefault }) : program.command(first);
  if (group) group.summary(group.commands.map((member) => member.name()).join(", "));
  command.description(listed.summary).summary(listed.summary.split(/(?<=\.) /)[0] as string);
  if (listed.examples) command.addHelpText("after", examples(listed.examples));

  for (const { usage, about = "", kind } of listed.args) command.argument(usage, about, PARSERS[kind] as never);
  for (const { usage, about, kind, required, choices } of listed.flags) {
    const option = new Option(usage, about).makeOptionMandatory(required);
    if (choices) option.choices(choices);
    const parser = (option.parseArg as Parser | undefined) ?? PARSERS[kind];
    if (kind !== "boolean") option.argParser((kind === "list" || kind === "paths" ? parser : once(parser)) as never);
    command.addOption(option);
  }
  return command;
}

function fieldsOf({ args, flags }: ListedCommand, command: Command): Pick<Parsed, "input" | "typed"> {
  const fields: Pick<Parsed, "input" | "typed"> = { input: {}, typed: {} };
  const take = ({ field, kind }: Field, value: never): void => {
    if (value !== undefined) fields[kind === "json" ? "typed" : "input"][field] = value;
  };
  for (const [index, arg] of args.entries()) take(arg, command.processedArgs[index] as never);
  for (const flag of flags) take(flag, command.getOptionValue(flag.field) as never);
  return fields;
}

type Parser = (typed: string, before?: string[]) => unknown;

const PARSERS: Partial<Record<Field["kind"], Parser>> = {
  integer: wholeNumber,
  path: (typed) => resolve(notEmpty(typed)),
  list: (typed, before = []) => [...before, typed],
  paths: (typed, before = []) => [...before, resolve(notEmpty(typed))],
};

/** For an option that takes one value. Left alone, commander keeps the last and drops the others unsaid. */
function once(parse: Parser = String): (typed: string, before: unknown) => unknown {
  return (typed, before) => {
    const value = parse(typed);
    if (before === undefined || before === value) return value;
    throw new InvalidArgumentError("The option was already given, and takes only one value.");
  };
}

function wholeNumber(typed: string): number {
  if (!/^\d{1,15}$/.test(typed)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(typed);
}

/** An unset shell variable must not quietly mean the default vault, or the operator. */
function notEmpty(typed: string): string {
  if (typed === "") throw new InvalidArgumentError("It must not be empty.");
  return typed;
}

const examples = (lines: string[]): string => `\nExamples:\n${lines.map((line) => `  counterfoil ${line}`).join("\n")}`;
