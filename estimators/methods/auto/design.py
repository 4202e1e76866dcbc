"""From seasons of records to the rows and columns that the model is fitted to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from estimators.counts import Counts, Floats, Indices, Record
from estimators.families import Family

WAVES = 0.4 * 0.9 ** np.arange(7)
"""The sizes of the cosines that let the curve in trials bend, beside a slope of size 1."""
FURTHEST = 2.5
"""In standard deviations of log trials. A few extreme records must not set the slope."""
BANDS = 512
"""With only totals to go on, a larger league is pooled into this many bands of log trials."""
ENOUGH_ROWS, FEWEST_SEASONS = 6000, 3
"""Older seasons stop teaching the model once it has these. They still count for a player."""
MAX_ROWS = 20_000
"""Beyond this, the model is fitted to a sample of the players."""
OWN_SPREADS = 30
"""So many of the largest groups have a spread of their own."""
FEW_LEVELS = 16
"""Up to so many, groups or categories are quickest as dense columns."""
WALKS = 0.005 * 2.0 ** np.arange(9)
"""How far the league's level may step in a season, on the link's scale."""
USUAL_WALK, WOBBLE, DRIFT = 0.04, 0.7, 0.3


@dataclass(frozen=True)
class Link:
    """A family's link, in a unit that lets one set of priors serve every statistic."""

    family: Family
    unit: float

    @classmethod
    def of(cls, counts: Counts) -> "Link":
        """Logarithms and log odds have no unit. Measurements take theirs from their spread."""
        if counts.family.discrete:
            return cls(counts.family, 1.0)
        squares = counts.trials @ (counts.rate - counts.league_rate) ** 2
        squares += counts.dispersion or (0 if counts.scatter is None else counts.scatter.mean())
        sd = np.sqrt(squares / counts.trials.sum())
        return cls(counts.family, 3 * float(max(sd, 1e-9 * abs(counts.league_rate)) or 1e-9))

    @cached_property
    def curvature(self) -> float:
        """c in V(m) = a + bm + cm²: −1 for proportions, and otherwise 0."""
        return float(self.variance_slope(0.5) - self.variance_slope(-0.5)) / 2

    def variance_slope(self, rate: Any) -> Any:
        return self.family.variance(rate + 0.5) - self.family.variance(rate - 0.5)

    def move(self, rate: Any, by: Any) -> Floats:
        """A rate, moved on the link's scale. It stays strictly inside the family's bounds."""
        low, high = self.family.bounds
        moved = self.family.inverse(self.family.link(rate) + self.unit * by)
        return np.asarray(moved.clip(low + 1e-100, high - 1e-15))

    def guess_phi(self, counts: Counts) -> float:
        """1 for counts. Measurements have no natural φ, so half their variance is called noise."""
        return 1.0 if self.family.discrete else float(self.unit**2 / 18 * counts.trials.mean())

    def keep_inside(self, rate: Floats, peers: Any, weight: Any) -> Floats:
        """A restated record can lie out of bounds, but a mean that includes the peers may not."""
        low, high = self.family.bounds
        reach = 1 - np.clip(weight / 2, 1e-9, 0.5)
        top = np.minimum(peers + reach * (high - peers), high - 1e-15)
        return np.asarray(np.minimum(np.maximum(rate, peers - reach * (peers - low)), top))


@dataclass(frozen=True)
class Levels:
    """A centred column for each group or category, held as the shares that are not 0."""

    shares: Any
    """A SciPy CSR array."""
    known: Floats
    """1 for a row that is centred, and 0 for one that is left at 0 in every column."""
    mean: Floats

    def __getitem__(self, rows: slice) -> "Levels":
        return Levels(self.shares[rows], self.known[rows], self.mean)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.known), len(self.mean)

    @property
    def is_sparse(self) -> bool:
        """Whether it is cheaper to go through each row's pairs of shares than its columns."""
        pairs = np.mean(np.diff(self.shares.indptr) ** 2.0)
        return bool(len(self.mean) > FEW_LEVELS and 0 < pairs < len(self.mean))

    def centred(self) -> Floats:
        return np.asarray(self.shares.toarray() - np.outer(self.known, self.mean))


