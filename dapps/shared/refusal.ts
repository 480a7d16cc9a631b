import type { CodedError, JsonObject } from "counterfoil/dapp";

/** An error that the caller gets with its code under the dApp's id, such as `wallet.insufficient_funds`. */
export function refusal(code: string, message: string, data: JsonObject = {}): CodedError {
  return Object.assign(new Error(message), { code, data });
}
