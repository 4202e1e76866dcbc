"""Players whom the model cannot tell apart are pooled, so that a large league is quick to fit."""

from dataclasses import dataclass

import numpy as np

from estimators.counts import Counts, Floats, Indices

MOST_EXACT = 4096
"""In a larger league, records that are nearly the same are pooled too."""
SIZE_BANDS = 48
STEPS = 6
"""Cells to a mean absolute deviation, near the middle of a band's rates. Further out they widen."""


@dataclass(frozen=True)
class Cells:
    """A record for each cell of players."""

    counts: Counts
    players: Floats
    """How many players each cell holds."""
    of_player: Indices | slice
    """Each player's cell."""

    @property
    def is_pooled(self) -> bool:
        return not isinstance(self.of_player, slice)

    @classmethod
    def apart(cls, counts: Counts) -> "Cells":
        """A cell for each player."""
        return cls(counts, np.ones(len(counts)), slice(None))

    @classmethod
    def pooled(cls, counts: Counts) -> "Cells":
        """Pool the players, if their records are all that is known of them."""
        if counts.covariates is not None or counts.groups is not None:
            return cls.apart(counts)
        if len(counts) > MOST_EXACT and counts.trials.all():
            return cls._similar(counts)
        return cls._identical(counts)

    @classmethod
    def _identical(cls, counts: Counts) -> "Cells":
        records = np.column_stack([counts.trials, counts.successes])
        distinct, cell, players = np.unique(
            records, axis=0, return_inverse=True, return_counts=True
        )
        trials, totals = np.ascontiguousarray(distinct.T)
        pooled = Counts(totals, trials, family=counts.family)
        return cls(pooled, players.astype(np.float64), cell.ravel())

    @classmethod
    def _similar(cls, counts: Counts) -> "Cells":
        band = _size_bands(counts.trials)
        step = _rate_steps(counts, band)
        slot = step * SIZE_BANDS + band
        players = np.bincount(slot)
        used = players > 0
        totals = np.bincount(slot, counts.successes)[used] / players[used]
        trials = np.bincount(slot, counts.trials)[used] / players[used]
        cell = (np.cumsum(used) - 1)[slot]
        pooled = Counts(totals, trials, family=counts.family)
        return cls(pooled, players[used].astype(np.float64), cell)


def _size_bands(trials: Floats) -> Indices:
    """Bands of equal width in log trials."""
    # In place, since for a million players fresh arrays cost more than the arithmetic.
    place = np.log(trials)
    place -= place.min()
    place *= (SIZE_BANDS - 1) / (place.max() or 1)
    return np.rint(place, out=place).astype(np.intp)


def _rate_steps(counts: Counts, band: Indices) -> Indices:
    """Where each rate lies among those of its band, on the link's scale, in steps from 0."""
    distance = _linked_rates(counts)
    players = np.maximum(np.bincount(band), 1)
    distance -= (np.bincount(band, distance) / players)[band]
    usual = np.bincount(band, np.abs(distance)) / players
    distance /= np.where(usual > 0, usual, 1)[band]
    np.arcsinh(distance, out=distance)
    distance *= STEPS
    step = np.rint(distance, out=distance).astype(np.intp)
    step -= step.min()
    return step


def _linked_rates(counts: Counts) -> Floats:
    """Each rate's link, with a quarter of an event to keep it off the bounds."""
    if not counts.family.discrete:
        return np.array(counts.rate)
    events = counts.successes + 0.25
    if counts.family.whole_trials:
        events /= counts.trials + 0.5 - events
    else:
        events /= counts.trials
    return np.asarray(np.log(events, out=events))
