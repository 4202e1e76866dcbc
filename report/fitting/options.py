"""Refuse the options that can be seen to have no effect only once the data has been read."""

from collections.abc import Collection, Iterable

from estimators import METHODS
from estimators.families import FAMILIES, Family
from estimators.registry import Method
from report.errors import UserError, did_you_mean, quoted
from report.reading.season import FAMILY_OF, Input
from report.settings import Settings, Words
from report.settings.content import REPORT_COLUMNS


def check_against_data(settings: Settings, read: Input, own_estimators: Collection[str]) -> None:
    """Raise a UserError for a setting that does not fit this data."""
    if any(season.measure == "effect" for season in read.known):
        for name in ("attempts", "qualify"):
            if getattr(settings, name) is not None:
                raise UserError(f"--{name} counts attempts, which an effect does not have.")
        if settings.dispersion is not None:
            raise UserError("--dispersion sets the noise, which the standard errors already give.")
    if settings.scale == "log" and settings.rates == "percent":
        raise UserError("A logarithm is no percentage. Leave out --rates percent.")
    _check_words(settings.words, [*REPORT_COLUMNS, *read.headings, *own_estimators])


def families_in(read: Input) -> set[Family]:
    """The family of each season's statistic."""
    return {FAMILY_OF[season.measure] for season in read.known}


def statistics_taken(method: Method) -> str:
    """Such as "proportions and means"."""
    return " and ".join(FAMILIES[each].noun for each in method.families)


def ignored_options(settings: Settings, read: Input, methods: Iterable[str]) -> dict[str, str]:
    """The settings that are given but that none of these methods uses, each with what to do."""
    given = {
        "covariate": bool(settings.covariate),
        "difficulty": bool(settings.difficulty),
        "size_trend": settings.size_trend != "auto",
        "dispersion": settings.dispersion is not None,
    }
    families = families_in(read)
    used_by = {name: _options_used(method, families) for name, method in METHODS.items()}
    used = {option for method in methods for option in used_by.get(method, ())}
    advice = {}
    for option in given:
        if given[option] and option not in used:
            others = [name for name in METHODS if option in used_by[name]]
            advice[option] = f"Estimators that use it: {quoted(others, len(others))}."
    return advice


def _options_used(method: Method, families: set[Family]) -> set[str]:
    if not all(family.name in method.families for family in families):
        return set()
    uses = {
        "covariate": method.takes_covariates,
        "difficulty": method.takes_difficulty,
        "size_trend": method.takes_size_trend,
        "dispersion": all(map(method.takes_dispersion, families)),
    }
    return {option for option in uses if uses[option]}


def _check_words(words: Words, columns: list[str]) -> None:
    known = {column.casefold() for column in columns}
    for key in words.model_extra or ():
        if key.casefold() not in known:
            keys = [*Words.model_fields, *columns]
            hint = did_you_mean(key, keys) or f" The keys are {quoted(keys, 60)}."
            raise UserError(f"--words: {key!r} is neither a word of ours nor a column.{hint}")
