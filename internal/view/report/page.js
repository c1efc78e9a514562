"use strict";

// Numbers sort as numbers, and empty cells go last in either direction.
function compare(a, b, direction) {
  if (a === "–" || b === "–") return (a === "–") - (b === "–");
  const gap = parseFloat(a) - parseFloat(b);
  return direction * (Number.isNaN(gap) ? a.localeCompare(b) : gap);
}

for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => {
    const head = button.parentElement;
    const body = head.closest("table").tBodies[0];
    const direction = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of head.parentElement.cells) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const rows = [...body.rows].map((row) => [row.cells[head.cellIndex].textContent.trim(), row]);
    rows.sort(([a], [b]) => compare(a, b, direction));
    body.replaceChildren(...rows.map(([, row]) => row));
  });
}

// A word must occur in the row, and column=value must hold exactly.
for (const box of document.querySelectorAll(".configurations")) {
  const table = box.querySelector("table");
  const columns = [...table.tHead.rows[0].cells].map((cell) => cell.textContent.trim());
  box.querySelector("input").addEventListener("input", (event) => {
    const terms = event.target.value.toLowerCase().split(/\s+/).filter(Boolean);
    const rows = [...table.tBodies[0].rows];
    for (const row of rows) {
      const cells = [...row.cells].map((cell) => cell.textContent.trim().toLowerCase());
      row.hidden = !terms.every((term) => {
        const [column, value] = term.split("=");
        if (value === undefined) return cells.some((cell) => cell.includes(term));
        const cell = cells[columns.indexOf(column)];
        return value === "" || cell === value || Number(cell) === Number(value);
      });
    }
    box.querySelector("output").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  });
}
