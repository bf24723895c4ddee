import { open } from "node:fs/promises";
import { bytes } from "./raw-path.js";

/** The most that one call carries. */
export const partBytes = 4 << 20;

/** Yields a file as it is now, in parts of which only the last is short, or empty. The path is raw. */
export async function* readParts(path: string): AsyncGenerator<Buffer, void> {
  const file = await open(bytes(path));
  try {
    let { size } = await file.stat();
    for (let part; !part || part.length === partBytes; size -= part.length) {
      part = Buffer.allocUnsafe(Math.min(size, partBytes));
      // One read can give less than was asked for, and nothing if the file has shrunk.
      for (let filled = 0; filled < part.length;) {
        const { bytesRead } = await file.read(part, filled, part.length - filled, null);
        filled += bytesRead;
        if (bytesRead === 0) part = part.subarray(0, filled);
      }
      yield part;
    }
  } finally {
    await file.close();
  }
}
