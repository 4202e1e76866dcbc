"""Constructed seasons for the analyst's reports, and an `auto` simple enough to check by hand.

The real estimator has its own tests. With this one, a verdict's test changes only if the verdict
does: an estimate is the record, half of the earlier seasons', and 50 attempts at the league's rate.
"""

import html
import re
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from support import markdown_of
from wording import season

from estimators import Fit
from estimators.counts import Attempts, Covariate
from estimators.fitting import fit_seasons
from estimators.result import Shrinkage
from estimators.workings import Curve, Effect, Source
from report import kinds
from report.document.fill import Writer
from report.findings.ranking import rank
from report.fitting import League
from report.reading.season import Cut, Input, Season
from report.settings.headings import words_for_measure
from report.settings.load import load_settings

PRIOR = 50
AGE = (Covariate("age"),)


def plain_fit(seasons, method, formulas, ahead=False, **options):
    if method != "auto":
        return fit_seasons(seasons, method, formulas, ahead, **options)
    *earlier, now = seasons
    counts, past = now.counts, np.zeros((2, len(now.counts)))
    for each in earlier:
        _, here, there = np.intersect1d(now.people, each.people, return_indices=True)
        past[:, here] += np.array([each.counts.successes, each.counts.trials])[:, there] / 2
    average, total = counts.successes.sum() / counts.trials.sum(), counts.trials + past[1] + PRIOR
    estimate = (counts.successes + past[0] + PRIOR * average) / total
    age = Effect(0, np.array([20.0, 27, 35]), np.array([-0.004, 0.006, -0.012]))
    model = SimpleNamespace(
        own=Source(counts.rate, counts.trials / total),
        earlier=Source(past[0] / np.maximum(past[1], 1e-9), past[1] / total),
        peers=Source(np.full(len(counts), average), PRIOR / total),
        level=average,
        family=counts.family,
        counts=counts,
        dispersion=1.0,
        group_average=None,
        shared_sd=np.zeros(len(counts)),
        half_signal=PRIOR,
        reliability=counts.trials / (counts.trials + PRIOR),
        effects=() if counts.covariates is None else (age,),
        coefficients={"age": (0.02, 0.01)},
        difficulty=now.attempts and _plain_difficulty(now),
    )
    variance = np.maximum(estimate - estimate**2, 1e-9) / (total + 1)
    beta = partial(counts.family.distribution, estimate, variance)
    shrinkage = Shrinkage(estimate, model.own.weight, posterior=beta, model=model)
    shrinkage = replace(shrinkage, model_name="stand-in")
    return Fit("auto", "Auto", counts, shrinkage, average)


def _plain_difficulty(record):
    """An attempt from distance d succeeds with chance 1 − d/100."""
    distance = record.attempts.difficulty["distance"]
    expected = np.bincount(record.attempts.player, 1 - distance / 100)
    values, attempts = np.unique(distance, return_counts=True)
    curve = Curve("distance", values, 0 * values, 1 - values / 100, attempts, 0 * values)
    over = record.counts.successes - expected
    return SimpleNamespace(expected=expected, over_expected=over, curves=[curve])


@pytest.fixture(autouse=True)
def plain_auto(monkeypatch):
    """Importing this applies it to every test in a module."""
    monkeypatch.setattr("report.fitting.league.fit_seasons", plain_fit)


def league(seasons, shown=None, **flags):
    seasons = seasons if isinstance(seasons, list) else [seasons]
    settings = load_settings({"data": "data.csv", **flags})
    first, defaults = seasons[0], {}
    if first.measure != "proportion":
        defaults = words_for_measure(first.measure, first.statistic, first.trials_heading)
    words, names = settings.words.over(defaults), [each.name for each in seasons]
    known = [each for each in seasons if isinstance(each, Season)]
    chosen = [each for each in seasons if shown is None or each.name in shown]
    return League(Input(chosen, words, [], known, names), settings)


def ranking_of(data, **flags):
    return rank(league(data, **flags), data.current(), rank_intervals=True)


def names(players):
    return [player.name for player in players]


def planned(of):
    first = kinds.first_reports(of)
    made = [each for each in first if isinstance(each, kinds.Report)]
    failures = [each for each in first if not isinstance(each, kinds.Report)]
    return {each.stem: each for each in [*made, *kinds.last_reports(of, made, failures)]}


def source(seasons, stem=None, format="docx", everything=False, **flags):
    """The report with this stem, or the first: its default document, or else all its parts."""
    of = league(seasons, **flags)
    reports = planned(of)
    report = reports[stem or next(iter(reports))]
    context = {**report.contents().context, "stem": report.stem}
    return Writer(of).fill(report.kind, context, format, everything=everything)


def written(seasons, **options):
    """Its title and Markdown, as a reader would see them."""
    filled = source(seasons, **options)
    text = html.unescape(f"# {filled.front_matter['title']}\n\n{markdown_of(filled)}")
    return (
        re.sub(r"\n{3,}", "\n\n", text.replace("\u2060", "").replace("\u00a0", " ")).strip() + "\n"
    )


def says(seasons, **options):
    """The same on one line, without emphasis."""
    return " ".join(written(seasons, **options).replace("*", "").split())


def with_teams(data, teams):
    teams = np.array(teams, dtype=object)
    return replace(data, teams=teams, rosters={t: np.flatnonzero(teams == t) for t in set(teams)})


def weekly(weeks, name="2024", time=2024.0, teams=None):
    """A season from each week's (successes, trials), cut at its middle as the reader cuts it."""
    totals = np.cumsum(np.array(weeks, dtype=float), axis=0)

    def through(week, **fields):
        facts = {"through": f"week {week}", "time": time, "statistic": "made", **fields}
        data = season(*totals[week - 1], name=name, read_as="player = name.", **facts)
        return with_teams(data, teams) if teams else data

    last, middle = len(weeks), len(weeks) // 2
    views = {"before latest": through(last - 1)}
    views["whole"] = through(last, recut=views.get)
    later = totals[-1] - totals[middle - 1]
    cut = Cut("week", ("1", str(middle)), (str(middle + 1), str(last)), at_middle=True)
    held_out = {"test_rate": later[0] / later[1], "test_trials": later[1]}
    return through(middle, cut=cut, recut=views.get, **held_out)


TEAMS = ["Ash", "Ash", "Elm", "Elm", "Fir", "Fir", "Oak", "Oak"]
LAST_YEAR = season([60, 80, 66, 60, 60, 54, 40, 60], 100, name="2023", time=2023.0)
THIS_YEAR = weekly(
    [
        ([24, 22, 15, 16, 14, 13, 15, 7], [25] * 8),
        ([21, 18, 17, 14, 15, 14, 12, 9], [25] * 8),
        ([20, 16, 16, 15, 14, 16, 13, 10], [25] * 8),
        ([20, 14, 18, 15, 17, 11, 22, 3], [25] * 8),
    ],
    teams=TEAMS,
)


def with_distances():
    """Four players with ten attempts each, from 10, 20, 40 and 50 away."""
    made = [8, 9, 8, 3]
    outcomes = np.concatenate([np.arange(10) < count for count in made]).astype(float)
    distance = {"distance": np.repeat([10.0, 20, 40, 50], 10)}
    attempts = Attempts(np.repeat(np.arange(4), 10), outcomes, distance)
    return season(made, 10, attempts=attempts, statistic="made")


def steady_years(count, **fields):
    """Four players whose true rates never change, so that the less shrinkage the better."""
    return [
        season([20, 40, 60, 80], 100, name=str(2000 + at), time=2000.0 + at, **fields)
        for at in range(count)
    ]
