"""The answers to the lab's questions."""

from collections.abc import Mapping
from dataclasses import dataclass

import estimators
from estimators import Fit
from estimators.evaluation.diagnostics import VarianceSplit, sum_of_squares_from_trials
from estimators.evaluation.losses import ranks
from report.findings.scoring import Duel, Scoring
from report.season import Season

# Below this share of S², unequal trials are too small a part of it to be blamed.
_NOTABLE_SHARE = 0.25


@dataclass(frozen=True)
class EfronMorris:
    """Why the lab's Efron–Morris estimator shrinks as much as it does."""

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
    name: str
    losses: Mapping[str, float]
    moved: Mapping[str, int]
    """The new rank of each estimator whose rank changes."""


@dataclass(frozen=True)
class Coursework:
    duel: Duel
    expected_winner: str | None
    """Which of the MLE and the mean the first half alone favours."""
    efron_morris: EfronMorris
    other_formulas: OtherFormulas


def answer_lab(season: Season, scoring: Scoring, split: VarianceSplit, formulas: str) -> Coursework:
    noise_rank, talent_rank = ranks([split.noise, split.talent])
    expected = None if noise_rank == talent_rank else "mle" if noise_rank == 1 else "mean"
    return Coursework(
        duel=scoring.duel("mle", "mean"),
        expected_winner=expected,
        efron_morris=_efron_morris(season, scoring, formulas),
        other_formulas=_other_formulas(season, scoring, formulas),
    )


def _loss(season: Season, fit: Fit) -> float:
    assert season.test_rate is not None
    return estimators.score(fit, season.test_rate).sse


def _efron_morris(season: Season, scoring: Scoring, formulas: str) -> EfronMorris:
    em1, centred = scoring.fits["em1"], season.fit("james-stein", formulas)
    from_trials = sum_of_squares_from_trials(em1.counts)
    notable = from_trials > _NOTABLE_SHARE * em1.parameters.get("sum_of_squares", 0)
    loss = _loss(season, centred)
    centred_rank, em2_rank = ranks([loss, scoring.scores["em2"].sse])
    return EfronMorris(
        from_trials=from_trials,
        inflated=bool(notable and em1.parameters["factor"] > scoring.fits["eb1"].weight.mean()),
        against_mean=scoring.duel("em1", "mean"),
        centred_loss=loss,
        centred_factor=centred.parameters["factor"],
        centring_helps=None if centred_rank == em2_rank else centred_rank == 1,
    )


def _other_formulas(season: Season, scoring: Scoring, formulas: str) -> OtherFormulas:
    other = "handout" if formulas == "typeset" else "typeset"
    losses = {method: _loss(season, season.fit(method, other)) for method in scoring.scores}
    places = zip(losses, ranks(list(losses.values())), strict=True)
    return OtherFormulas(other, losses, {m: r for m, r in places if r != scoring.ranks[m]})
