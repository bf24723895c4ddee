// Keeps a page up to date. The server says when a run has moved, and the page is then fetched again.

import { fetchPage, find, morph } from "./page.js";

const pollMillis = 5000;
const retryMillis = 1000;
/** The least time between two fetches. */
const paceMillis = 200;
const maxDraftChars = 4000;

const app = find(document, "#app");
/** @type {Map<string, string>} the end of what each task's model is writing */
const drafts = new Map();
/** @type {EventSource | null} */
let stream = null;
let timer = 0;
let fetching = false;
let stale = false;

function showDrafts() {
  for (const place of app.querySelectorAll("[data-draft]")) {
    place.textContent = drafts.get(place.getAttribute("data-draft") ?? "") ?? "";
    place.closest(".draft")?.toggleAttribute("hidden", !place.textContent);
  }
}

/** @param {number} millis */
function refreshIn(millis) {
  clearTimeout(timer);
  timer = setTimeout(refresh, millis);
}

function hangUp() {
  stream?.close();
  stream = null;
  drafts.clear();
}

function listen() {
  if (stream || !app.dataset.live || document.hidden) return;
  stream = new EventSource(app.dataset.live);
  stream.onmessage = (message) => {
    /** @type {{task: string, draft?: string, first?: boolean, moved?: boolean}} */
    const news = JSON.parse(message.data);
    const before = news.first || news.moved ? "" : (drafts.get(news.task) ?? "");
    drafts.set(news.task, (before + (news.draft ?? "")).slice(-maxDraftChars));
    if (news.moved) refresh();
    else showDrafts();
  };
  stream.onerror = () => {
    hangUp();
    refreshIn(retryMillis);
  };
}

/** @param {Document} page */
function show(page) {
  const status = page.querySelector("[data-announce]")?.textContent;
  if (status && status !== app.querySelector("[data-announce]")?.textContent) find(document, "#announce").textContent = status;
  document.title = page.title;
  morph(app, find(page, "#app"));
  showDrafts();
}

async function refresh() {
  stale = fetching;
  if (fetching || document.hidden || app.dataset.polls === undefined) return;
  fetching = true;
  let away = false;
  try {
    const { page, ok } = await fetchPage(location.href);
    if (!ok) return location.reload();
    show(page);
    listen();
  } catch {
    away = true;
  }
  find(document, "#away").hidden = !away;
  await new Promise((resolve) => setTimeout(resolve, paceMillis));
  fetching = false;
  refreshIn(away ? retryMillis : stale ? 0 : pollMillis);
}

// A browser has only a few connections to a server, so a tab that nobody sees gives up its own.
document.addEventListener("visibilitychange", () => (document.hidden ? hangUp() : refresh()));
listen();
refreshIn(pollMillis);
