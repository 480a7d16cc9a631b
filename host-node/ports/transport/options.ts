import type { Dial } from "./connector.ts";
import type { Resolve } from "./guard.ts";

export type NetworkOptions = {
  /** In place of the system's resolver. */
  resolve?: Resolve;
  /** In place of `net.connect`. The socket's `remoteAddress` is checked like any other address. */
  dial?: Dial;
  /** Origins that are refused whatever is allowed, such as the host's own pages. Asked at each request. */
  refused?(): string[];
};
