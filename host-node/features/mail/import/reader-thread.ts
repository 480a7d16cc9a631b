// The thread in which an import reads and parses. It answers each message with the next batch.

import { parentPort, workerData } from "node:worker_threads";
import { CounterfoilError } from "../../../../host-shared/base/errors/error.ts";
import { batchesAt } from "./batches.ts";
import { PlainBlob } from "./plain-blob.ts";

Object.assign(globalThis, { Blob: PlainBlob });
const batches = batchesAt(workerData.path, workerData.position);

parentPort?.on("message", async () => {
  try {
    parentPort?.postMessage((await batches.next()).value);
  } catch (error) {
    if (!(error instanceof CounterfoilError)) throw error;
    parentPort?.postMessage({ fault: error.fault });
  }
});
