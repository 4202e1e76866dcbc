"""When two spellings are the same player, or the same season."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from estimators.counts import Indices
from report.reading.table import Column, fully_match
from report.season import Texts

# What word processors and web pages put in place of what was typed.
_LOOKALIKES = {"[‘’ʼ´]": "'", "[‐‑–—]": "-", r"[\s\pZ]+": " ", r"[\x{200b}\x{feff}]": ""}


def _keys(texts: pa.Array) -> pa.Array:
    """Letter case is ignored only in names of two words or more: in an id it may be the point."""
    odd = fully_match(texts, r"(?s).*([^ -~]|  ).*")
    if odd.any():
        # Systems differ on whether Å is one character or two.
        tidied = pc.utf8_normalize(texts.filter(odd), "NFD")
        for pattern, plain in _LOOKALIKES.items():
            tidied = pc.replace_substring_regex(tidied, pattern, plain)
        texts = pc.replace_with_mask(texts, odd, tidied)
    return pc.if_else(pc.match_substring(texts, " "), pc.utf8_lower(texts), texts)


def one_spelling_per_player(column: Column) -> Column:
    """Every row takes the first spelling of its player."""
    keys = _keys(column.values)
    if keys.equals(column.values):
        return column
    first = pc.index_in(keys, keys).to_numpy()
    return replace(column, codes=first[column.codes])


def one_spelling_per_season(column: Column) -> Column:
    """Programs that store years as decimals write 2019.0."""
    years = pc.replace_substring_regex(column.values, r"^(\d{4})[.,]0+$", r"\1")
    return column.rewritten(years)


def positions(players: Texts, among: Texts) -> Indices:
    """Where each player is in `among`, or −1."""
    wanted, known = (_keys(pa.array(texts, pa.string())) for texts in (players, among))
    return np.asarray(pc.index_in(wanted, known).fill_null(-1))
