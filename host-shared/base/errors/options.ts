import { failure } from "./failure.ts";

/** A misspelt option must not pass for one that was left out, since leaving out `actor`, `origins` or `key` allows more. */
export function checkOptions<Options>(options: Options, known: readonly (keyof Options & string)[]): void {
  const refuse = (path: string, problem: string): Error =>
    failure("invalid_input", { path, problem: `${problem} ${known.join(", ")}` });
  if (Object.prototype.toString.call(options) !== "[object Object]")
    throw refuse("The options", "must be an object, with members such as");
  const stray = Object.keys(options as object).find((name) => !(known as readonly string[]).includes(name));
  if (stray !== undefined) throw refuse(stray, "is not one of the options, which include");
}
