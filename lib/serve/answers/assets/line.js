// @ts-check
// A figure over time, with a line for each group.

import { html, replace, svg } from "./dom.js";
import { clockOf } from "./format.js";

/** @import {Row, Value} from "./server.js" */
/** @import {ShownColumn} from "./format.js" */

/** @typedef {{name: string, size: number, values: Map<number, Value>}} Series its values go by their times */
/** @typedef {{times: number[], timeLabel: (time: number) => string, figure: ShownColumn, series: Series[]}} Plot */

/** As many as answer.css has colours. */
const maxLines = 8;

const height = 280;
const margin = { top: 10, right: 12, bottom: 26 };
/** About the width of one character of an axis. */
const characterWidth = 6.6;

/** @param {ShownColumn} time @param {ShownColumn} figure @param {(row: Row) => string} labelOf @param {Row[]} rows @returns {HTMLElement[]} */
export function lineChart(time, figure, labelOf, rows) {
  /** @type {Map<string, Series>} */
  const byName = new Map();
  /** @type {Map<number, string>} */
  const timeLabels = new Map();
  for (const row of rows) {
    const [at, name] = [clockOf(row[time.place]), labelOf(row)];
    if (Number.isNaN(at)) continue;
    const series = byName.get(name) ?? { name, size: 0, values: new Map() };
    series.values.set(at, row[figure.place]);
    series.size += Math.abs(Number(row[figure.place])) || 0;
    byName.set(name, series);
    timeLabels.set(at, time.show(row[time.place]));
  }
  const series = [...byName.values()].sort((a, b) => b.size - a.size).slice(0, maxLines);
  /** @type {Plot} */
  const plot = { times: [...timeLabels.keys()].sort((a, b) => a - b), timeLabel: (at) => timeLabels.get(at) ?? "", figure, series };

  const frame = html("div", { class: "lines" });
  new ResizeObserver(() => frame.clientWidth > 0 && draw(frame, plot)).observe(frame);
  const legend = series.length > 1 ? [html("div", { class: "legend" }, ...series.map((s, i) => html("bdi", { class: `series${i}` }, s.name)))] : [];
  const caption = byName.size > maxLines ? [html("p", { class: "caption" }, `The ${maxLines} largest of ${byName.size.toLocaleString()} groups.`)] : [];
  return [frame, ...legend, ...caption];
}

/** @param {Value | undefined} value @returns {boolean} */
function isDrawn(value) {
  return value !== null && Number.isFinite(Number(value));
}

/** @param {number[]} values @returns {number[]} round numbers, evenly apart, that span the values and zero */
function ticksFor(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const least = (high - low || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(Math.ceil(high / step) - first, 1) + 1 }, (_, i) => (first + i) * step || 0);
}

const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 4 });

/** @param {HTMLElement} frame @param {Plot} plot @returns {void} */
function draw(frame, plot) {
  const { times, series } = plot;
  const width = frame.clientWidth;
  const ticks = ticksFor(series.flatMap((s) => [...s.values.values()].filter(isDrawn).map(Number)));
  const left = 10 + characterWidth * Math.max(...ticks.map((tick) => compact.format(tick).length));
  /** @param {number} at @returns {number} */
  const x = (at) => left + 6 + ((at - times[0]) / (times[times.length - 1] - times[0] || 1)) * (width - left - 6 - margin.right);
  /** @param {number} value @returns {number} */
  const y = (value) => height - margin.bottom - ((value - ticks[0]) / (ticks[ticks.length - 1] - ticks[0])) * (height - margin.top - margin.bottom);

  const grid = ticks.flatMap((tick) => [
    svg("line", { class: tick === 0 ? "zero" : "grid", x1: left, x2: width, y1: y(tick), y2: y(tick) }),
    svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, compact.format(tick)),
  ]);
  const lines = series.map((s, i) => svg("g", { class: `series${i}` }, ...strokes(s, times, x, y, times.length * 14 < width)));
  const cursor = svg("line", { class: "cursor", y1: margin.top, y2: height - margin.bottom });
  const tip = html("div", { class: "tip" });
  const picture = svg("svg", { width, height, role: "img", "aria-label": `${plot.figure.heading} over time` }, ...grid, ...timeAxis(plot, x, width), cursor, ...lines);
  for (const event of /** @type {const} */ (["pointermove", "pointerdown"])) {
    picture.addEventListener(event, (e) => {
      const pointed = e.clientX - frame.getBoundingClientRect().left;
      const at = times.reduce((best, t) => (Math.abs(x(t) - pointed) < Math.abs(x(best) - pointed) ? t : best));
      for (const end of ["x1", "x2"]) cursor.setAttribute(end, String(x(at)));
      replace(tip, ...valuesAt(plot, at));
      tip.style.left = `${Math.max(0, x(at) > width / 2 ? x(at) - tip.offsetWidth - 12 : x(at) + 12)}px`;
    });
  }
  replace(frame, picture, tip);
}

/**
 * A line breaks where its group has no value. A point that stands alone always gets a dot.
 * @param {Series} series @param {number[]} times @param {(at: number) => number} x @param {(value: number) => number} y @param {boolean} dotted
 * @returns {SVGElement[]}
 */
function strokes(series, times, x, y, dotted) {
  const points = times.map((at) => (isDrawn(series.values.get(at)) ? { cx: x(at).toFixed(1), cy: y(Number(series.values.get(at))).toFixed(1) } : null));
  const path = points.map((point, i) => (point ? `${points[i - 1] ? "L" : "M"}${point.cx} ${point.cy}` : "")).join("");
  const dots = points.flatMap((point, i) => (point && (dotted || !(points[i - 1] || points[i + 1])) ? svg("circle", { ...point, r: 3 }) : []));
  return [svg("path", { d: path }), ...dots];
}

/** @param {Plot} plot @param {(at: number) => number} x @param {number} width @returns {SVGElement[]} as many labels as fit */
function timeAxis(plot, x, width) {
  const room = characterWidth * Math.max(...plot.times.map((at) => plot.timeLabel(at).length));
  const stride = Math.ceil((plot.times.length * (room + 24)) / width);
  const labels = [];
  let free = 0;
  for (const at of plot.times.filter((_, i) => i % stride === 0)) {
    const middle = Math.min(Math.max(x(at), room / 2), width - room / 2);
    if (middle - room / 2 < free) continue; // where the times are unevenly apart
    labels.push(svg("text", { x: middle, y: height - 6, "text-anchor": "middle" }, plot.timeLabel(at)));
    free = middle + room / 2 + 8;
  }
  return labels;
}

/** @param {Plot} plot @param {number} at @returns {HTMLElement[]} */
function valuesAt(plot, at) {
  const rows = plot.series.flatMap((s, i) =>
    s.values.has(at) ? html("div", { class: `state series${i}` }, html("bdi", {}, s.name || plot.figure.heading), html("b", {}, plot.figure.show(s.values.get(at) ?? null))) : []);
  return [html("b", {}, plot.timeLabel(at)), ...rows];
}
