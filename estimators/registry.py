"""Every estimator by name. A new one needs a function and a line in `METHODS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from estimators.counts import Counts
from estimators.methods import brown, lab
from estimators.methods.auto import auto, auto_with_history
from estimators.methods.beta_binomial import beta_binomial
from estimators.methods.group_linear import group_linear
from estimators.methods.marcel import marcel
from estimators.methods.npeb import npeb
from estimators.records import Record
from estimators.result import Shrinkage


@dataclass(frozen=True)
class Method:
    label: str
    function: Callable[..., Shrinkage]
    """Takes `Counts`, and then `Formulas` if `takes_formulas`."""
    min_players: int = 2
    takes_formulas: bool = False
    takes_covariates: bool = False
    takes_difficulty: bool = False
    with_history: Callable[[Sequence[Record], bool], Shrinkage] | None = None
    """Stands in for `function`. Takes the seasons so far, and whether to project the next."""


def _marcel(counts: Counts) -> Shrinkage:
    return _marcel_with_history([Record(counts)], ahead=False)


def _marcel_with_history(seasons: Sequence[Record], ahead: bool) -> Shrinkage:
    """Marcel gives the same rate for the rest of a season as for the next one."""
    return Shrinkage(marcel(seasons))


METHODS = {
    "mle": Method("MLE", lab.mle, min_players=1),
    "mean": Method("Overall mean", lab.mean, min_players=1),
    "em1": Method("Efron–Morris 1", lab.em1, takes_formulas=True),
    "em2": Method("Efron–Morris 2", lab.em2, takes_formulas=True),
    "eb1": Method("Empirical Bayes 1", lab.eb1),
    "eb2": Method("Empirical Bayes 2", lab.eb2, takes_formulas=True),
    "james-stein": Method("James–Stein", brown.james_stein, min_players=4),
    "eb-moments": Method("Empirical Bayes by moments", brown.eb_moments),
    "eb-ml": Method("Empirical Bayes by likelihood", brown.eb_ml),
    "harmonic": Method("Harmonic prior", brown.harmonic, min_players=4),
    "npeb": Method("Nonparametric empirical Bayes", npeb),
    "sure": Method("SURE", brown.sure),
    "group-linear": Method("Group-linear", group_linear),
    "beta-binomial": Method("Beta-binomial", beta_binomial),
    "marcel": Method("Marcel", _marcel, min_players=1, with_history=_marcel_with_history),
    "auto": Method(
        "Auto", auto, takes_covariates=True, takes_difficulty=True, with_history=auto_with_history
    ),
}

LAB = ("mle", "mean", "em1", "em2", "eb1", "eb2")
