"""Which commands, and which kinds of report, use each option.

An option on the command line takes effect or is refused. A project's stored settings serve all of
its commands, so each command passes over those that it does not use.
"""

# The `report` command is listed by its kinds. An overview goes with `season`.
_LABS = {"coursework", "exercise"}
_RANKINGS = {"season", "projection", "sheet"}
_REPORTS = {*_LABS, "stein", *_RANKINGS}
_NUMBERS = {"evaluate", "predict", "compare"}
_EVERYTHING = _REPORTS | _NUMBERS

USED_BY: dict[str, set[str]] = {
    # The other options for reading data are used everywhere.
    "split": _EVERYTHING - {"projection"},
    "group": _NUMBERS | _RANKINGS,
    "covariate": _NUMBERS | _RANKINGS,
    "difficulty": _NUMBERS | _RANKINGS,
    # What to estimate and show.
    "estimator": _NUMBERS | _RANKINGS,
    "also": {"evaluate", "predict", "coursework", "season", "projection"},
    "formulas": _NUMBERS | _LABS | {"season"},
    "history": _NUMBERS | _RANKINGS,
    "size-trend": _NUMBERS | _RANKINGS,
    "dispersion": _NUMBERS | _RANKINGS | {"stein"},
    "next": _NUMBERS | {"projection", "sheet"},
    "level": _RANKINGS | {"predict", "compare"},
    "attempts": _RANKINGS | {"predict", "compare"},
    "better": _RANKINGS | {"predict", "compare"},
    "qualify": _RANKINGS | {"predict", "compare"},
    "team": {"predict", "sheet"},
    "player": {"predict", "sheet"},
    "since": {"season", "sheet"},
    "format": _NUMBERS,
    # What a report says.
    "kind": _REPORTS,
    "words": _REPORTS,
    "listed": {"season", "projection"},
    "rates": _RANKINGS,
    "without": {"coursework"},
    # A report's files and front matter.
    "out": _REPORTS,
    "to": _REPORTS,
    "title": _REPORTS,
    "author": _REPORTS,
    "course": _REPORTS,
    "date": _REPORTS,
    "paper": _REPORTS,
}

ESTIMATOR_OPTIONS = {
    "covariate": "takes_covariates",
    "difficulty": "takes_difficulty",
    "history": "with_history",
    "size-trend": "takes_size_trend",
    "dispersion": "needs_dispersion",
    "formulas": "takes_formulas",
}
"""These also take effect where `--also` adds an estimator whose `Method` has this attribute."""

_KIND_NAMES = {
    "coursework": "a coursework report",
    "exercise": "an exercise",
    "stein": "a James–Stein report",
    "season": "a season report",
    "projection": "a projection",
    "sheet": "a sheet",
}


def command_uses(command: str, option: str) -> bool:
    """Whether a command offers this option. `report` offers those of all its kinds."""
    users = USED_BY.get(option, _EVERYTHING)
    return bool(users & _REPORTS) if command == "report" else command in users


def kind_uses(kind: str, option: str) -> bool:
    """Whether this option can change a report of this kind."""
    return kind in USED_BY.get(option, _EVERYTHING)


def why_unused(kind: str, option: str) -> str:
    """The message that refuses an option for a kind of report that does not use it."""
    users = [name for each, name in _KIND_NAMES.items() if kind_uses(each, option)]
    if kind in ("projection", "sheet") or not USED_BY[option] & _RANKINGS:
        advice = f"It is for {' or '.join(users)}."
    else:
        advice = "Leave it out, or use --kind season."
    return f"--{option} has no effect on {_KIND_NAMES[kind]}. {advice}"
