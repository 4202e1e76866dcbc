"""Shrinkage estimators for success rates: arrays in, results out."""

from estimators import stein
from estimators.counts import CannotFit
from estimators.evaluation.comparison import Comparison, compare
from estimators.evaluation.losses import Score, score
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
    "compare",
    "fit",
    "project",
    "score",
    "simulate_season",
    "stein",
]
