// Finds a player in the overview, and shows each season of that career.
// report/document/career_view.py writes the data, and careers.md.j2 the blank career.
"use strict";

// The most players to choose from: among those with a name, and among those of a whole team.
const NAMES_OFFERED = 8;
const MEMBERS_OFFERED = 200;

addEventListener("DOMContentLoaded", () => {
  const section = document.querySelector(".careers");
  if (section) addCareerSearch(section, JSON.parse(section.querySelector("script").textContent));
});

// A person's `id` is a position in the data's lists. That person's records are `from` up to `to`.
function peopleIn(data) {
  return data.names.map((names, id) => {
    return { id, names, from: data.starts[id], to: data.starts[id + 1] };
  });
}

const seasonOf = (data, record) => data.seasons[data.season[record]];

function teamsOf(data, { from, to }) {
  return data.team.slice(from, to).map((team) => data.teams[team]);
}

function groupsOf(data, { from, to }) {
  return data.group?.slice(from, to).map((group) => data.groups[group]) ?? [];
}

function findPeople(data, people, query) {
  if (!query) return { found: people };
  for (const person of people) {
    // This waits for the first search, since it takes a second for a very large league.
    if (person.search) break;
    const teams = [...teamsOf(data, person), ...groupsOf(data, person)];
    person.search = searchable(person.names, teams);
  }
  return searchAmong(people, query);
}

function addCareerSearch(section, data) {
  const { input, status, bar } = searchBox(section.dataset.filter);
  const choices = make("ul", { class: "choices" });
  const view = make("div", { class: "career" });
  const blank = section.querySelector(".blank");
  blank.replaceWith(bar, choices, view);
  const people = peopleIn(data);
  let chosenId = null;

  // Shows what fits the box. Returns the person shown: the one chosen, or the only one who fits.
  function update() {
    const query = input.value.trim();
    const { found, exact, team } = findPeople(data, people, query);
    const namesakes = found.filter((person) => person.names.includes(query));
    const only = (list) => (list.length === 1 ? list[0] : undefined);
    const shown = found.find(({ id }) => id === chosenId) ?? only(namesakes) ?? only(found);
    const most = Math.max(team ? MEMBERS_OFFERED : NAMES_OFFERED, namesakes.length);
    const offered = [...new Set([...namesakes, ...found])].slice(0, most);
    choices.replaceChildren();
    if (found.length > 1) choices.append(...offered.map((each) => choice(each, each === shown)));
    view.replaceChildren();
    if (shown) showCareer(view, blank, data, shown);
    const how = exact || !found.length ? "found" : "close to it";
    const advice = found.length > offered.length ? "; type more to narrow them" : "";
    status.value = query ? `${counted(found.length)} ${how}${advice}` : "";
    return shown;
  }

  function choice(person, isShown) {
    const about = make("small", {}, describeCareer(data, person));
    const attributes = { type: "button", "aria-pressed": isShown };
    const button = make("button", attributes, person.names[0], " ", about);
    button.addEventListener("click", () => {
      chosenId = person.id;
      addToHistory(update());
      choices.querySelector('[aria-pressed="true"]')?.focus();
    });
    return make("li", {}, button);
  }

  const stateFor = (person) => ({ career: { query: input.value, id: person?.id ?? null } });

  // Each career has its own address and its own step in the browser's history. A search for the
  // next one leaves that step as it is.
  function addToHistory(person) {
    const lastId = history.state?.career?.id ?? null;
    if (!person && lastId !== null) return;
    const address = person && addressOf(data, person);
    const isSameStep = lastId === null || lastId === person.id;
    if (isSameStep) history.replaceState(stateFor(person), "", address);
    else history.pushState(stateFor(person), "", address);
  }

  // Shows the career that the browser's history or the address names.
  function arrive() {
    const address = new URLSearchParams(location.hash.slice(1));
    const name = address.get("career");
    const saved = history.state?.career;
    if (saved) {
      input.value = saved.query;
      chosenId = saved.id;
    } else if (name !== null) {
      input.value = name;
      chosenId = personCalled(data, people, name, address.get("season"))?.id ?? null;
    }
    history.replaceState(stateFor(update()), "");
    // The browser puts back its own idea of the scroll after this event.
    if (name !== null) setTimeout(() => section.scrollIntoView());
  }

  addEventListener("pageshow", arrive);
  addEventListener("popstate", arrive);
  input.addEventListener("input", () => {
    chosenId = null;
    addToHistory(update());
  });
}

// An address has a season's file name too, which tells namesakes of other years apart.
function addressOf(data, person) {
  const season = seasonOf(data, person.to - 1).stem;
  return `#${new URLSearchParams({ career: person.names[0], season })}`;
}

function personCalled(data, people, name, stem) {
  const season = data.seasons.findIndex((each) => each.stem === stem);
  const playedThen = ({ from, to }) => data.season.slice(from, to).includes(season);
  return people.find((person) => person.names.includes(name) && playedThen(person));
}

// Such as "2019 to 2021, SEA".
function describeCareer(data, person) {
  const first = seasonOf(data, person.from).name;
  const last = seasonOf(data, person.to - 1).name;
  const years = first === last ? first : `${first} to ${last}`;
  return [years, teamsOf(data, person).at(-1)].filter(Boolean).join(", ");
}

// One season of a career. `place` is the season's position, and a rate has a `value` and a `text`.
function readRecord(data, at) {
  const rate = (code) => ({ value: data.rates[code], text: data.texts[code] });
  return {
    at,
    place: data.season[at],
    raw: rate(data.raw[at]),
    estimate: rate(data.estimate[at]),
    lower: rate(data.lower[at]),
    upper: rate(data.upper[at]),
    average: rate(data.average?.[at] ?? seasonOf(data, at).average),
  };
}

// The contents of a record's cells, by the names that careers.md.j2 gives its columns.
function cellsOf(data, person, record) {
  const { at } = record;
  const season = seasonOf(data, at);
  const row = new URLSearchParams({ player: person.names[data.name[at]] });
  const among = counted(data.among?.[at] ?? season.ranked);
  return {
    season: make("a", { href: `${encodeURIComponent(season.stem)}.html#${row}` }, season.name),
    rank: isNaN(data.rank[at]) ? "not ranked" : `${counted(data.rank[at])} of ${among}`,
    team: data.teams[data.team[at]],
    group: data.groups?.[data.group[at]],
    successes: data.successes[at],
    trials: data.trials[at],
    raw: record.raw.text,
    estimate: record.estimate.text,
    lower: record.lower.text,
    upper: record.upper.text,
    average: record.average.text,
  };
}

function showCareer(view, blank, data, person) {
  const records = [];
  for (let at = person.from; at < person.to; at += 1) records.push(readRecord(data, at));
  view.append(...blank.cloneNode(true).children);
  view.querySelector("h3").textContent = person.names[0];

  const table = view.querySelector("table");
  const columns = [...table.tHead.rows[0].cells].map((header) => header.dataset.column);
  for (const record of records) {
    const cells = cellsOf(data, person, record);
    table.tBodies[0].append(make("tr", {}, ...columns.map((key) => make("td", {}, cells[key]))));
  }
  letFold(table);
  scrollWithin(table);
  foldToFit(table);

  const chart = view.querySelector(".career-chart");
  onWidth(chart, (width) => chart.replaceChildren(careerChart(data, records, width)));
}
