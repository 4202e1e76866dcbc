"""Look for columns that say better than the player's column who a row is about."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from estimators.counts import Floats, Indices
from report.reading.cells import Cells, codes_of, is_missing, share_matching, texts_of
from report.reading.faults import Problems
from report.reading.groups import numbered, repeated, varies
from report.reading.identifiers import (
    holds_codes,
    holds_names,
    holds_whole_numbers,
    is_dense,
    looks_like_id,
    offer_players,
    telling_pairs,
    times_each,
)
from report.reading.questions import Offer, Question, offer_columns, offer_each
from report.reading.rows import Rows
from report.reading.season import Mask
from report.reading.vocabulary import COUNT_ROLES, OUTCOME

_MOST_OFFERS = 3
# With fewer players, many a column has a value of its own for each by chance.
_ENOUGH_PLAYERS = 8


@dataclass(frozen=True)
class Alternatives:
    """Other ways to say who each row is about."""

    offers: list[Offer]
    proves_namesakes: bool = False
    """Whether a column that is an id for all the others shows the rows to be two people's."""


def alternatives(rows: Rows, group: Indices, wrong: Mask, conflict: str | None) -> Alternatives:
    """Find each column, or pair, that would tell apart the `wrong` rows of each `group`.

    `conflict` is the column in which those rows disagree, if there is one.
    """
    if "player" not in rows.reading.labels:
        return Alternatives([])
    columns = {heading: rows.cells(heading) for heading in _labelling_columns(rows)}
    differing = {
        h: cells for h, cells in columns.items() if varies(group[wrong], cells[wrong]).any()
    }
    ids = list(filter(partial(_is_steady_id, rows), differing))
    alone = list(dict.fromkeys([*ids, *_in_place_of_player(rows, differing, wrong)]))
    others = {heading: cells for heading, cells in differing.items() if heading not in alone}
    found = alone[:_MOST_OFFERS]
    if conflict:
        agreed = rows.cells(conflict)[wrong]
        others = {
            heading: cells
            for heading, cells in others.items()
            if varies(numbered(group[wrong], cells[wrong]), agreed).mean() < 0.05
        }
    if not ids:
        found += _beside_player(rows, others, group, wrong)[:_MOST_OFFERS]
    if not alone and not rows.is_log:
        found += _pair_of_others(rows, others, group, wrong)
    return Alternatives(offer_players(found), proves_namesakes=bool(ids))


def _in_place_of_player(rows: Rows, headings: Iterable[str], wrong: Mask) -> list[str]:
    """Return the columns that could hold the players by themselves, names before codes."""
    found = [heading for heading in headings if _could_stand_alone(rows, heading)]
    codes = [heading for heading in found if holds_codes(rows.table, heading)]
    # Where the names are mostly right, other words, such as an address, can only add to them.
    return codes if wrong.mean() < 0.5 else sorted(found, key=codes.__contains__)


def _beside_player(
    rows: Rows, columns: Mapping[str, Cells], group: Indices, wrong: Mask
) -> list[str]:
    """Return the pairs of the player's column and another, those that leave fewest alike first."""
    still_alike = {
        heading: repeated(group[wrong], cells[wrong]).sum()
        for heading, cells in columns.items()
        if varies(group[wrong], cells[wrong]).mean() > 0.8
        and _could_qualify(rows, heading)
        and not _divides_the_others(rows, cells, wrong)
    }
    player = rows.reading.heading("player")
    return [f"{player}+{heading}" for heading in sorted(still_alike, key=still_alike.__getitem__)]


def _pair_of_others(
    rows: Rows, columns: Mapping[str, Cells], group: Indices, wrong: Mask
) -> list[str]:
    """Where no one column is enough, return two that are, with the player's if need be."""
    text = {heading: cells for heading, cells in columns.items() if rows.table.is_text(heading)}
    if any(not repeated(group[wrong], cells[wrong]).any() for cells in text.values()):
        return []
    if pairs := telling_pairs(text, rows.occasion):
        return pairs[:1]
    within_player = numbered(rows.occasion, rows.frame.player)
    player = rows.reading.heading("player")
    return [f"{player}+{pair}" for pair in telling_pairs(text, within_player)[:1]]


def _labelling_columns(rows: Rows) -> list[str]:
    """Return the spare columns of text or whole numbers, less those that tell of a game."""
    table = rows.table
    return [
        heading
        for heading in rows.reading.spare
        if table.suggested_role(heading) not in ("game", "period", *COUNT_ROLES)
        and (holds_names(table, heading) or holds_whole_numbers(table, heading))
    ]


def _recurs_as_players_do(rows: Rows, *keys: Any) -> bool:
    """Say whether a label comes again as the players do, unlike the number of a row or a day."""
    if rows.is_log:
        return bool(numbered(*keys).max() < 1.5 * rows.frame.player.nunique() + 1)
    own, players = (
        times_each(each, rows.occasion) for each in (numbered(*keys), rows.frame.player)
    )
    return own >= (1 + players) / 2 or own >= 2


