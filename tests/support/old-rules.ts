import { vi } from "vitest";
import { Kernel } from "../../host-shared/runtime/kernel/kernel.ts";

/** Takes the task's steps as 0.1.0 did, under rules 1. */
export async function underRules1<Value>(task: () => Promise<Value>): Promise<Value> {
  const { admit } = Kernel.prototype;
  const spy = vi.spyOn(Kernel.prototype, "admit").mockImplementation(function (this: Kernel, intent) {
    return admit.call(this, { ...intent, rules: 1 });
  });
  try {
    return await task();
  } finally {
    spy.mockRestore();
  }
}
