"""An id agrees with its names, within a file and across two. A missing id is no identity."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from estimators.counts import Indices
from report.reading.columns.identity import may_be_one_person, name_words, one_spelling_per_player
from report.reading.columns.numbers import rough_numbers
from report.reading.columns.vocabulary import plain
from report.reading.groups import firsts, grouped, repeated, varies
from report.reading.problems import column_flag
from report.reading.rows import Rows
from report.reading.table import Column

_COMPARED = 5_000


def check_ids(files: Sequence[Rows]) -> None:
    for rows in files:
        if "name" in rows.labels and not rows.has_id.any() and "name" not in rows.roles.named:
            _drop_unsteady_name(rows)
    with_both = [rows for rows in files if rows.has_id.any() and "name" in rows.labels]
    if with_both and "player" not in with_both[0].roles.named:
        _compare_with_names(with_both)
    for rows in files:
        if "name" in rows.labels and (rows.live & rows.player.missing & ~rows.name.missing).any():
            _fall_back_on_names(rows)


def _drop_unsteady_name(rows: Rows) -> None:
    """A "name" that changes between one player's rows names something else, such as the event."""
    at = np.flatnonzero(rows.live & ~rows.player.missing)
    if varies(rows.careers(at), rows.name.codes[at]).any():
        del rows.labels["name"]
    elif rows.player.share(r"\d+") == 1:
        rows.has_id = ~rows.player.missing  # Numbers that each have one name are ids.


def _compare_with_names(files: Sequence[Rows]) -> None:
    known = [np.flatnonzero(rows.live & rows.has_id & ~rows.name.missing) for rows in files]
    ids = Column.stacked([rows.player[at] for rows, at in zip(files, known, strict=True)])
    bare = all(plain(rows.player.header) == "id" for rows in files)
    if not bare and not repeated(ids.codes).any():
        return
    names = Column.stacked([rows.name[at] for rows, at in zip(files, known, strict=True)])
    if repeated(names.codes).any() or repeated(ids.codes).any():
        names = one_spelling_per_player(names)
    # From here on, each pair of an id and a name is there once.
    pairs = firsts(grouped(ids.codes, names.codes))
    ids, names = ids[pairs], names[pairs]
    seasons = np.concatenate([rows.season[at] for rows, at in zip(files, known, strict=True)])
    conflicts = _conflicts(ids, names, seasons[pairs] * (len(files) == 1))
    if bare:
        if conflicts or not _tells_people_apart(files, names):
            for rows in files:
                rows.player = one_spelling_per_player(rows.labels.pop("name"))
                rows.has_id = np.zeros_like(rows.has_id)
    elif conflicts:
        one, other = conflicts[0]
        where = f", here or in {files[1].table.path}" if len(files) > 1 else ""
        count = f" ({len(conflicts):,} such names)" if len(conflicts) > 1 else ""
        files[0].doubt(
            f"{ids.header} {ids.cell(one)!r} is both {names.cell(one)!r} and "
            f"{names.cell(other)!r}{where}{count}, so it may not identify players",
            (column_flag("player", header) for header in (names.header, ids.header)),
        )


def _conflicts(ids: Column, names: Column, seasons: Indices) -> list[tuple[int, int]]:
    """Pairs that give one id to what must be two people."""
    person = grouped(ids.codes)
    usual = firsts(person)[person]
    others = np.flatnonzero(usual != np.arange(len(usual)))[:_COMPARED]
    if not len(others):
        return []
    sample = names[np.arange(min(len(usual), _COMPARED))].distinct()
    uses = Counter(word for name in sample for word in name_words(name))
    common = {word for word, count in uses.items() if count > max(2, len(sample) / 2)}
    shared = repeated(names.codes)
    found = [
        (int(one), int(other))
        for one, other in zip(usual[others], others, strict=True)
        if (
            shared[one]
            and shared[other]
            and name_words(names.cell(one)) != name_words(names.cell(other))
        )
        or not may_be_one_person(names.cell(one), names.cell(other), common)
    ]
    # Over the years, a few players do take wholly new names.
    renamed = all(seasons[a] != seasons[b] and not (shared[a] and shared[b]) for a, b in found)
    return [] if renamed and len(found) <= 0.02 * (person.max() + 1) else found


def _tells_people_apart(files: Sequence[Rows], names: Column) -> bool:
    """Whether a column headed only "id" is the player's, and not the row's or the attempt's."""
    namesakes = repeated(names.codes)
    if not namesakes.any():
        return plain(names.header) != "player"
    for rows in files:
        numbers = rough_numbers(rows.player[rows.live])
        if numbers[0] in (0, 1) and (np.diff(numbers) == 1).all():
            return False
    rows = files[0]
    several_rows_each = rows.periods or rows.counts.outcomes or "season" in rows.labels
    return not (several_rows_each or len(files) > 1) or bool(namesakes.mean() <= 0.5)


def _fall_back_on_names(rows: Rows) -> None:
    """A row without an id goes by its name, which stands for an id only if it has just one."""
    names, count = one_spelling_per_player(rows.name), len(rows.live)
    both = Column.stacked([rows.player, names])
    ids, by_name = both.codes[:count], both.codes[count:]
    known = np.flatnonzero(rows.live & rows.has_id)
    known = known[~varies(grouped(by_name[known]), ids[known])]
    stands_for = np.arange(len(both.values))
    stands_for[by_name[known]] = ids[known]
    rows.player = replace(both, codes=np.where(~rows.player.missing, ids, stands_for[by_name]))
