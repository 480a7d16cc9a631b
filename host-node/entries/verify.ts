export * from "../../host-shared/verify/api.ts";
export { type HistoryInput, openHistory, verify } from "../history/open-history.ts";
