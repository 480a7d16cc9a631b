// What passes between the daemon and a provider's process, in the frames of the daemon's own socket.

import type { Capability, Provider, Setup } from "../contract/provider.ts";

export const CHANNEL_FD = 3;
export const MAX_ANSWER = 96 << 20;

/** The first call. Its source is the very text whose hash was checked. */
export type Load = { source: string; capabilities: Capability[]; setup: Setup };

export type ToChild = { id: number; method: keyof Provider; request?: unknown };

/** Bytes in an answer become `{ base64 }`, so that text cannot be taken for them. */
export type FromChild =
  { id: number; answer: unknown } | { id: number; thrown: string } | { changed: true } | { crashed: string };
