/** A message as it lies in a file, or the reason why it could not be taken from there. */
export type FoundMessage = {
  /** Its place in its file, if that holds several. */
  place?: string;
  /** How many of the file's bytes lie before the next one. */
  end: number;
} & ({ bytes: Buffer; arrived?: number } | { problem: string });
