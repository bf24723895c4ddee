// Which files are taken from the paths that a user names, and what they are called.
import { createHash } from "node:crypto";
import { readdir, realpath, stat } from "node:fs/promises";
import { basename, join, posix, resolve, sep } from "node:path";
import { getSystemErrorMap } from "node:util";
import { inheritedRules, type Rules } from "./ignore.js";
import { inParallel } from "./parallel.js";
import { bytes, toRaw, toText } from "./raw-path.js";
import { readParts } from "./read.js";

/** A file with either a digest or the reason why it cannot be sent. Its path is raw. */
export interface File {
  name: string;
  path: string;
  size: number;
  digest: string;
  unread: string;
}

/** Lists and hashes the files at the paths, sorted by name. */
export async function collect(
  paths: readonly string[],
  maxBytes: number,
  maxFiles: number,
  signal?: AbortSignal,
): Promise<File[]> {
  if (paths.length === 0) return [];
  const walker = new Walker(maxFiles, signal);
  for (const { path, name, isFolder } of await roots(paths)) {
    if (isFolder) await walker.walk(path, name, await inheritedRules(path));
    else walker.add(path, name);
  }
  // Only a link to a file that was taken is taken, so that none brings in what the walk left out.
  for (const { path, name } of walker.links) {
    if (walker.files.has(await realpath(bytes(path), "latin1").catch(() => ""))) walker.add(path, name);
  }

  const sorted = [...walker.files.values()].map((file) => ({ file, key: toRaw(file.name) }));
  const files = sorted.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ file }) => file);
  if (!files[0]) {
    throw new Error(
      `no files to read in ${paths.join(", ")}: hidden files, links that lead outside and what .gitignore ` +
        "excludes are skipped; name a file directly to take it all the same",
    );
  }
  await inParallel(files, async (file) => {
    signal?.throwIfAborted();
    file.unread ||= await inspect(file, maxBytes).catch(reason);
  });
  if (files.every((file) => file.unread)) {
    throw new Error(`nothing in ${paths.join(", ")} can be read: ${files[0].name}: ${files[0].unread}`);
  }
  return files;
}

/** Resolves paths, drops repeats and gives each the shortest name that no other has. */
async function roots(paths: readonly string[]): Promise<{ path: string; name: string; isFolder: boolean }[]> {
  const found = new Map<string, { endings: string[]; isFolder: boolean }>();
  const uses = new Map<string, number>();
  for (const path of paths) {
    const info = await stat(path).catch((cause: NodeJS.ErrnoException) => {
      if (cause.code !== "ENOENT") throw cause;
      throw new Error(`there is no file or folder "${path}"; check the spelling and the current folder`, { cause });
    });
    // A link to a pipe, such as /dev/stdin, exists and yet resolves to no path.
    const real = await realpath(path, "latin1").catch(() => toRaw(resolve(path)));
    if (found.has(real)) continue;
    const parts = toRaw(resolve(path)).split(sep).slice(1);
    const endings = parts.map((_, i) => parts.slice(-1 - i).join("/"));
    for (const ending of endings) uses.set(ending, (uses.get(ending) ?? 0) + 1);
    found.set(real, { endings, isFolder: info.isDirectory() });
  }
  return [...found].map(([path, { endings, isFolder }]) => {
    const name = endings.find((ending) => uses.get(ending) === 1) ?? endings.at(-1) ?? "";
    return { path, name: found.size === 1 && isFolder ? "" : name, isFolder };
  });
}

class Walker {
  readonly files = new Map<string, File>();
  readonly links: { path: string; name: string }[] = [];
  readonly #names = new Set<string>();

  constructor(
    private readonly maxFiles: number,
    private readonly signal?: AbortSignal,
  ) {}

  async walk(folder: string, name: string, rules: Rules): Promise<void> {
    this.signal?.throwIfAborted();
    let entries;
    try {
      entries = await readdir(bytes(folder), { withFileTypes: true, encoding: "latin1" });
      rules = await rules.within(folder);
    } catch (error) {
      return this.add(folder, name || basename(folder), reason(error as Error));
    }
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      const shown = posix.join(name, entry.name);
      // Office keeps a hidden "~$NAME" beside each file that it has open.
      if (/^(\.|~\$)/.test(entry.name) || rules.exclude(path, entry.isDirectory())) continue;
      if (entry.isDirectory()) await this.walk(path, shown, rules);
      else if (entry.isSymbolicLink()) this.links.push({ path, name: shown });
      else this.add(path, shown);
    }
  }

  add(path: string, rawName: string, unread = ""): void {
    if (this.files.has(path)) return;
    if (this.files.size >= this.maxFiles) {
      throw new Error(
        `more than ${this.maxFiles} files, which is the limit for one run; ` +
          "name smaller folders, or exclude some with a .gitignore",
      );
    }
    const wanted = toText(rawName).replace(/[\\\p{Cc}\p{Zl}\p{Zp}]/gu, "_");
    let name = wanted;
    for (let n = 2; this.#names.has(name); n++) name = wanted.replace(/(\.[^./]*)?$/, ` (${n})$1`);
    this.#names.add(name);
    this.files.set(path, { name, path, size: 0, digest: "", unread });
  }
}

/** Sets the file's size and digest, or says why it cannot be sent. */
async function inspect(file: File, maxBytes: number): Promise<string> {
  const info = await stat(bytes(file.path));
  if (!info.isFile()) return "it is a pipe, socket or device; save its content to a file";
  if (info.size > maxBytes) {
    const [size, limit] = [info.size, maxBytes].map((n) => n.toLocaleString("en"));
    return `at ${size} bytes it is over the limit of ${limit} for one document; split it`;
  }
  const hash = createHash("sha256");
  for await (const part of readParts(file.path)) hash.update(part);
  file.size = info.size;
  file.digest = hash.digest("hex");
  return "";
}

/** Keeps this machine's paths out of a reason, which reaches the report. */
function reason(error: NodeJS.ErrnoException): string {
  const cause = getSystemErrorMap().get(error.errno ?? 0)?.[1];
  return cause ? `cannot open ${basename(error.path ?? "it")}: ${cause}` : error.message;
}
