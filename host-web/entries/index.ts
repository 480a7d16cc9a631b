export * from "../../host-shared/api.ts";
export { importVault } from "../import.ts";
export { exportBlob, openVault, type VaultOptions } from "../open-vault.ts";
export { signerFromKey } from "../signer.ts";
export { type FormIntent, type RenderOptions, render } from "../widgets/render.ts";
export * from "./verify.ts";
