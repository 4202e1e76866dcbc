"""Options that `predict`, `evaluate` or `compare` could not honour."""

from collections.abc import Sequence

from estimators import METHODS
from report.fitting import NO_HISTORY
from report.settings import Settings
from report.settings.load import refuse


def check_options(settings: Settings, command: str, methods: Sequence[str]) -> None:
    used = [METHODS.get("auto" if name == NO_HISTORY else name) for name in methods]
    only_auto = "has no effect here, because only auto uses it. Add --estimator auto."
    if not any(method and method.takes_covariates for method in used):
        refuse(settings, "covariate", only_auto)
    # Every estimator's held-out attempts can be scored, though.
    if command != "evaluate" and not any(method and method.takes_difficulty for method in used):
        refuse(settings, "difficulty", only_auto)
    if settings.next:
        refuse(settings, "split", "has no effect with --next, which uses whole seasons.")
