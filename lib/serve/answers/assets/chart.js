// @ts-check
// The card that holds a chart, with bars and tiles. line.js draws lines.

import { button, html, replace, svg } from "./dom.js";
import { lineChart } from "./line.js";

/** @import {Chart, Row} from "./server.js" */
/** @import {ShownColumn} from "./format.js" */

const maxBars = 20;

/**
 * @param {Chart} chart @param {ShownColumn[]} columns @param {Row[]} rows
 * @returns {{element: HTMLElement, follow: (rows: Row[]) => void}} follow takes the rows in the table's new order
 */
export function chartCard(chart, columns, rows) {
  const figures = chart.figures.map((place) => columns[place]);
  const labels = chart.labels.map((place) => columns[place]);
  /** @param {Row} row @returns {string} */
  const labelOf = (row) => labels.map((column) => column.show(row[column.place])).join(" · ");
  if (chart.kind === "tiles") return { element: tiles(figures, rows[0]), follow() {} };

  let [figure] = figures;
  const [title, picture] = [html("h2", {}), html("div", { class: "pad" })];
  const choices = figures.map((column) => button({}, () => draw(column), column.heading));

  /** @param {ShownColumn} chosen @returns {void} */
  function draw(chosen) {
    figure = chosen;
    choices.forEach((choice, i) => (choice.ariaPressed = String(figures[i] === figure)));
    replace(title, figure.heading, figure.unit && html("small", {}, figure.unit));
    replace(picture, ...(chart.kind === "line" ? lineChart(columns[chart.time], figure, labelOf, rows) : bars(figure, labelOf, rows)));
  }

  draw(figure);
  const head = html("div", { class: "head" }, title, figures.length > 1 && html("div", { class: "choices", role: "group", "aria-label": "Figure" }, ...choices));
  return {
    element: html("section", { class: "card", id: "chart" }, head, picture),
    follow(sorted) {
      rows = sorted;
      if (chart.kind === "bars") draw(figure);
    },
  };
}

/** @param {ShownColumn[]} figures @param {Row} row @returns {HTMLElement} */
function tiles(figures, row) {
  return html("div", { class: "tiles", id: "chart" }, ...figures.map((column) =>
    html("div", { class: "card pad" }, html("b", {}, column.show(row[column.place]), column.unit && html("small", {}, column.unit)), column.heading)));
}

/** @param {ShownColumn} figure @param {(row: Row) => string} labelOf @param {Row[]} rows @returns {HTMLElement[]} */
function bars(figure, labelOf, rows) {
  const drawn = rows.slice(0, maxBars);
  const values = drawn.map((row) => Number(row[figure.place])).map((value) => (Number.isFinite(value) ? value : 0));
  const low = Math.min(0, ...values);
  const span = Math.max(0, ...values) - low || 1;
  /** @param {number} length @returns {string} */
  const percent = (length) => `${(100 * length) / span}%`;
  const cells = drawn.flatMap((row, i) => [
    html("bdi", { title: labelOf(row) }, labelOf(row)),
    svg("svg", { "aria-hidden": "true", class: values[i] < 0 ? "negative" : undefined },
      svg("rect", { x: percent(Math.min(values[i], 0) - low), width: percent(Math.abs(values[i])), height: "100%", rx: 3 })),
    html("span", { class: "n" }, figure.show(row[figure.place])),
  ]);
  const caption = rows.length > maxBars ? [html("p", { class: "caption" }, `The first ${maxBars} rows of the table. Sort it to see others.`)] : [];
  return [html("div", { class: "bars" }, ...cells), ...caption];
}
