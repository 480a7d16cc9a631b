export { nameFromLabel } from "../../base/values/label.ts";
export * from "./contract.ts";
export { loadPageCore, type PageCore, type Weights } from "./core.ts";
export { estimator } from "./estimator.ts";
export { foldText } from "./find.ts";
export { Structure, scopeEnd } from "./layout.ts";
export { Observer, type ObserverOptions } from "./observer.ts";
