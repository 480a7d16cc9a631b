/**
 * Stands in for tldts in browser bundles, where its Public Suffix List would be 50 kB that decides nothing: a page
 * neither receives cookies nor sends them. The last two labels can only make more hosts look like one site, so a
 * request that needs an imported cookie is still refused.
 */
export function getDomain(host: string): string {
  return host.split(".").slice(-2).join(".");
}
