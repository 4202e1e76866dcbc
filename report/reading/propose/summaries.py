"""Propose which names stand for a summary of the other players, such as a state or a league.

Each search looks at blocks of rows: a season, a period, a team, or the rows of one category. What
it finds in any block holds for that name in the whole file. The name is left out on proof, and
otherwise asked about.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from estimators.counts import Floats, Indices
from report.reading.cells import Cells, distinct, is_missing, matches, one_of, row_texts
from report.reading.faults import Fault
from report.reading.groups import group_sum, numbered
from report.reading.numbers import rough_numbers
from report.reading.propose.totals import chance_of_sum, is_habit, is_sum
from report.reading.questions import offer
from report.reading.rows import Rows
from report.reading.season import Mask, Reason
from report.reading.spec import Reading
from report.reading.vocabulary import plain

# Labels that a summary may have, but a person, a firm or a school too. The numbers must agree.
_SUM = r"team|league|all|sum|both|combined|squad|.* (sub-?)?totals?"
_RIVALS = r"opp\.?|(opp\.|opponents?|opposition) .*|.* opponents"
_STATISTICS = {
    "mean": r"mean|.* (average|avg\.?|mean)",
    "median": "median",
    "min": "min",
    "max": "max",
}
_HINTS = "|".join([_SUM, _RIVALS, *_STATISTICS.values(), "totals? .*"])
_POOLED = (
    r"(.*\W)?(pooled|subtotal|(random|fixed|common)[ -]effects?|[rf]e model)(\W.*)?"
    r"|summary|combined|(overall|total) \(.*"
)
_OF_A_POOL = re.compile(r"(i|tau)(2|sq|squared)q?|q")
# Below these trials a sum is put down to chance, and above the second it is not.
_SMALL, _LARGE = 25, 100
_MOST_NAMES, _MOST_BLOCK_COLUMNS = 40, 6


@dataclass(frozen=True)
class Suspects:
    """The rows that one search takes for summaries."""

    proved: Mask
    doubtful: Mask
    why: str
    """Follows the name in the question."""
    block: Indices
    """Each row's block, in which a summary would be the largest."""


Search = Callable[[Rows], Suspects | None]


def without_summaries(rows: Rows, search: Search, kept: Sequence[str]) -> Reading:
    """Leave out every row of the names that a search proves to be summaries, and ask about others.

    `kept` are the names that the user called real players.
    """
    can_search = rows.reading.adds_up or search in (_averages, _pooled_estimates)
    found = search(rows) if can_search else None
    if found is None or not (found.proved | found.doubtful).any():
        return rows.reading
    frame = rows.frame
    is_open = ~one_of(rows.names, kept)[rows.at]

    def anywhere(some: Any) -> Mask:
        """Spread what holds for some rows to every row of their names."""
        return np.asarray(frame.player.isin(frame.player[some]))

    # Even proof only raises a question for a row with an id of its own, or for a name that is
    # an ordinary player's in another block.
    largest = frame.trials.groupby(found.block).transform("max")
    is_ordinary = frame.has_id | (~found.proved & (frame.trials < largest))
    dropped = is_open & anywhere(found.proved) & ~anywhere(is_ordinary)
    asked = is_open & anywhere(found.proved | found.doubtful) & ~dropped & ~_already_asked(rows)
    reading = rows.reading.without(Reason.TOTAL, rows.at[dropped])
    return reading.asking(_ask(rows, asked, found.why)) if asked.any() else reading


class _MaybeSummary(Fault):
    """Names that are asked about, which a later search need not ask about again."""


def _already_asked(rows: Rows) -> Mask:
    asked = [each.rows for each in rows.problems if isinstance(each, _MaybeSummary)]
    return np.isin(rows.at, np.concatenate([rows.at[:0], *asked]))


def _ask(rows: Rows, asked: Mask, why: str) -> Fault:
    names, at = rows.names, rows.at[asked]
    listed = distinct(names.iloc[at])[:_MOST_NAMES]
    conditions = (f"{names.name}!={name}" for name in listed)
    offers = [
        offer("where", *conditions, meaning="leave out, as a summary"),
        offer("keep-player", *listed, meaning="keep, and rank like the others"),
    ]
    return _MaybeSummary(at, lambda row: f"{names.iloc[row]!r} {why}", offers)


def _says(rows: Rows, pattern: str) -> Mask:
    """Say whether each row's name matches one of the patterns in `_HINTS`."""
    # One pass over all the names finds the few that any of the labels could apply to.
    names = rows.names
    at = rows.table.once(("hinted", names.name), lambda: np.flatnonzero(matches(names, _HINTS)))
    return np.isin(rows.at, at[matches(names.iloc[at], pattern)])


