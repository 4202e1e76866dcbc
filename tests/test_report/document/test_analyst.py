"""What the analyst's reports say about constructed seasons."""

import html
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from analyst_seasons import (
    AGE,
    LAST_YEAR,
    THIS_YEAR,
    league,
    plain_auto,  # noqa: F401
    planned,
    ranking_of,
    says,
    source,
    steady_years,
    weekly,
    with_distances,
    with_teams,
    written,
)
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import ROOT
from wording import filled_from_files, matches_snapshot, season

from report.document.fill import Writer
from report.document.rates import Rates
from report.reading.season import Failure
from report.settings.headings import words_for_statistic, words_in_headings

YEARS = [LAST_YEAR, THIS_YEAR]
EXTREMES = season([2, 10, 10, 18], 20, statistic="BB", trials_heading="BF")
TRIALS = 10 * np.arange(1, 16)
SQUAD = with_teams(season(TRIALS * np.arange(3, 18) // 20, TRIALS), ["Ash", "Elm", "Ash"] * 5)
AGES = np.array([[22.0], [25], [28], [33]])
HOSPITALS = ["player=hospital", "attempt=operation", "success=complication"]
REVERSED = season([20, 40, 60, 80], 100, name="2001", time=2001.0)
CASES = {
    "weekly": (YEARS, {"stem": "2024", "attempts": 20}),
    "lower-is-better": (EXTREMES, {"better": "lower", "words": HOSPITALS}),
    "no-direction": (EXTREMES, {}),
    "many-players": (SQUAD, {"better": "higher", "rates": "batting"}),
    "raw-rates-win": (
        season([90, 40, 35, 35], 100, [0.91, 0.4, 0.33, 0.35], apart_by="files"),
        {"kind": "season", "better": "higher"},
    ),
    "all-equal": (season([40] * 4, 100, [0.3, 0.4, 0.5, 0.4]), {}),
    "difficulty": (with_distances(), {"difficulty": "distance"}),
    "sheet-of-two": (YEARS, {"team": "Oak", "attempts": 20}),
    "sheet-of-many": (SQUAD, {"team": "Elm"}),
    "projection": (
        steady_years(7, covariates=AGES, covariate_columns=AGE),
        {"next": True, "covariate": "age"},
    ),
    "projection-beaten": (
        [steady_years(1)[0], replace(REVERSED, successes=REVERSED.successes[::-1])],
        {"next": True, "better": "lower"},
    ),
    "overview": ([*YEARS, Failure("2025", "secret", "No counts.")], {"stem": "overview"}),
}


@pytest.mark.parametrize("name", CASES)
def test_snapshot(name):
    seasons, flags = CASES[name]
    matches_snapshot(f"analyst-{name}", written(seasons, **flags))


def noisy_years():
    """Talent that lasts, under so much noise that shrinking and remembering both clearly help."""
    random = np.random.default_rng(0)
    talent = random.beta(25, 25, 300)
    past, first, second = (random.binomial(trials, talent) for trials in (200, 20, 200))
    return [
        season(past, 200, name="1", time=1.0),
        season(first, 20, second / 200, name="2", time=2.0),
    ]


@pytest.mark.parametrize(
    ("seasons", "flags", "phrases"),
    [
        (
            noisy_years(),
            {"stem": "2"},
            [
                r"Our estimate had \d\d% less squared error than the raw rate, which is more than",
                "made from the first half and earlier seasons",
                "Since season 1,",
            ],
        ),
        (
            YEARS,
            {"stem": "2024", "better": "lower"},
            [
                "P7 is very likely better than that. P0 and P1 are very likely worse",
                "A fall is an improvement",
            ],
        ),
        (YEARS, {"stem": "overview", "better": "lower"}, [r"P7\*\* is furthest .* 31.8 fewer"]),
        (YEARS, {"team": "Elm", "better": "lower"}, ["P3 is truly better than P2 is 8.%"]),
        (
            with_distances(),
            {"better": "lower", "difficulty": "distance"},
            ["P0 had the hardest mix of attempts and P3 the easiest"],
        ),
        (
            replace(SQUAD, rosters={"Ash": np.arange(15), "Elm": np.array([1])}),
            {"team": "Elm"},
            ["includes the attempts for any other team"],
        ),
        (
            # The estimates are 0.767, 0.433, 0.4 and 0.4: their squared misses add up to 0.029.
            CASES["raw-rates-win"][0],
            {"kind": "season"},
            [r"Our estimate \| 8.5 \| 0.029", r"The raw rate \| 1.1 \| 0.0005"],
        ),
        (
            weekly([([10] * 5, [20] * 5), ([10, 10, 10, 10, 20], [20] * 5)]),
            {},
            [r"rose most clearly for P4 \(50.0% to 63.9%\). New evidence"],
        ),
        (SQUAD, {"words": ["statistic=batting average"]}, [r"with an estimate of \*\*\.788"]),
        (season([30, 30, 20, 10], 50), {}, [r"P0 and P1\*\* share first place, .* \*\*52.5%"]),
        (
            [
                season([made] * 4, 100, name=f"{y}", time=y)
                for y, made in enumerate([50, 20, 80, 40])
            ],
            {"stem": "overview"},
            ["lowest in season 1, at 20.0%, and highest in season 2, at 80.0%"],
        ),
    ],
)
def test_phrases(seasons, flags, phrases):
    text = " ".join(written(seasons, **flags).split())
    assert [phrase for phrase in phrases if not re.search(phrase, text)] == []


@pytest.mark.parametrize("seed", range(6))
def test_each_verdict_of_the_check_follows_from_the_p_beside_it(seed):
    random = np.random.default_rng(seed)
    first, second = random.binomial(30, random.beta(20, 20, 20 * (seed + 1)), (2, 20 * (seed + 1)))
    text = says(season(first, 30, second / 30), kind="season")
    verdicts = re.findall(r"(more than chance explains|chance could explain) \(p . ([\d.]+)", text)
    assert len(verdicts) == 2
    assert all((float(p) < 0.05) == words.startswith("more") for words, p in verdicts)


def test_the_check_shows_three_predictions_unless_more_are_asked_for():
    def rows(**flags):
        table = source(THIS_YEAR, **flags).parts["loss-table"]
        return re.findall(r"(?m)^\| (.*?) \|", html.unescape(table))[1:]

    assert rows() == ["The raw rate", "The unweighted average", "Our estimate"]
    assert rows(also="eb1") == [*rows(), "Empirical Bayes 1"]


def test_the_check_scores_the_average_that_page_one_prints_and_not_only_the_unweighted():
    # The average is 320 in 401, and one miss drags the mean of the five rates down to 64%.
    halves = [70, 80, 80, 90, 0], [100, 100, 100, 100, 1], [0.8, 0.8, 0.8, 0.8, np.nan]
    text = says(season(*halves), kind="season")
    assert "The average is 79.8%" in text
    assert "| The unweighted average | 16.0 |" in text and "| The league’s average | 0.2 |" in text
    years = [season(*halves, name=str(year), time=year) for year in (2000, 2001)]
    assert "beat the league’s average in none of the 2" in says(years, stem="overview")


def test_a_p_value_stays_on_one_line():
    assert re.search(r"\(\*p\*\u00a0=\u00a00\.", source(THIS_YEAR).parts["check"])


def test_the_check_says_who_was_told_the_later_difficulty(monkeypatch):
    monkeypatch.undo()
    flags = {"dataset": "simulated-attempts", "kind": "season"}
    told = "Only our estimate is told how hard the later"
    assert told in filled_from_files(**flags, difficulty="distance")
    assert told not in filled_from_files(**flags)


def test_a_section_with_nothing_to_say_is_left_out():
    headings = re.findall(r"(?m)^## (.*)", written(season([52, 50, 48, 45], 100)))
    assert headings == ["Finding", "Who is out of the ordinary", "Method and data"]


@pytest.mark.parametrize("made", [0, 1])
def test_where_nobody_or_everybody_succeeded_nobody_is_ranked(monkeypatch, made):
    monkeypatch.undo()
    trials = np.array([30, 700, 9, 150, 4])
    text = says(season(made * trials, trials))
    assert "so the data cannot rank them" in text
    assert not re.search("Rank |ranks first|very likely|Chance|limits", text)


def test_a_bar_that_nobody_reaches_is_named():
    text = says(SQUAD, qualify=500)
    assert "No player has what it takes to be ranked: 500 attempts or more." in text
    assert "Only P14 (Ash) can be ranked" in says(SQUAD, qualify=150)


@pytest.mark.parametrize("seed", range(5))
def test_the_printed_steps_add_up(seed):
    random = np.random.default_rng(seed)
    years = [season(random.binomial(77, 0.5, 9), 77, name=f"{y}", time=y) for y in (2001, 2002)]
    rows = source(years, next=True).parts["steps-table"].replace("−", "-").split("\n\n")[0]
    for row in rows.splitlines()[2:]:
        *steps, total, _ = (float(cell.strip(" %")) for cell in row.split("|")[2:-1])
        assert sum(steps) == pytest.approx(total)
    assert rows.count("| P") > 3


@pytest.mark.parametrize("flags", [{}, {"team": "Elm"}])
@pytest.mark.parametrize("used", [True, False])
def test_a_report_says_when_a_short_record_lowers_an_estimate(monkeypatch, flags, used):
    monkeypatch.setattr("report.findings.trust.Trust.allows_for_trials", used)
    assert ("with more attempts tend to have higher rates" in written(SQUAD, **flags)) == used


@pytest.mark.parametrize("flags", [{}, {"next": True}, {"player": "P0"}, {"stem": "overview"}])
def test_with_no_direction_nothing_is_good_or_bad(flags):
    seasons = [replace(EXTREMES, name=str(year), time=float(year)) for year in (2020, 2021)]
    text = re.sub("#tbl-luck|say which is better|not a forecast", "", written(seasons, **flags))
    assert not re.findall(r"(?i)\b(good|bad|best|better|worse|lead\w*|luck\w*|forecast)\b", text)


@pytest.mark.parametrize("format", ["html", "pdf"])
def test_a_sheet_holds_no_other_player(format):
    of = league(YEARS, team="Oak")
    report = planned(of)["2024-team-Oak"]
    source = Writer(of).fill("sheet", {**report.contents().context, "stem": "x"}, format)
    (chart,) = (draw() for draw in source.figures.values())
    ticks = [label.get_text() for label in chart.axes[0].get_yticklabels()]
    everything = " ".join([source.text, *source.attachments.values(), *ticks])
    assert set(re.findall(r"\bP\d\b", everything)) == {"P6", "P7"}


records = st.integers(1, 60).flatmap(
    lambda n: st.tuples(st.integers(0, n), st.just(n), st.sampled_from([0, 0.25, 0.5, 0.8, 1]))
)


@pytest.mark.slow
def test_any_season_reads_cleanly_with_the_real_estimator(monkeypatch, tmp_path):
    monkeypatch.undo()
    monkeypatch.chdir(tmp_path)
    writer = Writer(league(EXTREMES))

    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(st.lists(records, min_size=4, max_size=16))
    def reads_cleanly(players):
        report = planned(league(season(*zip(*players, strict=True))))["report"]
        text = writer.fill("season", {**report.contents().context, "stem": "x"}, "docx").text
        assert not re.search(r"\b(nan|inf|None(?! of)|1 (players|attempts))\b|\d\.\d{5,}%", text)

    reads_cleanly()


@pytest.mark.parametrize(
    ("headings", "style", "rate", "change", "tick"),
    [
        (("made", "tried"), None, "29.1%", "−1.1", "30%"),
        (("H", "AB"), None, ".291", "−.011", ".300"),
        (("Hits", "At-bats"), "percent", "29.1%", "−1.1", "30%"),
        (("made", "tried"), "decimal", "0.291", "−0.011", "0.3"),
    ],
)
def test_rate_styles(headings, style, rate, change, tick):
    data = replace(LAST_YEAR, statistic=headings[0], trials_heading=headings[1])
    rates = Rates.of(ranking_of(data, rates=style))
    # The true change is −0.0118, but the reader subtracts 0.302 from 0.291.
    assert (rates(0.2906), rates.change(0.3024, 0.2906), rates.tick(0.3)) == (rate, change, tick)


@pytest.mark.parametrize(
    ("made", "trials", "printed"),
    [([40] * 4, 100, "40.0%"), ([1, 2, 3, 2], 10_000, "0.020%"), ([4e7] * 4, 1e8, "40.000%")],
)
def test_decimals_follow_the_size_of_the_rate_and_of_its_interval(made, trials, printed):
    ranking = ranking_of(season(made, trials))
    assert Rates.of(ranking)(ranking.average) == printed


def test_words_come_from_headings_that_are_plain_nouns():
    assert words_in_headings("Hospital", "complications", "Deliveries") == {
        "player": "hospital",
        "success": "complication",
        "attempt": "delivery",
    }
    assert words_in_headings("campus", "catches", "passes")["attempt"] == "pass"
    assert words_in_headings("playerID", "H", "trials") == {}
    assert words_in_headings("name", "made", None) == {}


@pytest.mark.parametrize(
    ("statistic", "trials", "name"),
    [
        ("fg_made", None, "field-goal rate"),
        ("FGM", "FGA", "field-goal rate"),
        ("FT%", "FTA", "free-throw rate"),
        ("3PM", "3PA", "three-point rate"),
        ("H", "AB", "batting average"),
        ("SV", "SA", "save rate"),
        ("H", "BF", None),
        ("SV", "SVO", None),
        ("FGM", "FTA", None),
        ("fg_missed", "FGA", None),
        (None, None, None),
    ],
)
def test_a_statistic_is_named_only_when_both_headings_fit(statistic, trials, name):
    assert words_for_statistic(statistic, trials).get("statistic") == name


@pytest.mark.parametrize(
    ("made", "tried", "record"),
    [("H", "AB", "8 hits in 10 at-bats"), ("FGM", "FGA", "8 field goals in 10 attempts")],
)
def test_a_files_abbreviations_become_words(made, tried, record):
    Path("data.csv").write_text(f"name,{made},{tried}\nA,8,10\nB,5,11\nC,4,12\nD,3,13\n")
    assert f"from {record}." in filled_from_files(data="data.csv")


@pytest.mark.parametrize(("stem", "flags"), [("2024", {}), ("projection-after-2024", {"next": 1})])
def test_a_stored_table_of_every_player_lists_what_page_one_ranks(stem, flags):
    own = Path("templates/sections/every-player.md.j2")
    own.parent.mkdir(parents=True)
    shutil.copy(ROOT / "tests/stored/version-1" / own, own)
    of = league(YEARS, **flags)
    report = planned(of)[stem]
    text = Writer(of).fill(report.kind, {**report.contents().context, "stem": stem}, "docx").text
    # All four weeks, where the first half has 45 in 50.
    assert "| 1 | P0 | 85 | 100 | 85.0% | 72.7% |" in text
