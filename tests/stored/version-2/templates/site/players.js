// The table of every player: sorting, finding by name, and its layout on a phone.
"use strict";

function enhancePlayers(table) {
  const headers = [...table.tHead.rows[0].cells];
  const textOf = (row, role) => row.cells[headers.findIndex((header) => header.matches(role))]?.textContent;
  const rows = [...table.tBodies[0].rows].map((element, place) => {
    const name = element.cells[1].textContent;
    return { element, place, name, search: searchable([name], [textOf(element, ".team") ?? ""]) };
  });
  if (table.dataset.careers) linkCareers(rows, table.dataset);
  letFindPlayers(table, rows);
  letSortPlayers(table, headers, rows);
}

function linkCareers(rows, { careers, season }) {
  for (const { element, name } of rows) {
    const place = new URLSearchParams({ career: name.replaceAll("\u2060", ""), season: decodeURIComponent(season) });
    const href = `${careers}#${place}`;
    element.cells[1].replaceChildren(make("a", { href }, name));
  }
}

function letSortPlayers(table, headers, rows) {
  const byText = new Intl.Collator(undefined, { numeric: true }).compare;
  // A cell gives its true value where its text is rounded.
  const valueOf = (cell) => parseFloat(cell.dataset.value ?? cell.textContent.replaceAll(",", "").replace("−", "-"));
  let order = { column: 0, sign: 1 };

  function sort({ column, sign }) {
    if (!headers[column]) return;
    order = { column, sign };
    headers.forEach((header) => header.removeAttribute("aria-sort"));
    headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const isText = column === 1 || headers[column].matches(".team");
    const keyed = rows.map((row) => {
      const cell = row.element.cells[column];
      return { ...row, key: isText ? cell.textContent : valueOf(cell) };
    });
    // Ties fall so that a column which follows the ranking gives it exactly, or exactly reversed.
    const ties = isText ? 1 : sign * (keyed.at(-1).key < keyed[0].key ? -1 : 1);
    // Missing values go last in either direction.
    const compare = isText
      ? (a, b) => sign * byText(a, b)
      : (a, b) => isNaN(a) - isNaN(b) || sign * (a - b);
    keyed.sort((a, b) => compare(a.key, b.key) || ties * (a.place - b.place));
    table.tBodies[0].append(...keyed.map((row) => row.element));
  }

  headers[0].setAttribute("aria-sort", "ascending");
  const save = remembered("order", () => order, sort);
  headers.forEach((header, column) => {
    // Browsers leave a button blank where they repeat the headings on a printed page.
    const printed = make("span", { class: "print-only" }, header.textContent);
    const button = make("button", { type: "button", class: "screen-only" }, ...header.childNodes);
    header.append(button, printed);
    button.addEventListener("click", () => {
      sort({ column, sign: order.column === column ? -order.sign : 1 });
      save();
    });
  });
}

function letFindPlayers(table, rows) {
  const { input, status, bar } = searchBox(table.dataset.filter);
  const absent = [...document.querySelectorAll(".left-out [data-reason]")].flatMap((group) =>
    [...group.querySelectorAll("li")].map(({ textContent: name }) => ({
      name,
      reason: group.dataset.reason,
      search: searchable([name]),
    })),
  );
  const reasons = make("ul", { class: "reasons", "aria-live": "polite" });
  const frame = make("div", { class: "players" });
  table.replaceWith(frame);
  frame.append(bar, table, reasons);

  function filter() {
    const query = input.value.trim();
    const { found, exact } = searchAmong(query ? [...rows, ...absent] : rows, query);
    const shown = new Set(found.filter((each) => each.element));
    const leftOut = found.filter((each) => each.reason);
    rows.forEach((row) => (row.element.hidden = !shown.has(row)));
    const lines = leftOut.slice(0, 10).map(({ name, reason }) => `${name} is left out: ${reason}.`);
    if (leftOut.length > 10) lines.push(`${counted(leftOut.length - 10)} more are left out.`);
    if (query && table.dataset.unlisted) lines.push(table.dataset.unlisted);
    reasons.replaceChildren(...lines.map((line) => make("li", {}, line)));
    const how = exact || !found.length ? "matching" : "close to";
    status.value = query ? `${counted(shown.size)} of ${counted(rows.length)} shown, ${how} “${query}”` : "";
    document.body.classList.toggle("filtered", Boolean(query));
  }

  const save = remembered("filter", () => input.value, (query) => (input.value = query));
  input.addEventListener("input", () => {
    filter();
    save();
  });
  // Whatever a browser has put back in the box, the table follows it.
  addEventListener("pageshow", filter);
}

// Where a row does not fit, it folds into two lines: the main columns, then the rest with their headings.
function letFold(table) {
  const headers = [...table.tHead.rows[0].cells];
  if (!headers.some((header) => header.matches(".main"))) return;
  table.classList.add("folds");
  // Some browsers forget that it is a table once its rows are laid out otherwise.
  table.setAttribute("role", "table");
  for (const row of table.rows) {
    row.setAttribute("role", "row");
    [...row.cells].forEach((cell, column) => {
      cell.setAttribute("role", cell.matches("th") ? "columnheader" : "cell");
      cell.className = headers[column].className;
      if (!cell.matches("th, .main, .team")) cell.dataset.heading = headers[column].textContent;
    });
  }
}

function foldToFit(table) {
  onWidth(table.parentElement, (width) => {
    table.classList.remove("folded");
    table.classList.toggle("folded", table.offsetWidth > width);
  });
}
