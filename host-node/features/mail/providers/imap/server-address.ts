import { domainToASCII } from "node:url";

export type MailServer = { host: string; port: number; security: "tls" | "starttls" | "none" };

const PORTS = { imap: { tls: 993, starttls: [143] }, smtp: { tls: 465, starttls: [587, 25, 2525] } };
const ADDRESS = /^(?:([a-z]+):\/\/)?(?:\[([\da-f:.]+)\]|([^\s:/@[\]?#]+))(?::(\d{1,5}))?\/?$/;
const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|::1)$/;

/** Reads `HOST[:PORT]`, `imaps://…` or `imap://…`, and the same for SMTP. Its errors never repeat what was typed. */
export function serverOf(typed: string, kind: keyof typeof PORTS, plaintext: boolean): MailServer {
  const [, scheme, literal, name = "", digits] = ADDRESS.exec(typed.trim().toLowerCase()) ?? [];
  const { tls, starttls } = PORTS[kind];
  const host = literal ?? domainToASCII(name);
  const isUpgraded = scheme ? scheme === kind : plaintext || starttls.includes(Number(digits));
  const port = Number(digits ?? (isUpgraded ? starttls[0] : tls));
  if (!host || ![undefined, kind, `${kind}s`].includes(scheme) || !(port >= 1 && port <= 65535)) {
    throw new Error(`must be HOST, HOST:PORT, ${kind}s://HOST:PORT for TLS, or ${kind}://HOST:PORT for STARTTLS`);
  }
  if (!isUpgraded || !plaintext) return { host, port, security: isUpgraded ? "starttls" : "tls" };
  if (!LOOPBACK.test(host))
    throw new Error("must be on this machine for --plaintext, or the password would be exposed");
  return { host, port, security: "none" };
}
