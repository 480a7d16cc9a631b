import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { ImapFlow } from "imapflow";
import { SMTPServer } from "smtp-server";
import { accepts, freePort } from "./real-app.ts";

export const MAIL_PASSWORD = 'pä55 "word" \\of{3}';

/** Dovecot on loopback, for any user. Its certificate names localhost alone. `port` has STARTTLS, and `tlsPort` TLS. */
export async function startDovecot(moreConfig = "") {
  const dir = mkdtempSync(join(tmpdir(), "counterfoil-dovecot-"));
  const [key, ca] = [join(dir, "key.pem"), join(dir, "cert.pem")];
  const flags = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=DNS:localhost";
  execFileSync("openssl", [...flags.split(" "), "-keyout", key, "-out", ca], { stdio: "ignore" });
  // Dovecot will not serve mail as root.
  const id = (flag: string) =>
    execFileSync("id", process.getuid!() === 0 ? [flag, "nobody"] : [flag], { encoding: "utf8" }).trim();
  const [uid, gid, user, group] = [Number(id("-u")), Number(id("-g")), id("-un"), id("-gn")];
  for (const path of [dir, key]) chownSync(path, uid, gid);
  chmodSync(dir, 0o755);

  const [port, tlsPort] = [await freePort(), await freePort()];
  writeFileSync(join(dir, "password"), `*:{PLAIN}${MAIL_PASSWORD}`);
  const config = `base_dir = ${dir}/run
    state_dir = ${dir}/state
    log_path = ${dir}/log
    protocols = imap
    listen = 127.0.0.1
    ssl_cert = <${ca}
    ssl_key = <${key}
    default_internal_user = ${user}
    default_internal_group = ${group}
    default_login_user = ${user}
    first_valid_uid = 1
    auth_failure_delay = 0
    ${moreConfig}
    mail_fsync = never
    mail_location = maildir:~/Maildir
    passdb {
      driver = passwd-file
      args = username_format=* ${dir}/password
    }
    userdb {
      driver = static
      args = uid=${user} gid=${group} home=${dir}/home/%u
    }
    service anvil {
      chroot =
      unix_listener anvil-auth-penalty {
        mode = 0
      }
    }
    service imap-login {
      chroot =
      inet_listener imap {
        port = ${port}
      }
      inet_listener imaps {
        port = ${tlsPort}
      }
    }\n`;
  writeFileSync(join(dir, "dovecot.conf"), config);
  const child = spawn("/usr/sbin/dovecot", ["-F", "-c", join(dir, "dovecot.conf")], { stdio: "inherit", uid, gid });
  const exited = once(child, "exit");
  while (!(await accepts(port))) {
    if (child.exitCode !== null) throw new Error("Dovecot did not start. .ci/run lists the packages that it needs.");
    await sleep(50);
  }
  return {
    port,
    tlsPort,
    ca,
    tls: { key: readFileSync(key), cert: readFileSync(ca) },
    maildir: (address: string) => join(dir, "home", address, "Maildir"),
    hangUpOn: (user: string) => execFileSync("doveadm", ["-c", join(dir, "dovecot.conf"), "kick", user]),
    /** Does something as another mail client of that user. */
    async as<Value>(user: string, work: (client: ImapFlow) => Promise<Value>) {
      const auth = { user, pass: MAIL_PASSWORD };
      const client = new ImapFlow({ host: "127.0.0.1", port, doSTARTTLS: false, auth, logger: false });
      await client.connect();
      return work(client).finally(() => client.logout());
    },
    async stop() {
      child.kill();
      await exited;
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** The smtp-server package on loopback. Options are its own, and replace these. */
export async function startSmtp(options: object) {
  const received: { to: string[]; secure: boolean; mime: Buffer }[] = [];
  const logins: string[] = [];
  const server = new SMTPServer({
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth({ username, password }, _, done) {
      logins.push(username);
      done(password === MAIL_PASSWORD ? null : new Error(`${password} is wrong`), { user: username });
    },
    async onData(stream, { envelope, secure }, done) {
      received.push({ to: envelope.rcptTo.map(({ address }) => address), secure, mime: await buffer(stream) });
      done(null, "queued as 7");
    },
    ...options,
  });
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.server.address() as AddressInfo;
  return { port, server, received, logins, stop: () => new Promise((resolve) => server.close(resolve)) };
}
