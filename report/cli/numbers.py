"""`shrinkage evaluate` and `shrinkage predict`: numbers on standard output."""

import sys
from collections.abc import Callable, Sequence

import pyarrow as pa

import estimators
from estimators import Fit
from report.errors import UserError, did_you_mean, quoted
from report.findings.scoring import judge
from report.reading import read_input
from report.reading.messages import tell_about_input
from report.season import Failure, Season
from report.settings import Settings
from report.tables import export, results
from report.terminal import note


def evaluate(settings: Settings) -> int:
    def losses(season: Season, fits: Sequence[Fit]) -> pa.Table:
        return results.loss_table(judge(season, {fit.method: fit for fit in fits}))

    return _answer(settings, list(estimators.METHODS), losses, needs_second_half=True)


def predict(settings: Settings) -> int:
    return _answer(settings, ["auto"], results.prediction_table, needs_second_half=False)


def _answer(
    settings: Settings,
    default_methods: list[str],
    tabulate: Callable[[Season, Sequence[Fit]], pa.Table],
    needs_second_half: bool,
) -> int:
    methods = settings.estimator or default_methods
    _check_methods(methods, settings)
    read = read_input(settings)
    tell_about_input(read, settings.min_trials)
    tables, failed = [], False
    for season in read.seasons:
        if isinstance(season, Failure):
            note(f"Error: {season}")
            failed = True
        elif needs_second_half and not season.scored:
            cause = f"{quoted(season.origin.files)} gives no second half to score against."
            note(f"{Failure(season.name, cause)} Add --test FILE, or use `shrinkage predict`.")
        else:
            fits = _fit_all(season, methods, settings.formulas)
            # An estimator may decline, but not one that was asked for by name.
            failed |= len(fits) < (len(settings.estimator) or 1)
            if fits:
                tables.append(tabulate(season, fits))
    if tables:
        _print(pa.concat_tables(tables, promote_options="default"), settings.format)
    return int(failed or not tables)


def _check_methods(methods: Sequence[str], settings: Settings) -> None:
    known = estimators.METHODS
    for method in methods:
        if method not in known:
            hint = did_you_mean(method, known) or f" There are {quoted(known)}."
            raise UserError(f"Unknown estimator {method!r}.{hint}")
    if settings.covariate and not any(known[method].takes_covariates for method in methods):
        note("The covariates are not used, because only auto takes them.")


def _fit_all(season: Season, methods: Sequence[str], formulas: str) -> list[Fit]:
    fits = []
    for method in methods:
        try:
            fits.append(season.fit(method, formulas))
        except estimators.CannotFit as refusal:
            note(str(Failure(season.name, f"{method} is left out: {refusal}.")))
    return fits


def _print(table: pa.Table, style: str) -> None:
    if style == "table":
        print(export.as_text(table))
    else:
        (export.write_csv if style == "csv" else export.write_json)(table, sys.stdout.buffer)
    sys.stdout.flush()
