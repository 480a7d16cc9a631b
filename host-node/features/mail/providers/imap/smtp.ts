import { Readable } from "node:stream";
import MailComposer from "nodemailer/lib/mail-composer";
import SMTPConnection from "nodemailer/lib/smtp-connection";
import type { Delivery, OutgoingMessage } from "../contract/outbox.ts";
import type { MailAccount } from "./account.ts";
import { problemWith } from "./problems.ts";
import type { MailServer } from "./server-address.ts";

const CONNECT_MS = 20_000;
const SILENCE_MS = 120_000;

export function compose({ address, fromName = "" }: MailAccount, message: OutgoingMessage): Promise<Buffer> {
  const { messageId, to, subject, text, time } = message;
  const references = message.references.map((id) => `<${id}>`);
  return new MailComposer({
    from: { address, name: fromName },
    to: { address: to.address, name: to.name ?? "" },
    messageId: `<${messageId}>`,
    inReplyTo: references.at(-1),
    references,
    subject,
    text: text.replace(/\r\n?|\n/g, "\r\n"),
    date: new Date(time),
    // RFC 3834: so that another program does not answer this one.
    headers: { "Auto-Submitted": "auto-replied" },
  })
    .compile()
    .build();
}

/** Logs in, and sends nothing. */
export function checkSmtp(account: MailAccount, server: MailServer): Promise<void> {
  return inSession(account, server, (_, done) => done(null, undefined));
}

/**
 * By RFC 5321 section 4.2.5, a message has surely not arrived if its data never left or was refused. If the data
 * left and no verdict came, it may have.
 */
export async function submit(account: MailAccount, server: MailServer, to: string, mime: Buffer): Promise<Delivery> {
  let hasLeft = false;
  // The library begins to read this once the server has answered DATA.
  const data = new Readable({
    read() {
      hasLeft = true;
      this.push(mime);
      this.push(null);
    },
  });
  try {
    const { response } = await inSession<{ response: string }>(account, server, (connection, done) =>
      connection.send({ from: account.address, to: [to], size: mime.length }, data, done as never),
    );
    return { status: "completed", proof: `SMTP ${response}` };
  } catch (error) {
    const { command, responseCode } = Object(error);
    const isRefused = command === "DATA" && responseCode >= 400 && responseCode < 600;
    return { status: hasLeft && !isRefused ? "unknown" : "failed", reason: problemWith("smtp", server, error) };
  }
}

function inSession<Value>(
  { login, tls }: MailAccount,
  { host, port, security }: MailServer,
  work: (connection: SMTPConnection, done: (error: Error | null, value: Value) => void) => void,
): Promise<Value> {
  const connection = new SMTPConnection({
    host,
    port,
    secure: security === "tls",
    requireTLS: security === "starttls",
    ignoreTLS: security === "none",
    tls,
    connectionTimeout: CONNECT_MS,
    socketTimeout: SILENCE_MS,
  });
  return new Promise((resolve, reject) => {
    const fail = (error: Error): void => {
      reject(error);
      connection.close();
    };
    const begin = (): void =>
      work(connection, (error, value) => {
        if (error) return fail(error);
        resolve(value);
        connection.quit();
      });
    // A pending send hears its own error just after `end`.
    connection.on("error", fail).on("end", () => setImmediate(reject, new Error("The server hung up")));
    connection.connect((error) => {
      if (error) fail(error);
      else if (connection.allowsAuth) connection.login({ ...login }, (refusal) => (refusal ? fail(refusal) : begin()));
      else begin();
    });
  });
}
