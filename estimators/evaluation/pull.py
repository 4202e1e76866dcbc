from estimators.evaluation.diagnostics import (
    ROUNDING,
    Trend,
    efron_morris_targets,
    moved_away,
    trend,
)

__all__ = ["ROUNDING", "Trend", "efron_morris_targets", "moved_away", "trend"]
