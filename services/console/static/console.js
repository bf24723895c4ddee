// The console's script. Pages come whole from the server; this adds what a page cannot do alone.

import "./forms.js";
import "./live.js";
import "./panel.js";
import "./uploads.js";
import { closest, localize } from "./page.js";

localize(document);

// A note of what was just done is shown once, and not again on a reload.
const here = new URL(location.href);
if (here.searchParams.has("done")) {
  here.searchParams.delete("done");
  history.replaceState(null, "", here);
}

// A conversation opens at its last message.
if (!location.hash) document.querySelector(".thread > li:last-child")?.scrollIntoView({ block: "nearest" });

document.addEventListener("click", (event) => {
  if (!closest(event, ".menu")) document.querySelector(".menu[open]")?.removeAttribute("open");
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && closest(event, ".menu[open]")) {
    closest(event, ".menu")?.querySelector("summary")?.focus();
    closest(event, ".menu")?.removeAttribute("open");
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && closest(event, ".composer")) {
    closest(event, ".composer")?.closest("form")?.requestSubmit();
  }
});
