// Seeded mail for tests and benchmarks. Message N is the same whatever else is made, so any range can be made alone.

import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";

export const OWNER = "owner@example.org";
const THREAD_LENGTH = 4;
const CORRESPONDENTS = 2000;
const VOCABULARY = 30_000;
const SYLLABLES = [..."bdfgklmnprstvz"].flatMap((consonant) => [..."aeiou"].map((vowel) => consonant + vowel));

/** The word of that rank. Rank 1 is the commonest, and use falls off as in real text. */
export function word(rank: number): string {
  const syllable = SYLLABLES[rank % SYLLABLES.length] as string;
  return rank < SYLLABLES.length ? syllable : syllable + word(Math.floor(rank / SYLLABLES.length));
}

const WORDS = Array.from({ length: VOCABULARY }, (_, rank) => word(rank));

function randomFrom(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d);
    return (Math.imul(mixed ^ (mixed >>> 12), 0x297a2d39) >>> 0) / 2 ** 32;
  };
}

const words = (count: number, random: () => number): string =>
  Array.from({ length: count }, () => WORDS[Math.floor(VOCABULARY ** random())]).join(" ");

const dateOf = (index: number): Date => new Date(Date.UTC(2020, 0) + index * 60_000);

function bodyOf(index: number, random: () => number): string {
  const lines = Array.from({ length: 3 + Math.floor(random() * 20) }, () => words(11, random));
  lines.push(`Reference ref${index}.`);
  const plain = `Content-Type: text/plain; charset=utf-8\n\n${lines.join("\n")}\n`;
  const html = `Content-Type: text/html; charset=utf-8\n\n${lines.map((line) => `<p>${line}</p>\n`).join("")}`;
  const multipart = (kind: string, ...parts: string[]): string =>
    `Content-Type: multipart/${kind}; boundary=part\n\n${parts.map((part) => `--part\n${part}`).join("")}--part--\n`;
  const kind = random();
  if (kind < 0.7) return plain;
  if (kind < 0.9) return multipart("alternative", plain, html);
  if (kind < 0.97) return html;
  const file = Buffer.from(words(600, random)).toString("base64").replace(/.{76}/g, "$&\n");
  const disposition = `Content-Disposition: attachment; filename=file${index}.bin`;
  const headers = `Content-Type: application/octet-stream\n${disposition}\nContent-Transfer-Encoding: base64`;
  return multipart("mixed", plain, `${headers}\n\n${file}\n`);
}

/** In threads of four between the owner and `contactN@example.net`. Only message N holds the word `refN`. */
export function syntheticMessage(index: number): string {
  const place = index % THREAD_LENGTH;
  const ofThread = randomFrom(-1 - (index - place));
  const number = Math.floor(CORRESPONDENTS ** ofThread());
  const parties = [`Contact ${number} <contact${number}@example.net>`, `Owner <${OWNER}>`];
  const isSent = place % 2 === 1;
  const [from, to] = isSent ? parties.reverse() : parties;
  const earlier = Array.from({ length: place }, (_, at) => `<${index - place + at}@example.net>`);
  return [
    `X-Gmail-Labels: ${isSent ? "Sent" : "Inbox"}`,
    `From: ${from}`,
    `To: ${to}`,
    `Subject: ${place > 0 ? "Re: " : ""}${words(5, ofThread)}`,
    `Date: ${dateOf(index).toUTCString()}`,
    `Message-ID: <${index}@example.net>`,
    ...(place > 0 ? [`In-Reply-To: ${earlier.at(-1)}`, `References: ${earlier.join(" ")}`] : []),
    "MIME-Version: 1.0",
    bodyOf(index, randomFrom(index)),
  ].join("\n");
}

/** A message as an mboxrd file holds it. */
export const inMbox = (message: string): string =>
  `From MAILER-DAEMON Wed Jan  1 00:00:00 2020\n${message.replace(/^>*From /gm, ">$&")}\n`;

export async function writeSyntheticMbox(path: string, count: number): Promise<void> {
  await pipeline(function* () {
    for (let index = 0; index < count; index++) yield inMbox(syntheticMessage(index));
  }, createWriteStream(path));
}
