import { failure } from "../../base/errors/failure.ts";

const MAX_DEPTH = 256;
/** The parser looks through all open elements for many a tag, so even those that are flattened later have a limit. */
const MAX_OPEN_ELEMENTS = 2048;
const MAX_FRAME_DEPTH = 4;
const MAX_NODES = 1_000_000;
const MAX_TAG_ATTRIBUTES = 1024;
/** More than a page of the largest size can spell out: only reopened formatting tags, which copy theirs, get here. */
const MAX_ATTRIBUTES = 5_000_000;
const MAX_BYTES = 10 * 1024 * 1024;

export function checkSize(bytes: number): void {
  if (bytes > MAX_BYTES) throw failure("limit_exceeded", { what: "The page", limit: MAX_BYTES, unit: "bytes" });
}

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) {
    throw failure("limit_exceeded", { what: "The page's nesting", limit: MAX_DEPTH, unit: "levels" });
  }
}

export function checkOpenElements(count: number): void {
  if (count > MAX_OPEN_ELEMENTS) checkDepth(count);
}

export function checkAttributes(count: number): void {
  if (count > MAX_TAG_ATTRIBUTES) {
    throw failure("limit_exceeded", { what: "A tag", limit: MAX_TAG_ATTRIBUTES, unit: "attributes" });
  }
}

export function checkFrameDepth(depth: number): void {
  if (depth > MAX_FRAME_DEPTH) {
    throw failure("limit_exceeded", { what: "The nesting of frames", limit: MAX_FRAME_DEPTH, unit: "levels" });
  }
}

/** Counts what one page has made so far, with its frames. */
export class ParseBudget {
  private nodes = 0;
  private attributes = 0;

  spend(attributes = 0): void {
    checkAttributes(attributes);
    this.attributes += attributes;
    if (++this.nodes > MAX_NODES) {
      throw failure("limit_exceeded", { what: "The page", limit: MAX_NODES, unit: "nodes" });
    }
    if (this.attributes > MAX_ATTRIBUTES) {
      throw failure("limit_exceeded", { what: "The page", limit: MAX_ATTRIBUTES, unit: "attributes" });
    }
  }
}
