// Finds a player once, and shows each of his seasons. The data is from report/findings/careers.py.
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

  function update() {
    const query = input.value.trim();
    for (const person of query ? people : []) person.search ??= searchable(person.names, teamsOf(data, person));
    const { found, exact } = searchAmong(people, query);
    const named = found.filter((person) => query && person.names.includes(query));
    const only = [named, found].find((list) => list.length === 1)?.[0];
    const person = found.find(({ at }) => at === chosen) ?? only;
    const offered = [...new Set([...named, ...found])].slice(0, Math.max(CAREERS_OFFERED, named.length));
    choices.replaceChildren(...(found.length > 1 ? offered : []).map((each) => choice(each, each === person)));
    view.replaceChildren();
    if (person) showCareer(view, blank, data, person);
    const rest = found.length > offered.length ? `; type more to narrow them` : "";
    const how = exact || !found.length ? "found" : "close to it";
    status.value = query ? `${counted(found.length)} ${how}${rest}` : "";
  }

  function choice(person, pressed) {
    const [first, last] = [person.from, person.to - 1].map((at) => data.seasons[data.season[at]].name);
    const about = [first === last ? first : `${first} to ${last}`, teamsOf(data, person).at(-1)];
    const button = make("button", { type: "button", "aria-pressed": pressed }, person.names[0], " ");
    button.append(make("small", {}, about.filter(Boolean).join(", ")));
    button.addEventListener("click", () => {
      chosen = person.at;
      update();
      save();
      choices.querySelector('[aria-pressed="true"]')?.focus();
    });
    return make("li", {}, button);
  }

  // A season's page links here with a name. Its own file name tells namesakes of other years apart.
  function follow() {
    const address = new URLSearchParams(location.hash.slice(1));
    const name = address.get("career");
    if (name === null) return;
    const season = data.seasons.findIndex(({ stem }) => stem === address.get("season"));
    const fits = ({ names, from, to }) => names.includes(name) && data.season.slice(from, to).includes(season);
    [input.value, chosen] = [name, people.find(fits)?.at ?? null];
    update();
    section.scrollIntoView();
  }

  if (!history.state?.career) follow();
  addEventListener("hashchange", follow);
  const save = remembered("career", () => [input.value, chosen], (state) => ([input.value, chosen] = state));
  input.addEventListener("input", () => {
    chosen = null;
    update();
    save();
  });
  addEventListener("pageshow", update);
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
    const cells = {
      season: make("a", { href: `${encodeURIComponent(season.stem)}.html` }, season.name),
      rank: `${counted(data.rank[at])} of ${counted(season.ranked)}`,
      team: data.teams[data.team[at]],
      successes: counted(data.successes[at]),
      trials: counted(data.trials[at]),
      average: data.texts[season.average],
    };
    table.tBodies[0].append(make("tr", {}, ...columns.map((key) => make("td", {}, cells[key] ?? record[key].text))));
  }
  letFold(table);
  scrollWithin(table);
  foldToFit(table);
  const chart = view.querySelector(".career-chart");
  onWidth(chart, (width) => chart.replaceChildren(careerChart(data, records, width)));
}
