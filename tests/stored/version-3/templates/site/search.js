// Finds a name however it is typed: without accents or punctuation, in any order, or by initial.
"use strict";

const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };
const SPELT_OUT = { ø: "oe", ö: "oe", ä: "ae", ü: "ue", å: "aa", đ: "dj" };

function nameWords(text, spelling = {}) {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\0-\x7f]/g, (letter) => spelling[letter] ?? letter)
    .normalize("NFD")
    .replace(/[^\0-\x7f]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(/[\u0300-\u036f'`‘’ʻʼ\p{Cf}]/gu, "")
    .normalize("NFC")
    .split(/[^\p{L}\p{M}\p{N}\p{So}]+/u)
    .filter(Boolean);
}

// What a search looks through, worked out once. A team is found by its words, as a name is.
function searchable(names, teams = []) {
  const teamWords = [...new Set(teams)].map((team) => nameWords(team));
  return names.flatMap((name) =>
    (/[^\0-\x7f]/.test(name) ? [{}, SPELT_OUT] : [{}]).map((spelling) => {
      const own = nameWords(name, spelling);
      return { own, words: [...own, ...teamWords.flat()], teams: teamWords.map((words) => words.join("")) };
    }),
  );
}

// Those of the items whose `.search` fits the query, the best matches first. Only if none does,
// those that fit without a suffix or an initial, and then those one slip away.
function searchAmong(items, query) {
  const typed = nameWords(query);
  if (!typed.length) return { found: query.trim() ? [] : items, exact: true };
  const joined = typed.join("");
  const starts = (word, part) => word.startsWith(part);
  const nearly = (word, part) => starts(word, part) || oneSlipApart(word, part);
  const fitting = (...tests) => [...new Set(tests.flatMap((fits) => items.filter((item) => item.search.some(fits))))];
  const found = fitting(
    ({ teams }) => teams.includes(joined),
    ({ words }) => fitsWords(typed, words, (word, part) => word === part),
    ({ own, words }) => fitsWords(typed, words, starts) || own.some((_, at) => starts(own.slice(at).join(""), joined)),
    ({ own }) => own.some((word) => word.includes(joined)),
  );
  if (found.length) return { found, exact: true };
  const core = typed.filter((word) => !/^([a-z]|jn?r|sn?r|junior|senior|ii|iii|iv)$/.test(word));
  const loosely = (fits) => fitting(({ words }) => fitsWords(core, words, fits));
  const plain = loosely(starts);
  return { found: plain.length ? plain : loosely(nearly), exact: false };
}

// Each typed word needs a word of its own. "Justin Tucker" finds J.Tucker, but "Justin" does not.
function fitsWords(typed, words, fits, anchored = false) {
  if (!typed.length) return anchored;
  const [part, ...rest] = typed;
  return words.some((word, at) => {
    const whole = fits(word, part);
    if (!whole && !(/^\p{L}$/u.test(word) && part.startsWith(word))) return false;
    const others = words.filter((_, other) => other !== at);
    return fitsWords(rest, others, fits, anchored || (whole && (part.length > 1 || !rest.length)));
  });
}

// One letter added, dropped or changed, or two swapped. Short words and ids must be exact.
function oneSlipApart(a, b) {
  if (Math.min(a.length, b.length) < 4 || /\d/.test(a + b)) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at += 1;
  const same = (i, j) => a.slice(at + i) === b.slice(at + j);
  return same(1, 1) || same(1, 0) || same(0, 1) || (a[at] === b[at + 1] && a[at + 1] === b[at] && same(2, 2));
}

function searchBox(label) {
  const input = make("input", { type: "search", autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const status = make("output");
  // The page keeps its length down to the foot of the screen, or it would jump as rows go.
  input.addEventListener("input", () => {
    document.documentElement.style.setProperty("--held-height", `${scrollY + innerHeight}px`);
  });
  return { input, status, bar: make("div", { class: "filter" }, make("label", {}, label, input), status) };
}
