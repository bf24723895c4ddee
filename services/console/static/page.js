// Reading pages from the server, and changing the one on the screen.

/**
 * @param {ParentNode} within
 * @param {string} selector
 * @returns {HTMLElement} an element that the templates always have
 */
export function find(within, selector) {
  return /** @type {HTMLElement} */ (within.querySelector(selector));
}

/**
 * @param {Event} event
 * @param {string} selector
 */
export function closest(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/**
 * Gives each time, as its tooltip, the moment in the reader's own zone.
 * @param {Document} page
 */
export function localize(page) {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
  for (const time of page.querySelectorAll("time")) time.title = format.format(new Date(time.dateTime));
}

/**
 * Fetches one of the console's pages. It throws if the server is away.
 * @param {string} address
 */
export async function fetchPage(address) {
  const response = await fetch(address);
  if (response.status >= 500) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  localize(page);
  return { page, ok: response.ok };
}

/**
 * Nodes stand for the same thing if they have the same key.
 * @param {Node} node
 */
function key(node) {
  return (node instanceof Element && node.getAttribute("id")) || node.nodeName;
}

/**
 * Makes a node like a fresh one, and keeps what is the reader's: the focus, what is open, and all that is in a form.
 * @param {Node} shown
 * @param {Node} fresh
 */
export function morph(shown, fresh) {
  if (!(shown instanceof Element && fresh instanceof Element)) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  if (shown instanceof HTMLFormElement) return;
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  // Moving an element would take its focus away. So those that are gone go first, and the rest stay where they are.
  const children = [...fresh.children];
  const spares = Map.groupBy([...shown.children], key);
  const matches = children.map((child) => spares.get(key(child))?.shift());
  for (const gone of [...spares.values()].flat()) gone.remove();
  let at = shown.firstChild;
  let next = 0;
  for (const child of [...fresh.childNodes]) {
    const match = child instanceof Element ? matches[next++] : at instanceof Text ? at : undefined;
    while (child instanceof Element && at instanceof Text) {
      const text = at;
      at = at.nextSibling;
      text.remove();
    }
    if (match === at) at = match.nextSibling;
    else shown.insertBefore(match ?? child, at);
    if (match) morph(match, child);
  }
  while (at) {
    const text = at;
    at = at.nextSibling;
    text.remove();
  }
}
