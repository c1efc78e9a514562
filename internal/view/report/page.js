const missing = "–";

/** @type {Record<string, number>} */
const secondsIn = { µs: 1e-6, ms: 1e-3, s: 1, min: 60, h: 3600 };

/** Matches a length of time at the start of a cell, such as "35 ms" or "1 min 45 s". */
const lengthOfTime = /^(-?)([\d.e-]+) (µs|ms|s|min|h)(?: (\d+) (s|min))?(?= |$)/;

/**
 * Returns the number that a cell starts with, in seconds if it is a length of time, or else NaN.
 * @param {string} text
 */
function numberIn(text) {
  const match = lengthOfTime.exec(text);
  if (!match) return parseFloat(text);
  const [, minus, count, unit, rest, restUnit] = match;
  let seconds = Number(count) * secondsIn[unit];
  if (rest) seconds += Number(rest) * secondsIn[restUnit];
  return minus ? -seconds : seconds;
}

/** @param {HTMLTableCellElement} cell */
function textOf(cell) {
  return (cell.textContent ?? "").trim();
}

/** @typedef {{row: HTMLTableRowElement, text: string, number: number}} SortKey */

/**
 * Numbers sort as numbers, and empty cells go last in either direction.
 * @param {SortKey} a
 * @param {SortKey} b
 * @param {number} direction 1 or -1
 */
function compare(a, b, direction) {
  if (a.text === missing || b.text === missing) return Number(a.text === missing) - Number(b.text === missing);
  const gap = a.number - b.number;
  return direction * (Number.isNaN(gap) ? a.text.localeCompare(b.text) : gap);
}

/**
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} head
 */
function sortBy(table, head) {
  const direction = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.rows[0].cells) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");

  const body = table.tBodies[0];
  const keys = [...body.rows].map((row) => {
    const text = textOf(row.cells[head.cellIndex]);
    return { row, text, number: numberIn(text) };
  });
  keys.sort((a, b) => compare(a, b, direction));
  body.replaceChildren(...keys.map((key) => key.row));
}

/**
 * A word must occur in the row, and column=value must hold exactly. All the texts are in lower case.
 * @param {string} term
 * @param {string[]} columns
 * @param {string[]} cells
 */
function matches(term, columns, cells) {
  const equals = term.indexOf("=");
  if (equals < 0) return cells.some((cell) => cell.includes(term));
  const column = term.slice(0, equals);
  const value = term.slice(equals + 1);
  if (value === "") return true; // it is still being typed
  return cells.some((cell, i) => columns[i] === column && (cell === value || Number(cell) === Number(value)));
}

/**
 * Hides the rows that fail a term of the query, and returns how many are left.
 * @param {HTMLTableElement} table
 * @param {string} query
 */
function filter(table, query) {
  const terms = query.toLowerCase().split(/\s+/).filter(Boolean);
  // A term has no spaces, so the heading "test accuracy" is typed as test_accuracy.
  const columns = [...table.rows[0].cells].map((cell) => textOf(cell).toLowerCase().replaceAll(" ", "_"));
  let shown = 0;
  for (const row of table.tBodies[0].rows) {
    const cells = [...row.cells].map((cell) => textOf(cell).toLowerCase());
    row.hidden = !terms.every((term) => matches(term, columns, cells));
    if (!row.hidden) shown++;
  }
  return shown;
}

for (const table of document.querySelectorAll("table")) {
  for (const head of table.rows[0].cells) {
    head.querySelector("button")?.addEventListener("click", () => sortBy(table, head));
  }
}

for (const box of document.querySelectorAll(".configurations")) {
  const table = box.querySelector("table");
  const input = box.querySelector("input");
  const output = box.querySelector("output");
  if (!table || !input || !output) continue;
  input.addEventListener("input", () => {
    const shown = filter(table, input.value);
    output.textContent = `${shown} of ${table.tBodies[0].rows.length}`;
  });
}
