export * from "./contract.ts";
export { loadPageCore, type PageCore } from "./core.ts";
export { nameFromLabel } from "./label.ts";
export { Observer, type ObserverOptions } from "./observer.ts";
