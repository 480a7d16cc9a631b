import { webPlatform } from "../../ports/crypto/platform.ts";
import type { WorkerReply, WorkerRequest } from "./connection.ts";
import { HistoryInspector } from "./inspector.ts";

let inspector: HistoryInspector;

function answer(question: WorkerRequest, reply: (reply: WorkerReply) => void): Promise<unknown> {
  if ("step" in question) return inspector.step(question.step);
  if ("filter" in question) return inspector.find(question.filter);
  if ("from" in question) return inspector.events(question.from, question.to);
  inspector = new HistoryInspector(webPlatform, question.file);
  return inspector.verify({ ...question.pins, onProgress: (progress) => reply({ progress }) });
}

self.onmessage = async ({ data, ports: [port] }: MessageEvent<WorkerRequest>): Promise<void> => {
  const reply = (message: WorkerReply): void => port?.postMessage(message);
  try {
    reply({ value: await answer(data, reply) });
  } catch (error) {
    reply({ problem: (error as Error).message });
  }
};