def _without_id(rows: Rows) -> Mask:
    """Return the rows with no id of their own. A hint counts against no others."""
    return ~rows.frame.has_id.to_numpy()


def _averages(rows: Rows) -> Suspects | None:
    """Find rows that are labelled as an average or an extreme of the others.

    A spreadsheet's Mean or Max has the others' numbers, and a player of that name has not.
    """
    labelled = {statistic: _says(rows, pattern) for statistic, pattern in _STATISTICS.items()}
    if not (says := np.any(list(labelled.values()), axis=0)).any():
        return None
    counts = rows.frame[["successes", "trials"]]
    others: Any = counts.mask(pd.Series(says, counts.index), axis=0).groupby(rows.time)
    agrees = np.zeros(len(counts), dtype=bool)
    for statistic, named_so in labelled.items():
        both_agree = ((others.transform(statistic) - counts).abs() <= 0.5).all(axis="columns")
        agrees |= named_so & both_agree.to_numpy()
    # Nobody has a fraction of a trial.
    sizes = [rough_numbers(rows.cells(each)) for each in rows.reading.counts.get("trials", ())]
    proved = says & (sum(sizes) % 1 > 0) & ("games" not in rows.reading.labels)
    beyond_chance = group_sum(agrees & (counts.trials >= _LARGE), rows.time) > 0
    doubtful = agrees & beyond_chance & _without_id(rows)
    # An average is not the largest of anything, so each row is a block of its own.
    why = "could be an average or an extreme of the others"
    return Suspects(proved, doubtful, why, np.arange(len(counts)))


def _team_sums(rows: Rows) -> Suspects | None:
    if "team" not in rows.frame:
        return None
    return _exact_sums(rows, numbered(rows.time, rows.frame.team), by_team=True)


def _table_sums(rows: Rows) -> Suspects | None:
    return _exact_sums(rows, rows.time, by_team=False)


def _exact_sums(rows: Rows, block: Indices, by_team: bool) -> Suspects | None:
    """Find rows that are the exact sum of the rest of their block."""
    frame = rows.frame
    if not (found := is_sum(rows, block, others=2)).any():
        return None
    labelled = _says(rows, _SUM)
    sizes = np.bincount(block)
    chance = chance_of_sum(rows)
    if by_team:
        labelled |= np.asarray(row_texts(rows.names.iloc[rows.at])) == frame.team.to_numpy()
    trials = frame.trials.to_numpy()
    others = sizes[block] - 1
    blocks = int((sizes > 2).sum())
    unlikely = (trials >= _SMALL) & (blocks * chance < 0.05) & (others > 2)
    player = frame.player.to_numpy()
    mostly_sums = 2 * group_sum(found, player) > group_sum(None, player)
    habit = mostly_sums & is_habit(found, chance, blocks) & (by_team | (others > 2))
    proved = found & (labelled | habit | (unlikely & (trials >= _LARGE) & (others > 3)))
    why = "is the sum of the others, and could be their total"
    return Suspects(proved, found & unlikely & _without_id(rows), why, block)


def _subtotals(rows: Rows) -> Suspects | None:
    """Find runs of players, each with its sum below or above it, that make up the whole table."""
    counts = rows.frame[["trials", "successes"]].to_numpy()
    # Read downwards and upwards. A grand total, or the opponents', may stand at either end.
    for step, start in product((1, -1), (0, 1)):
        if not (ends := _ends_of_runs(counts[::step], start)):
            continue
        found = np.zeros(len(counts), dtype=bool)
        found[::step][ends] = True
        is_one_long_run = len(ends) == 1 and ends[0] - start > 3
        if np.log(chance_of_sum(rows)[found]).sum() < np.log(1e-3 if is_one_long_run else 1e-4):
            return Suspects(found, found, "is the sum of the rows beside it", np.arange(len(found)))
    return None


