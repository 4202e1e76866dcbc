// The tables of players. Each is sorted by its own headings, and one box searches them all.
// A heading's class says what its column holds: name, team, text or rank.
"use strict";

const REASONS_SHOWN = 10;

// Each table with its rows, in their present order.
const listings = [];

function enhancePlayers(table) {
  const rows = [...table.tBodies[0].rows].map(readRow);
  listings.push({ table, rows });
  if (listings.length === 1) addSearch(table);
  addSorting(table, rows, `order-${listings.length}`);
  keepFocusBelowHeadings(table);
}

// `place` is where the row stood in the report's own order.
function readRow(element, place) {
  const nameCell = element.querySelector(".name") ?? element.cells[1];
  const name = withoutJoiners(nameCell.textContent);
  // Without them, the name can be copied, and the browser's own search finds it.
  if (name !== nameCell.textContent) (nameCell.querySelector("a") ?? nameCell).textContent = name;
  const teams = [...element.querySelectorAll(".team")].map((cell) => cell.textContent);
  return { element, place, name, search: searchable([name], teams.map(withoutJoiners)) };
}

// report/document/markup.py puts these invisible characters into some names.
const withoutJoiners = (text) => text.replaceAll("\u2060", "");

// A browser scrolls a link to the top of the screen, where the headings would cover it.
function keepFocusBelowHeadings(table) {
  table.tBodies[0].addEventListener("focusin", ({ target }) => {
    const rowTop = target.closest("tr").getBoundingClientRect().top;
    const covered = table.tHead.getBoundingClientRect().bottom - rowTop;
    if (covered > 0 && target.matches(":focus-visible")) scrollBy(0, -covered);
  });
}

// Sorting. An order is a column's number, and a sign that is 1 for ascending and -1 for descending.

