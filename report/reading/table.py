"""A table of text, as every kind of file is presented to the rest of the reader."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from estimators.counts import Indices
from report.season import Mask, Texts

HEADER_SEARCH_ROWS = 50
MISSING = r"|na|n/a|nan|null|none|<na>|-+|–|—|\.|#n/a|#div/0!"


@dataclass(frozen=True)
class Column:
    """Text stored as its distinct values, so that each is parsed once however often it occurs."""

    header: str
    values: pa.Array
    codes: Indices
    guessed: bool
    """Whether its role came from its header, and not from the user."""

    @classmethod
    def of(cls, header: str, cells: pa.ChunkedArray | pa.Array, guessed: bool) -> "Column":
        encoded = pc.utf8_trim_whitespace(cells.fill_null("")).dictionary_encode()
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        return cls(header, encoded.dictionary, encoded.indices.to_numpy(), guessed)

    def rewritten(self, values: pa.Array) -> "Column":
        """With each distinct value replaced, which may make some of them equal."""
        encoded = values.dictionary_encode()
        codes = encoded.indices.to_numpy()[self.codes]
        return Column(self.header, encoded.dictionary, codes, self.guessed)

    def matches(self, pattern: str, rows: Indices | slice = slice(None)) -> Mask:
        """For each row, whether its whole cell matches, in any letter case."""
        return fully_match(self.values, pattern)[self.codes[rows]]

    def equals(self, text: str) -> Mask:
        same: Mask = pc.equal(self.values, text).to_numpy(zero_copy_only=False)
        return same[self.codes]

    def cell(self, row: int) -> str:
        return str(self.values[int(self.codes[row])].as_py())

    def cells(self, rows: Indices) -> Texts:
        texts: Texts = self.values.take(self.codes[rows]).to_numpy(zero_copy_only=False)
        return texts

    def used(self, rows: Mask) -> Mask:
        """For each distinct value, whether any of these rows holds it."""
        return np.bincount(self.codes[rows], minlength=len(self.values)) > 0


def fully_match(texts: pa.Array, pattern: str) -> Mask:
    found = pc.match_substring_regex(texts, f"^(?:{pattern})$", ignore_case=True)
    mask: Mask = found.to_numpy(zero_copy_only=False)
    return mask


@dataclass(frozen=True)
class Table:
    path: Path
    headers: list[str]
    header_line: int
    load: Callable[[Sequence[int]], tuple[list[pa.Array], Indices]]
    """Reads only these columns, and gives each row's line number."""
    separator: str | None = None
    """None for a workbook or Parquet, whose numbers are not written in any locale."""
    note: str | None = None


def best_header(rows: Sequence[Sequence[str]], known: Callable[[str], bool]) -> tuple[int, int]:
    """Which of the first rows is the header, and how many of its cells are recognised."""
    merits = [
        (sum(map(known, row)), sum(bool(cell.strip()) for cell in row), -position)
        for position, row in enumerate(rows)
    ]
    recognised, _, position = max(merits, default=(0, 0, 0))
    return -position, recognised
