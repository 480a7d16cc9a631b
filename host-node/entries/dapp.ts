export type * from "../../host-shared/dapp.ts";