function addSorting(table, rows, historyKey) {
  const headers = [...table.tHead.rows[0].cells];
  const headings = headers.map((header) => header.textContent);
  const printedOrder = make("p", { class: "order print-only" });
  table.before(printedOrder);
  let order = {};
  // A table of several groups starts its ranks again with each.
  const ranks = rows.map((row) => numberIn(row.element.cells[0]));
  if (headers[0].matches(".rank") && !ranks.some((rank, at) => rank < ranks[at - 1])) {
    order = { column: 0, sign: 1 };
    headers[0].setAttribute("aria-sort", "ascending");
  }

  function sort({ column, sign }) {
    const header = headers[column];
    if (!header) return;
    order = { column, sign };
    headers.forEach((each) => each.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    printedOrder.textContent = `Sorted by ${headings[column]}, ${directionInWords(header, sign)}.`;
    if (holdsText(header)) sortByText(rows, order);
    else sortByNumber(rows, order);
    placeRows(table.tBodies[0], rows);
  }

  const save = remembered(historyKey, () => order, sort);
  headers.forEach((header, column) => {
    const button = make("button", { type: "button", class: "screen-only" }, ...header.childNodes);
    // Browsers leave a button blank where they repeat the headings on a printed page.
    header.append(button, make("span", { class: "print-only" }, headings[column]));
    const firstSign = holdsText(header) || header.matches(".rank") ? 1 : -1;
    button.addEventListener("click", () => {
      sort({ column, sign: order.column === column ? -order.sign : firstSign });
      save();
    });
  });
}

const holdsText = (header) => header.matches(".name, .team, .text");

function directionInWords(header, sign) {
  if (holdsText(header)) return sign > 0 ? "A to Z" : "Z to A";
  return sign > 0 ? "lowest first" : "highest first";
}

function sortByText(rows, { column, sign }) {
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  for (const row of rows) row.key = row.element.cells[column].textContent;
  rows.sort((a, b) => sign * compare(a.key, b.key) || a.place - b.place);
}

function sortByNumber(rows, { column, sign }) {
  for (const row of rows) row.key = numberIn(row.element.cells[column]);
  // Ties fall so that a column which follows the ranking gives it exactly, or exactly reversed.
  rows.sort((a, b) => a.place - b.place);
  const fallsWithRank = rows.at(-1).key < rows[0].key;
  const signOfTies = fallsWithRank ? -sign : sign;
  const missingLast = (a, b) => isNaN(a.key) - isNaN(b.key);
  const byNumber = (a, b) => sign * (a.key - b.key);
  rows.sort((a, b) => missingLast(a, b) || byNumber(a, b) || signOfTies * (a.place - b.place));
}

// A cell gives its true value where its text is rounded.
function numberIn(cell) {
  return parseFloat(cell.dataset.value ?? cell.textContent.replaceAll(",", "").replace("−", "-"));
}

function placeRows(body, rows) {
  const present = [...body.rows];
  // Moving thousands of rows takes a second, so it is not done for nothing.
  if (rows.every((row, at) => row.element === present[at])) return;
  body.append(...rows.map((row) => row.element));
}

// Searching. It only hides rows, so their order stays the one that the reader chose.

const allRows = () => listings.flatMap((listing) => listing.rows);

function addSearch(firstTable) {
  const { input, status, bar } = searchBox(firstTable.dataset.filter ?? "Find by name");
  const notes = make("ul", { class: "reasons", "aria-live": "polite" });
  (firstTable.closest("figure") ?? firstTable).before(bar, notes);
  const leftOut = [...document.querySelectorAll(".left-out [data-reason] li")].map(readLeftOut);

  function search() {
    const query = input.value.trim();
    const rows = allRows();
    const { found, exact } = searchAmong([...rows, ...leftOut], query);
    const shown = new Set(found.filter((each) => each.element));
    for (const row of rows) row.element.toggleAttribute("hidden", !shown.has(row));
    const lines = query ? notesOnSearch(found.filter((each) => each.reason)) : [];
    notes.replaceChildren(...lines.map((line) => make("li", {}, line)));
    const count = `${counted(shown.size)} of ${counted(rows.length)} shown`;
    const how = exact || !found.length ? "matching" : "close to";
    status.value = query ? `${count}, ${how} “${query}”` : "";
    document.body.classList.toggle("filtered", Boolean(query));
  }

  // A career links here with a name. For someone who has no row, the search says why.
  function followAddress({ scroll }) {
    const name = new URLSearchParams(location.hash.slice(1)).get("player");
    if (name === null) return;
    const row = allRows().find((each) => each.name === name)?.element;
    document.querySelector("tr[aria-current]")?.removeAttribute("aria-current");
    row?.setAttribute("aria-current", "true");
    if (!scroll) return;
    input.value = row ? "" : name;
    search();
    save();
    (row ?? bar).scrollIntoView({ block: "center" });
  }

  const save = remembered("filter", () => input.value, (query) => (input.value = query));
  input.addEventListener("input", () => {
    search();
    save();
  });
  // On going back, the browser refills the box and puts back the scroll. The tables follow the box.
  addEventListener("pageshow", () => {
    search();
    followAddress({ scroll: history.state?.filter === undefined });
  });
  addEventListener("hashchange", () => followAddress({ scroll: true }));
}

// Someone who is in the data but in no table, from the list beneath the tables.
function readLeftOut(item) {
  const name = item.textContent;
  return { name, reason: item.parentElement.dataset.reason, search: searchable([name]) };
}

// Why these people have no row, and whether the tables lack anyone else.
function notesOnSearch(leftOut) {
  const named = leftOut.slice(0, REASONS_SHOWN);
  const lines = named.map(({ name, reason }) => `${name} is left out: ${reason}.`);
  const more = leftOut.length - named.length;
  if (more) lines.push(`${counted(more)} more are left out.`);
  const limits = new Set(listings.flatMap(({ table }) => table.dataset.unlisted ?? []));
  return [...lines, ...limits];
}
