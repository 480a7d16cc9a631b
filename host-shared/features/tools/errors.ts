import { defineErrors } from "../../base/errors/failure.ts";

/** Makes an error with a code of other servers' tools, or with a common one. What a server says is quoted. */
export const failure = defineErrors({
  server_failed: ({ server, problem }: { server: string; problem: string }) => `The server ${server} ${problem}.`,
  server_refused: ({ server, code, said }: { server: string; code: string; said: string }) =>
    `The server ${server} answered with the error ${code}: ${JSON.stringify(said)}`,
  name_clash: ({ name, tool, other }: { name: string; tool: string; other: string }) =>
    `${JSON.stringify(tool)} would be listed as ${name}, and so is ${other}. Add the server under another name.`,
  tools_changed: ({ server }: { server: string }) =>
    `The tools of ${server} have changed since that hash was shown. See them again: counterfoil server list`,
});
