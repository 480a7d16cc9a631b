import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { fromUtf8 } from "../protocol/json.ts";
import { DAPP_FILE } from "./guest-interface.ts";

export const SOURCE_MAP_MARK = "//# sourceMappingURL=data:application/json;base64,";
/** Reading a map burns no fuel, so a huge one is left unread. */
const LONGEST_MAP = 1 << 20;
const PLACE = new RegExp(`${DAPP_FILE}:(\\d+):(\\d+)`);

/** The frames that are in the dApp's own code, at their places before bundling. */
export function authorsStack(stack: string, source: string): string | undefined {
  const frames = stack.split("\n").filter((frame) => PLACE.test(frame));
  if (frames.length === 0) return undefined;
  const mark = source.lastIndexOf(SOURCE_MAP_MARK);
  if (mark < 0 || source.length - mark > LONGEST_MAP) return frames.join("\n");
  try {
    return unbundle(frames, source.slice(mark + SOURCE_MAP_MARK.length)).join("\n");
  } catch {
    // The map is the dApp's, and may be anything.
    return frames.join("\n");
  }
}

function unbundle(frames: string[], base64: string): string[] {
  const map = new TraceMap(fromUtf8(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))));
  return frames.map((frame) =>
    frame.replace(PLACE, (place, line, column) => {
      const found = originalPositionFor(map, { line: Number(line), column: Number(column) - 1 });
      return found.source === null ? place : `${found.source}:${found.line}:${found.column + 1}`;
    }),
  );
}
