export type { Attachment, Party } from "../evidence/message.ts";
export type {
  Capability,
  Health,
  MimeMessage,
  Page,
  PlainMessage,
  Provider,
  ProviderAccount,
  ProviderManifest,
  Setup,
} from "../providers/contract.ts";
export type { Delivery, OutgoingMessage } from "../providers/outbox.ts";
export { type ContractTest, contractSuite, type Subject } from "../providers/suite.ts";
