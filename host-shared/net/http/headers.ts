export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** They describe one connection or one encoding of a body, so they mean nothing above the wire. */
const FRAMING = ["connection", "content-encoding", "content-length", "keep-alive", "trailer", "transfer-encoding"];
const CREDENTIAL = /^(?:set-)?cookie2?$|^(?:proxy-)?(?:authorization|authentication-info)$/;

export const isCredentialHeader = (name: string): boolean => CREDENTIAL.test(name);

/** Request headers that no caller may set. */
export const isWiresOwnHeader = (name: string): boolean =>
  FRAMING.includes(name) || /^(?:accept-encoding|cookie2?|expect|host|te|upgrade|proxy-.*)$/.test(name);

/** Response headers that are shown and sealed. */
export const isShownHeader = (name: string): boolean => !FRAMING.includes(name) && !isCredentialHeader(name);
