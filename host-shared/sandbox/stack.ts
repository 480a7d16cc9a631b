import { DAPP_FILE } from "./guest-interface.ts";

/** The frames that are in the dApp's own code. */
export function authorsStack(stack: string): string | undefined {
  const frames = stack.split("\n").filter((frame) => frame.includes(`${DAPP_FILE}:`));
  return frames.join("\n") || undefined;
}
