"""The answers to the lab's questions."""

from collections.abc import Mapping
from dataclasses import dataclass

from estimators import LAB, METHODS, Fit
from estimators.evaluation.diagnostics import (
    best_weight,
    efron_morris_targets,
    moved_away,
    sum_of_squares_from_trials,
)
from estimators.evaluation.losses import ranks
from report.findings.analysis import Analysis, Range
from report.findings.scoring import Duel, Scoring
from report.fitting import League

# Below this share of S², unequal trials are too small a part of it to be blamed.
_NOTABLE_SHARE = 0.25
# A factor must exceed empirical Bayes's weight by this much to count as held up.
_NOTABLE_WEIGHT = 0.01


@dataclass(frozen=True)
class EfronMorris:
    """Why the lab's Efron–Morris estimator shrinks as it does."""

    targets: Range
    """The rates that version 1 pulls the players towards."""
    from_trials: float
    inflated: bool
    """Whether unequal trials are a notable part of S², and left it shrinking less than eb1."""
    against_mean: Duel
    centred_loss: float
    centred_factor: float
    centring_helps: bool | None
    """Against em2, which is on the same scale. None if their losses are equal."""


@dataclass(frozen=True)
class OtherFormulas:
    """The losses under the edition of the lab that the report does not use."""

    name: str
    affected: list[str]
    """The estimators in which the two formula sets differ."""
    losses: Mapping[str, float]
    moved: Mapping[str, int]
    """The new rank of each estimator whose rank changes."""


@dataclass(frozen=True)
class Floor:
    """The estimators in which one quantity came out negative, and was held at zero."""

    of_factor: bool
    """Whether that is the shrinkage factor. Otherwise it is the talent variance."""
    methods: list[str]
    same_for_all: bool
    """Whether each of them then gives every player the same estimate."""


@dataclass(frozen=True)
class Coursework:
    """What the lab's report says about one season."""

    duel: Duel
    """The MLE against the mean."""
    expected_winner: str | None
    """Which of the MLE and the mean the first half alone favours."""
    beat_both: Mapping[str, list[int]]
    """For the rules "eb" and "em", the versions that lose less than both the MLE and the mean."""
    extra: list[str]
    """The estimators that the user added to the lab's."""
    estimates: Mapping[str, Range]
    weights: Mapping[str, Range]
    moved_away: Mapping[str, int]
    """How many estimates are further from the mean than the raw rates were."""
    best_weight: float
    """The one weight on every raw rate, against the mean, that was best in hindsight."""
    efron_morris: EfronMorris
    other_formulas: OtherFormulas
    floors: list[Floor]
    clipped: Mapping[str, int]
    """For each estimator that gave impossible rates, how many were clipped."""


def answer_lab(league: League, analysis: Analysis) -> Coursework:
    """Answer the lab's questions, from an analysis of its six estimators with a second half."""
    scoring, fits = analysis.scoring, analysis.fits
    assert scoring
    return Coursework(
        duel=scoring.duel("mle", "mean"),
        expected_winner=_expected_winner(analysis),
        beat_both={rule: _versions_ahead(scoring, rule) for rule in ("eb", "em")},
        extra=[method for method in fits if method not in LAB],
        estimates={method: Range.of(fit.estimate) for method, fit in fits.items()},
        weights={method: Range.of(fit.weight) for method, fit in fits.items()},
        moved_away={method: moved_away(fit) for method, fit in fits.items()},
        best_weight=best_weight(analysis.season.counts, scoring.held_out),
        efron_morris=_efron_morris(league, scoring),
        other_formulas=_other_formulas(league, scoring),
        floors=_floors(fits),
        clipped={method: n for method, fit in fits.items() if (n := fit.shrinkage.clipped)},
    )


def _floors(fits: Mapping[str, Fit]) -> list[Floor]:
    floored = {method: fit for method, fit in fits.items() if fit.shrinkage.floored}
    floors = []
    for of_factor in (True, False):
        methods = [m for m, fit in floored.items() if ("factor" in fit.parameters) == of_factor]
        if methods:
            same_for_all = all(Range.of(floored[method].estimate).alike for method in methods)
            floors.append(Floor(of_factor, methods, same_for_all))
    return floors


def _expected_winner(analysis: Analysis) -> str | None:
    noise_rank, talent_rank = ranks([analysis.split.noise, analysis.split.talent])
    if analysis.rates.alike or noise_rank == talent_rank:
        return None
    return "mle" if noise_rank == 1 else "mean"


def _versions_ahead(scoring: Scoring, rule: str) -> list[int]:
    to_beat = min(scoring.ranks["mle"], scoring.ranks["mean"])
    return [version for version in (1, 2) if scoring.ranks[f"{rule}{version}"] < to_beat]


def _efron_morris(league: League, scoring: Scoring) -> EfronMorris:
    em1 = scoring.fits["em1"]
    centred = league.fit(scoring.season, "james-stein")
    from_trials = sum_of_squares_from_trials(em1.counts)
    notable = from_trials > _NOTABLE_SHARE * em1.parameters.get("sum_of_squares", 0)
    held_up = em1.parameters["factor"] > scoring.fits["eb1"].weight.mean() + _NOTABLE_WEIGHT
    loss = league.score(scoring.season, centred).sse
    centred_rank, em2_rank = ranks([loss, scoring.scores["em2"].sse])
    return EfronMorris(
        targets=Range.of(efron_morris_targets(em1)),
        from_trials=from_trials,
        inflated=bool(notable and held_up),
        against_mean=scoring.duel("em1", "mean"),
        centred_loss=loss,
        centred_factor=centred.parameters["factor"],
        centring_helps=None if centred_rank == em2_rank else centred_rank == 1,
    )


def _other_formulas(league: League, scoring: Scoring) -> OtherFormulas:
    other = "handout" if league.settings.formulas == "typeset" else "typeset"
    affected = [method for method in LAB if METHODS[method].takes_formulas]
    losses = {method: score.sse for method, score in scoring.scores.items()}
    for method in affected:
        losses[method] = league.score(scoring.season, league.fit(scoring.season, method, other)).sse
    places = zip(losses, ranks(list(losses.values())), strict=True)
    moved = {method: rank for method, rank in places if rank != scoring.ranks[method]}
    return OtherFormulas(other, affected, losses, moved)
