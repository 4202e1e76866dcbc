"""A table of text, as every kind of file is presented to the rest of the reader.

A column's cells are a dictionary-encoded Series, so that each distinct text is parsed once however
often it occurs. A Categorical would do, but it copies a million names into Python strings.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from estimators.counts import Floats, Indices
from report.errors import UserError
from report.season import Mask

T = TypeVar("T")
Cells: TypeAlias = "pd.Series[Any]"
Source = tuple[str, ...]
"""The headings of one role. Several are added up or joined."""

MISSING = r"|na|n/a|nan|null|none|<na>|\\n|-{1,7}|–|—|\.|#n/a|#div/0!"
UNSAVED = "a formula with no saved value"
SAMPLE_ROWS = 2_000
LIMITS = {
    "bytes": 2_000_000_000,
    "rows": 20_000_000,
    "cells in a sheet": 60_000_000,
    "players in a season": 2_000_000,
    "seasons": 500,
    "categories": 500,
}


def check_limit(path: Path, what: str, found: int) -> None:
    if found > LIMITS[what]:
        raise UserError(
            f"{path}: {found:,} {what}, and the limit is {LIMITS[what]:,}. Divide the file."
        )


@dataclass(frozen=True)
class Heading:
    text: str
    """Distinct within the table: what options name, and what messages show."""
    own: str
    """The cell itself, without the group above it or a number to tell it from its twin."""
    group: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    """`table[heading]` gives a column's cells. A row is known by its position, from 0."""

    path: Path
    frame: pd.DataFrame
    """As the file has it, indexed by line number."""
    headings: dict[str, Heading]
    header_line: int = 0
    """0 if the file has no lines, as in Parquet."""
    separator: str | None = None
    """None for a workbook or Parquet, whose numbers are not written in any locale."""
    notes: Sequence[str] = ()
    above: Sequence[int] = ()
    """The lines above the header."""
    sections: Sequence[int] = ()
    """The lines at which the same header starts a table again."""
    _made: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, heading: str) -> Cells:
        return self.once(heading, lambda: encoded(self.frame[heading], heading))

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """What is costly to work out from the cells is kept for the next draft of the reading."""
        if key not in self._made:
            self._made[key] = make()
        made: T = self._made[key]
        return made

    @cached_property
    def sample(self) -> "Table":
        """Enough rows to tell what kind of thing each column holds."""
        if len(self) <= SAMPLE_ROWS:
            return self
        return Table(self.path, self.frame.head(SAMPLE_ROWS), self.headings)

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.header_line}" if self.header_line else str(self.path)


def as_series(values: pa.Array | pa.ChunkedArray, name: Hashable = None) -> Cells:
    return pd.Series(pd.arrays.ArrowExtensionArray(values), name=name, copy=False)


def as_text(values: pa.Array) -> pa.Array:
    """Typed values as they would be written, with a blank for each that is missing."""
    if pa.types.is_floating(values.type):
        # A workbook stores the id 1810 as 1810.0, and Arrow writes 10¹⁰ with an exponent.
        whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 1e18))
        digits = pc.if_else(whole, values, None).cast(pa.int64()).cast(pa.string())
        values = pc.coalesce(digits, values.cast(pa.string()))
    return values.cast(pa.string()).fill_null("")


def encoded(column: Any, name: Hashable) -> Cells:
    """Any column as cells of trimmed text."""
    try:
        coded = _array(pa.array(column).dictionary_encode())
        texts, positions = as_text(coded.dictionary), coded.indices
    except pa.ArrowException:
        # Lists, records and raw bytes can play no role.
        texts, positions = pa.array([], pa.string()), pa.nulls(len(column), pa.int32())
    if positions.null_count:
        positions = positions.cast(pa.int32()).fill_null(len(texts))
        texts = pa.concat_arrays([texts, pa.array([""])])
    elif (trimmed := pc.utf8_trim_whitespace(texts)).equals(texts):
        return from_codes(positions.to_numpy(), trimmed, name)
    return rewritten(from_codes(positions.to_numpy(), texts, name), pc.utf8_trim_whitespace)


def from_codes(positions: NDArray[Any], texts: pa.Array, name: Hashable) -> Cells:
    coded = pa.DictionaryArray.from_arrays(
        positions.astype(np.int32, copy=False), texts, safe=False
    )
    return as_series(coded, name)


def _array(values: Any) -> pa.Array:
    array = pa.array(values) if isinstance(values, pd.Series) else values
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def codes(cells: Cells) -> Indices:
    """A number for each row, equal where the cells are."""
    positions: Indices = _array(cells).indices.to_numpy()
    return positions


def texts(cells: Cells) -> pa.Array:
    """The text that each code stands for."""
    return _array(cells).dictionary


def per_text(cells: Cells, parse: Callable[[pa.Array], Any]) -> NDArray[Any]:
    """For each row, what `parse` makes of its text."""
    return np.asarray(parse(texts(cells)))[codes(cells)]


def looked_up(cells: Cells, values: Mapping[str, float | None]) -> Floats:
    """For each row, the value of its text, or NaN."""
    return per_text(cells, lambda each: np.array(list(map(values.get, each.to_pylist())), float))


def rewritten(cells: Cells, rewrite: Callable[[pa.Array], pa.Array]) -> Cells:
    """With each text replaced, which may make some of them equal."""
    if (new := rewrite(texts(cells))).equals(texts(cells)):
        return cells
    coded = new.dictionary_encode()
    return from_codes(coded.indices.to_numpy()[codes(cells)], coded.dictionary, cells.name)


def replaced(cells: Cells, pattern: str, replacement: str) -> Cells:
    return rewritten(cells, lambda each: pc.replace_substring_regex(each, pattern, replacement))


def written(cells: Cells) -> pa.Array:
    """Each row's text."""
    return _array(cells).dictionary_decode()


def joined(columns: Sequence[Cells]) -> Cells:
    """Each row's cells side by side, with spaces between."""
    if len(columns) == 1:
        return columns[0]
    name = "+".join(str(each.name) for each in columns)
    return encoded(pc.binary_join_element_wise(*map(written, columns), " "), name)


def fully_match(values: pa.Array, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(values, f"^(?:{pattern})$", ignore_case=True))


def matches(cells: Cells, pattern: str) -> Mask:
    """For each row, whether its whole cell matches, in any letter case."""
    if len(cells) < len(texts(cells)):
        return fully_match(written(cells), pattern)
    found = fully_match(texts(cells), pattern)
    return found[codes(cells)] if found.any() else np.zeros(len(cells), dtype=bool)


def one_of(cells: Cells, values: Iterable[str]) -> Mask:
    listed = [re.escape(each) for each in values]
    return matches(cells, "|".join(listed)) if listed else np.zeros(len(cells), dtype=bool)


def missing(cells: Cells) -> Mask:
    # Names are mostly too long, and a length is quicker to find than a match.
    found = np.array(pc.less_equal(pc.binary_length(texts(cells)), len("#div/0!")))
    found[found] = fully_match(texts(cells).filter(found), MISSING)
    return found[codes(cells)]


def share(cells: Cells, pattern: str) -> float:
    """Of the cells that are not missing, the share that match. NaN if there are none."""
    filled = ~missing(cells)
    return float(matches(cells, pattern)[filled].mean()) if filled.any() else np.nan


def distinct(cells: Cells, rows: Any = slice(None)) -> list[str]:
    """The texts in these rows, in order of appearance."""
    return list(texts(cells).take(pd.unique(codes(cells)[rows])).to_pylist())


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
