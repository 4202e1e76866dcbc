"""Which reports are made, under what names, and what can make each one out of date."""

from dataclasses import replace
from pathlib import Path

import pytest
from analyst_seasons import (
    LAST_YEAR,
    THIS_YEAR,
    league,
    plain_auto,  # noqa: F401
    planned,
    steady_years,
    weekly,
    with_teams,
)
from wording import season

from report import kinds
from report.errors import UserError
from report.reading.season import Failure
from report.settings import Settings
from report.settings.reading import ReadingSettings
from report.settings.usage import USED_BY

HALVES = season([1, 2, 3, 4], 9, [0.1, 0.2, 0.3, 0.4], apart_by="files")


def kinds_of(seasons, **flags):
    return {stem: report.kind for stem, report in planned(league(seasons, **flags)).items()}


def changed(before, after):
    """The reports that one plan would remake after another."""
    old = {stem: repr(each.depends_on) for stem, each in planned(before).items()}
    return [stem for stem, each in planned(after).items() if repr(each.depends_on) != old.get(stem)]


@pytest.mark.parametrize(
    ("apart_by", "flags", "kind"),
    [
        ("files", {}, "coursework"),
        ("columns", {}, "coursework"),
        ("split", {}, "season"),
        (None, {}, "season"),
        (None, {"kind": "coursework"}, "coursework"),
        ("files", {"kind": "season"}, "season"),
        ("files", {"better": "lower"}, "season"),
    ],
)
def test_coursework_is_the_default_only_for_halves_that_came_apart(apart_by, flags, kind):
    assert kinds_of(replace(HALVES, apart_by=apart_by), **flags) == {"report": kind}


def test_an_option_that_coursework_would_ignore_is_refused():
    with pytest.raises(UserError, match="--attempts has no effect on a coursework"):
        kinds_of(HALVES, kind="coursework", attempts=20)


def test_added_estimators_reach_a_projections_files_and_are_refused_on_a_sheet():
    (report,) = planned(league(steady_years(2), next=True, also="sure")).values()
    tables = report.contents().tables
    assert set(tables["csv"]["estimator"].tolist()) == {"auto", "sure"}
    assert set(tables["backtest.csv"]["estimator"].tolist()) == {"auto", "marcel", "sure"}
    with pytest.raises(UserError, match="--also has no effect on a sheet"):
        kinds_of(THIS_YEAR, team="Ash", also="sure")


def test_choosing_a_season_changes_neither_its_kind_nor_its_name():
    seasons = [replace(HALVES, name=name) for name in ("a/b", "a b")]
    assert kinds_of(seasons) == {"a-b": "season", "a-b-2": "season", "overview": "overview"}
    assert kinds_of(seasons, shown=["a b"]) == {"a-b-2": "season"}


def test_links_and_the_overview_cover_the_reports_already_in_the_folder():
    years = steady_years(3)
    alone = planned(league(years, shown=["2001"], to="html"))
    assert list(alone) == ["2001"]
    assert alone["2001"].contents().context["links"].previous is None
    Path("reports").mkdir()
    for name in "2000", "2002":
        Path(f"reports/{name}.html").touch()
    one = league(years, shown=["2001"], to="html")
    assert list(planned(one)) == ["2001", "overview"]
    assert changed(league(years, to="html"), one) == []


def test_a_change_remakes_only_the_reports_that_use_it():
    years = steady_years(4)
    edited = [years[0], replace(years[1], successes=years[1].successes + 1), *years[2:]]
    assert changed(league(years), league(edited)) == ["2001", "2002", "2003", "overview"]
    # Without history, the next season still says who rose and fell since this one.
    off = [league(each, history="off") for each in (years, edited)]
    assert changed(*off) == ["2001", "2002", "overview"]
    assert changed(league(years[:3]), league(years)) == ["2002", "2003", "overview"]
    assert changed(*(league(each, next=True) for each in (years, edited)))


@pytest.mark.parametrize("flags", [{}, {"next": True}, {"team": "Ash"}])
def test_planning_fits_nothing(monkeypatch, flags):
    monkeypatch.setattr("report.fitting.league.fit_seasons", None)
    assert planned(league([LAST_YEAR, THIS_YEAR], **flags))


