import { TraceMap, traceSegment } from "@jridgewell/trace-mapping";
import { decodeJson } from "../../base/values/json.ts";
import { DAPP_FILE } from "./guest-interface.ts";

export const SOURCE_MAP_MARK = "//# sourceMappingURL=data:application/json;base64,";
/** Reading a map burns no fuel, so a huge one is left unread. */
const LONGEST_MAP = 1 << 20;
const LONGEST_PATH = 200;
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
  const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
  const { mappings, sources } = decodeJson<{ mappings: string; sources: string[] }>(bytes);
  // Given the sources, it would join each to the map's root, which a small map can make take minutes.
  const map = new TraceMap({ version: 3, names: [], sources: [], mappings: String(mappings) });
  return frames.map((frame) =>
    frame.replace(PLACE, (place, line, column) => {
      const found = traceSegment(map, Number(line) - 1, Number(column) - 1);
      if (!found || found.length === 1) return place;
      const path = sources[found[1]];
      return typeof path === "string" ? `${path.slice(-LONGEST_PATH)}:${found[2] + 1}:${found[3] + 1}` : place;
    }),
  );
}
