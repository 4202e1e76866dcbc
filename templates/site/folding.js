// Folds a table that is too wide for the screen. Each row then has its main columns on one line,
// and beneath them the other columns, each with its heading. players.css does the layout.
"use strict";

// Gives a table's cells what they need in order to fold, if it is of a shape that can.
function letFold(table) {
  if (!canFold(table)) return;
  const headers = [...table.tHead.rows[0].cells];
  if (!headers.some((header) => header.matches(".main"))) chooseMainColumns(headers);
  table.classList.add("folds");
  // Some browsers forget that it is a table once its rows are laid out otherwise.
  table.setAttribute("role", "table");
  for (const row of table.rows) row.setAttribute("role", "row");
  for (const cell of table.querySelectorAll(".break td")) cell.setAttribute("role", "cell");
  const rows = [...table.rows].slice(1).filter((row) => !row.matches(".break"));
  headers.forEach((header, column) => {
    header.setAttribute("role", "columnheader");
    labelCells(header, rows.flatMap((row) => row.cells[column] ?? []));
  });
}

function canFold(table) {
  // A DataFrame has no main columns, so it scrolls instead.
  if (table.matches(".dataframe")) return false;
  const hasMergedCells = table.querySelector("tr:not(.break) > :is([colspan], [rowspan])");
  return table.tHead?.rows.length === 1 && !hasMergedCells;
}

// The names are in the first column, or just after a rank. The first number joins them.
function chooseMainColumns(headers) {
  const isText = (header) => getComputedStyle(header).textAlign === "left";
  const startsWithRank = headers.length > 1 && !isText(headers[0]) && isText(headers[1]);
  const names = startsWithRank ? 1 : 0;
  if (startsWithRank) headers[0].classList.add("main", "rank");
  headers[names].classList.add("main", "name");
  const firstNumber = headers.slice(names + 1).find((header) => !isText(header));
  firstNumber?.classList.add("main");
}

// Gives a column's cells the classes of its header, and the heading that a folded row repeats.
function labelCells(header, cells) {
  const heading = header.textContent;
  const needsHeading = heading && !header.matches(".main, .team");
  const isFormula = header.querySelector("math") !== null;
  for (const cell of cells) {
    cell.setAttribute("role", cell.matches("th") ? "rowheader" : "cell");
    if (header.classList.length) cell.classList.add(...header.classList);
    if (!needsHeading || cell.matches(":empty")) continue;
    // A stylesheet can repeat only plain text, which a formula is not.
    if (isFormula) {
      const copy = header.cloneNode(true).childNodes;
      cell.prepend(make("span", { class: "heading", hidden: "" }, ...copy, ": "));
    } else {
      cell.dataset.heading = heading;
    }
  }
}

// A table that does not fit first gets smaller type. It folds only if that is not enough.
function foldToFit(table) {
  onWidth(table.parentElement, (width) => {
    table.classList.remove("tight", "folded");
    if (table.offsetWidth > width) table.classList.add("tight");
    if (table.offsetWidth > width) table.classList.replace("tight", "folded");
  });
}
