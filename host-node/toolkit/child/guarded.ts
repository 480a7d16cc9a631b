import { type ChildProcess, spawn } from "node:child_process";

const LIFELINE_FD = 4;

/**
 * A shell beside the program waits for the lifeline to close, and then kills the process group that the two make up.
 * So even a program in an endless loop ends with the daemon, however the daemon ends.
 */
const GUARDED = `(read _ <&${LIFELINE_FD}; kill -KILL 0) 3<&- & unset PWD; exec "$@" ${LIFELINE_FD}<&-`;

type Stream = "ignore" | "pipe";

export type GuardedOptions = { cwd: string; env: NodeJS.ProcessEnv; stdio: [Stream, Stream, Stream, Stream] };

/** Starts a program that cannot outlive this process. Whatever it has started ends when it does. */
export function spawnGuarded(label: string, command: string[], { stdio, ...options }: GuardedOptions): ChildProcess {
  const child = spawn("/bin/sh", ["-c", GUARDED, label, ...command], {
    ...options,
    detached: true,
    stdio: [...stdio, "pipe"],
  });
  child.on("exit", () => child.stdio[LIFELINE_FD]?.destroy());
  return child;
}
