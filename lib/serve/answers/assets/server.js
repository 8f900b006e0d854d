// @ts-check
// Talks to sb. local.go says how a browser comes by the pass, without which it gets no data.
// On a team's server the person's sign-in takes its place.

/** @typedef {string | number | boolean | null} Value a number that a double cannot hold is a string */
/** @typedef {Value[]} Row */
/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} type
 * @property {"figure" | "time" | "id" | "label"} role
 * @property {string} [unit]
 * @property {string} [grain]
 * @property {"ascending" | "descending"} [sorted]
 */
/** @typedef {{kind: "tiles" | "bars" | "line", figures: number[], labels: number[], time: number}} Chart */
/** @typedef {{label: string, text: string}} Detail */
/**
 * @typedef {object} Answer
 * @property {{title: string, details: Detail[], terms: Detail[]}} question
 * @property {Column[]} columns
 * @property {Row[]} rows
 * @property {Chart | null} chart
 * @property {string[]} notes
 * @property {boolean} limited
 * @property {boolean} cut
 * @property {boolean} private
 * @property {string} sql
 * @property {string} database
 * @property {string} asked_at
 * @property {number} max_file_rows
 */

/** A Notice stands in place of an answer. */
export class Notice extends Error {
  /** @param {{title: string, text: string, command?: string}} words @param {number} status */
  constructor(words, status = 0) {
    super(words.title);
    this.words = words;
    this.status = status;
  }
}

const link = location.pathname.slice(location.pathname.lastIndexOf("/") + 1);

export const signedIn = document.querySelector("#account") !== null;

/** @type {string} */
let pass = "";

/** @param {string} action @param {Record<string, string>} form @returns {Promise<Response>} */
async function post(action, form) {
  const response = await fetch(action, { method: "POST", body: new URLSearchParams(form) }).catch(() => {
    if (signedIn) throw new Notice({ title: "The server cannot be reached", text: "Check that you are on its network." });
    throw new Notice({ title: "sb has stopped", text: "A link opens here only while the agent's server runs. Ask the question again for a new one." });
  });
  if (response.ok) return response;
  const isNotice = response.headers.get("Content-Type") === "application/json";
  throw new Notice(isNotice ? await response.json() : { title: "sb refused this page", text: await response.text() }, response.status);
}

/** @returns {Promise<boolean>} whether sb has just opened this page itself */
export async function findPass() {
  const ticket = new URLSearchParams(location.search).get("ticket");
  if (ticket) {
    history.replaceState(null, "", location.pathname);
    pass = await (await post("pass", { ticket })).json();
  }
  try {
    if (pass) localStorage.setItem("pass", pass);
    else pass = localStorage.getItem("pass") ?? "";
  } catch {
    // With storage turned off, each link opens a window of its own.
  }
  return Boolean(ticket);
}

/** @returns {boolean} */
export function hasPass() {
  return pass !== "";
}

/** @returns {Promise<Response>} once the user's own browser has the link */
export function openBrowser() {
  return post("open", { link });
}

/** @param {"asked" | "all"} rows @returns {Promise<Answer>} */
export async function fetchAnswer(rows) {
  return (await post("answer", { pass, link, rows })).json();
}

/** @param {"asked" | "all"} rows @returns {Promise<{file: Blob, cut: boolean}>} */
export async function fetchCSV(rows) {
  const response = await post("answer", { pass, link, rows, format: "csv" });
  return { file: await response.blob(), cut: response.headers.has("Sb-Cut") };
}
