// The web engine's version, which every observation records. Only the same version can derive it again.

/** Raise it when any answer changes after a release. tests/formats/golden.test.ts holds the answers of this one. */
export const ENGINE_VERSION = 2;

/** The release that has each version. That of 0.1.0 was a hash of its code. */
export const ENGINE_RELEASES: ReadonlyMap<number, string> = new Map([
  [8772175319777, "0.1.0"],
  [2, "0.2.0"],
]);
