"""Shrinkage estimators for proportions, counts and means: arrays or a frame in, results out."""

from estimators import stein
from estimators.checking import check
from estimators.counts import CannotFit
from estimators.evaluation.comparison import Comparison, compare
from estimators.evaluation.losses import Score, score
from estimators.evaluation.standouts import funnel
from estimators.fitting import fit, project
from estimators.registry import LAB, METHODS
from estimators.result import Fit
from estimators.simulate import simulate_season

__all__ = [
    "LAB",
    "METHODS",
    "CannotFit",
    "Comparison",
    "Fit",
    "Score",
    "check",
    "compare",
    "fit",
    "funnel",
    "project",
    "score",
    "simulate_season",
    "stein",
]