def test_the_csv_has_every_row_and_the_back_test_its_own():
    tables = planned(league(THIS_YEAR))["2024"].contents().tables
    assert set(tables["csv"]["trials"].tolist()) == {100}
    check = tables["backtest.csv"]
    assert set(check["trials"].tolist()) == {50}
    assert list(check.filter(like="auto_")) == [
        f"auto_{each}" for each in ("lower", "upper", "weight", "above_average")
    ]
    assert check.auto.between(check.auto_lower, check.auto_upper, "neither").all()
    apart = planned(league(replace(THIS_YEAR, apart_by="split")))["2024"].contents().tables
    assert set(apart["csv"]["trials"].tolist()) == {50}
    assert "backtest.csv" not in apart


def test_added_estimators_reach_the_losses_and_the_csv():
    tables = planned(league(THIS_YEAR, also="sure"))["2024"].contents().tables
    assert "sure" in tables["losses.csv"]["estimator"].tolist()
    assert "sure" in tables["csv"].columns


def test_a_season_too_small_to_check_is_still_ranked():
    one_scored = replace(HALVES, test_rate=HALVES.test_rate * [1, *[float("nan")] * 3])
    context = planned(league(one_scored, kind="season"))["report"].contents().context
    assert (context["ranking"].count, context["check"]) == (4, None)


def test_a_season_too_small_to_rank_fails_alone():
    seasons = [season([1, 2, 3], 9, name="small"), season([1, 2, 3, 4], 9, name="big")]
    failure, report = kinds.first_reports(league(seasons))
    assert (failure.name, "too few players" in failure.public, report.stem) == (
        "small",
        True,
        "big",
    )


def test_a_sheet_is_for_the_latest_season_and_has_a_name_of_its_own():
    seasons = [with_teams(LAST_YEAR, ["Ash"] * 4 + ["Yew"] * 4), THIS_YEAR]
    assert kinds_of(seasons, team="ash") == {"2024-team-Ash": "sheet"}
    assert kinds_of(seasons, team="Yew") == {"2023-team-Yew": "sheet"}
    assert kinds_of(seasons, player="P3", next=True) == {"projection-after-2024-player-P3": "sheet"}
    both = kinds.first_reports(league(seasons, team="Yew", season=["2023", "2024"]))
    assert [type(each) for each in both] == [kinds.Report, Failure]


def test_a_sheet_never_takes_a_seasons_name():
    seasons = [weekly([([1, 2, 3, 4], [5] * 4)] * 2, name) for name in ("x player P1", "x")]
    assert list(kinds_of(seasons, shown=["x"], player="P1")) == ["x-player-P1-2"]


@pytest.mark.parametrize("ahead", [False, True])
def test_a_sheets_csv_has_league_ranks_and_nobody_else(ahead):
    (report,) = planned(league(THIS_YEAR, team="Oak", next=ahead)).values()
    (table,) = report.contents().tables.values()
    assert table.set_index("player")["rank"].to_dict() == {
        "P6": 4,
        "P7": 8,
    }


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"next": True, "split": "1"}, "--split has no effect on a projection"),
        ({"next": True, "split": "1", "team": "Ash"}, "--split has no effect on a projection"),
        ({"kind": "coursework", "covariate": "age"}, "--covariate has no effect on a coursework"),
        ({"kind": "coursework", "history": "off"}, "--history has no effect on a coursework"),
        ({"kind": "stein", "estimator": "eb-ml"}, "--estimator has no effect on a James–Stein"),
        ({"team": "Ash", "formulas": "handout"}, "--formulas has no effect on a sheet"),
        ({"next": True, "formulas": "handout"}, "--formulas has no effect on a projection"),
        ({"without": "code"}, "--without has no effect on a season report. It is for a coursework"),
    ],
)
def test_an_option_that_the_kind_does_not_use_is_refused(flags, message):
    with pytest.raises(UserError, match=message):
        kinds_of([LAST_YEAR, THIS_YEAR], **flags)


def test_an_option_of_an_added_estimator_is_not_refused():
    assert kinds_of(HALVES, history="off", also="auto") == {"report": "coursework"}
    assert kinds_of(THIS_YEAR, next=True, formulas="handout", also="eb2")


def test_a_flag_that_only_a_season_report_uses_asks_for_one_and_a_stored_setting_does_not():
    assert kinds_of(HALVES, history="off") == {"report": "season"}
    Path("_quarto.yml").write_text("shrinkage: {history: 'off'}")
    assert kinds_of(HALVES) == kinds_of(HALVES, kind="coursework") == {"report": "coursework"}


def test_the_table_has_every_option_that_is_not_about_reading():
    everywhere = {field.alias for field in ReadingSettings.model_fields.values()}
    assert {field.alias for field in Settings.model_fields.values()} == everywhere | set(USED_BY)