Columns = Floats | Levels


class Earlier(NamedTuple):
    """One earlier season's record for each row from `start` on. The rows before precede it."""

    start: int
    rate: Floats
    """Restated at the league's level in the row's own season."""
    trials: Floats
    """0 for a player who was absent."""
    wait: float
    """The time from that season to the next."""

    def among(self, rows: slice) -> "Earlier":
        own = slice(max(rows.start - self.start, 0), max(rows.stop - self.start, 0))
        return Earlier(max(self.start - rows.start, 0), self.rate[own], self.trials[own], self.wait)


class ModelRows(NamedTuple):
    """A row for each player in each season, in order of season; or for each band of players."""

    season: Indices
    people: NDArray[np.int64]
    size: Floats
    """The number of players in the row."""
    trials: Floats
    rate: Floats
    within: Floats
    """The variance of their rates."""
    level: Floats
    columns: dict[str, Any]
    """The `Columns` that each block of coefficients multiplies."""
    past: Sequence[Earlier] = ()

    def runs(self, size: int) -> Iterator["ModelRows"]:
        """The same rows, so many at a time."""
        for start in range(0, len(self.size), size):
            rows = slice(start, start + size)
            values: list[Any] = [each[rows] for each in self[:7]]
            values.append({name: each[rows] for name, each in self.columns.items()})
            values.append([each.among(rows) for each in self.past])
            yield ModelRows(*values)


