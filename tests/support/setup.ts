import fc from "fast-check";
import { afterAll, vi } from "vitest";

// Property tests repeat exactly. Set SEED to explore other cases.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 2027) });

// Test files share a process, so none may leave the next one a spy, a false clock or a changed variable.
afterAll(() => void vi.restoreAllMocks().useRealTimers().unstubAllEnvs().unstubAllGlobals());
