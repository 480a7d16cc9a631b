// The package's index also loads fetch, WebSocket, caches and mocks, which take longer than the first request.
declare module "undici/lib/dispatcher/agent.js" {
  export { Agent as default } from "undici";
}
