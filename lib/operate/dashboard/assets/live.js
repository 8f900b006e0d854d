// @ts-check
// Keeps a page current: fetches it again, and swaps in each data-live part that
// changed. A page works without this.

const intervalMS = 1500;
const pulse = /** @type {HTMLButtonElement} */ (document.getElementById("pulse"));

/** @type {boolean} */
let paused = false;

/** @param {"Live" | "Paused" | "Disconnected"} state @returns {void} */
function show(state) {
  pulse.textContent = pulse.dataset.state = state;
}

/** @param {Element} part @returns {boolean} whether replacing it would lose a selection or the keyboard's place */
function inUse(part) {
  const selection = getSelection();
  return (selection?.isCollapsed === false && selection.containsNode(part, true)) || part.querySelector(":focus-visible, :active") !== null;
}

/** @param {Document} fresh @returns {void} */
function update(fresh) {
  if (fresh.body.dataset.version !== document.body.dataset.version) {
    if (!document.activeElement?.matches("input, select")) location.reload();
    return;
  }
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (next && !next.isEqualNode(part) && !inUse(part)) part.replaceWith(next);
  }
}

/** @returns {Promise<void>} */
async function poll() {
  if (!paused && !document.hidden) {
    const fresh = await fetchPage();
    if (fresh && !paused) update(fresh);
    if (!paused) show(fresh ? "Live" : "Disconnected");
  }
  setTimeout(poll, intervalMS);
}

/** @returns {Promise<Document | null>} null if the dashboard has stopped, or has another token by now */
async function fetchPage() {
  try {
    const response = await fetch(location.href);
    const turnedAway = [401, 403].includes(response.status);
    if (turnedAway && document.querySelector("#account")) location.reload(); // a team's server then signs in again, or says why not
    return turnedAway || response.status === 429 ? null : new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return null;
  }
}

pulse.addEventListener("click", () => {
  paused = !paused;
  show(paused ? "Paused" : "Live");
});
for (const select of document.querySelectorAll("select")) {
  select.addEventListener("change", () => select.form?.requestSubmit());
}
pulse.hidden = false;
show("Live");
setTimeout(poll, intervalMS);
