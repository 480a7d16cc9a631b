import { userInfo } from "node:os";

/** Who runs this command, by a name that no variable can change. A container's user may have only a number. */
export function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`;
  }
}
