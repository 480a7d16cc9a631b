import type { LiveWire } from "../../../../../host-shared/net/wire/network.ts";
import { failure } from "../../../../../host-shared/web/browser/errors.ts";
import type { Handle } from "../../../../../host-shared/web/contract/snapshot.ts";
import { TAKE_OFFERED } from "../window/watcher.ts";
import type { Stage } from "./stage.ts";

/** Saves the file that a script made when `target` was clicked, and returns what to say of it. */
export async function saveOffered(file: string, target: Handle | undefined, stage: Stage): Promise<string> {
  const { hands, context } = stage;
  const offered = target === undefined ? undefined : await hands.call(target, TAKE_OFFERED).catch(() => undefined);
  const content = typeof offered === "string" && offered.startsWith("data:") ? await decoded(offered) : undefined;
  if (!content) throw failure("no_download");
  const wire = await (context.wire as LiveWire).forPage();
  const limit = wire.config.get("files.maxDownloadBytes");
  if (content.length > limit) throw failure("limit_exceeded", { what: "The download", limit, unit: "bytes" });
  const { path, write } = await wire.prepareDownload(file);
  const chunks = (async function* () {
    yield content;
  })();
  return `saved ${await write(chunks)} bytes as ${path}`;
}

/** `fetch` reads a `data:` URL by the standard, with no network. */
const decoded = (url: string): Promise<Uint8Array<ArrayBuffer> | undefined> =>
  fetch(url).then(
    async (response) => new Uint8Array(await response.arrayBuffer()),
    () => undefined,
  );
