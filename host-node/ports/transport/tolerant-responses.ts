// Browsers read responses that undici's parser refuses, and it has no lenient mode. Node's own, in its lenient mode,
// still refuses a repeated length. So each response's lines are respelled in strict form before undici sees them.

import { subscribe } from "node:diagnostics_channel";
import type { Socket } from "node:net";
import { HEADER_NAME } from "../../../host-shared/net/http/headers.ts";
import { MAX_HEADER_BYTES } from "./exchange.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what a strict parser refuses
const CONTROLS = /[\x01-\x08\x0a-\x1f\x7f]/g;
const STATUS_LINE = /^(HTTP\/1\.[01]) +(\d{3})(?!\d)/i;

const respellers = new WeakMap<Socket, Respeller>();

// Requests are never pipelined, so the next byte to arrive opens this request's response.
subscribe("undici:client:sendHeaders", (message) => respellers.get((message as { socket: Socket }).socket)?.restart());

/** Makes a socket deliver its responses in strict form. What a browser refuses is passed on, and is refused too. */
export function tolerant(socket: Socket): Socket {
  const respeller = new Respeller();
  const push = socket.push.bind(socket);
  respellers.set(socket, respeller);
  socket.push = (chunk: Buffer | null): boolean => {
    if (chunk === null) return push(null);
    const strict = respeller.take(chunk);
    return strict.length === 0 || push(strict);
  };
  return socket;
}

class Respeller {
  #expected: "head" | "chunk" | "trailer" | "anything" = "anything";
  #head: string[] = [];
  #line = "";
  /** The bytes held back, in `head` and `line`. */
  #held = 0;
  /** How much of a chunk's data is still to come. */
  #remaining = 0;

  restart(): void {
    this.#expected = "head";
    this.#head = [];
    this.#line = "";
    this.#held = this.#remaining = 0;
  }

  take(bytes: Buffer): Buffer {
    const out: Buffer[] = [];
    for (let at = 0, end = 0; at < bytes.length; at = end) {
      if (this.#expected === "anything" || this.#remaining > 0) {
        end = this.#remaining > 0 ? Math.min(bytes.length, at + this.#remaining) : bytes.length;
        this.#remaining = Math.max(0, this.#remaining - (end - at));
        out.push(bytes.subarray(at, end));
        continue;
      }
      end = bytes.indexOf(0x0a, at) + 1 || bytes.length;
      this.#line += bytes.toString("latin1", at, end);
      this.#held += end - at;
      const text = this.#respell(bytes[end - 1] === 0x0a);
      if (text) out.push(Buffer.from(text, "latin1"));
    }
    return out.length === 1 ? (out[0] as Buffer) : Buffer.concat(out);
  }

  #respell(isWholeLine: boolean): string {
    if (this.#held > MAX_HEADER_BYTES) return this.#giveUp();
    const isOpening = this.#expected === "head" && this.#head.length === 0;
    if (isOpening && !"HTTP/".startsWith(this.#line.slice(0, 5).trimEnd().toUpperCase())) return this.#giveUp();
    if (!isWholeLine) return "";
    const line = this.#line.replace(/\r?\n$/, "");
    if (isOpening && line !== "" && !STATUS_LINE.test(line)) return this.#giveUp();
    this.#line = "";
    if (this.#expected === "head") {
      if (line === "") return isOpening ? "" : this.#endHead();
      this.#head.push(line);
      return "";
    }
    this.#held = 0;
    if (this.#expected === "chunk" && line !== "") {
      this.#remaining = Number.parseInt(line, 16);
      if (!(this.#remaining > 0)) this.#expected = "trailer";
    } else if (this.#expected === "trailer" && line === "") this.#expected = "anything";
    return `${line.trimEnd()}\r\n`;
  }

  #giveUp(): string {
    this.#expected = "anything";
    return [...this.#head, this.#line].join("\r\n");
  }

  #endHead(): string {
    const [statusLine = "", ...lines] = this.#head;
    const [, version = "", status = ""] = STATUS_LINE.exec(statusLine) ?? [];
    if (lines.some((line) => line.includes("\0"))) return `${this.#giveUp()}\r\n`;
    this.restart();
    if (status.startsWith("1") && status !== "101") return "";
    const fields = fieldsOf(lines);
    const isChunked = fields.some(([name, value]) => name === "transfer-encoding" && /chunked$/i.test(value));
    this.#expected = isChunked ? "chunk" : "anything";
    const strict = withOneLength(fields, isChunked).map(([name, value]) => `${name}: ${value}\r\n`);
    return `${version.toUpperCase()} ${status} \r\n${strict.join("")}\r\n`;
  }
}

type Field = [name: string, value: string];

/** Unfolds lines, and drops those with no valid name, and cookies with a control byte. */
function fieldsOf(lines: string[]): Field[] {
  const unfolded = lines.join("\n").replace(/\n[ \t]+/g, " ");
  return unfolded.split("\n").flatMap((line): Field[] => {
    const colon = line.indexOf(":");
    const name = line.slice(0, Math.max(colon, 0)).trimEnd().toLowerCase();
    const written = line.slice(colon + 1);
    const value = written.replace(CONTROLS, " ");
    if (!HEADER_NAME.test(name) || (name === "set-cookie" && value !== written)) return [];
    return [[name, name === "transfer-encoding" ? value.trim() : value]];
  });
}

/** Lengths that differ become a line that the parser refuses. After a doubtful length the connection is not used again. */
function withOneLength(fields: Field[], isChunked: boolean): Field[] {
  const written = fields.filter(([name]) => name === "content-length");
  const lengths = written.flatMap(([, value]) => value.split(",").map((each) => each.trim()));
  const [length] = lengths;
  if (length === undefined) return fields;
  if (!isChunked && new Set(lengths).size > 1) return [["lengths differ", ""]];
  const isUsable = !isChunked && /^\d+$/.test(length);
  if (isUsable && lengths.length === 1) return fields;
  const rest = fields.filter(([name]) => name !== "content-length" && name !== "connection");
  return [...rest, ...(isUsable ? [["content-length", length] as Field] : []), ["connection", "close"]];
}
