// Writes an attachment to a file. Its bytes never enter an answer: the caller gets the path and the hash.

import { type Bytes, encodeJson, type JsonObject } from "../../../../host-shared/base/values/json.ts";
import { checkInput } from "../../../../host-shared/catalog/fields.ts";
import type { EffectScope, ServiceCall } from "../../../../host-shared/runtime/pipeline/service.ts";
import { nodePlatform } from "../../../ports/system/platform.ts";
import type { GrantedFiles } from "../../../ports/transport/granted-files.ts";
import type { Archive } from "./archive.ts";
import { attachmentCited } from "./queries/attachments.ts";
import { exportRequest } from "./queries/requests.ts";
import { label } from "./queries/views.ts";
import { attachmentOf } from "./records/citation.ts";

/** File systems take 255 bytes, and a character can be four. */
const NAME_CHARACTERS = 60;

export async function saveAttachment(
  archive: Archive,
  files: GrantedFiles,
  call: ServiceCall,
  scope: EffectScope,
): Promise<JsonObject> {
  const request = checkInput(exportRequest, call.request);
  const attachment = await archive.index.read((db) => attachmentCited(db, request.citation));
  const { message, place, name, size, hash, pack, start } = attachment;
  const citation = attachmentOf(message, place);
  const file = await files.prepare(request.file ?? fileNameFor(name));
  const bytes = (await archive.readBlob(pack)).subarray(start, start + size);

  const saved = { citation, path: file.path, size, hash };
  await scope.dispatch({
    digest: await nodePlatform.sha256(encodeJson(saved)),
    needsApproval: call.actor.role !== "operator" || call.dappId !== undefined,
    summary: `Save the attachment ${citation} as ${JSON.stringify(file.path)}`,
    detail: { kind: "attachment", name: label(name, name.length), ...saved },
  });
  await file.write(only(bytes));
  return { untrusted: true, ...saved };
}

/** Its sender chose the name, so it gets no folder, no leading dot or dash, and nothing that a shell would act on. */
function fileNameFor(name: string): string {
  const plain = (name.split(/[/\\]/).at(-1) ?? "").replace(/[^\p{L}\p{N}\p{M} .,+@-]/gu, "_");
  return (
    [...plain]
      .slice(-NAME_CHARACTERS)
      .join("")
      .replace(/^[ .-]+|[ .]+$/g, "") || "attachment"
  );
}

async function* only(bytes: Bytes): AsyncGenerator<Bytes> {
  yield bytes;
}
