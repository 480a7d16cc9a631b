export * from "../../host-shared/vault/api.ts";
export { importVault } from "../app/library/import.ts";
export { exportBlob, openVault, type VaultOptions } from "../app/library/open-vault.ts";
export { signerFromKey } from "../ports/signer.ts";
export { type FormIntent, type RenderOptions, render } from "../ui/widgets/render.ts";
export * from "./verify.ts";
