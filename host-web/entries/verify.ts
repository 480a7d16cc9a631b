export { describeStep, timeline } from "../../host-shared/features/audit.ts";
export * from "../../host-shared/proof/verify/api.ts";
export { type HistoryInput, openHistory, verify } from "../app/library/open-history.ts";
