"""Every estimator by name. A new one needs a function and a line in `METHODS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from estimators.counts import Record
from estimators.families import FAMILIES
from estimators.methods import brown, lab
from estimators.methods.auto import auto
from estimators.methods.beta_binomial import beta_binomial
from estimators.methods.marcel import marcel
from estimators.workings import Shrinkage


@dataclass(frozen=True)
class Method:
    """An estimator, and what it can be given."""

    label: str
    function: Callable[..., Shrinkage]
    """Takes `Counts`, and then `Formulas` if `takes_formulas`."""
    min_players: int = 2
    takes_formulas: bool = False
    takes_covariates: bool = False
    takes_difficulty: bool = False
    with_history: bool = False
    """Whether `function` takes the seasons so far instead, and whether to project the next.

    It then sees any groups. Otherwise it is called for each group in turn.
    """
    families: tuple[str, ...] = ("binomial",)
    """The names of the families that it takes. Any other raises `CannotFit`."""
    needs_dispersion: bool = False
    """Whether φ must be learnt for it, and put in `Counts.dispersion`."""


def _marcel(seasons: Sequence[Record], ahead: bool) -> Shrinkage:
    """Marcel gives the same rate for the rest of a season as for the next one."""
    return Shrinkage(marcel(seasons))


_any_family = partial(Method, families=tuple(FAMILIES))
_normal_theory = partial(_any_family, needs_dispersion=True)

METHODS = {
    "mle": _any_family("MLE", lab.mle, min_players=1),
    "mean": _any_family("Overall mean", lab.mean, min_players=1),
    "em1": _normal_theory("Efron–Morris 1", lab.em1, takes_formulas=True),
    "em2": Method("Efron–Morris 2", lab.em2, takes_formulas=True),
    "eb1": _normal_theory("Empirical Bayes 1", lab.eb1),
    "eb2": Method("Empirical Bayes 2", lab.eb2, takes_formulas=True),
    "james-stein": _normal_theory("James–Stein", brown.james_stein, min_players=4),
    "eb-moments": _normal_theory("Empirical Bayes by moments", brown.eb_moments),
    "eb-ml": _normal_theory("Empirical Bayes by likelihood", brown.eb_ml),
    "harmonic": _normal_theory("Harmonic prior", brown.harmonic, min_players=4),
    "npeb": _normal_theory("Nonparametric empirical Bayes", brown.npeb),
    "sure": _normal_theory("SURE", brown.sure),
    "group-linear": _normal_theory("Group-linear", brown.group_linear),
    "beta-binomial": Method("Beta-binomial", beta_binomial),
    "marcel": _any_family("Marcel", _marcel, min_players=1, with_history=True),
    "auto": _any_family(
        "Auto", auto, takes_covariates=True, takes_difficulty=True, with_history=True
    ),
}

LAB = ("mle", "mean", "em1", "em2", "eb1", "eb2")