def _ends_of_runs(counts: Floats, start: int) -> list[int]:
    """Return the rows that each sum the run before them, from the row `start` to the last."""
    trials, made = counts[start:].T
    ends_first_run = (
        (np.cumsum(trials) == 2 * trials) & (np.cumsum(made) == 2 * made) & (trials > 0)
    )
    if len(counts) < 6 or not ends_first_run[2:].any():
        return []
    before = np.cumsum(counts, axis=0) - counts
    # Take a run's sum from all that stands before it, and what precedes the run is left.
    end_of_run_after: dict[tuple[float, ...], int] = {}
    for row, preceding in enumerate((before - counts).tolist()):
        end_of_run_after.setdefault(tuple(preceding), row)
    ends: list[int] = []
    while start < len(counts) and (end := end_of_run_after.get(tuple(before[start]), -1)) > start:
        ends.append(end)
        start = end + 1
    reaches_the_end = start >= len(counts) - 1
    runs_are_long = len(counts) >= 2.5 * len(ends)
    return ends if reaches_the_end and runs_are_long else []


def _near_sums(rows: Rows) -> Suspects | None:
    """Find names that are nearly the sum of the others, as when small units are not listed."""
    close, rough = _nearly_the_sum(rows, rows.time)
    doubtful = close | rough
    for heading, cells in _block_columns(rows).items():
        block = numbered(rows.time, cells)
        doubtful |= _sums_of_other_blocks(rows, block)
        close, rough = _nearly_the_sum(rows, block)
        # A star may have half of a team's play, or a city half of a region's, but not in most.
        crowded = np.count_nonzero(np.bincount(block) > 5)
        if 2 * len(np.unique(block[close | rough])) > crowded > 1:
            doubtful |= close | rough
        elif heading not in rows.reading.labels.get("team", ()):
            doubtful |= close
    why = "is nearly the sum of the others, so it could be a total"
    return Suspects(np.zeros_like(doubtful), doubtful, why, rows.time)


def _block_columns(rows: Rows) -> dict[str, Cells]:
    """Return the columns that divide the rows into a few categories, such as regions or wards."""
    labels, sample = rows.reading.labels, rows.table.sample
    headings = [*labels.get("team", ()), *labels.get("group", ()), *rows.spare_text]
    headings += labels.get("player", ())[1:]  # As the ward in hospital+ward.
    few = [each for each in headings if 1 < sample[each].nunique() <= len(sample) / 4]
    return {heading: rows.cells(heading) for heading in few[:_MOST_BLOCK_COLUMNS]}


def _sums_of_other_blocks(rows: Rows, block: Indices) -> Mask:
    """Find totals that stand outside the category that they sum, if most categories have one."""
    sizes = np.bincount(block)
    # Such totals have a category each, or share one of their own.
    is_apart = sizes[block] <= len(sizes) / (rows.time.max() + 1)
    found = np.zeros(len(block), dtype=bool)
    if not is_apart.any() or is_apart.mean() > 0.5:
        return found
    frame = rows.frame[["successes", "trials"]].assign(time=rows.time, block=block)
    sums = frame.groupby(["time", "block"], as_index=False).sum()
    sums = sums[sizes[sums.block] >= 5].round({"successes": 4})
    apart = frame.assign(row=np.arange(len(frame)))[is_apart].round({"successes": 4})
    pairs = apart.merge(sums, on=["time", "successes"], suffixes=("", "_summed"))
    is_close = np.isclose(pairs.trials, pairs.trials_summed, rtol=0.03, atol=0)
    pairs = pairs[is_close & (pairs.block != pairs.block_summed) & (pairs.successes != 0)]
    if 2 * pairs.block_summed.nunique() > len(sums) and pairs.successes.abs().sum() >= _SMALL:
        found[pairs.row] = True
    return found


def _nearly_the_sum(rows: Rows, block: Indices) -> tuple[Mask, Mask]:
    """Say whether each row's name is within 1% of the rest of its block, and whether it is near."""
    trials, made = rows.frame.trials.to_numpy(), rows.frame.successes.to_numpy()
    all_trials, all_made, names = (group_sum(each, block) for each in (trials, made, trials > 0))
    if rows.shares_period.any():
        name_in_block = numbered(block, rows.frame.player)
        names = group_sum(1 / group_sum(None, name_in_block), block)
        trials, made = group_sum(trials, name_in_block), group_sum(made, name_in_block)
    is_large = (trials >= _LARGE) | (np.abs(made) >= _SMALL)
    candidates = is_large & (trials > 0.48 * all_trials) & (names > 5.5) & (made != 0)
    if not candidates.any():
        return candidates, candidates
    # What the others have, as a share of the name's own.
    rest_trials = all_trials / np.where(candidates, trials, np.nan) - 1
    rest_made = all_made / np.where(candidates, made, np.nan) - 1
    close = (np.abs(rest_trials - 1) < 0.01) & (np.abs(rest_made - 1) < 0.01)
    # One name seldom has half of everything among many, so there a wider gap is suspect.
    least = np.where(names > 10.5, 0.6, 0.95)
    same_rate = np.abs(rest_made - rest_trials) <= 0.1 * rest_trials + 1 / np.abs(made).clip(1)
    return close, (rest_trials >= least) & (rest_trials <= 1.05) & same_rate


