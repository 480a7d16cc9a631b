export type * from "../../host-shared/runtime/dapps/dapp.ts";
