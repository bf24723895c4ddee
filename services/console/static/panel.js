// Opens citations and confirmations beside the page. Each is also a page of its own.

import { closest, fetchPage, find } from "./page.js";

const panel = /** @type {HTMLDialogElement} */ (find(document, "#panel"));

document.addEventListener("click", async (event) => {
  const link = closest(event, "a.cite, a[data-panel]");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) {
    // A link to a place on the page behind loads nothing, and would leave the panel in the way.
    if (closest(event, "#panel a")) panel.close();
    return;
  }
  event.preventDefault();
  const fetched = await fetchPage(link.href).catch(() => null);
  if (!fetched?.ok) return location.assign(link.href);
  find(panel, "#panel-body").replaceChildren(...find(fetched.page, "main").children);
  const title = Object.assign(find(panel, "h1"), { id: "panel-title", tabIndex: -1 });
  panel.showModal();
  title.focus();
  panel.querySelector("mark")?.scrollIntoView({ block: "center" });
});
