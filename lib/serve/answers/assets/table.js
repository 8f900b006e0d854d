// @ts-check
// The rows, a page at a time, sorted by a click on a heading.

import { button, html, replace } from "./dom.js";
import { compare } from "./format.js";

/** @import {Row} from "./server.js" */
/** @import {ShownColumn} from "./format.js" */

const pageRows = 100;

/** @param {ShownColumn[]} columns @param {Row[]} rows @param {(rows: Row[]) => void} onSort @returns {HTMLElement} */
export function table(columns, rows, onSort) {
  const [body, pager] = [html("tbody", {}), html("div", { class: "pager" })];
  const headings = columns.map((column) =>
    html("th", { class: alignment(column), scope: "col", "aria-sort": column.sorted },
      button({}, () => sort(column), column.heading, column.unit && html("small", {}, column.unit))));
  const whole = html("div", {}, html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, ...headings)), body)), rows.length > pageRows && pager);

  /** @param {ShownColumn} column @returns {void} */
  function sort(column) {
    const { place } = column;
    const was = headings[place].ariaSort;
    const descending = was ? was === "ascending" : column.role === "figure";
    headings.forEach((heading, i) => (heading.ariaSort = i !== place ? null : descending ? "descending" : "ascending"));
    rows = [...rows].sort((a, b) =>
      Number(a[place] === null) - Number(b[place] === null) || (descending ? -1 : 1) * compare(column, a[place], b[place]));
    showFrom(0);
    onSort(rows);
  }

  /** @param {number} first @returns {void} */
  function showFrom(first) {
    const end = Math.min(first + pageRows, rows.length);
    replace(body, ...rows.slice(first, end).map((row) => html("tr", {}, ...columns.map((column) => cell(column, row)))));
    /** @param {number} to @returns {() => void} */
    const turn = (to) => () => {
      showFrom(to);
      whole.closest(".card")?.scrollIntoView();
    };
    replace(pager, html("span", {}, `${(first + 1).toLocaleString()}–${end.toLocaleString()} of ${rows.length.toLocaleString()}`),
      first > 0 && button({ class: "button" }, turn(first - pageRows), "Previous"),
      end < rows.length && button({ class: "button" }, turn(end), "Next"));
  }

  showFrom(0);
  return whole;
}

/** @param {ShownColumn} column @returns {string} */
function alignment(column) {
  return column.role === "figure" ? "n" : column.role;
}

/** @param {ShownColumn} column @param {Row} row @returns {HTMLElement} */
function cell(column, row) {
  const value = row[column.place];
  const shown = column.show(value);
  const exact = value !== null && shown !== String(value) ? String(value) : undefined;
  return html("td", { class: alignment(column) + (value === null ? " soft" : ""), title: exact }, html("bdi", {}, shown));
}
