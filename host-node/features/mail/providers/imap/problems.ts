import type { MailServer } from "./server-address.ts";

const REMEDIES: [RegExp, string][] = [
  [/self.signed|unable to (verify|get)/i, "If a private authority signed it, give that with --ca"],
  [
    /wrong version number|packet length too long/i,
    "That port does not begin with TLS. For STARTTLS, write SCHEME://HOST:PORT",
  ],
  [/greeting/i, "If that port begins with TLS, write SCHEMEs://HOST:PORT"],
  [/STARTTLS/, "The password is never sent unencrypted, except to this machine with --plaintext"],
];

/** What went wrong with a server, in its own words where it gave any, and what to do. */
export function problemWith(kind: "imap" | "smtp", { host, port }: MailServer, error: unknown): string {
  const { message, reason, responseText, code, authenticationFailed } = Object(error);
  const said = String(responseText || (code?.startsWith?.("ERR_SSL") && reason) || message || code).replace(
    /\.?\s*$/,
    "",
  );
  const remedy =
    authenticationFailed || code === "EAUTH"
      ? "Check --user and the password. Many services want an app password"
      : REMEDIES.find(([sign]) => sign.test(said))?.[1].replace("SCHEME", kind);
  return `${kind.toUpperCase()} at ${host}:${port} failed: ${said}.${remedy ? ` ${remedy}.` : ""}`;
}
