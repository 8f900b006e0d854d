// @ts-check
// Keeps a page current: fetches it again, and swaps in each data-live part that
// changed. A page works without this.

// A page that is slow to make, such as a search of a long log, is fetched less often.
const intervalMS = 1500;
const maxIntervalMS = 10_000;
const pulse = /** @type {HTMLButtonElement} */ (document.getElementById("pulse"));

/** @type {boolean} */
let paused = false;

/** @type {boolean} A finger leaves :hover behind where it last touched. */
let touched = false;

/** @param {"Live" | "Held" | "Paused" | "Disconnected"} state @returns {void} */
function show(state) {
  pulse.textContent = pulse.dataset.state = state;
}

/** @param {Element} part @returns {boolean} whether a change would lose a selection or the keyboard's place, or move rows under the pointer */
function inUse(part) {
  const selection = getSelection();
  if (selection?.isCollapsed === false && selection.containsNode(part, true)) return true;
  return part.querySelector(":focus-visible, :active") !== null || (!touched && part.querySelector(":is(.calls, .finding):hover") !== null);
}

/** @param {Document} page @returns {string | undefined} a text that changes with the state of the audit chain */
function alarmOf(page) {
  return page.getElementById("alarm")?.dataset.alarm;
}

/**
 * While any part is in use all are held, since a change in one can move the rest. News of the chain is never held.
 * @param {Document} fresh @returns {"Live" | "Held"}
 */
function update(fresh) {
  const outdated = fresh.body.dataset.version !== document.body.dataset.version;
  if (outdated && !document.activeElement?.matches("input, select")) {
    location.reload();
    return "Live";
  }
  const parts = [...document.querySelectorAll("[data-live]")];
  if (alarmOf(fresh) === alarmOf(document) && (outdated || parts.some(inUse))) return "Held";
  for (const part of parts) {
    const next = fresh.getElementById(part.id);
    if (next && !next.isEqualNode(part)) part.replaceWith(next);
  }
  return "Live";
}

/** @returns {Promise<void>} */
async function poll() {
  const began = performance.now();
  if (!paused && !document.hidden) {
    const fresh = await fetchPage();
    if (!paused) show(fresh ? update(fresh) : "Disconnected");
  }
  setTimeout(poll, Math.min(Math.max(intervalMS, 4 * (performance.now() - began)), maxIntervalMS));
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
addEventListener("pointerover", (event) => {
  touched = event.pointerType === "touch";
});
for (const select of document.querySelectorAll("select")) {
  select.addEventListener("change", () => select.form?.requestSubmit());
}
pulse.hidden = false;
show("Live");
setTimeout(poll, intervalMS);
