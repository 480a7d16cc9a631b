import ipaddr from "ipaddr.js";

/** A URL's host without brackets or a final dot. The URL parser has already rewritten `0x7f.1` and its kind. */
export const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$|\.$/g, "");

export const portOf = ({ port, protocol }: URL): number => Number(port || (protocol === "https:" ? 443 : 80));

/** The addresses that a host has whatever a resolver says: its own, or loopback for `localhost` (RFC 6761). */
export function fixedAddresses(host: string): string[] | undefined {
  if (host === "localhost" || host.endsWith(".localhost")) return ["127.0.0.1", "::1"];
  return host.includes(":") || /^[\d.]+$/.test(host) ? [host] : undefined;
}

/** Only ordinary unicast is public. Every special range is not, and neither is what cannot be parsed. */
export const isPublic = (address: string): boolean => rangeOf(address) === "unicast";

export const isThisMachine = (address: string): boolean => ["loopback", "unspecified"].includes(rangeOf(address));

function rangeOf(text: string): string {
  if (!ipaddr.isValid(text)) return "invalid";
  const address = ipaddr.process(text);
  const range = address.range();
  if (address.kind() === "ipv4") return range;
  const bytes = address.toByteArray();
  // NAT64 and 6to4 addresses lead to the IPv4 address that they hold.
  if (address.match(ipaddr.parse("64:ff9b::"), 96)) return ipaddr.fromByteArray(bytes.slice(12)).range();
  if (range === "6to4") return ipaddr.fromByteArray(bytes.slice(2, 6)).range();
  return range === "unicast" && !address.match(ipaddr.parse("2000::"), 3) ? "reserved" : range;
}
