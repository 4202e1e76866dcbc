// Finds a name however it is typed: without accents or punctuation, in any order, or by initial.
"use strict";

// Letters that Unicode does not take apart into a plain letter and an accent.
const PLAIN_LETTERS = {
  ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th",
};
// The other way of typing some letters, as in Mueller.
const SPELT_OUT = { ø: "oe", ö: "oe", ä: "ae", ü: "ue", å: "aa", đ: "dj" };
const NOT_ASCII = /[^\0-\x7f]/g;
const ACCENTS_AND_APOSTROPHES = /[\u0300-\u036f'`‘’ʻʼ\p{Cf}]/gu;
const BETWEEN_WORDS = /[^\p{L}\p{M}\p{N}\p{So}]+/u;
const INITIAL_OR_SUFFIX = /^([a-z]|jn?r|sn?r|junior|senior|ii|iii|iv)$/;

// The words of a name, in plain lower-case letters.
function nameWords(text, spelling = {}) {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(NOT_ASCII, (letter) => spelling[letter] ?? letter)
    .normalize("NFD")
    .replace(NOT_ASCII, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(ACCENTS_AND_APOSTROPHES, "")
    .normalize("NFC")
    .split(BETWEEN_WORDS)
    .filter(Boolean);
}

// What a search looks through for one player, worked out once. A group counts as a team here.
// There is an entry for each spelling of each name. It has the name's `own` words, all the `words`
// with those of the teams, and the teams' whole names as they are `written` and as plain letters.
function searchable(names, teams = []) {
  const distinct = [...new Set(teams)].filter(Boolean);
  const teamWords = distinct.map((team) => nameWords(team));
  const ofTeams = {
    written: distinct.map((team) => team.toLowerCase()),
    teams: teamWords.map((words) => words.join("")),
  };
  return names.flatMap((name) => {
    const spellings = name.match(NOT_ASCII) ? [{}, SPELT_OUT] : [{}];
    return spellings.map((spelling) => {
      const own = nameWords(name, spelling);
      return { own, words: [...own, ...teamWords.flat()], ...ofTeams };
    });
  });
}

// Searches items that each have a `search` from `searchable`. Returns those `found`, the best
// matches first, and says whether they are `exact` matches and whether they are a whole `team`.
function searchAmong(items, query) {
  if (!query.trim()) return { found: items, exact: true };
  const typed = nameWords(query);
  const team = findTeam(items, query, typed);
  if (team.length) return { found: team, exact: true, team: true };
  const named = typed.length ? findName(items, typed) : [];
  if (named.length) return { found: named, exact: true };
  return { found: findNearly(items, typed), exact: false };
}

// The items that pass any of the tests. Those that pass an earlier test come first.
function passing(items, ...tests) {
  const lists = tests.map((test) => items.filter((item) => item.search.some(test)));
  return [...new Set(lists.flat())];
}

// A team's whole name finds that team alone: SEA does not bring in Seager. It is first tried as
// typed, which tells A+ from A-. Someone whose whole name is the same is found too.
function findTeam(items, query, typed) {
  const letters = typed.join("");
  const asTyped = query.trim().toLowerCase();
  let members = passing(items, ({ written }) => written.includes(asTyped));
  if (!letters) return members;
  if (!members.length) members = passing(items, ({ teams }) => teams.includes(letters));
  if (!members.length) return [];
  const namesakes = passing(items, ({ own }) => own.join("") === letters);
  return [...new Set([...members, ...namesakes])];
}

const isSame = (word, part) => word === part;
const startsWith = (word, part) => word.startsWith(part);

function findName(items, typed) {
  const letters = typed.join("");
  // Spaces do not count here, so that "o neill" finds O'Neill and "jtucker" finds J.Tucker.
  const runsOn = (words) => words.some((_, at) => words.slice(at).join("").startsWith(letters));
  return passing(
    items,
    ({ words }) => fitsWords(typed, words, isSame),
    ({ own, words }) => fitsWords(typed, words, startsWith) || runsOn(own),
    ({ own }) => own.some((word) => word.includes(letters)),
  );
}

// Those that fit without an initial or a suffix such as Jr., or else those that are one slip away.
function findNearly(items, typed) {
  const core = typed.filter((word) => !INITIAL_OR_SUFFIX.test(word));
  const found = passing(items, ({ words }) => fitsWords(core, words, startsWith));
  if (found.length) return found;
  const isNear = (word, part) => startsWith(word, part) || oneSlipApart(word, part);
  return passing(items, ({ words }) => fitsWords(core, words, isNear));
}

// Whether each typed word `fits` a word of its own, or starts with a word that is an initial.
// Initials alone are not enough: "Justin Tucker" finds J.Tucker, but "Justin" does not.
function fitsWords(typed, words, fits, hasRealMatch = false) {
  if (!typed.length) return hasRealMatch;
  const [part, ...rest] = typed;
  return words.some((word, at) => {
    const isMatch = fits(word, part);
    const isInitial = /^\p{L}$/u.test(word) && part.startsWith(word);
    if (!isMatch && !isInitial) return false;
    // One letter is a real match only at the end, where the reader is still typing.
    const isReal = isMatch && (part.length > 1 || !rest.length);
    const otherWords = words.filter((_, other) => other !== at);
    return fitsWords(rest, otherWords, fits, hasRealMatch || isReal);
  });
}

// One letter added, dropped or changed, or two swapped. Short words and ids must be exact.
function oneSlipApart(a, b) {
  if (Math.min(a.length, b.length) < 4 || /\d/.test(a + b)) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at += 1;
  const agreeAfter = (skipInA, skipInB) => a.slice(at + skipInA) === b.slice(at + skipInB);
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && agreeAfter(2, 2);
  return agreeAfter(1, 1) || agreeAfter(1, 0) || agreeAfter(0, 1) || isSwap;
}

// Makes a `bar` that holds a labelled `input`, and a `status` for what was found.
function searchBox(label) {
  const input = make("input", {
    type: "search",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  const status = make("output");
  // The page keeps its length down to the foot of the screen, or it would jump as rows go.
  input.addEventListener("input", () => {
    document.documentElement.style.setProperty("--held-height", `${scrollY + innerHeight}px`);
  });
  const bar = make("div", { class: "filter" }, make("label", {}, label, input), status);
  return { input, status, bar };
}
