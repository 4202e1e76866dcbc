"""Find each player of a second-half file in the first: by id, or by a name that is his alone."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from estimators.counts import Indices
from report.arrays import text_array, to_arrow, to_numpy
from report.reading.columns.identity import keys, name_words
from report.reading.groups import firsts, grouped, repeated
from report.reading.rows import Rows
from report.season import Mask

_LOOSELY_COMPARED = 20_000


def match_players(data: Rows, test: Rows) -> None:
    """Afterwards, one person has the same code in both files."""
    first, later = _opening_rows(data), _opening_rows(test)
    position = _positions(keys(test.player[later].texts()), keys(data.player[first].texts()))
    # Ids that match for some players are trusted for the rest.
    trust_ids = bool((position >= 0).any())
    unclear = np.zeros(len(later), dtype=bool)
    for spell in (keys, _loose_keys):
        waiting, free = np.flatnonzero(position < 0), np.ones(len(first), dtype=bool)
        free[position[position >= 0]] = False
        open_ = np.flatnonzero(free)
        if spell is _loose_keys and max(len(waiting), len(open_)) > _LOOSELY_COMPARED:
            break
        wanted, known = (
            spell(test.name[later[waiting]].texts()),
            spell(data.name[first[open_]].texts()),
        )
        found = _positions(wanted, known)
        hits, found = np.flatnonzero(found >= 0), found[found >= 0]
        by_id = _is_keyed(test, later[waiting[hits]]) & _is_keyed(data, first[open_[found]])
        allowed = ~(by_id & trust_ids)
        twins = repeated(_positions(known, known))[found] | repeated(found)
        position[waiting[hits[allowed & ~twins]]] = open_[found[allowed & ~twins]]
        unclear[waiting[hits[allowed & twins]]] = True

    own = test.player.codes[later]
    name, path = test.name, data.table.path
    test.bad(
        np.isin(test.player.codes, own[unclear]),
        lambda row: f"several players are named {name.cell(row)!r}, and no id in {path} says which",
    )
    codes = len(data.player.values) + np.arange(len(test.player.values))
    codes[own[position >= 0]] = data.player.codes[first[position[position >= 0]]]
    values = pa.concat_arrays([data.player.values, test.player.values])
    data.player = replace(data.player, values=values)
    test.player = replace(test.player, values=values, codes=codes[test.player.codes])


def _opening_rows(rows: Rows) -> Indices:
    at = np.flatnonzero(rows.live)
    return at[firsts(grouped(rows.player.codes[at]))]


def _positions(wanted: pa.Array, known: pa.Array) -> Indices:
    """Where each is in `known`, or −1."""
    found = pc.coalesce(pc.index_in(wanted, known), to_arrow(np.array([-1], np.int32))[0])
    return to_numpy(found).astype(np.intp)


def _loose_keys(names: pa.Array) -> pa.Array:
    """So that "Åberg, Ludvig" finds "Ludvig Aberg". Codes such as a1 and A1 stay apart."""
    texts: list[str] = names.to_pylist()
    return text_array(
        text if any(map(str.isdigit, text)) else " ".join(sorted(name_words(text))) or text
        for text in texts
    )


def _is_keyed(rows: Rows, at: Indices) -> Mask:
    """Whether these rows go by something other than their name."""
    same: Mask = to_numpy(pc.equal(rows.player[at].texts(), rows.name[at].texts()))
    return rows.has_id[at] | ~same
