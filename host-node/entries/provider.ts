export type { Attachment, Party } from "../features/mail/evidence/records/message.ts";
export type { Delivery, OutgoingMessage } from "../features/mail/providers/contract/outbox.ts";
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
} from "../features/mail/providers/contract/provider.ts";
export { type ContractTest, contractSuite, type Subject } from "../features/mail/providers/suite.ts";
