// Sends each file as soon as it is chosen, and says beside it whether it can be read.

import { closest, find } from "./page.js";

/**
 * @typedef {object} Attachment
 * @property {HTMLElement} row
 * @property {Promise<void>} sent
 * @property {{path: string, digest: string, unread?: string}} [stored] what the server has, once it has it
 */

/** @type {Map<string, Attachment>} by path. A page has one composer at most. */
const attachments = new Map();
/** A few files go at a time, each in the lane that has waited longest. */
const lanes = [Promise.resolve(), Promise.resolve(), Promise.resolve()];
let sending = 0;

/**
 * @param {Attachment} attachment
 * @param {string} path
 * @param {File} file
 */
async function send(attachment, path, file) {
  if (!attachment.row.isConnected) return;
  let problem;
  try {
    const headers = { "Content-Type": "application/octet-stream", "X-Requested-With": "fetch" };
    const response = await fetch("/documents?" + new URLSearchParams({ path }), { method: "POST", body: file, headers });
    if (response.ok) attachment.stored = await response.json();
    problem = response.ok ? attachment.stored?.unread && `Cannot be read: ${attachment.stored.unread}` : `Not sent. ${await response.text()}`;
  } catch {
    problem = "Not sent. The file could not be opened, or the server did not take it.";
  }
  attachment.row.classList.toggle("bad", Boolean(problem));
  find(attachment.row, "small").textContent = problem || "Ready";
}

/** @param {Element} composer */
function tally(composer) {
  const files = attachments.size === 1 ? "1 file" : `${attachments.size} files`;
  find(composer, "output").textContent = sending ? `${sending} still to send` : attachments.size ? files : "";
}

/**
 * @param {Element} composer
 * @param {File} file
 */
function attach(composer, file) {
  // A folder's own name is no part of a path, and its hidden files stay behind.
  const path = file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name;
  if (file.webkitRelativePath && /(^|\/)\./.test(path)) return;
  const template = /** @type {HTMLTemplateElement} */ (find(composer, "template"));
  const row = find(document.importNode(template.content, true), "li");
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
  find(composer, ".files").append(row);
  sending++;
  /** @type {Attachment} */
  const attachment = {
    row,
    sent: (lanes.shift() ?? Promise.resolve()).then(async () => {
      await send(attachment, path, file);
      sending--;
      tally(composer);
    }),
  };
  lanes.push(attachment.sent);
  attachments.set(path, attachment);
  tally(composer);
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
  for (const file of event.target.files ?? []) attach(composer, file);
  event.target.value = "";
});

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(type, (event) => {
    const composer = document.querySelector(".composer");
    if (!composer || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    composer.classList.toggle("over", type === "dragover");
    if (type === "drop") for (const file of event.dataTransfer.files) attach(composer, file);
  });
}