def _hinted_wholes(rows: Rows) -> Suspects | None:
    """Find opponents, and totals of which not all is shown, by their labels and their size."""
    if rows.reading.problems:
        return None
    block = rows.time
    trials = rows.frame.trials.to_numpy()
    large = (trials > 0.6 * (group_sum(trials, block) - trials)) & (group_sum(None, block) > 3)
    totals = rows.reading.left_out.get(Reason.TOTAL, rows.at[:0])
    proved = large & _says(rows, _RIVALS) & bool(len(totals))
    follows_a_total = (rows.at == rows.at[-1]) & (rows.at[-1] - 1 in totals)
    doubtful = large & (trials >= _LARGE) & follows_a_total
    if (hinted := _says(rows, _HINTS)).any():
        others = pd.Series(trials).mask(hinted).groupby(block)
        towers = (trials > 1.5 * others.transform("max").to_numpy()) & (trials >= _LARGE)
        whole = towers & (trials > 0.95 * others.transform("sum")) & (others.transform("count") > 3)
        sums = np.asarray(whole) & _says(rows, _SUM)
        doubtful |= sums | (towers & _says(rows, _RIVALS) & (group_sum(sums, block) > 0))
        # One firm may be called so, but hardly two in a table.
        for says in (towers & _says(rows, "totals? .*"), _says(rows, ".* (sub-?)?totals?")):
            doubtful |= says & (group_sum(says, block) > 1)
    why = "could be a total, by its size or its label"
    return Suspects(proved, doubtful & _without_id(rows), why, block)


def _pooled_estimates(rows: Rows) -> Suspects | None:
    """Find a meta-analysis's own results among its studies, by their label, cells or numbers."""
    if rows.reading.measure != "effect":
        return None
    doubtful = matches(rows.names, _POOLED)[rows.at] | _has_cells_of_its_own(rows)
    doubtful |= _has_numbers_of_a_pool(rows)
    why = "could be a pooled estimate of the other rows"
    return Suspects(np.zeros_like(doubtful), doubtful, why, rows.time)


def _has_numbers_of_a_pool(rows: Rows) -> Mask:
    """Return the rows that are the common-effect estimate of their season, beyond coincidence.

    Such an estimate has the others' weights summed, and is their weighted mean.
    """
    weight, weighted = rows.frame.trials.to_numpy(), rows.frame.successes.to_numpy()
    rest = group_sum(weight, rows.time) - weight
    found = (np.abs(rest - weight) < 0.15 * weight) & (group_sum(None, rows.time) > 3)
    if not found.any():
        return np.asarray(found)
    mean_of_rest = (group_sum(weighted, rows.time) - weighted)[found] / rest[found]
    gap = np.abs(weighted[found] / weight[found] - mean_of_rest)
    found[found] = gap < 0.25 * weight[found] ** -0.5
    # Among many small seasons, some study will match its neighbours by chance. So most seasons
    # must have such a row, or it must be more precise than any study in the file.
    is_usual = 2 * len(np.unique(rows.time[found])) > len(np.unique(rows.time))
    is_most_precise = weight > weight[~found].max(initial=0)
    return np.asarray(found & (is_usual | is_most_precise))


def _has_cells_of_its_own(rows: Rows) -> Mask:
    """Return the few rows with a weight of 100%, or with statistics such as I² that others lack."""
    own_cells = np.zeros(len(rows.frame))
    has_all_weight = np.zeros(len(rows.frame), dtype=bool)
    for heading in rows.reading.spare:
        if _OF_A_POOL.fullmatch(unicodedata.normalize("NFKC", plain(heading))):
            own_cells += ~is_missing(rows.cells(heading))
        elif "weight" in plain(heading):
            weights = rough_numbers(rows.cells(heading))
            has_all_weight |= (weights == 100) & (np.nanmax(weights, initial=0) == 100)
    found = (own_cells > 0) | has_all_weight
    return np.asarray(found & (found.mean() <= 1 / 3))


SEARCHES: list[Search] = [
    _averages,
    _pooled_estimates,
    _team_sums,
    _subtotals,
    _table_sums,
    _hinted_wholes,
    _near_sums,
]
"""From the smallest sums to the largest, since each must be gone for the next to add up."""
