import { decodeWords, type Header } from "postal-mime";

export type Direction = "in" | "out";

const names = (list: string): Set<string> => new Set(list.split(/,\s+/));

/** As Gmail, Outlook, Thunderbird and Apple Mail name them. */
const SENT = names(`sent, sent mail, sent-mail, sent items, sent messages, gesendet, gesendete elemente,
  gesendete objekte, envoyés, éléments envoyés, messages envoyés, enviados, enviadas, elementos enviados, itens enviados,
  inviata, inviati, posta inviata, verzonden, verzonden items, skickat, sendt, lähetetyt, wysłane, odeslané, отправленные,
  送信済み, 送信済みメール, 已发送, 已发邮件, 寄件備份, 보낸편지함`);
const INBOX = names(`inbox, posteingang, boîte de réception, recibidos, bandeja de entrada, caixa de entrada,
  posta in arrivo, postvak in, inkorg, odebrane, входящие, 受信トレイ, 收件箱, 받은편지함`);

/** What a folder's or a label's name says of the messages in it. */
export function directionOfFolder(name: string): Direction | undefined {
  const folded = name.normalize().trim().toLowerCase();
  return SENT.has(folded) ? "out" : INBOX.has(folded) ? "in" : undefined;
}

/** Google Takeout writes its labels on top. Any below a `Received` came from the sender, and are not believed. */
export function directionOfLabels(headers: Header[]): Direction | undefined {
  const first = headers.find(({ key }) => key === "x-gmail-labels" || key === "received");
  if (first?.key !== "x-gmail-labels") return undefined;
  const directions = (decodeWords(first.value).match(/"[^"]*"|[^,]+/g) ?? []).map(directionOfFolder);
  return directions.includes("out") ? "out" : directions.find(Boolean);
}
