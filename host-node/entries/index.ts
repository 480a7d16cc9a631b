export * from "../../host-shared/api.ts";
export { loadDApp } from "../dapps/load.ts";
export { importVault } from "../history/import.ts";
export { openVault, type VaultOptions } from "../open-vault.ts";
export { signerFromKey } from "../signer.ts";
export { type Repair, repairVault } from "../store/repair.ts";
export * from "./verify.ts";
