"""Find the first half's players in a second-half file."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from estimators.counts import Indices
from report.reading.cells import positions, row_texts
from report.reading.faults import Fault
from report.reading.groups import repeated
from report.reading.names import keys, words_of
from report.reading.rows import Rows
from report.reading.season import Mask

_LOOSELY_COMPARED = 20_000


def matched(data: Rows, test: Rows) -> tuple[Rows, Rows]:
    """Give one person one code in both files: by id, or else by a name that nobody shares."""
    first, later = (rows.frame.drop_duplicates("player") for rows in (data, test))
    position, unclear = _positions(data, first, test, later)
    # Those who are only in the second file get codes after all of the first's.
    code = len(data.players) + np.arange(len(test.players), dtype=np.int32)
    code[later.player[position >= 0]] = first.player.to_numpy()[position[position >= 0]]
    frame, parts = (each.assign(player=code[each.player]) for each in (test.frame, test.parts))
    problems = list(test.problems)
    if len(at := test.at[test.frame.player.isin(later.player[unclear])]):

        def cause(row: int) -> str:
            name = test.names.iloc[row]
            return f"several players are named {name!r}, and no id in {data.table.path} says which"

        problems.append(Fault(at, cause, droppable=True))
    everyone = pa.concat_arrays([data.players, test.players])
    recoded = replace(test, frame=frame, parts=parts, problems=problems, players=everyone)
    return replace(data, players=everyone), recoded


def _positions(
    data: Rows, first: pd.DataFrame, test: Rows, later: pd.DataFrame
) -> tuple[Indices, Mask]:
    """Return where each of the `later` players is among the `first`, or −1, and who is unclear."""
    known = keys(data.players.take(first.player.to_numpy()))
    position = positions(keys(test.players.take(later.player.to_numpy())), known)
    # Ids that match for some players are trusted for the rest.
    trust_ids = (position >= 0).any()
    unclear = np.zeros(len(later), dtype=bool)
    for spell in (keys, _loose_keys):
        waiting = np.flatnonzero(position < 0)
        if not len(waiting):
            break
        free = np.flatnonzero(~np.isin(np.arange(len(first)), position))
        if spell is _loose_keys and max(len(waiting), len(free)) > _LOOSELY_COMPARED:
            break
        wanted = spell(row_texts(test.names.iloc[later.index[waiting]]))
        names = spell(row_texts(data.names.iloc[first.index[free]]))
        found = positions(wanted, names)
        waiting, found = waiting[found >= 0], found[found >= 0]
        both_have_ids = later.has_id.to_numpy()[waiting] & first.has_id.to_numpy()[free[found]]
        by_name = ~(both_have_ids & trust_ids)
        has_namesake = repeated(positions(names, names))[found] | repeated(found)
        position[waiting[by_name & ~has_namesake]] = free[found[by_name & ~has_namesake]]
        unclear[waiting[by_name & has_namesake]] = True
    return position, unclear


def _loose_keys(names: pa.Array) -> pa.Array:
    """Spell names so that "Åberg, Ludvig" finds "Ludvig Aberg". The codes a1 and A1 stay apart."""
    loose = (
        name if any(map(str.isdigit, name)) else " ".join(sorted(words_of(name))) or name
        for name in names.to_pylist()
    )
    return pa.array(loose, pa.string())
