/** Each holds those before it. */
export const PACKS = ["standard", "operations", "admin"] as const;
export type Pack = (typeof PACKS)[number];

export const packHolds = (pack: Pack, needed: Pack): boolean => PACKS.indexOf(pack) >= PACKS.indexOf(needed);
