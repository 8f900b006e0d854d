// @ts-check
// Writes values for a reader, and compares them.

/** @import {Answer, Column, Value} from "./server.js" */

/** @typedef {Column & {place: number, show: (value: Value) => string}} ShownColumn */

/** @param {Answer} answer @returns {ShownColumn[]} */
export function shownColumns(answer) {
  return answer.columns.map((column, place) => {
    const values = answer.rows.map((row) => row[place]).filter((value) => value !== null);
    const show = column.role === "figure" ? numberFormat(values) : column.role === "time" ? timeFormat(column, values) : plain;
    return { ...column, place, show: (value) => (value === null ? "–" : show(value)) };
  });
}

/** @param {number} n @param {string} noun @returns {string} */
export function count(n, noun) {
  return `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {Value} value @returns {string} */
function plain(value) {
  return typeof value === "boolean" ? (value ? "yes" : "no") : String(value);
}

/** The most decimals that are shown in full. A quotient has more, and is rounded. */
const maxDecimals = 6;

/** @param {Value[]} values @returns {(value: Value) => string} a format that gives them all as many decimals */
function numberFormat(values) {
  const numbers = values.filter((value) => Number.isFinite(Number(value)));
  const longest = Math.max(0, ...numbers.map((value) => (/e-/.test(String(value)) ? Infinity : (String(value).split(".")[1] ?? "").length)));
  const decimals = longest <= maxDecimals ? longest : numbers.some((value) => Math.abs(Number(value)) >= 10) ? 2 : 4;
  const fixed = new Intl.NumberFormat(undefined, { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  const tiny = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 2 });
  return (value) => {
    const size = Math.abs(Number(value));
    if (!Number.isFinite(size)) return String(value);
    // Intl reads a string of digits exactly.
    return (size > 0 && size < 0.5 * 10 ** -decimals ? tiny : fixed).format(/** @type {number} */ (value));
  };
}

const isoTime = /^(\d{4})-(\d\d)-(\d\d)(?:T(\d\d:\d\d)(:\d\d)?(\.\d+)?(.*))?$/;

/** @param {Value} value @returns {number} what the clock showed, in milliseconds, or NaN */
export function clockOf(value) {
  const parts = isoTime.exec(String(value));
  return parts ? Date.parse(`${parts[1]}-${parts[2]}-${parts[3]}T${parts[4] ?? "00:00"}${parts[5] ?? ""}Z`) : NaN;
}

/** @param {Column} column @param {Value[]} values @returns {(value: Value) => string} a format as coarse as they allow */
function timeFormat(column, values) {
  const clocks = values.map(clockOf).filter(Number.isFinite);
  const areDays = column.grain !== "hour" && clocks.every((clock) => clock % 86_400_000 === 0);
  const months = new Intl.DateTimeFormat(undefined, { year: "numeric", month: "short", timeZone: "UTC" });
  return (value) => {
    const [, year, month, day, minutes, seconds] = isoTime.exec(String(value)) ?? [];
    if (!year) return String(value);
    if (column.grain === "year") return year;
    if (column.grain === "quarter") return `Q${Math.ceil(Number(month) / 3)} ${year}`;
    if (column.grain === "month") return months.format(clockOf(value));
    return `${year}-${month}-${day}` + (areDays ? "" : ` ${minutes}${column.grain ? "" : seconds}`);
  };
}

const collator = new Intl.Collator(undefined, { numeric: true });

/** @param {Column} column @param {Value} a @param {Value} b @returns {number} */
export function compare(column, a, b) {
  const isNumber = ["integer", "numeric", "float"].includes(column.type);
  const apart = isNumber ? Number(a) - Number(b) : column.role === "time" ? Date.parse(String(a)) - Date.parse(String(b)) : 0;
  return apart || collator.compare(String(a), String(b));
}
