export * from "../../host-shared/verify/api.ts";
export { type HistoryInput, openHistory, verify } from "../open-history.ts";
