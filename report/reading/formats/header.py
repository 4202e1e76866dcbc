"""Find the header among a file's rows, and the table that is meant where there are several."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from report.errors import UserError, quoted
from report.reading.questions import Question, Unsettled, offer
from report.reading.table import Heading, Table
from report.reading.vocabulary import COUNT_ROLES, OUTCOMES, meaning, plain, without_tag

HEADER_SEARCH_ROWS = 50
# A later table is looked for in so many rows after each of so many blank lines.
ROWS_AFTER_BREAK, MAX_BREAKS = 6, 2_000
ALL_COUNTS = (*COUNT_ROLES, "events", "exposure", "expected", "value", "total")
_MOST_OFFERS = 9
_NUMBER = re.compile(r"\s*[+−-]?[\d.,]*\d[\d.,/% -]*")
Row = Sequence[str]


class Finder:
    """Knows the usual headings, those that the user named by role, and which table is meant."""

    def __init__(self, named: Mapping[Any, str], table: int | None) -> None:
        self.table = table
        self._named = dict.fromkeys(OUTCOMES, "successes") | {
            plain(word): role.removeprefix("test_")
            for role, header in named.items()
            for word in (header, *re.split("[+-]", header), *header.split(maxsplit=1)[1:])
            if plain(word)
        }

    def roles(self, row: Row) -> list[str]:
        """Return the roles that a row's cells would have as headings."""
        cells = (without_tag(cell) for cell in row if cell)
        found = (self._named.get(plain(cell)) or meaning(cell).role for cell in cells)
        # Cells such as "Game" and "Draw" are data as often as they are headings.
        return [role for role in found if role not in ("", "game", "draws", "unit")]

    def merit(self, row: Row) -> tuple[int, int]:
        """Count a row's known headings, and all its headings. A row of numbers has none."""
        known = len(self.roles(row))
        numbers = _numbers(row)
        return known if known > 1 or numbers < 2 else 0, _filled(row) - numbers

    def starts_table(self, row: Row) -> bool:
        """Say whether a row has known headings for counts and for something else."""
        if _has_number(row):
            return False
        roles = self.roles(row)
        return len(set(roles)) > 1 and any(role in ALL_COUNTS for role in roles)


def locate(path: Path, rows: Mapping[int, Row], finder: Finder) -> tuple[Table, int | None]:
    """Return the table, as yet with no rows, and the line at which it ends if another follows.

    `rows` are by line number. A large file gives only its top, and those after blank lines.
    """
    starts = _table_starts(rows, finder)
    if not starts or starts[0] > HEADER_SEARCH_ROWS:
        starts = [_likeliest_header({n: rows[n] for n in rows if n <= HEADER_SEARCH_ROWS}, finder)]
    _check_choice(path, [rows[line] for line in starts], starts, finder.table)
    number = finder.table or 1
    found, top, line = _header_at(rows, starts[number - 1], finder)
    above = range(1, top) if number == 1 else ()
    if not finder.table:
        return Table(path, pd.DataFrame(), found, line, above=above, sections=starts[1:]), None
    end = starts[number] if number < len(starts) else None
    while end and _filled(rows.get(end - 1, ["", ""])) == 1:
        end -= 1  # The next table's title.
    return Table(path, pd.DataFrame(), found, line, above=above), end


def _check_choice(path: Path, headers: list[Row], lines: list[int], chosen: int | None) -> None:
    """Refuse a --table that the file lacks, and ask for one if its tables differ.

    Tables with the same header are read as one. Of different ones, the user has to choose.
    """
    if chosen and chosen > len(lines):
        raise UserError(f"{path} has no table {chosen}, only {len(lines)}.")
    if not chosen and len(set(map(_key, headers))) > 1:
        listed = ", ".join(map(str, lines[:_MOST_OFFERS]))
        offers = [
            offer("table", number, meaning=f"the one headed {quoted(filter(None, header), 4)}")
            for number, header in enumerate(headers[:_MOST_OFFERS], 1)
        ]
        cause = f"it holds {len(lines)} tables, with headers on lines {listed}"
        raise Unsettled([Question(cause, offers, place=str(path))])


