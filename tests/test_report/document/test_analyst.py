"""What the analyst's reports say about constructed seasons."""

import html
import re
from dataclasses import replace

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
from support import markdown_of
from wording import filled_from_files, matches_snapshot, season

import estimators
from report.document.fill import Writer
from report.document.rates import Rates
from report.reading.season import Failure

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
    text = written(seasons, **flags)
    matches_snapshot(f"analyst-{name}", re.sub(r"report \d\S*\d", "report VERSION", text))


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
                r"Our estimate's squared error was \d\d% less than the raw rate's, a gap that is",
                "made from the first half and earlier seasons",
                "Since season 1,",
            ],
        ),
        (
            YEARS,
            {"stem": "2024", "better": "lower"},
            [
                r"P7\*\* is very likely better than the average. \*\*P0.* are very likely worse",
                "A fall is an improvement",
            ],
        ),
        (
            YEARS,
            {"stem": "overview", "better": "lower"},
            [r"P6\*\* are furthest ahead"],
        ),
        (YEARS, {"team": "Elm", "better": "lower"}, ["P3 is truly better than P2 is 8.%"]),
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
            weekly([([9, 11, 10, 10, 10], [20] * 5), ([11, 9, 10, 10, 20], [20] * 5)]),
            {},
            [r"rose most for P4, by 13.9 points\."],
        ),
        (SQUAD, {"words": ["statistic=batting average"]}, [r"ranks first, at \.788"]),
        (season([30, 30, 20, 10], 50), {}, ["First place is shared by 2 players"]),
        (
            [
                season([made] * 4, 100, name=f"{y}", time=y)
                for y, made in enumerate([50, 20, 80, 40])
            ],
            {"stem": "overview"},
            ["Its lowest was 20.0% in season 1. Its highest was 80.0% in season 2."],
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
    assert headings == ["Finding", "Method and data"]


@pytest.mark.parametrize("made", [0, 1])
def test_where_nobody_or_everybody_succeeded_nobody_is_ranked(monkeypatch, made):
    monkeypatch.undo()
    trials = np.array([30, 700, 9, 150, 4])
    text = says(season(made * trials, trials))
    assert "The data cannot rank the 5 players" in text
    assert not re.search("Rank |ranks first|very likely|Chance|limits", text)


def test_a_bar_that_nobody_reaches_is_named():
    text = says(SQUAD, qualify=500)
    assert "No player has enough data to be ranked." in text
    assert "To be ranked, a record needs 500 attempts or more." in text


@pytest.mark.parametrize("seed", range(5))
def test_the_printed_steps_add_up(seed):
    random = np.random.default_rng(seed)
    years = [season(random.binomial(77, 0.5, 9), 77, name=f"{y}", time=y) for y in (2001, 2002)]
    rows = source(years, next=True).parts["steps-table"]
    rows = html.unescape(rows).replace("−", "-").replace("\u2060", "")
    for row in re.findall(r"(?m)^\| P\d.*", rows):
        *steps, total, _ = (float(cell.strip(" %")) for cell in row.split("|")[2:-1])
        assert sum(steps) == pytest.approx(total)
    assert rows.count("| P") > 3


@pytest.mark.parametrize("flags", [{}, {"next": True}, {"player": "P0"}, {"stem": "overview"}])
def test_with_no_direction_nothing_is_good_or_bad(flags):
    seasons = [replace(EXTREMES, name=str(year), time=float(year)) for year in (2020, 2021)]
    text = re.sub("#tbl-luck|say which is better|no forecast", "", written(seasons, **flags))
    assert not re.findall(r"(?i)\b(good|bad|best|better|worse|lead\w*|luck\w*|forecast)\b", text)


@pytest.mark.parametrize("format", ["html", "pdf"])
def test_a_sheet_holds_no_other_player(format):
    of = league(YEARS, team="Oak")
    report = planned(of)["2024-team-Oak"]
    source = Writer(of).fill("sheet", {**report.contents().context, "stem": "x"}, format)
    (chart,) = (draw() for draw in source.figures.values())
    ticks = [label.get_text() for label in chart.axes[0].get_yticklabels()]
    everything = " ".join([markdown_of(source), *source.attachments.values(), *ticks])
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
        text = markdown_of(
            writer.fill("season", {**report.contents().context, "stem": "x"}, "docx")
        )
        assert not re.search(
            r"\b(nan|inf|None(?! of| rose| fell)|1 (players|attempts))\b|\d\.\d{5,}%", text
        )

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
    [([40] * 4, 100, "40.0%"), ([5, 10, 15, 10], 10_000, "0.10%"), ([4e7] * 4, 1e8, "40.000%")],
)
def test_decimals_follow_the_size_of_the_rate_and_of_its_interval(made, trials, printed):
    ranking = ranking_of(season(made, trials))
    assert Rates.of(ranking)(ranking.average) == printed


@pytest.mark.parametrize(
    ("measure", "events", "size", "flags", "phrases"),
    [
        ("rate", 32, 1e10, {}, ["events per billion units", "The average is 3.20."]),
        ("rate", 32, 1e6, {}, ["events per 100,000 units", "3.20", "gives each rate per unit"]),
        ("rate", 32, 1e4, {"per": 1}, ["events per unit", "The average is 0.0032"]),
        (
            "rate",
            32,
            1e6,
            {"words": ["attempt=day", "statistic=falls per day"]},
            ["falls per 100,000 days."],
        ),
        ("rate", 32, 1e6, {"words": ["statistic=falls per 1,000"]}, ["per 1,000.", "is 0.032"]),
        ("proportion", 32, 1e6, {}, ["success rate per 100,000 attempts", "is 3.20."]),
        ("proportion", 32, 1e6, {"rates": "percent"}, ["is 0.0032"]),
    ],
)
def test_a_rare_rate_gets_a_readable_unit(monkeypatch, measure, events, size, flags, phrases):
    monkeypatch.undo()
    text = says(season(events + np.array([-8, 0, 0, 8]), size, measure=measure), **flags)
    assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.parametrize("estimator", ["auto", "beta-binomial", "eb2", "sure", "james-stein"])
def test_the_method_names_its_model_and_level_and_cites_a_source(monkeypatch, estimator):
    monkeypatch.undo()
    text = says(SQUAD, estimator=estimator, level=0.8)
    author, year = re.search(r"80% intervals come from .*? \((\w+)[^)]*(\d{4})\)", text).groups()
    assert re.search(rf"- {author}, .*? \({year}\)", text)
    assert "80% interval |" in text and "95% interval" not in text
    assert re.search("fitted centre, the true rate of|Its fitted values", text)


def test_the_method_quotes_the_fitted_values(monkeypatch):
    monkeypatch.undo()
    fit = estimators.fit(SQUAD.successes, SQUAD.trials)
    text = says(SQUAD)
    assert (
        f"average player, is {fit.centre.estimate:.1%} (95% interval {fit.centre.lower:.1%}" in text
    )
    assert (
        f"similar players, is {100 * fit.spread.estimate:.1f} points" in text
        and "φ is fixed at 1" in text
    )


def test_every_season_prints_a_rare_rate_in_the_same_unit(monkeypatch):
    monkeypatch.undo()
    years = [
        season(events + np.array([-8, 0, 0, 8]), 1e7, measure="rate", name=str(year), time=year)
        for year, events in ((2009, 50), (2010, 500))
    ]
    for stem, average in (("2009", "5.00"), ("2010", "50.0")):
        text = says(years, stem=stem)
        assert "per million units" in text and f"The average is {average}" in text
