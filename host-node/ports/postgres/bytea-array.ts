const BYTEA_OID = 17;

/** A bytea[] in PostgreSQL's binary format. pg sends a Buffer as it is, where it would spell an array out in hex. */
export function byteaArray(elements: Uint8Array[]): Buffer {
  // One dimension, no nulls, the element type, the length and the first index.
  const header = [1, 0, BYTEA_OID, elements.length, 1];
  const array = Buffer.allocUnsafe(elements.reduce((size, { length }) => size + 4 + length, 4 * header.length));
  let at = 0;
  for (const field of header) at = array.writeInt32BE(field, at);
  for (const element of elements) {
    at = array.writeInt32BE(element.length, at);
    array.set(element, at);
    at += element.length;
  }
  return array;
}
