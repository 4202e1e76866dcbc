"""When two spellings are the same player."""

import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from report.reading.cells import Cells, fully_match, positions, rewritten, texts_of

# What word processors and web pages put in place of what was typed.
_LOOKALIKES = {"[‘’ʼ´]": "'", "[‐‑–—]": "-", r"[\s\pZ]+": " ", r"[\x{200b}\x{feff}]": ""}
# Sites mark left-handers and all-stars, but C#, A+ and Disney+ are names.
_MARKS = {
    r"^(.{2,}[\pL.]) ?[*#†‡^][*#†‡+^]*$": r"\1",
    r"^(.+ .*[\p{Ll}.])\+$": r"\1",
    r"^[*†] ?(\pL)": r"\1",
    # The guard against formulas that this product's own CSV files carry.
    r"^'([=+\-@])": r"\1",
}
# Unicode takes most letters apart into a plain one and an accent, but not these.
_PLAIN = str.maketrans(
    dict(zip("øłđðħŧıŋəþæœ", [*"olddhtina", "th", "ae", "oe"], strict=True))
    | dict.fromkeys([*"'’‘`ʼʻ", *map(chr, range(0x300, 0x370))])
)
_WORD = re.compile(r"[^\W_]+")
WITH_SLUG = r"^(.+)\\([\pL\d_.'-]+)$"
"""A name and a site's id for it, as in Ada Lund\\lundad01."""


def has_slugs(names: Cells) -> bool:
    """Say whether most names have a site's id after a backslash."""
    return bool(len(names) and fully_match(texts_of(names)[:200], WITH_SLUG).mean() > 0.5)


def without_marks(names: pa.Array) -> pa.Array:
    """Take off the stars and daggers that sites put beside names."""
    return _tidied(names, pc.not_equal(pc.utf8_trim(names, "*#†‡+^'"), names), _MARKS)


def _tidied(names: pa.Array, some: pa.Array, patterns: dict[str, str]) -> pa.Array:
    """Apply these replacements to only `some` of the names.

    Patterns are slow to compile and to match, and apply to few names.
    """
    if not some.true_count:
        return names
    tidied = names.filter(some)
    for pattern, replacement in patterns.items():
        tidied = pc.replace_substring_regex(tidied, pattern, replacement)
    return pc.replace_with_mask(names, some, tidied)


def keys(values: pa.Array) -> pa.Array:
    """Spell names so that one person's are equal.

    Letter case is ignored only in names of two words or more, since in an id it may be the point.
    """
    # Systems differ on whether Å is one character or two.
    values = _tidied(pc.utf8_normalize(values, "NFD"), _oddly_written(values), _LOOKALIKES)
    return pc.if_else(pc.match_substring(values, " "), pc.utf8_lower(values), values)


def _oddly_written(values: pa.Array) -> pa.Array:
    return pc.or_(pc.invert(pc.ascii_is_printable(values)), pc.match_substring(values, "  "))


def one_spelling(names: Cells) -> Cells:
    """Give every row the first spelling of its name."""
    values = texts_of(names)
    # Two spellings of one name cannot both be plain and in title case.
    unusual = pc.and_not(pc.match_substring(values, " "), pc.ascii_is_title(values))
    if not pc.or_(unusual, _oddly_written(values)).true_count:
        return names
    plain = keys(values)
    return rewritten(names, lambda texts: texts.take(positions(plain, plain)))


def words_of(name: str) -> list[str]:
    """Return a name's words, without case, accents or punctuation."""
    # An acute accent that stands for an apostrophe would come apart into a space.
    apart = unicodedata.normalize("NFKD", name.replace("´", "")).casefold()
    return _WORD.findall(apart.translate(_PLAIN))


def may_be_one_person(one: str, other: str) -> bool:
    """Say whether two names share a word, as after a marriage or with a first name cut short."""
    first, second = set(words_of(one)), set(words_of(other))
    shared = {word for word in first & second if len(word) > 1}
    numbered = any(re.search(r"\d", word) for word in first ^ second)
    return first == second or (bool(shared) and not numbered)
