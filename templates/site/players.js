// Tables: folding any of them on a phone, and sorting and searching those of players.
// A heading's class gives its column's role: name, team, rank, estimate or main.
"use strict";

// Where a row does not fit, it folds: the main columns on one line, then the rest with their headings.
function letFold(table) {
  // A DataFrame has no main columns, so it scrolls instead.
  if (table.matches(".dataframe")) return;
  if (table.tHead?.rows.length !== 1 || table.querySelector("[colspan], [rowspan]")) return;
  const headers = [...table.tHead.rows[0].cells];
  if (!headers.some((header) => header.matches(".main"))) {
    // The names are in the first column, or just after a rank. The first number joins them.
    const isText = (header) => getComputedStyle(header).textAlign === "left";
    const at = headers[1] && !isText(headers[0]) && isText(headers[1]) ? 1 : 0;
    if (at) headers[0].classList.add("main", "rank");
    headers[at].classList.add("main", "name");
    headers.slice(at + 1).find((header) => !isText(header))?.classList.add("main");
  }
  table.classList.add("folds");
  // Some browsers forget that it is a table once its rows are laid out otherwise.
  table.setAttribute("role", "table");
  const formulas = headers.map((header) => header.querySelector("math") && header);
  for (const row of table.rows) {
    row.setAttribute("role", "row");
    [...row.cells].slice(0, headers.length).forEach((cell, column) => {
      if (cell === headers[column]) return cell.setAttribute("role", "columnheader");
      cell.setAttribute("role", cell.matches("th") ? "rowheader" : "cell");
      const { classList, textContent } = headers[column];
      if (classList.length) cell.classList.add(...classList);
      if (cell.matches(".main, .team, :empty") || !textContent) return;
      // A stylesheet can repeat only plain text, which a formula is not.
      const formula = formulas[column]?.cloneNode(true).childNodes;
      if (formula) cell.prepend(make("span", { class: "heading", hidden: "" }, ...formula, ": "));
      else cell.dataset.heading = textContent;
    });
  }
}

function foldToFit(table) {
  onWidth(table.parentElement, (width) => {
    table.classList.remove("tight", "folded");
    if (table.offsetWidth > width) table.classList.add("tight");
    if (table.offsetWidth > width) table.classList.replace("tight", "folded");
  });
}

// The page's tables of players. Each is sorted by itself, and one box searches them all.
const listings = [];

function enhancePlayers(table) {
  const rows = [...table.tBodies[0].rows].map((element, place) => {
    const cell = element.querySelector(".name") ?? element.cells[1];
    const name = cell.textContent.replaceAll("\u2060", "");
    const teams = [...element.querySelectorAll(".team")].map((each) => each.textContent);
    if (table.dataset.group) teams.push(table.dataset.group);
    if (table.dataset.careers) {
      const address = new URLSearchParams({ career: name, season: decodeURIComponent(table.dataset.season) });
      cell.replaceChildren(make("a", { href: `${table.dataset.careers}#${address}` }, name));
    }
    return { element, place, name, search: searchable([name], teams) };
  });
  listings.push({ table, rows });
  if (listings.length === 1) listings.show = letFindPlayers(table);
  letSortPlayers(table, rows, `order-${listings.length}`);
  // A browser scrolls a link to the top of the screen, where the headings would cover it.
  table.tBodies[0].addEventListener("focusin", ({ target }) => {
    const hidden = table.tHead.getBoundingClientRect().bottom - target.closest("tr").getBoundingClientRect().top;
    if (hidden > 0 && target.matches(":focus-visible")) scrollBy(0, -hidden);
  });
}

