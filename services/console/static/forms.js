// Sends forms in the background, so that a refusal shows beside what was typed and nothing is lost.

import { uploaded } from "./uploads.js";

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @returns {Promise<string>} what went wrong, if anything
 */
async function send(form, button) {
  const refused = await uploaded(form);
  if (refused) return refused;
  const body = new URLSearchParams();
  for (const [name, value] of new FormData(form, button)) body.append(name, String(value));
  const response = await fetch(form.getAttribute("action") ?? "", { method: "POST", body, headers: { "X-Requested-With": "fetch" } });
  if (!response.ok) return (await response.text()).trim() || `The server answered ${response.status}.`;
  const next = new URL(response.headers.get("Location") ?? "/", location.href);
  if (next.pathname === location.pathname) location.replace(next);
  else location.assign(next);
  return "";
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  document.body.classList.add("sending");
  form.querySelector(".problem")?.remove();
  const problem = await send(form, event.submitter).catch(() => "The server did not answer. Try again in a moment.");
  if (!problem) return;
  form.ariaBusy = null;
  document.body.classList.remove("sending");
  const note = Object.assign(document.createElement("p"), { className: "problem", role: "alert", textContent: problem });
  (form.querySelector(".composer") ?? form.querySelector("form > button") ?? form.lastElementChild)?.after(note);
});

// A page that comes back from the browser's history would still show its form as being sent.
addEventListener("pageshow", (event) => event.persisted && location.reload());
