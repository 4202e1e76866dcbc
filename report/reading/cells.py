"""Questions about a column of text, each answered once for every distinct text.

A column's cells are a categorical Series, named by the heading and indexed by the rows' positions
in the table. Its categories stay in Arrow, which matches a million names without a Python loop.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from estimators.counts import Floats, Indices
from report.reading.season import Mask

Cells: TypeAlias = "pd.Series[str]"

BLANK = r"|<na>|\\n|#n/a|nan"
"""An empty cell, or what a program writes for one. No category is called so."""
MISSING = rf"{BLANK}|na|n/a|null|none|-{{1,7}}|–|—|\.|#div/0!"
"""What stands for a missing number. As a category, NA is North America and none is a level."""
UNSAVED = "a formula with no saved value"

_LONGEST_MARKER = len("#div/0!")
_FULL_WIDTH_NUMBER = r"[０-９．，％－＋／：\d.,%+/:-]+"


def as_cells(column: Any, heading: str = "") -> Cells:
    """Turn a column of any type into trimmed text, with a blank for each missing value."""
    try:
        coded = pa.chunked_array(pa.array(column)).dictionary_encode().combine_chunks()
        texts = as_text(coded.dictionary)
        codes = coded.indices.cast(pa.int32())
    except pa.ArrowException:
        # Lists, records and raw bytes can play no role.
        texts = pa.array([], pa.string())
        codes = pa.nulls(len(column), pa.int32())
    tidy = _with_plain_digits(pc.utf8_trim_whitespace(texts))
    if codes.null_count:
        tidy, codes = pa.concat_arrays([tidy, pa.array([""])]), codes.fill_null(len(tidy))
    if tidy.equals(texts):
        return _categorical(texts, codes.to_numpy(), heading)
    return _merged(tidy, codes.to_numpy(), heading)


def _with_plain_digits(texts: pa.Array) -> pa.Array:
    """Write numbers in full-width digits with ordinary ones.

    Japanese keyboards type 120 as １２０. Digits within a name are left as they are.
    """
    if pc.all(pc.string_is_ascii(texts)).as_py():
        return texts
    is_number = fully_match(texts, _FULL_WIDTH_NUMBER)
    return pc.if_else(is_number, pc.utf8_normalize(texts, "NFKC"), texts)


def _categorical(texts: pa.Array, codes: Indices, heading: Any, index: Any = None) -> Cells:
    categories = pd.Index(pd.arrays.ArrowExtensionArray(texts))
    values = pd.Categorical.from_codes(codes, categories, validate=False)
    return pd.Series(values, index, name=heading, copy=False)


def _merged(texts: pa.Array, codes: Indices, heading: Any, index: Any = None) -> Cells:
    """Like `_categorical`, where some of the texts may be equal."""
    coded = texts.dictionary_encode()
    return _categorical(coded.dictionary, coded.indices.to_numpy()[codes], heading, index)


def as_text(values: pa.Array) -> pa.Array:
    """Write typed values as text, with a blank for each that is missing."""
    if pa.types.is_floating(values.type):
        # A workbook stores the id 1810 as 1810.0, and Arrow writes 10¹⁰ with an exponent.
        whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 1e18))
        digits = pc.if_else(whole, values, None).cast(pa.int64()).cast(pa.string())
        values = pc.coalesce(digits, pc.if_else(whole, None, values).cast(pa.string()))
    return values.cast(pa.string()).fill_null("")


def codes_of(cells: Cells) -> Indices:
    """Return each row's position among the categories. Equal cells have equal codes."""
    values: Any = cells.array
    return np.asarray(values.codes, np.int32)


def texts_of(cells: Cells) -> pa.Array:
    """Return the categories, which are the whole column's texts even if `cells` is a part of it."""
    values: Any = cells.array
    return pa.array(values.categories.array)


def row_texts(cells: Cells) -> pa.Array:
    """Return each row's text."""
    return texts_of(cells).take(codes_of(cells))


def distinct(cells: Cells) -> list[str]:
    """Return the texts that occur in these rows, in order of appearance."""
    return list(texts_of(cells).take(pd.unique(codes_of(cells))).to_pylist())


def per_text(cells: Cells, parse: Callable[[pa.Array], Any]) -> NDArray[Any]:
    """Return what `parse` makes of each row's text. It is given all the texts at once."""
    texts = texts_of(cells)
    if len(cells) < len(texts):
        return np.array(parse(row_texts(cells)))
    return np.asarray(parse(texts))[codes_of(cells)]


def looked_up(cells: Cells, values: Mapping[str, float | None]) -> Floats:
    """Return the value of each row's text, or NaN where it has none."""
    return per_text(cells, lambda texts: np.array(list(map(values.get, texts.to_pylist())), float))


def fully_match(texts: pa.Array, pattern: str) -> Mask:
    """Say whether the whole of each text matches the pattern, in any letter case."""
    return np.asarray(pc.match_substring_regex(texts, f"^(?:{pattern})$", ignore_case=True))


def matches(cells: Cells, pattern: str) -> Mask:
    """Say whether each row's whole cell matches the pattern, in any letter case."""
    return per_text(cells, lambda texts: fully_match(texts, pattern))


def one_of(cells: Cells, values: Sequence[str]) -> Mask:
    """Say whether each row holds one of these values, in any letter case."""
    if not values:
        return np.zeros(len(cells), dtype=bool)
    return matches(cells, "|".join(map(re.escape, values)))


def is_missing(cells: Cells, markers: str = MISSING) -> Mask:
    """Say whether each row holds a marker of a missing value. For categories, pass `BLANK`."""

    def are_markers(texts: pa.Array) -> Mask:
        # Names are mostly too long, and a length is quicker to find than a match.
        found: Mask = np.array(pc.binary_length(texts)) <= _LONGEST_MARKER
        if found.any():
            found[found] = fully_match(texts.filter(found), markers)
        return found

    return per_text(cells, are_markers)


def share_matching(cells: Cells, pattern: str) -> float:
    """Return the share of the filled cells that match the pattern, or NaN if none is filled."""
    filled = ~is_missing(cells)
    return float(matches(cells, pattern)[filled].mean()) if filled.any() else np.nan


def rewritten(cells: Cells, rewrite: Callable[[pa.Array], pa.Array]) -> Cells:
    """Replace each text with what `rewrite` makes of it, which may make some of them equal."""
    texts = texts_of(cells)
    new = rewrite(texts)
    return cells if new.equals(texts) else _merged(new, codes_of(cells), cells.name, cells.index)


def replaced(cells: Cells, pattern: str, replacement: str) -> Cells:
    """Replace what matches a regular expression in each text."""
    return rewritten(cells, lambda texts: pc.replace_substring_regex(texts, pattern, replacement))


def overwritten(cells: Cells, rows: Indices, new: pa.Array) -> Cells:
    """Put a new text in each of these rows."""
    texts = texts_of(cells)
    codes = codes_of(cells).copy()
    codes[rows] = len(texts) + np.arange(len(rows))
    return _merged(pa.concat_arrays([texts, new]), codes, cells.name, cells.index)


def joined(columns: Sequence[Cells]) -> Cells:
    """Join each row's cells, with spaces between them."""
    if len(columns) == 1:
        return columns[0]
    texts = pc.binary_join_element_wise(*map(row_texts, columns), " ")
    return as_cells(texts, "+".join(str(each.name) for each in columns))


def positions(wanted: pa.Array, known: pa.Array) -> Indices:
    """Return where each wanted text first comes in `known`, or −1."""
    return np.array(pc.index_in(wanted, known).fill_null(-1))
