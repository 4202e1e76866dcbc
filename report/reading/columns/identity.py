"""When two spellings are the same player."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from report.arrays import to_numpy
from report.reading.table import Column, fully_match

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
_ID_SUFFIX = r"^(.+ .+)\\([\w.'-]+)$"


def split_id_suffix(column: Column) -> tuple[Column, Column] | None:
    """The ids and the names in cells such as Ada Lund\\lundad01."""
    suffixed = to_numpy(pc.match_substring(column.values, "\\"))
    if not suffixed.any() or not fully_match(column.values, _ID_SUFFIX).mean() > 0.5:
        return None
    ids, names = (
        column.rewritten(pc.replace_substring_regex(column.values, _ID_SUFFIX, part))
        for part in (r"\2", r"\1")
    )
    return ids, names


def without_marks(column: Column) -> Column:
    marked = pc.not_equal(pc.utf8_trim(column.values, "*#†‡+^'"), column.values)
    if not marked.true_count:
        return column
    tidied = column.values.filter(marked)
    for pattern, rest in _MARKS.items():
        tidied = pc.replace_substring_regex(tidied, pattern, rest)
    return column.rewritten(pc.replace_with_mask(column.values, marked, tidied))


def without_decimals(ids: Column) -> Column:
    """pandas writes the id 101 as 101.0 once any id is missing."""
    if not pc.ends_with(ids.values, ".0").true_count or ids.share(r"\d+\.0") != 1:
        return ids
    return ids.rewritten(pc.replace_substring(ids.values, ".0", ""))


def keys(texts: pa.Array) -> pa.Array:
    """Letter case is ignored only in names of two words or more: in an id it may be the point."""
    odd = _oddly_written(texts)
    if odd.true_count:
        # Systems differ on whether Å is one character or two.
        tidied = pc.utf8_normalize(texts.filter(odd), "NFD")
        for pattern, plain in _LOOKALIKES.items():
            tidied = pc.replace_substring_regex(tidied, pattern, plain)
        texts = pc.replace_with_mask(texts, odd, tidied)
    return pc.if_else(pc.match_substring(texts, " "), pc.utf8_lower(texts), texts)


def _oddly_written(texts: pa.Array) -> pa.Array:
    return pc.or_(pc.invert(pc.ascii_is_printable(texts)), pc.match_substring(texts, "  "))


def one_spelling_per_player(column: Column) -> Column:
    """Every row takes the first spelling of its player."""
    texts = column.values
    # Two spellings of one name cannot both be plain and in title case.
    unusual = pc.and_not(pc.match_substring(texts, " "), pc.ascii_is_title(texts))
    if not pc.or_(unusual, _oddly_written(texts)).true_count:
        return column
    plain = keys(texts)
    return replace(column, codes=to_numpy(pc.index_in(plain, plain))[column.codes])


def name_words(name: str) -> frozenset[str]:
    """Without accents, case, punctuation or order, so that Åberg, L. is L Aberg."""
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
    )
    return frozenset(re.findall(r"[^\W_]+", re.sub("['’]", "", letters.casefold())))


def may_be_one_person(one: str, other: str, common: Collection[str]) -> bool:
    """Names that share a telling word, as after a marriage or with a first name cut short."""
    first, second = name_words(one), name_words(other)
    shared = {word for word in first & second if len(word) > 1 and word not in common}
    numbered = any(re.search(r"\d", word) for word in first ^ second)
    return first == second or (bool(shared) and not numbered)
