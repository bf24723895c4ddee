// What .gitignore files exclude. Paths are raw and absolute.
import { lstat, readFile } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { bytes, toText } from "./raw-path.js";

const maxBytes = 1 << 20;

/** The patterns in force in one folder, rewritten to start from the top one. */
export class Rules {
  constructor(
    private readonly top: string,
    private readonly patterns?: Ignore,
  ) {}

  exclude(path: string, isFolder: boolean): boolean {
    return this.patterns?.ignores(this.#fromTop(path) + (isFolder ? "/" : "")) ?? false;
  }

  /** Adds the folder's own .gitignore. Like Git, it takes none from a link. */
  async within(folder: string): Promise<Rules> {
    const file = bytes(join(folder, ".gitignore"));
    const info = await lstat(file).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
    if (!info?.isFile()) return this;
    if (info.size > maxBytes) throw new Error("the folder's .gitignore is over 1 MiB; shorten it");
    const base = this.#fromTop(folder).replace(/[\\*?[\]]/g, "\\$&");
    const own = lines(await readFile(file)).flatMap((line) => rebase(line, base));
    const patterns = ignore({ ignorecase: false }).add(this.patterns ?? []);
    return new Rules(this.top, patterns.add(own));
  }

  /** Starts with a name of its own, so that no pattern or path is empty or begins with a special character. */
  #fromTop(path: string): string {
    return toText(join("top", relative(this.top, path)).replaceAll(sep, "/"));
  }
}

/** The rules from higher up in the folder's Git repository, or none if they exclude it: it was asked for by name. */
export async function inheritedRules(folder: string): Promise<Rules> {
  const above: string[] = [];
  let top = folder;
  while (!(await lstat(bytes(join(top, ".git"))).catch(() => false))) {
    if (top === dirname(top)) return new Rules(folder);
    above.unshift(top);
    top = dirname(top);
  }
  let rules = new Rules(top);
  for (const at of above) {
    rules = await rules.within(dirname(at)).catch(() => rules);
    if (rules.exclude(at, true)) return new Rules(folder);
  }
  return rules;
}

function lines(content: Buffer): string[] {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[content.toString("hex", 0, 2)] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(content);
  if (text.includes("\0") || text.includes("\ufffd")) {
    throw new Error("the folder's .gitignore cannot be read: it is neither UTF-8 nor UTF-16; save it as UTF-8");
  }
  return text.split(/\r\n?|\n/);
}

function rebase(line: string, base: string): string[] {
  const [, negation = "", glob = ""] = /^(!?)(.*?)(?<!\\) *$/s.exec(line) ?? [];
  if (line.startsWith("#") || /^\/*$/.test(glob)) return [];
  return [`${negation}${base}/${/\/[^/]/.test(glob) ? glob.replace(/^\//, "") : `**/${glob}`}`];
}
