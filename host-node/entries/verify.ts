export * from "../../host-shared/proof/verify/api.ts";
export { type HistoryInput, openHistory, verify } from "../ports/history/open-history.ts";
