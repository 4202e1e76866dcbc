// Finds a player once, and shows each season of that career. The data is from document/career_view.py.
"use strict";

const CAREERS_OFFERED = 8;

addEventListener("DOMContentLoaded", () => {
  const section = document.querySelector(".careers");
  if (section) letFindCareers(section, JSON.parse(section.querySelector("script").textContent));
});

function letFindCareers(section, data) {
  const { input, status, bar } = searchBox(section.dataset.filter);
  const choices = make("ul", { class: "choices" });
  const view = make("div", { class: "career" });
  const blank = section.querySelector(".blank");
  blank.replaceWith(bar, choices, view);
  const people = data.names.map((names, at) => ({ at, names, from: data.starts[at], to: data.starts[at + 1] }));
  let chosen = null;

  // Returns the player shown: the one who was chosen, or the only one who fits.
  function update() {
    const query = input.value.trim();
    for (const person of query ? people : []) person.search ??= searchable(person.names, teamsOf(data, person));
    const { found, exact } = query ? searchAmong(people, query) : { found: people };
    const named = found.filter((person) => person.names.includes(query));
    const person = found.find(({ at }) => at === chosen) ?? [named, found].find((list) => list.length === 1)?.[0];
    const offered = [...new Set([...named, ...found])].slice(0, Math.max(CAREERS_OFFERED, named.length));
    choices.replaceChildren(...(found.length > 1 ? offered : []).map((each) => choice(each, each === person)));
    view.replaceChildren();
    if (person) showCareer(view, blank, data, person);
    const rest = found.length > offered.length ? `; type more to narrow them` : "";
    const how = exact || !found.length ? "found" : "close to it";
    status.value = query ? `${counted(found.length)} ${how}${rest}` : "";
    return person;
  }

  function choice(person, pressed) {
    const [first, last] = [person.from, person.to - 1].map((at) => data.seasons[data.season[at]].name);
    const about = [first === last ? first : `${first} to ${last}`, teamsOf(data, person).at(-1)];
    const button = make("button", { type: "button", "aria-pressed": pressed }, person.names[0], " ");
    button.append(make("small", {}, about.filter(Boolean).join(", ")));
    button.addEventListener("click", () => {
      chosen = person.at;
      record(update());
      choices.querySelector('[aria-pressed="true"]')?.focus();
    });
    return make("li", {}, button);
  }

  // Each career has its own address and its own step in the history, which a search for the next
  // one leaves as it is.
  function record(person) {
    const before = history.state?.career?.[1] ?? null;
    if (!person && before !== null) return;
    const season = person && data.seasons[data.season[person.to - 1]].stem;
    const address = person && `#${new URLSearchParams({ career: person.names[0], season })}`;
    const step = before === null || before === person.at ? "replaceState" : "pushState";
    history[step]({ career: [input.value, person?.at ?? null] }, "", address);
  }

  // A season's page links here with a name. Its own file name tells namesakes of other years apart.
  function arrive() {
    const address = new URLSearchParams(location.hash.slice(1));
    const [name, kept] = [address.get("career"), history.state?.career];
    const season = data.seasons.findIndex(({ stem }) => stem === address.get("season"));
    const fits = ({ names, from, to }) => names.includes(name) && data.season.slice(from, to).includes(season);
    if (kept || name !== null) [input.value, chosen] = kept ?? [name, people.find(fits)?.at ?? null];
    const person = update();
    history.replaceState({ career: [input.value, person?.at ?? null] }, "");
    if (name === null) return;
    // The browser puts back its own idea of the scroll after this event.
    setTimeout(() => section.scrollIntoView());
  }

  addEventListener("pageshow", arrive);
  addEventListener("popstate", arrive);
  input.addEventListener("input", () => {
    chosen = null;
    record(update());
  });
}

const teamsOf = (data, { from, to }) => data.team.slice(from, to).map((team) => data.teams[team]);

function showCareer(view, blank, data, person) {
  const rate = (at) => ({ value: data.rates[at], text: data.texts[at] });
  const records = Array.from({ length: person.to - person.from }, (_, offset) => {
    const at = person.from + offset;
    const rates = ["raw", "estimate", "lower", "upper"].map((key) => [key, rate(data[key][at])]);
    return { at, place: data.season[at], season: data.seasons[data.season[at]], ...Object.fromEntries(rates) };
  });
  view.append(...blank.cloneNode(true).children);
  view.querySelector("h3").textContent = person.names[0];
  const table = view.querySelector("table");
  const columns = [...table.tHead.rows[0].cells].map((header) => header.dataset.column);
  for (const record of records) {
    const { at, season } = record;
    const row = new URLSearchParams({ player: person.names[data.name[at]] });
    const cells = {
      season: make("a", { href: `${encodeURIComponent(season.stem)}.html#${row}` }, season.name),
      rank: isNaN(data.rank[at]) ? "not ranked" : `${counted(data.rank[at])} of ${data.among?.[at] ?? counted(season.ranked)}`,
      team: data.teams[data.team[at]],
      average: data.texts[season.average],
    };
    const cell = (key) => make("td", {}, cells[key] ?? record[key]?.text ?? data[key][at]);
    table.tBodies[0].append(make("tr", {}, ...columns.map(cell)));
  }
  letFold(table);
  scrollWithin(table);
  foldToFit(table);
  const chart = view.querySelector(".career-chart");
  onWidth(chart, (width) => chart.replaceChildren(careerChart(data, records, width)));
}
