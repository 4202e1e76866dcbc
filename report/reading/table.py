"""A table of text, as every kind of file is presented to the rest of the reader."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from estimators.counts import Indices
from report.arrays import text_array, to_arrow, to_numpy
from report.season import Mask, Texts

MISSING = r"|na|n/a|nan|null|none|<na>|\\n|-{1,7}|–|—|\.|#n/a|#div/0!"
SAMPLE_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Column:
    """Text stored as its distinct values, so that each is parsed once however often it occurs."""

    header: str
    values: pa.Array
    codes: Indices

    @classmethod
    def of(cls, header: str, cells: pa.ChunkedArray | pa.Array) -> "Column":
        if cells.null_count:
            cells = pc.coalesce(cells, text_array([""])[0])
        encoded = cells.dictionary_encode()
        if isinstance(encoded, pa.ChunkedArray):
            if not len(encoded):
                return cls(header, text_array([]), np.empty(0, np.intp))
            encoded = encoded.combine_chunks()
        column = cls(header, encoded.dictionary, to_numpy(encoded.indices))
        trimmed = pc.utf8_trim_whitespace(column.values)
        return column if trimmed.equals(column.values) else column.rewritten(trimmed)

    @classmethod
    def stacked(cls, columns: Sequence["Column"]) -> "Column":
        """One column under another, so that equal cells have equal codes."""
        if len(columns) == 1:
            return columns[0]
        starts = np.cumsum([0, *(len(each.values) for each in columns)])
        codes = np.concatenate([c.codes + at for c, at in zip(columns, starts, strict=False)])
        values = pa.concat_arrays([each.values for each in columns])
        return cls(columns[0].header, values, codes).rewritten(values)

    @classmethod
    def joined(cls, columns: Sequence["Column"]) -> "Column":
        """Each row's cells side by side, with spaces between."""
        if len(columns) == 1:
            return columns[0]
        cells = pc.binary_join_element_wise(*(c.texts() for c in columns), text_array([" "])[0])
        return cls.of("+".join(each.header for each in columns), cells)

    def rewritten(self, values: pa.Array) -> "Column":
        """With each distinct value replaced, which may make some of them equal."""
        encoded = values.dictionary_encode()
        return Column(self.header, encoded.dictionary, to_numpy(encoded.indices)[self.codes])

    def with_cells(self, rows: Indices, texts: Iterable[str]) -> "Column":
        """With these rows holding these texts, or all of them the one text."""
        both = Column.stacked([self, Column.of("", text_array(texts))])
        codes = both.codes[: len(self.codes)].copy()
        codes[rows] = both.codes[len(codes) :]
        return replace(both, codes=codes)

    def __getitem__(self, rows: Indices | Mask) -> "Column":
        return replace(self, codes=self.codes[rows])

    def matches(self, pattern: str) -> Mask:
        """For each row, whether its whole cell matches, in any letter case."""
        return self._by_row(fully_match(self.values, pattern))

    def _by_row(self, found: Mask) -> Mask:
        return found[self.codes] if found.any() else np.zeros(len(self.codes), dtype=bool)

    @cached_property
    def missing(self) -> Mask:
        short = to_numpy(pc.binary_length(self.values)) <= len("#div/0!")
        found = np.zeros(len(short), dtype=bool)
        found[short] = fully_match(self.values.filter(to_arrow(short)), MISSING)
        return self._by_row(found)

    def share(self, pattern: str) -> float:
        """Of the cells that are not missing, the share that match. NaN if there are none."""
        filled = ~self.missing
        return float(self.matches(pattern)[filled].mean()) if filled.any() else np.nan

    def cell(self, row: int) -> str:
        return str(self.values[int(self.codes[row])].as_py())

    def texts(self) -> pa.Array:
        return self.values.take(to_arrow(self.codes))

    def cells(self) -> Texts:
        if len(self.values) < len(self.codes):
            return to_numpy(self.values)[self.codes]
        return to_numpy(self.texts())

    def used(self, rows: Mask | Indices | slice = slice(None)) -> Mask:
        """For each distinct value, whether any of these rows holds it."""
        used = np.zeros(len(self.values), dtype=bool)
        used[self.codes[rows]] = True
        return used

    def distinct(self, rows: Mask | Indices | slice = slice(None)) -> list[str]:
        return list(self.values.filter(to_arrow(self.used(rows))).to_pylist())


def fully_match(texts: pa.Array, pattern: str) -> Mask:
    return to_numpy(pc.match_substring_regex(texts, f"^(?:{pattern})$", ignore_case=True))


@dataclass(frozen=True)
class Heading:
    text: str
    """Distinct within the table: what options name, and what messages show."""
    own: str
    """The cell itself, without the group above it or a number to tell it from its twin."""
    group: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    headings: list[Heading]
    header_line: int
    """0 if the file has no lines, as in Parquet."""
    load: Callable[[Sequence[int]], tuple[list[pa.Array], Indices]]
    """Reads only these columns, and gives each row's line number."""
    peek: Callable[[], list[pa.Array]]
    """Reads every column of the first rows."""
    separator: str | None = None
    """None for a workbook or Parquet, whose numbers are not written in any locale."""
    note: str | None = None
    above: Sequence[int] = ()
    """The lines above the header."""
    sections: Sequence[int] = ()
    """The lines at which the same header starts a table again."""
    _loaded: dict[int, Column] = field(default_factory=dict, init=False)

    @cached_property
    def headers(self) -> list[str]:
        return [heading.text for heading in self.headings]

    @cached_property
    def sample(self) -> list[Column]:
        """Enough to tell what kind of thing each column holds, without reading a wide file."""
        cells = zip(self.headers, self.peek(), strict=True)
        return [Column.of(header, column[:SAMPLE_ROWS]) for header, column in cells]

    def read(self, wanted: Sequence[int]) -> tuple[dict[int, Column], Indices]:
        cells, lines = self.load(wanted)
        # Each column's cells are let go as soon as they are encoded, and Arrow keeps what it frees.
        columns = {at: Column.of(self.headers[at], cells.pop(0)) for at in wanted}
        pa.default_memory_pool().release_unused()
        return columns, lines

    def columns(self, wanted: Sequence[int]) -> list[Column]:
        """Columns that a check needs as evidence, each read at most once."""
        if new := [at for at in wanted if at not in self._loaded]:
            self._loaded.update(self.read(new)[0])
        return [self._loaded[at] for at in wanted]

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.header_line}" if self.header_line else str(self.path)
