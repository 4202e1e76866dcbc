"""A column of text, in which each distinct text is parsed once however often it occurs.

It is a Categorical whose categories stay in Arrow. pandas' own would copy a million names into
Python strings, and match them one at a time.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from estimators.counts import Floats, Indices
from report.reading.season import Mask

MISSING = r"|na|n/a|nan|null|none|<na>|\\n|-{1,7}|–|—|\.|#n/a|#div/0!"
UNSAVED = "a formula with no saved value"


@dataclass(frozen=True, eq=False)
class Cells:
    """`cells[rows]` gives some of the rows, and `cells.text(row)` what one of them holds."""

    name: str
    texts: pa.Array
    codes: Indices
    """For each row, the position of its text. Equal cells have equal codes."""

    @classmethod
    def of(cls, column: Any, name: str = "") -> "Cells":
        """Any column as trimmed text."""
        try:
            coded = pa.chunked_array(pa.array(column)).dictionary_encode().combine_chunks()
            texts, codes = as_text(coded.dictionary), coded.indices.cast(pa.int32())
        except pa.ArrowException:
            # Lists, records and raw bytes can play no role.
            texts, codes = pa.array([], pa.string()), pa.nulls(len(column), pa.int32())
        if codes.null_count:
            # Unlike any text so far, until it is trimmed.
            texts, codes = pa.concat_arrays([texts, pa.array([" "])]), codes.fill_null(len(texts))
        return cls(name, texts, codes.to_numpy()).rewritten(pc.utf8_trim_whitespace)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Indices | Mask | slice) -> "Cells":
        return replace(self, codes=self.codes[rows])

    def text(self, row: int) -> str:
        return str(self.texts[self.codes[row]])

    def written(self) -> pa.Array:
        """Each row's text."""
        return self.texts.take(self.codes)

    def distinct(self) -> list[str]:
        """In order of appearance."""
        return list(self.texts.take(pd.unique(self.codes)).to_pylist())

    def per_text(self, parse: Callable[[pa.Array], Any]) -> NDArray[Any]:
        """For each row, what `parse` makes of its text."""
        if len(self) < len(self.texts):
            return np.array(parse(self.written()))
        return np.asarray(parse(self.texts))[self.codes]

    def looked_up(self, values: Mapping[str, float | None]) -> Floats:
        """For each row, the value of its text, or NaN."""
        return self.per_text(lambda each: np.array(list(map(values.get, each.to_pylist())), float))

    def matches(self, pattern: str) -> Mask:
        """For each row, whether its whole cell matches, in any letter case."""
        return self.per_text(lambda each: fully_match(each, pattern))

    def one_of(self, values: Sequence[str]) -> Mask:
        pattern = "|".join(map(re.escape, values))
        return self.matches(pattern) if values else np.zeros(len(self), dtype=bool)

    @cached_property
    def missing(self) -> Mask:
        # Names are mostly too long, and a length is quicker to find than a match.
        found = np.array(pc.binary_length(self.texts)) <= len("#div/0!")
        found[found] = fully_match(self.texts.filter(found), MISSING)
        return found[self.codes]

    def share(self, pattern: str) -> float:
        """Of the cells that are not missing, the share that match. NaN if there are none."""
        return np.nan if self.missing.all() else float(self.matches(pattern)[~self.missing].mean())

    def rewritten(self, rewrite: Callable[[pa.Array], pa.Array]) -> "Cells":
        """With each text replaced, which may make some of them equal."""
        new = rewrite(self.texts)
        return self if new.equals(self.texts) else self._recoded(new, self.codes)

    def replaced(self, pattern: str, replacement: str) -> "Cells":
        return self.rewritten(lambda each: pc.replace_substring_regex(each, pattern, replacement))

    def overwritten(self, rows: Indices, new: pa.Array) -> "Cells":
        """With a new text in each of these rows."""
        codes = self.codes.copy()
        codes[rows] = len(self.texts) + np.arange(len(rows))
        return self._recoded(pa.concat_arrays([self.texts, new]), codes)

    def _recoded(self, texts: pa.Array, codes: Indices) -> "Cells":
        coded = texts.dictionary_encode()
        return Cells(self.name, coded.dictionary, coded.indices.to_numpy()[codes])


def joined(columns: Sequence[Cells]) -> Cells:
    """Each row's cells side by side, with spaces between."""
    if len(columns) == 1:
        return columns[0]
    texts = pc.binary_join_element_wise(*(each.written() for each in columns), " ")
    return Cells.of(texts, "+".join(each.name for each in columns))


def as_text(values: pa.Array) -> pa.Array:
    """Typed values as they would be written, with a blank for each that is missing."""
    if pa.types.is_floating(values.type):
        # A workbook stores the id 1810 as 1810.0, and Arrow writes 10¹⁰ with an exponent.
        whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 1e18))
        digits = pc.if_else(whole, values, None).cast(pa.int64()).cast(pa.string())
        values = pc.coalesce(digits, pc.if_else(whole, None, values).cast(pa.string()))
    return values.cast(pa.string()).fill_null("")


def fully_match(values: pa.Array, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(values, f"^(?:{pattern})$", ignore_case=True))


def positions(wanted: pa.Array, known: pa.Array) -> Indices:
    """Where each first comes in `known`, or −1."""
    return np.array(pc.index_in(wanted, known).fill_null(-1))


def numbered(*keys: Iterable[Any]) -> Indices:
    """A number for each combination of the keys, from 0, in order of first appearance."""
    number, _ = pd.factorize(np.asarray(keys[0]), use_na_sentinel=False)
    for key in keys[1:]:
        other, levels = pd.factorize(np.asarray(key), use_na_sentinel=False)
        if len(levels) > 1:
            number, _ = pd.factorize(number * len(levels) + other)
    return number


def repeated(group: Any) -> Mask:
    """For each row, whether another is in its group."""
    return pd.Series(np.asarray(group)).duplicated(keep=False).to_numpy()


def varies(group: Any, values: Any) -> Mask:
    """For each row, whether its group holds more than one value."""
    by_group = pd.Series(np.asarray(values)).groupby(np.asarray(group), sort=False)
    return (by_group.transform("min") < by_group.transform("max")).to_numpy()
