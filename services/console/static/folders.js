// Lists a folder, and asks the server which of its files to send. The others' content stays in the browser.

/** @typedef {Map<string, () => Promise<File>>} Listing opens each file, by its path within the folder */
/** @typedef {{name: string, list: () => Promise<Listing>}} Folder */

/**
 * @param {File[]} files what the picker gave
 * @returns {Folder}
 */
export function picked(files) {
  const [name] = files[0].webkitRelativePath.split("/");
  return { name, list: async () => new Map(files.map((file) => [file.webkitRelativePath.slice(name.length + 1), async () => file])) };
}

/**
 * @param {FileSystemEntry} top
 * @returns {Folder}
 */
export function dropped(top) {
  /** @type {Listing} */
  const listing = new Map();
  /** @param {FileSystemEntry} entry */
  async function walk(entry) {
    if (entry.isFile) {
      const open = () => new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
      listing.set(entry.fullPath.slice(top.fullPath.length + 1), open);
      return;
    }
    // A reader gives some of the entries each time, and none at the end.
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    /** @returns {Promise<FileSystemEntry[]>} */
    const more = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    for (let entries = await more(); entries.length; entries = await more()) for (const inner of entries) await walk(inner);
  }
  return { name: top.name, list: () => walk(top).then(() => listing) };
}

/**
 * @param {Folder} folder
 * @returns {Promise<{files: Map<string, File>, leftOut: number} | string>} the files to send, or why there are none
 */
export async function sift(folder) {
  const listing = await folder.list();
  /** @type {Record<string, string>} */
  const ignores = {};
  for (const [path, open] of listing) {
    if (!/(^|\/)\.gitignore$/.test(path)) continue;
    const bytes = new Uint8Array(await (await open()).arrayBuffer());
    ignores[path] = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  }
  const body = JSON.stringify({ paths: [...listing.keys()].sort(), ignores });
  const response = await fetch("/folders", { method: "POST", body, headers: { "Content-Type": "application/json", "X-Requested-With": "fetch" } });
  if (!response.ok) return response.text();
  const files = new Map();
  for (const path of await response.json()) files.set(path, await listing.get(path)?.());
  return { files, leftOut: listing.size - files.size };
}