def _header_at(
    rows: Mapping[int, Row], line: int, finder: Finder
) -> tuple[dict[str, Heading], int, int]:
    """Return the headings, and the first and last line of a header that may take up two."""
    before = max((each for each in rows if each < line), default=None)
    found = headings(rows[line], rows[before] if before else ())
    uses_groups = any(text != each.own and each.group for text, each in found.items())
    top = before if before and uses_groups else line
    if _completes(rows.get(line + 1, ()), rows[line], finder):
        both = zip(rows[line], rows[line + 1], strict=True)
        return headings([upper or lower for upper, lower in both]), top, line + 1
    return found, top, line


def _completes(below: Row, header: Row, finder: Finder) -> bool:
    """Say whether the row below a header holds the headings that the header lacks.

    pandas puts the headings of an index on a row of their own, under the others.
    """
    if len(below) != len(header) or len(finder.roles(below)) != _filled(below):
        return False
    pairs = zip(header, below, strict=True)
    return any(below) and all(bool(one) != bool(other) for one, other in pairs)


def _likeliest_header(rows: Mapping[int, Row], finder: Finder) -> int:
    """Return the line that is most likely the header, where none is evident.

    In a log of attempts, cells such as Goal and Shot look like headings, so place counts too.
    """
    worded = [line for line, row in rows.items() if _filled(row) > 1 and not _has_number(row)]
    widest = max(map(_filled, rows.values()))
    full = [line for line in worded if _filled(rows[line]) == widest]
    is_all_words = full and not any(_has_number(rows[line]) for line in rows if line > full[0])
    if is_all_words:
        return next((line for line in full[:2] if "player" in finder.roles(rows[line])), full[0])
    # A header may hold a number, such as a year, if it names the players and more.
    roles = {line: finder.roles(row) for line, row in rows.items()}
    usual = [line for line, found in roles.items() if len(found) > 1 and "player" in found]
    wide = [line for line in worded if 2 * _filled(rows[line]) > widest]
    return max(usual or wide[:3] or rows, key=lambda line: finder.merit(rows[line]))


def _table_starts(rows: Mapping[int, Row], finder: Finder) -> list[int]:
    """Return the headers with data under them, less any that is repeated in mid-table."""
    starts: list[int] = []
    filled = [line for line in rows if _filled(rows[line])]
    for at, line in enumerate(filled[:-1]):
        row = rows[line]
        above = rows.get(line - 1, ())
        if _has_number(row):
            continue
        below = [rows[each] for each in filled[at + 1 : at + 3]]
        is_new = not starts or _filled(above) < 2 or _key(row) != _key(rows[starts[-1]])
        if is_new and _is_header(row, above, below, finder):
            starts.append(line)
    return starts


def _is_header(row: Row, above: Row, below: Sequence[Row], finder: Finder) -> bool:
    """Judge a row without numbers by its headings, and by the rows around it."""
    set_off = _filled(above) < 2
    # Unknown headings are still a header if rows of counts follow.
    counts_follow = len(below) == 2 and all(_numbers(each) > 1 for each in below)
    by_shape = set_off and counts_follow and _filled(row) > 2
    known = finder.starts_table(row) and any(map(_has_number, below))
    if not (by_shape or known) or finder.starts_table(below[0]):
        return False
    # Amid rows of data, only a heading for the players marks a header.
    amid_data = not set_off and _has_number(above)
    return not amid_data or bool({"player", "id"} & set(finder.roles(row)))


def headings(cells: Row, above: Row = ()) -> dict[str, Heading]:
    """Make distinct headings of a row. Twins are told apart by the row above, or by a number."""
    own = [" ".join(cell.split()).strip('"') for cell in cells]
    labels = [" ".join(cell.split()) for cell in above[: len(own)]]
    # One cell at the left is a title. A group's name stands over the first of its columns.
    spread = accumulate(labels if any(labels[1:]) else (), lambda last, each: each or last)
    twins = Counter(own)
    found = {}
    for number, (cell, group) in enumerate(zip_longest(own, spread, fillvalue=""), 1):
        stem = text = f"{group} {cell}".strip() if twins[cell] > 1 and cell else cell
        twin = 1
        while not text or text in found:
            twin += 1
            text = f"{stem} ({twin})" if stem else (stem := f"column {number}")
        found[text] = Heading(cell, group)
    return found


def _key(row: Row) -> str:
    return "|".join(map(plain, row)).rstrip("|")


def _filled(row: Row) -> int:
    return len({cell.strip() for cell in row} - {""})


def _has_number(row: Row) -> bool:
    return any(map(_NUMBER.fullmatch, row))


def _numbers(row: Row) -> int:
    return sum(1 for cell in row if _NUMBER.fullmatch(cell))
