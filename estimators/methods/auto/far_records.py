"""Records so far out that they must not shape the league's level, or be learnt from at all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Counts, Floats, Indices, Record
from estimators.methods.auto.link import Link, league_rate, padded
from estimators.methods.auto.prior_scales import FAR, SDS_PER_MAD

WILD_CHANGE = 8.0
"""In standard deviations of the changes from one of a player's records to the next."""


class Changes(NamedTuple):
    """Each step from a player's record to the same player's next one.

    A record is numbered by its place among those of all the seasons, laid end to end.
    """

    before: Indices
    after: Indices
    is_wild: NDArray[np.bool_]


def without_one_offs(
    seasons: Sequence[Record], records: Sequence[Counts]
) -> tuple[list[Record], list[Counts]]:
    """The seasons and their records, less any earlier record that its neighbours contradict.

    Such a record is an outbreak or a typing error. It says nothing of what lasts, so the player is
    taken to have been absent. The last season is kept whole, since it is the one to be estimated.
    """
    changes = _changes(seasons, records)
    sizes = [len(counts) for counts in records]
    is_one_off = np.zeros(sum(sizes), np.bool_)
    ends = np.array([changes.before, changes.after])
    is_one_off[ends[:, changes.is_wild]] = True
    is_one_off[ends[:, ~changes.is_wild]] = False

    kept_seasons, kept_records = list(seasons), list(records)
    for at, dropped in enumerate(np.split(is_one_off, np.cumsum(sizes)[:-1])[:-1]):
        if dropped.any() and not dropped.all():
            kept, season = np.flatnonzero(~dropped), seasons[at]
            people = np.asarray(season.people)[kept]
            kept_seasons[at] = Record(season.counts[kept], people, season.time)
            kept_records[at] = records[at][kept]
    return kept_seasons, kept_records


def ordinary_records(
    link: Link, seasons: Sequence[Record], records: Sequence[Counts], dispersion: float
) -> Sequence[Counts]:
    """Each season's records, less those of anyone who is ever far out or changes wildly.

    One outbreak can treble a league's rate, though nobody else's has moved. The same people are
    left out of every season, since otherwise their coming and going would look like a change.
    """
    people = [np.asarray(season.people) for season in seasons]
    is_far = np.concatenate([_distances(link, each, dispersion) > FAR for each in records])
    changes = _changes(seasons, records)
    is_far[changes.after[changes.is_wild]] = True
    far_people = np.concatenate(people)[is_far]
    kept = [np.flatnonzero(~np.isin(each, far_people)) for each in people]
    if len(far_people) == 0 or min(map(len, kept)) == 0:
        return records
    return [record[rows] for record, rows in zip(records, kept, strict=True)]


def _distances(link: Link, counts: Counts, dispersion: float) -> Floats:
    """From the season's median, in standard deviations on the link's scale.

    The variance is the league's, by its median absolute deviation, plus the record's noise.
    """
    records = padded(link, counts, dispersion)
    linked = link.family.link(records.rate) / link.unit
    noise = dispersion * link.noise(league_rate(counts)) / records.trials
    distance = np.abs(linked - np.median(linked))
    return np.asarray(distance / np.sqrt((SDS_PER_MAD * np.median(distance)) ** 2 + noise))


def _changes(seasons: Sequence[Record], records: Sequence[Counts]) -> Changes:
    people = np.concatenate([np.asarray(season.people) for season in seasons])
    order = np.argsort(people, kind="stable")
    is_same_player = np.diff(people[order]) == 0
    before, after = order[:-1][is_same_player], order[1:][is_same_player]
    # Two zeros are alike however noisy the records are, so they cannot show what is usual.
    totals = np.concatenate([counts.successes for counts in records])
    is_telling = (totals[before] != 0) | (totals[after] != 0)
    if not is_telling.any():
        return Changes(before, after, np.zeros(len(before), np.bool_))

    last = records[-1]
    link = Link(last.family, unit=1.0)
    rates, trials, linked = np.hstack([_off_the_bounds(link, counts) for counts in records])
    # As in a score test, the noise is that of two records with one true rate.
    noise = link.noise((rates[before] + rates[after]) / 2)
    noise = noise / trials[before] + noise / trials[after]
    # True rates change as well. The usual noise stands in for that, and the scale is then measured.
    size = np.abs(linked[after] - linked[before]) / np.sqrt(noise + np.median(noise))
    least_dispersion = last.known_dispersion or float(last.family.discrete)
    sd = max(SDS_PER_MAD * np.median(size[is_telling]), np.sqrt(least_dispersion))
    return Changes(before, after, size > WILD_CHANGE * (sd or np.inf))


def _off_the_bounds(link: Link, counts: Counts) -> Floats:
    """Three rows: a rate that has a link, its trials, and that link less the season's median."""
    family = counts.family
    if family.discrete:
        counts = padded(link, counts, dispersion=1.0)
    rates = np.maximum(counts.successes, family.least_total) / counts.trials
    linked = family.link(rates)
    return np.array([rates, counts.trials, linked - np.median(linked)])
