// @ts-check
// Fetches the answer, and lays out its page.

import { chartCard } from "./chart.js";
import { button, html, replace } from "./dom.js";
import { count, shownColumns } from "./format.js";
import { Notice, fetchAnswer, fetchCSV, findPass, hasPass, openBrowser, signedIn } from "./server.js";
import { table } from "./table.js";

/** @import {Answer, Detail} from "./server.js" */

const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} selector @returns {HTMLElement} */
function part(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {Notice["words"]} words @param {"waiting" | "done" | "failed" | "gone"} state @returns {void} */
function showNotice(words, state) {
  document.title = `${words.title} · sb`;
  replace(part("main"), html("section", { class: `card notice ${state}`, role: state === "waiting" || state === "done" ? "status" : "alert" },
    html("h1", {}, words.title), html("p", {}, words.text),
    words.command && html("pre", { class: "command" }, words.command),
    state === "failed" && button({}, () => location.reload(), "Try again")));
}

/** @param {unknown} error @returns {Notice["words"]} */
function wordsOf(error) {
  return error instanceof Notice ? error.words : { title: "This page failed", text: String(error) };
}

/** @param {"asked" | "all"} rows @returns {Promise<void>} */
async function load(rows) {
  showNotice({ title: "Asking the database…", text: "The question is run afresh each time that it is opened." }, "waiting");
  showAnswer(await fetchAnswer(rows), rows);
}

/** @param {Answer} answer @param {"asked" | "all"} rows @returns {void} */
function showAnswer(answer, rows) {
  const { question } = answer;
  const columns = shownColumns(answer);
  const chart = answer.chart && chartCard(answer.chart, columns, answer.rows);
  const [asked, now] = [new Date(answer.asked_at), new Date()];
  part("#database").textContent = answer.database;
  part("#private").hidden = false;
  document.title = "An answer · sb"; // a browser keeps titles in its history, and the question may name someone
  replace(part("main"),
    html("h1", {}, question.title),
    html("p", { class: "lede" }, answer.private && html("span", { class: "badge pii" }, "For you only"), `Data as of ${clock.format(now)}.`,
      asked.toDateString() !== now.toDateString() && ` Asked ${clock.format(asked)}.`),
    question.details.length > 0 && html("section", { class: "card pad" }, list(question.details)),
    answer.cut && html("div", { class: "banner warn", role: "status" }, html("b", {}, `Only the first ${count(answer.rows.length, "row")} are here. `),
      `The chart and the sorting cover only those. The CSV holds up to ${count(answer.max_file_rows, "row")}.`),
    chart?.element,
    answer.notes.length > 0 && html("ul", { class: "notes" }, ...answer.notes.map((note) => html("li", {}, note))),
    html("section", { class: "card", id: "rows" }, tableHead(answer, rows),
      answer.rows.length > 0 ? table(columns, answer.rows, (sorted) => chart?.follow(sorted)) : html("p", { class: "none" }, "Nothing matches the question.")),
    question.terms.length > 0 && html("section", { class: "card pad" }, html("h2", {}, "What the terms mean"), list(question.terms)),
    html("details", { class: "card pad", id: "sql" }, html("summary", {}, "The SQL"), html("pre", { class: "whole" }, answer.sql)));
}

/** @param {Detail[]} details @returns {HTMLElement} */
function list(details) {
  return html("dl", {}, ...details.flatMap((detail) => [html("dt", {}, detail.label), html("dd", {}, detail.text)]));
}

/** @param {Answer} answer @param {"asked" | "all"} rows @returns {HTMLElement} */
function tableHead(answer, rows) {
  const status = html("small", { role: "status" }, answer.limited && "as the agent asked");
  const download = button({ class: "button", id: "csv" }, async () => {
    download.disabled = true;
    try {
      const { file, cut } = await fetchCSV(rows);
      save(file, answer);
      if (cut) status.textContent = `The CSV has only the first ${count(answer.max_file_rows, "row")}.`;
    } catch (error) {
      status.textContent = `No CSV: ${wordsOf(error).title}. ${wordsOf(error).text}`;
    }
    download.disabled = false;
  }, "Download CSV");
  return html("div", { class: "head" }, html("h2", {}, count(answer.rows.length, "row"), status),
    html("div", { class: "actions" },
      answer.limited && button({ class: "button", id: "all" }, () => load("all").catch(fail), "Show all rows"),
      answer.rows.length > 0 && download));
}

/** @param {Blob} file @param {Answer} answer @returns {void} */
function save(file, answer) {
  const [subject] = answer.question.title.toLowerCase().split(/ where |:/);
  const href = URL.createObjectURL(file);
  html("a", { href, download: `${subject.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @returns {Promise<void>} */
async function start() {
  if (signedIn) return load("asked");
  const openedBySB = await findPass();
  try {
    if (hasPass()) return await load("asked");
  } catch (error) {
    // A pass that is refused is that of an earlier server on this port.
    if (openedBySB || !(error instanceof Notice && error.status === 401)) throw error;
  }
  showNotice({ title: "Opening the answer in your browser…", text: "sb shows answers only in a browser that it has opened itself." }, "waiting");
  await openBrowser();
  showNotice({ title: "The answer is open in your browser", text: "You can close this tab." }, "done");
  window.close();
}

/** @param {unknown} error @returns {void} */
function fail(error) {
  showNotice(wordsOf(error), error instanceof Notice && error.status === 404 ? "gone" : "failed");
}

start().catch(fail);
