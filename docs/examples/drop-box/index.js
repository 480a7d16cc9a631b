// Reads lines of {from, time, text} from in.jsonl in its folder, and appends replies to out.jsonl.

import { appendFile, readFile } from "node:fs/promises";

const PAGE = 200;
let folder;

/** A last line with no line break is still being written. */
async function linesOf(file) {
  const text = await readFile(`${folder}/${file}`, { encoding: "utf8", flag: "a+" });
  return text.split("\n").slice(0, -1);
}

/** @type {import("counterfoil/provider").Provider} */
export default {
  hello(setup) {
    folder = setup.folder;
    return { protocol: 1 };
  },
  health: () => (folder ? { ok: true } : { ok: false, problem: "Add it with --folder." }),
  accounts: () => [{ id: "desk", addresses: ["desk"], canSend: true }],

  async read({ position = 0 }) {
    const lines = await linesOf("in.jsonl");
    const messages = lines.slice(position, position + PAGE).map((line, index) => {
      const { from, time, text } = JSON.parse(line);
      const parties = { from: { address: from }, to: [{ address: "desk" }] };
      return { messageId: `line-${position + index}`, direction: "in", time, text, ...parties };
    });
    const next = position + messages.length;
    return { messages, position: next, complete: next >= lines.length };
  },

  async send({ message }) {
    await appendFile(`${folder}/out.jsonl`, `${JSON.stringify(message)}\n`);
    return { status: "completed", proof: "appended to out.jsonl" };
  },

  async reconcile({ messageId }) {
    const at = (await linesOf("out.jsonl")).findIndex((line) => JSON.parse(line).messageId === messageId);
    return at < 0
      ? { status: "unknown", reason: "not in out.jsonl" }
      : { status: "completed", proof: `line ${at + 1}` };
  },
};
