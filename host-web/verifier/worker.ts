import { webPlatform } from "../platform.ts";
import type { Question, Reply } from "./connection.ts";
import { Examiner } from "./examiner.ts";

let examiner: Examiner;

function answer(question: Question, reply: (reply: Reply) => void): Promise<unknown> {
  if ("step" in question) return examiner.step(question.step);
  if ("from" in question) return examiner.events(question.from, question.to);
  examiner = new Examiner(webPlatform, question.file);
  return examiner.verify({ ...question.pins, onProgress: (progress) => reply({ progress }) });
}

self.onmessage = async ({ data, ports: [port] }: MessageEvent<Question>): Promise<void> => {
  const reply = (message: Reply): void => port?.postMessage(message);
  try {
    reply({ value: await answer(data, reply) });
  } catch (error) {
    reply({ problem: (error as Error).message });
  }
};