function letSortPlayers(table, rows, key) {
  const headers = [...table.tHead.rows[0].cells];
  const headings = headers.map((header) => header.textContent);
  const byText = new Intl.Collator(undefined, { numeric: true }).compare;
  // A cell gives its true value where its text is rounded.
  const valueOf = (cell) => parseFloat(cell.dataset.value ?? cell.textContent.replaceAll(",", "").replace("−", "-"));
  const stated = make("p", { class: "order print-only" });
  table.before(stated);
  let order = headers[0].matches(".rank") ? { column: 0, sign: 1 } : {};
  if (order.sign) headers[0].setAttribute("aria-sort", "ascending");

  function sort({ column, sign }) {
    if (!headers[column]) return;
    order = { column, sign };
    headers.forEach((header) => header.removeAttribute("aria-sort"));
    headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const isText = headers[column].matches(".name, .team");
    const way = isText ? (sign > 0 ? "A to Z" : "Z to A") : `${sign > 0 ? "lowest" : "highest"} first`;
    stated.textContent = `Sorted by ${headings[column]}, ${way}.`;
    rows.sort((a, b) => a.place - b.place);
    for (const row of rows) row.key = isText ? row.element.cells[column].textContent : valueOf(row.element.cells[column]);
    // Ties fall so that a column which follows the ranking gives it exactly, or exactly reversed.
    const ties = isText ? 1 : sign * (rows.at(-1).key < rows[0].key ? -1 : 1);
    // Missing values go last in either direction.
    const compare = isText ? (a, b) => sign * byText(a, b) : (a, b) => isNaN(a) - isNaN(b) || sign * (a - b);
    rows.sort((a, b) => compare(a.key, b.key) || ties * (a.place - b.place));
  }

  const save = remembered(key, () => order, sort);
  headers.forEach((header, column) => {
    // Browsers leave a button blank where they repeat the headings on a printed page.
    const button = make("button", { type: "button", class: "screen-only" }, ...header.childNodes);
    header.append(button, make("span", { class: "print-only" }, headings[column]));
    button.addEventListener("click", () => {
      const first = header.matches(".rank, .name, .team") ? 1 : -1;
      sort({ column, sign: order.column === column ? -order.sign : first });
      listings.show();
      save();
    });
  });
}

// Returns a function that shows the rows which fit the box, in their order.
function letFindPlayers(first) {
  const { input, status, bar } = searchBox(first.dataset.filter ?? "Find by name");
  const absent = [...document.querySelectorAll(".left-out [data-reason] li")].map((item) => {
    const name = item.textContent;
    return { name, reason: item.parentElement.dataset.reason, search: searchable([name]) };
  });
  const reasons = make("ul", { class: "reasons", "aria-live": "polite" });
  (first.closest("figure") ?? first).before(bar, reasons);

  function show() {
    const query = input.value.trim();
    const rows = listings.flatMap((each) => each.rows);
    const { found, exact } = searchAmong(query ? [...rows, ...absent] : rows, query);
    const shown = new Set(found.filter((each) => each.element));
    rows.forEach((row) => row.element.toggleAttribute("hidden", !shown.has(row)));
    for (const { table: { tBodies: [body] } } of listings) {
      const wanted = [...shown].map((row) => row.element).filter((row) => row.parentElement === body);
      const present = body.querySelectorAll("tr:not([hidden])");
      // Moving thousands of rows takes a second, so it is not done for nothing.
      if (wanted.some((row, at) => row !== present[at])) body.append(...wanted);
    }
    const leftOut = found.filter((each) => each.reason);
    const lines = leftOut.slice(0, 10).map(({ name, reason }) => `${name} is left out: ${reason}.`);
    if (leftOut.length > 10) lines.push(`${counted(leftOut.length - 10)} more are left out.`);
    if (query) lines.push(...new Set(listings.flatMap(({ table }) => table.dataset.unlisted ?? [])));
    reasons.replaceChildren(...lines.map((line) => make("li", {}, line)));
    const how = exact || !found.length ? "matching" : "close to";
    const moved = rows.filter((row) => shown.has(row)).some((row, at) => row !== found[at]) ? ", best matches first" : "";
    status.value = query ? `${counted(shown.size)} of ${counted(rows.length)} shown, ${how} “${query}”${moved}` : "";
    document.body.classList.toggle("filtered", Boolean(query));
  }

  // A career links here with a name. For someone who has no row, the search says why.
  function follow(scrolls) {
    const name = new URLSearchParams(location.hash.slice(1)).get("player");
    if (name === null) return;
    const row = listings.flatMap((each) => each.rows).find((each) => each.name === name)?.element;
    document.querySelector("tr[aria-current]")?.removeAttribute("aria-current");
    row?.setAttribute("aria-current", "true");
    if (!scrolls) return;
    input.value = row ? "" : name;
    show();
    save();
    (row ?? bar).scrollIntoView({ block: "center" });
  }

  const save = remembered("filter", () => input.value, (query) => (input.value = query));
  input.addEventListener("input", () => {
    show();
    save();
  });
  // Whatever a browser has put back in the box, the tables follow it. It puts back the scroll too.
  addEventListener("pageshow", () => {
    show();
    follow(history.state?.filter === undefined);
  });
  addEventListener("hashchange", () => follow(true));
  return show;
}