class PooledCells(NamedTuple):
    """A season's players, pooled where the model cannot tell them apart, and each one's cell."""

    counts: Counts
    size: Floats
    within: Floats
    of_player: Indices | slice = slice(None)

    @classmethod
    def of(cls, counts: Counts, pool: bool) -> "PooledCells":
        if not pool or counts.covariates is not None or len(counts) <= BANDS:
            return cls(counts, np.ones(len(counts)), np.zeros(len(counts)))
        # In place: for a million players, fresh arrays cost more than the arithmetic.
        work = np.log(counts.trials)
        work -= work.min()
        work *= (BANDS - 1) / (work.max() or 1)
        band = np.rint(work, out=work).astype(np.intp)
        for at, members in enumerate(counts.members.values() if counts.groups is not None else ()):
            band[members] += BANDS * at
        size = np.bincount(band)
        (used,) = np.nonzero(size)
        cell, size = (np.cumsum(size > 0) - 1)[band], size[used]
        # The harmonic mean of the trials gives the cell its players' mean noise.
        trials = size / np.bincount(cell, np.divide(1, counts.trials, out=work))
        rate = np.bincount(cell, counts.rate) / size
        np.subtract(counts.rate, rate.take(cell, out=work, mode="clip"), out=work)
        within = np.bincount(cell, np.square(work, out=work)) / size
        groups = (
            None if counts.groups is None else np.array([*counts.members], object)[used // BANDS]
        )
        pooled = Counts(rate * trials, trials, family=counts.family, groups=groups)
        return cls(pooled, size.astype(np.float64), within, cell)


@dataclass(frozen=True)
class TrialsCurve:
    """Smooth terms in log trials, standardised so that half a season compares with a whole one."""

    mean: float
    sd: float
    ends: tuple[float, float]
    origins: Mapping[Any, Floats]
    """The terms of the average trial in each group, and under None in the league."""

    @classmethod
    def of(cls, counts: Counts, size: Floats) -> "TrialsCurve":
        trials, logs = counts.trials, np.log(counts.trials)
        mean = np.average(logs, weights=size)
        sd = np.sqrt(np.average((logs - mean) ** 2, weights=size))
        curve = cls(mean, sd if sd > 1e-9 else np.inf, (trials.min(), trials.max()), {})
        # Luck cancels over all of a group's trials, so the curve must leave its rate alone.
        terms, weights = curve._uncentred(trials), size * trials
        members = {None: slice(None), **_members(counts)}
        origins = {name: np.average(terms[at], 0, weights[at]) for name, at in members.items()}
        return replace(curve, origins=origins)

    def terms(self, counts: Counts) -> Floats:
        terms = self._uncentred(counts.trials)
        for name, at in _members(counts).items():
            terms[at] -= self.origins.get(name, self.origins[None])
        return terms

    def place(self, trials: Floats) -> Floats:
        standard = (np.log(np.clip(trials, *self.ends)) - self.mean) / self.sd
        return np.clip(standard, -FURTHEST, FURTHEST)

    def _uncentred(self, trials: Floats) -> Floats:
        place, (first, last) = self.place(trials), self.place(np.array(self.ends))
        along = (place - first) / (last - first or 1)
        waves = np.cos(np.pi * np.outer(along, 2 + np.arange(len(WAVES)))) * WAVES
        return np.column_stack([place, waves])


@dataclass(frozen=True)
class Design:
    """How this season's trials, covariates and groups become columns, for any players."""

    curve: TrialsCurve
    covariate_mean: Floats
    covariate_factor: Floats
    """Gives a column of numbers the variance 1, and leaves a category's shares as they are."""
    is_category: NDArray[np.bool_]
    groups: list[Any]
    group_share: Floats

    @classmethod
    def of(cls, cells: PooledCells, seasons: Sequence[Counts]) -> "Design":
        counts, size, values = cells.counts, cells.size, _covariates(cells.counts)
        # This season's groups come first, and then any that have gone.
        names = [*{g: 0 for each in seasons[::-1] if each.groups is not None for g in each.members}]
        is_category = np.array([each.level is not None for each in counts.columns], np.bool_)
        sd = np.ones(len(is_category))
        sd[~is_category] = values[:, ~is_category].std(axis=0)
        factor = 1 / np.where(np.ptp(values, axis=0) > 0, sd, np.inf)
        place, trials = _places(names, counts), size * counts.trials
        share = np.bincount(place + 1, trials, len(names) + 1)[1:] / trials.sum()
        curve = TrialsCurve.of(counts, size)
        return cls(curve, values.mean(axis=0), factor, is_category, names, share)

    def columns(self, counts: Counts, earlier: TrialsCurve | None = None) -> dict[str, Columns]:
        """For players of this season, or of the earlier one that has this curve."""
        given = _covariates(counts)
        numbers, one = ~self.is_category, np.broadcast_to(1.0, (len(counts), 1))
        standard = (given[:, numbers] - self.covariate_mean[numbers]) * self.covariate_factor[
            numbers
        ]
        columns: dict[str, Columns] = {"numbers": standard}
        columns["curve"] = (earlier or self.curve).terms(counts)
        columns |= dict.fromkeys(("level", "spread", "luck", "phi", "carry_over", "fade"), one)
        columns |= dict.fromkeys(("level_now", "spread_now"), one * (earlier is None))
        columns |= dict.fromkeys(("categories", "groups", "group_spreads"), one[:, :0])
        if self.groups or self.is_category.any():
            columns |= self._levels(given, _places(self.groups, counts))
        return columns

    def _levels(self, covariates: Floats, group: Indices) -> dict[str, Levels]:
        from scipy.sparse import csr_array

        factor = self.covariate_factor[self.is_category]
        shares = csr_array(csr_array(covariates)[:, self.is_category] * factor)
        mean = self.covariate_mean[self.is_category] * factor
        # A player of no known group is one of the league at large.
        known, (rows,) = (group >= 0).astype(np.float64), np.nonzero(group >= 0)
        members = csr_array((known[rows], (rows, group[rows])), (len(group), len(self.groups)))
        largest = np.argsort(-self.group_share, kind="stable")[:OWN_SPREADS]
        return {
            "categories": Levels(shares, np.ones(len(group)), mean),
            "groups": Levels(members, known, self.group_share),
            "group_spreads": Levels(members[:, largest], known, self.group_share[largest]),
        }


@dataclass(frozen=True)
class Window:
    """The seasons that one fit looks at. The last is the one that is estimated."""

    seasons: Sequence[Record]
    records: Sequence[Counts]
    """With difficulty, the rates on the league's mix and the trials that they are worth."""
    link: Link
    levels: Floats
    """The league's underlying rate in each season, and then in the next."""
    level_variance: Floats
    """On the link's scale."""
    times: Floats
    """In usual steps between seasons."""
    cells: PooledCells
    design: Design

    @classmethod
    def of(cls, seasons: Sequence[Record], records: Sequence[Counts]) -> "Window":
        link, last = max(map(Link.of, records), key=lambda link: link.unit), seasons[-1]
        times = np.array([season.time for season in seasons], dtype=np.float64)
        times /= np.median(np.diff(times)) if len(times) > 1 else 1
        cells = PooledCells.of(last.counts, pool=len(seasons) == 1 and last.attempts is None)
        levels = league_levels(link, records, times)
        return cls(seasons, records, link, *levels, times, cells, Design.of(cells, records))

    def training_rows(self) -> ModelRows:
        sizes = np.cumsum([len(season.counts) for season in reversed(self.seasons)])
        used = min(max(int((sizes <= ENOUGH_ROWS).sum()), FEWEST_SEASONS), len(sizes))
        return self.rows(used, MAX_ROWS / sizes[used - 1])

    def rows(self, seasons: int = 1, share: float = 1.0) -> ModelRows:
        """The last seasons' players, or the same share of them in each."""
        if not isinstance(self.cells.of_player, slice):
            return new_rows(self.design, self.cells, self.levels[0])
        first, last = len(self.seasons) - seasons, len(self.seasons) - 1
        parts = [self._season(at, share) for at in range(first, last + 1)]
        season, people, trials, rate = (np.concatenate([p[n] for p in parts]) for n in range(4))
        columns = {name: _stacked([part[4][name] for part in parts]) for name in parts[0][4]}
        past = [self._earlier(at, people, season) for at in range(last)]
        size, within = np.ones(len(rate)), np.zeros(len(rate))
        return ModelRows(
            season, people, size, trials, rate, within, self.levels[season], columns, past
        )

    def _season(self, at: int, share: float) -> tuple[Any, ...]:
        counts, people, record = self.seasons[at].counts, self.seasons[at].people, self.records[at]
        people = np.arange(len(counts)) if people is None else people
        # Multiples of the golden ratio spread any run of numbers evenly over [0, 1).
        draw = people % 2**31 * (5**0.5 - 1) / 2 % 1
        (kept,) = np.nonzero(draw < max(share, 4 * BANDS / len(people)))
        is_last = at == len(self.seasons) - 1
        curve = None if is_last else TrialsCurve.of(counts, np.ones(len(counts)))
        columns = self.design.columns(counts[kept] if len(kept) < len(counts) else counts, curve)
        return np.full(len(kept), at), people[kept], record.trials[kept], record.rate[kept], columns

    def _earlier(self, at: int, people: NDArray[np.int64], season: Indices) -> Earlier:
        start = int(np.searchsorted(season, at, side="right"))
        who, rows = self.seasons[at].find(people[start:])
        record, level = self.records[at], self.levels[season[start:][who]]
        # To first order, this keeps the distance from the league the same on the link's scale.
        stretch = self.link.family.variance(level) / self.link.family.variance(self.levels[at])
        rate, trials = np.zeros((2, len(season) - start))
        rate[who] = level + stretch * (record.rate[rows] - self.levels[at])
        trials[who] = record.trials[rows] / stretch
        return Earlier(start, rate, trials, self.times[at + 1] - self.times[at])


def league_levels(link: Link, records: Sequence[Counts], times: Floats) -> tuple[Floats, Floats]:
    """Smooth the league's rates, and forecast the next. Also returns variances on the link's scale.

    The level is a random walk, with a steady drift and a wobble that lasts one season. Their
    common size is averaged over `WALKS`, of which those above twice the usual need evidence.
    """
    family, rates = link.family, np.array([_level(link, each, records[-1]) for each in records])
    trials = np.array([record.trials.sum() for record in records])
    phi = records[-1].known_dispersion or link.guess_phi(records[-1])
    noise = phi / (trials * family.variance(rates) * link.unit**2)
    if len(rates) == 1:
        return np.repeat(rates, 2), (noise + np.array([0, USUAL_WALK**2])) * link.unit**2
    # Measured from the last season, so that the vague prior on the level costs no precision.
    observed = (family.link(rates) - family.link(rates[-1])) / link.unit
    t = np.append(times - times[-1], 1)
    walk = (np.abs(t[:, None]) + np.abs(t) - np.abs(t[:, None] - t)) / 2
    shape = walk + WOBBLE**2 * np.eye(len(t)) + DRIFT**2 * np.outer(t, t)
    kernels = 100 + np.multiply.outer(WALKS**2, shape)
    total = kernels[:, :-1, :-1] + np.diag(noise)
    gain = np.linalg.solve(total, kernels[:, :-1])
    deviance = np.linalg.solve(total, observed) @ observed + np.linalg.slogdet(total).logabsdet
    mass = special.softmax(-deviance / 2 - 2 * np.log(np.maximum(WALKS, 2 * USUAL_WALK)))
    means = observed @ gain
    variances = np.diagonal(kernels, axis1=1, axis2=2) - (gain * kernels[:, :-1]).sum(axis=1)
    variance = np.maximum(mass @ (variances + (means - mass @ means) ** 2), 0)
    return link.move(rates[-1], mass @ means), variance * link.unit**2


def new_rows(design: Design, cells: PooledCells, level: float) -> ModelRows:
    """Rows for players who have no earlier seasons."""
    counts, order = cells.counts, np.arange(len(cells.size))
    records = cells.size, np.clip(counts.trials, *design.curve.ends), counts.rate, cells.within
    return ModelRows(0 * order, order, *records, np.full(len(order), level), design.columns(counts))


def _level(link: Link, season: Counts, last: Counts) -> float:
    """A season's rate, as it would have been with the last season's mix of groups."""
    if season.groups is None or not (shared := [g for g in season.members if g in last.members]):
        return season.pooled_rate
    then = season[np.concatenate([season.members[g] for g in shared])]
    rates = [last[last.members[g]].league_rate for g in shared]
    expected = then.trials * np.repeat(rates, [len(season.members[g]) for g in shared])
    recorded, usual = then.pooled_rate, replace(then, successes=expected).pooled_rate
    gap = link.family.link(recorded) - link.family.link(usual)
    return float(link.move(last.pooled_rate, gap / link.unit))


def positions(names: Sequence[Any], values: NDArray[Any]) -> Indices:
    """Each value's place among the names, or −1."""
    place = {name: at for at, name in enumerate(names)}
    return np.array([place.get(value, -1) for value in values.tolist()], np.intp)


def _members(counts: Counts) -> Mapping[Any, Any]:
    """As `Counts.members`, with a slice for a whole league, which spares a copy of its rows."""
    return {None: slice(None)} if counts.groups is None else counts.members


def _places(groups: Sequence[Any], counts: Counts) -> Indices:
    return np.full(len(counts), -1) if counts.groups is None else positions(groups, counts.groups)


def _stacked(seasons: Sequence[Any]) -> Any:
    """The `Columns` of several seasons, one above another."""
    if len(seasons) == 1:
        return seasons[0]
    if not isinstance(seasons[0], Levels):
        return np.vstack(seasons)
    from scipy.sparse import vstack

    shares, known = ([getattr(each, name) for each in seasons] for name in ("shares", "known"))
    return Levels(vstack(shares, format="csr"), np.concatenate(known), seasons[0].mean)


def _covariates(counts: Counts) -> Floats:
    return np.empty((len(counts), 0)) if counts.covariates is None else counts.covariates
