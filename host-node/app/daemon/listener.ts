import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { vaultLayout } from "../../ports/folder/layout.ts";
import { SpareRoom } from "../../ports/folder/spare-room.ts";
import { type Address, daemonFiles, readAddress } from "../../toolkit/client/address.ts";

/** A socket's whole path must fit in about 100 bytes. */
const MAX_TEMP_PATH = 60;

export type Listener = {
  address: Address;
  /** False once the vault's folder or the socket has gone, so that no client can find it. */
  isReachable(): boolean;
  close(): void;
};

/** Listens in a new folder that is this user's alone, and says so in the vault. The caller holds the daemon's lock. */
export async function listen(
  vault: string,
  onConnection: (socket: Socket, address: Address) => void,
): Promise<Listener> {
  const left = readAddress(vault);
  if (left) removeSocket(left.socket);

  const parent = Buffer.byteLength(tmpdir()) <= MAX_TEMP_PATH && existsSync(tmpdir()) ? tmpdir() : "/tmp";
  const socket = join(mkdtempSync(join(parent, "counterfoil-")), "socket");
  const secret = (): string => randomBytes(24).toString("hex");
  const credentials = { operator: secret(), standard: secret(), operations: secret(), admin: secret() };
  const address = { vault, socket, pid: process.pid, credentials };
  const server = createServer((client) => onConnection(client, address)).listen(socket);
  await once(server, "listening");
  chmodSync(socket, 0o600);

  const file = daemonFiles(vault).address;
  await new SpareRoom(vaultLayout(vault)).spendOn(() => {
    writeFileSync(`${file}.new`, JSON.stringify(address), { mode: 0o600 });
    renameSync(`${file}.new`, file);
  });

  const isNamed = (): boolean => readAddress(vault)?.socket === socket;
  return {
    address,
    isReachable: () => isNamed() && existsSync(socket),
    close() {
      // A new vault at the same path may have a daemon of its own by now.
      if (isNamed()) rmSync(file, { force: true });
      server.close();
      removeSocket(socket);
    },
  };
}

function removeSocket(socket: string): void {
  rmSync(socket, { force: true });
  if (existsSync(dirname(socket))) rmdirSync(dirname(socket));
}
