"""The blank lab: its questions, with a table and a plot of the student's own six functions."""

from functools import partial

import pandas as pd

from estimators import LAB
from report.document.context import exercise_context
from report.errors import UserError
from report.findings.exercise import Exercise, exercise_season
from report.fitting import League
from report.fitting.answers import Answers
from report.kinds.pages import Pages
from report.kinds.report import Contents, Report, data_of, left_out
from report.reading.season import Season
from report.settings import ANSWERS
from report.tables import results
from report.terminal import note


def obstacle(league: League) -> str | None:
    """Why this data cannot be set as the exercise, if it cannot."""
    try:
        exercise_season(league.read)
    except UserError as error:
        return str(error)
    return None


def plan(league: League, pages: Pages, season: Season) -> Report:
    """The exercise on one season. Her functions run when its contents are asked for."""
    depends_on = "exercise", data_of(league, season)
    contents = partial(_contents, league, season)
    return Report("exercise", pages.stems[season.name], season, depends_on, contents)


def _contents(league: League, season: Season) -> Contents:
    answers = Answers()
    exercise = Exercise(season, {method: answers.run(method, season.counts) for method in LAB})
    if exercise.unwritten:
        note(f"{ANSWERS} still lacks {', '.join(exercise.unwritten)}.")
    for failure in exercise.failures:
        note(failure)
    tables: dict[str, pd.DataFrame] = {
        "csv": results.player_table(season, {}).assign(**exercise.predictions),
        "losses.csv": exercise.losses.reset_index(),
    }
    context = exercise_context(exercise, league) | {"links": None}
    return Contents(context, tables | left_out(league, season))