def _could_stand_alone(rows: Rows, heading: str) -> bool:
    """Say whether each of a column's values belongs to one player, as an id or a full name does."""
    table = rows.table
    cells = rows.cells(heading)
    if is_missing(cells).mean() > 0.1 or varies(cells, rows.frame.player).mean() > 0.02:
        return False
    if not _recurs_as_players_do(rows, cells):
        return False
    if table.is_text(heading) or looks_like_id(table, heading) or is_dense(cells):
        return True
    return times_each(cells, rows.occasion) > 1.5


def _could_qualify(rows: Rows, heading: str) -> bool:
    """Say whether a column could be part of a name, as a county's state is."""
    table = rows.table
    cells = rows.cells(heading)
    is_word = table.is_text(heading) and share_matching(cells, OUTCOME) < 1
    # Small numbers are a label, such as a dose, only if most rows need it and it suffices.
    is_kind = is_kind_of_row(rows, cells) and not repeated(rows.entrant, rows.occasion, cells).any()
    is_kind = is_kind and repeated(rows.entrant, rows.occasion).mean() > 0.5
    is_label = is_word or looks_like_id(table, heading) or is_kind
    return is_label and _recurs_as_players_do(rows, rows.frame.player, cells)


def _divides_the_others(rows: Rows, cells: Cells, wrong: Mask) -> bool:
    """Say whether a column changes over time for players who are in no doubt, as a stadium does."""
    player = rows.frame.player
    others = ~player.isin(player[wrong]).to_numpy()
    return bool(others.any() and varies(player[others], cells[others]).mean() > 0.1)


def is_kind_of_row(rows: Rows, cells: Cells) -> bool:
    """Say whether most players have a row for most of a column's values, such as FT and FG."""
    players = rows.frame.player.nunique()
    values = cells.nunique()
    combinations_seen = numbered(rows.frame.player, cells).max() + 1
    return bool(players > 1 and values > 1 and combinations_seen > 0.75 * players * values)


def _is_steady_id(rows: Rows, heading: str) -> bool:
    """Say whether a column of codes has one value for nearly every player, in row after row."""
    sample = rows.table.sample
    players = rows.reading.identity[0].iloc[: len(rows.table.sample)]
    if not holds_codes(rows.table, heading) or sample[heading].nunique() > 1.25 * players.nunique():
        return False
    if sample[heading].nunique() < 0.9 * players.nunique():
        return False
    cells = rows.cells(heading)
    filled = ~is_missing(cells)
    pairs = pd.DataFrame({"id": codes_of(cells), "player": rows.frame.player})[filled]
    pairs = pairs.drop_duplicates()
    count = pairs.player.nunique()
    is_steady = pairs.id.is_unique and filled.sum() >= 1.5 * len(pairs)
    return bool(is_steady and _ENOUGH_PLAYERS <= count < len(pairs) <= 1.25 * count)


def check_unused_ids(rows: Rows) -> Problems:
    """Ask if a column that is an id in all but its heading has two values for one name."""
    reading = rows.reading
    if reading.by_id or "player" in reading.settled or "player" not in reading.labels:
        return
    if not rows.has_repeats and len(rows.timeline) == 1:
        return
    for heading in filter(partial(_is_steady_id, rows), _labelling_columns(rows)):
        cells = rows.cells(heading)
        player = rows.frame.player.to_numpy()
        ids = np.where(is_missing(cells), np.nan, codes_of(cells))
        wrong = varies(player, ids) & ~np.isnan(ids)
        offers = offer_players([heading])
        # Rows of one time with different ids cannot be one person's.
        if not varies(rows.player_period, ids).any():
            offers.append(offer_columns("they are one person", player=reading.heading("player")))
        why = f"with a different {heading}, which is otherwise one for each player"
        yield rows.clash(player, wrong, why, offers, heading)
        return


def check_levels(rows: Rows) -> Problems:
    """Ask if a column divides the rows into levels that each count everything once.

    Public tables often list the nation, its regions and their districts under one another.
    """
    if not rows.reading.adds_up:
        return
    for heading in rows.spare_text:
        if not 1 < rows.table.sample[heading].nunique() <= 6:
            continue
        by_level = rows.frame.groupby(codes_of(rows.cells(heading)))
        levels = by_level[["trials", "successes"]].sum().assign(size=by_level.size())
        if any(_counts_the_same(*pair) for pair in permutations(levels.to_numpy(), 2)):
            finest_first = levels.sort_values("size", ascending=False).index.to_numpy()
            names = texts_of(rows.cells(heading)).take(finest_first)
            meanings = {f"{heading}={name}": f"rank each {name}" for name in names.to_pylist()}
            cause = f"the rows of one {heading} add up to those of another, so would count twice"
            yield Question(cause, offer_each("where", meanings))
            return


def _counts_the_same(coarse: Floats, fine: Floats) -> bool:
    """Say whether a few rows add up to the same counts as many others do.

    Each level is given as its trials, its successes and its number of rows.
    """
    same_counts = np.allclose(coarse[:2], fine[:2], rtol=0.01, atol=0)
    return bool(same_counts and abs(coarse[1]) >= 100 and 3 * coarse[2] <= fine[2])
