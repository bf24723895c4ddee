// Sends each file as soon as it is chosen, and says beside it whether it can be read.

import { dropped, picked, sift } from "./folders.js";
import { closest, find } from "./page.js";

/**
 * @typedef {object} Attachment
 * @property {HTMLElement} row
 * @property {string} origin tells a file that is added again from another with the same path
 * @property {{path: string, digest: string, unread?: string}} [stored] what the server has, once it has it
 */

/** @type {Map<string, Attachment>} by path. A page has one composer at most. */
const attachments = new Map();
/** A few files go at a time, each in the lane that has waited longest. */
const lanes = [Promise.resolve(), Promise.resolve(), Promise.resolve()];
let sending = 0;

/** @param {Element} composer */
function tally(composer) {
  const files = attachments.size === 1 ? "1 file" : `${attachments.size} files`;
  find(composer, "output").textContent = sending ? `${sending} still to send` : attachments.size ? files : "";
}

/**
 * Lists something, and sends it in its turn.
 * @param {Element} composer
 * @param {string} path
 * @param {string} origin
 * @param {(attachment: Attachment) => Promise<string | undefined>} send gives what is wrong with it, if anything
 */
function enqueue(composer, path, origin, send) {
  const template = /** @type {HTMLTemplateElement} */ (find(composer, "template"));
  const row = find(document.importNode(template.content, true), "li");
  const attachment = { row, origin };
  find(row, "bdi").textContent = path;
  find(row, "small").textContent = "Sending…";
  find(row, "button").ariaLabel = `Remove ${path}`;
  find(row, "button").onclick = () => {
    attachments.delete(path);
    row.remove();
    tally(composer);
    find(composer, "textarea").focus();
  };
  attachments.get(path)?.row.remove();
  attachments.set(path, attachment);
  find(composer, ".files").append(row);
  sending++;
  tally(composer);
  const sent = (lanes.shift() ?? Promise.resolve()).then(async () => {
    const problem = row.isConnected && (await send(attachment).catch(() => "Not sent. It could not be opened, or the server did not take it."));
    row.classList.toggle("bad", Boolean(problem));
    find(row, "small").textContent = problem || "Ready";
    if (problem) row.parentElement?.prepend(row); // or a long list would hide it
    sending--;
    tally(composer);
  });
  lanes.push(sent);
}

/**
 * @param {Element} composer
 * @param {File} file
 * @param {string} [name] its path in a folder
 * @param {string} [folder]
 */
function attach(composer, file, name = file.name, folder = "") {
  const origin = [folder, name, file.size, file.lastModified].join("/");
  let path = name;
  for (let n = 2; (attachments.get(path)?.origin ?? origin) !== origin; n++) path = name.replace(/(\.[^./]*)?$/, ` (${n})$&`);
  enqueue(composer, path, origin, async (attachment) => {
    const headers = { "Content-Type": "application/octet-stream", "X-Requested-With": "fetch" };
    const response = await fetch("/documents?" + new URLSearchParams({ path }), { method: "POST", body: file, headers });
    if (!response.ok) return `Not sent. ${await response.text()}`;
    attachment.stored = await response.json();
    return attachment.stored?.unread && `Cannot be read: ${attachment.stored.unread}`;
  });
}

/**
 * A folder has a row of its own until it is known which of its files to send.
 * @param {Element} composer
 * @param {import("./folders.js").Folder} folder
 */
function attachFolder(composer, folder) {
  const path = folder.name + "/";
  enqueue(composer, path, "", async ({ row }) => {
    const sifted = await sift(folder);
    if (typeof sifted === "string") return `Not sent. ${sifted}`;
    if (!row.isConnected) return;
    attachments.delete(path);
    row.remove();
    for (const [name, file] of sifted.files) attach(composer, file, name, folder.name);
    if (!sifted.leftOut) return;
    const files = sifted.leftOut === 1 ? "1 file" : `${sifted.leftOut} files`;
    const textContent = `${files} in “${folder.name}” left out: hidden, or excluded by .gitignore.`;
    find(composer, ".left-out").append(Object.assign(document.createElement("p"), { textContent }));
  });
}

/**
 * Waits for a form's files, and lists them in it.
 * @param {HTMLFormElement} form
 * @returns {Promise<string>} why the form cannot be sent, if so
 */
export async function uploaded(form) {
  const field = form.querySelector("input[name=documents]");
  if (!(field instanceof HTMLInputElement)) return "";
  while (sending) await Promise.all(lanes);
  const missing = [...attachments].find(([, attachment]) => !attachment.stored);
  field.value = JSON.stringify([...attachments.values()].map((attachment) => attachment.stored));
  return missing ? `“${missing[0]}” was not sent. Remove it, or add it again.` : "";
}

document.addEventListener("change", (event) => {
  const composer = closest(event, ".composer");
  if (!composer || !(event.target instanceof HTMLInputElement)) return;
  const files = [...(event.target.files ?? [])];
  if (!event.target.webkitdirectory) for (const file of files) attach(composer, file);
  else if (files.length) attachFolder(composer, picked(files));
  event.target.value = "";
});

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(type, (event) => {
    const composer = document.querySelector(".composer");
    if (!composer || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    composer.classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    for (const item of event.dataTransfer.items) {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      if (entry?.isDirectory) attachFolder(composer, dropped(entry));
      else if (file) attach(composer, file);
    }
  });
}
