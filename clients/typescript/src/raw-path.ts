// A file's name need not be UTF-8, so paths are held with one character for each byte, and so sort as bytes do.

export function toRaw(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** A raw path as the functions of node:fs take it. */
export function bytes(raw: string): Buffer {
  return Buffer.from(raw, "latin1");
}

/** A raw path as text, with an underscore for what is not UTF-8. */
export function toText(raw: string): string {
  return bytes(raw)
    .toString()
    .replace(/\ufffd+/g, "_");
}
