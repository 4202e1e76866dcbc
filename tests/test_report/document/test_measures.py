"""Every kind of report, for every measure, in that measure's own units and words."""

import re
from dataclasses import replace

import numpy as np
import pytest
from analyst_seasons import says, source
from support import markdown_of
from wording import season

from report.errors import UserError

SIZES = np.array([900.0, 1800, 2700, 1350, 2250, 90])
RATES = np.array([2.0, 1, 0.9, 1.1, 0.3, 1])


def records(measure, successes, trials, total, size, **fields):
    data = season(successes, trials, measure=measure, statistic=total, trials_heading=size)
    return replace(data, **fields)


MEASURES = {
    "rate": records("rate", np.rint(SIZES * RATES / 30), SIZES, "goals", "minutes", per=90),
    "ratio": records("ratio", np.rint(SIZES * RATES / 40), SIZES / 40, "deaths", "expected"),
    "mean": records(
        "mean", SIZES * RATES / 3, SIZES / 10, "yards", "carries", scatter=SIZES, rows=SIZES / 10
    ),
    "measurement": records(
        "mean", SIZES * (RATES - 1) / 10, SIZES / 10, "gain", None,
        scatter=SIZES / 10, rows=SIZES / 10, statistic_is_rate=True,
    ),
    "effect": records(
        "effect", np.array([21, 2, 0, 5, -15, 4]) / 16, 1 / 16, "lift", "se", statistic_is_rate=True
    ),
}  # fmt: skip
PHRASES = {
    "rate": ["by goals per 90 minutes", "from 60 goals in 900 minutes", "| 60 / 900 | 6.00 |"],
    "ratio": ["by observed over expected deaths", "45 deaths against 22.5 expected", "Raw ratio"],
    "mean": ["by yards per carry", "from 600 yards in 90 carries", "| 600 / 90 | 6.67 |"],
    "measurement": ["by mean gain", "a mean of 1.00 over 90 measurements", "| 90 | 1.00 |"],
    "effect": ["by lift", "raw effect of 21.0 with a standard error of 4.0", "| 4.0 | 21.0 |"],
}


def years(data, count=3):
    return [replace(data, name=str(2020 + at), time=2020.0 + at) for at in range(count)]


@pytest.mark.parametrize("measure", MEASURES)
def test_a_season_is_in_its_own_units(measure):
    text = says(MEASURES[measure]) + says(MEASURES[measure], player="P0")
    assert [phrase for phrase in PHRASES[measure] if phrase not in text] == []


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("flags", [{}, {"stem": "overview"}, {"next": True}, {"player": "P0"}])
@pytest.mark.parametrize("measure", MEASURES)
def test_no_report_speaks_of_a_proportion(measure, flags, grouped):
    groups = np.array(["east", "west"] * 3, dtype=object) if grouped else None
    seasons = years(replace(MEASURES[measure], groups=groups, group_heading="side"))
    text = says(seasons, everything=True, **flags)
    assert not re.findall(
        r"\b(nan|inf|None(?! of| rose| fell)|success\w*|attempts?|points)\b", text
    )
    assert not re.findall(r"estimate of [−\d.]+%", text)
    assert ("East" in text or "in east" in text) == grouped


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("measure", MEASURES)
def test_the_funnel_is_drawn_in_the_files_units(measure):
    data = MEASURES[measure]
    (axes,) = source(data, format="pdf", everything=True).figures["./trials.svg"]().axes
    points = np.concatenate([line.get_xydata() for line in axes.lines[1:]])
    sizes = data.se if measure == "effect" else data.trials
    expected = set(zip(sizes.round(6), data.counts.rate.round(6), strict=True))
    assert set(map(tuple, points.round(6))) == expected
    # The most telling records are on the right.
    assert axes.xaxis_inverted() == (measure == "effect")


def test_a_career_is_in_the_same_units():
    text = says(years(MEASURES["rate"]), stem="overview")
    assert "| P0 | 3 | 3 | 3 | 180 / 2,700 | 6.00 | +" in text


def test_a_group_is_compared_with_its_own_average():
    groups = np.array(["tall"] * 4 + ["short"] * 4, dtype=object)
    made = [700, 600, 600, 500, 300, 200, 200, 100]
    data = season(made, 1000, groups=groups, group_heading="build")
    text = says(data, better="higher")
    assert re.search("P[04] and P[04] are very likely better than their group’s average", text)
    assert re.search(r"\| tall \| 4 \| (59|60)\.\d% \| P0 \|", text)
    assert re.search(r"\| short \| 4 \| (19|20)\.\d% \| P4 \|", text)


@pytest.mark.parametrize("heading", ["Y", "r", "y_i", "X1", "V2", "Unnamed: 3", "est"])
@pytest.mark.parametrize(
    ("measure", "statistic"),
    [
        ("proportion", "success rate"),
        ("rate", "events per 90 minutes"),
        ("ratio", "observed over expected"),
        ("measurement", "mean value"),
        ("effect", "effect"),
    ],
)
def test_a_heading_that_is_no_word_gives_way_to_a_plain_one(measure, statistic, heading):
    data = MEASURES.get(measure) or season([3, 5, 9, 1], 20, trials_heading="m")
    text = says(replace(data, statistic=heading))
    assert f"players by {statistic}." in text
    assert f"“{heading}”" not in text and not re.search(r" / [mM] \|", text)


def test_an_abbreviation_of_one_letter_is_kept():
    assert "by “K” per 90 minutes" in says(replace(MEASURES["rate"], statistic="K"))


def test_words_rename_a_column_of_the_data_and_one_of_the_report():
    text = says(MEASURES["rate"], words=["estimate=Forecast", "ranks=Range"])
    assert "| Player | Forecast | 95% interval | Range |" in text


@pytest.mark.parametrize("format", ["html", "pdf", "docx"])
@pytest.mark.parametrize("flags", [{}, {"stem": "overview"}, {"next": True}, {"team": "T"}])
@pytest.mark.parametrize("groups", [2, 5, 14])
def test_names_groups_and_words_stay_text(groups, flags, format):
    hostile = "{{< env HOME >}} <b> @fig-x"
    names = np.array([f"{hostile} {at}" for at in range(28)], dtype=object)
    data = records("rate", np.arange(28) ** 2, [5] + [300] * 27, hostile, hostile, names=names)
    data = replace(data, groups=names[np.arange(28) % groups], group_heading=hostile, teams=names)
    data = replace(data, rosters={"T": np.arange(5)})
    words = [f"{key}={hostile}" for key in ("player", "estimate", "first")]
    text = markdown_of(source(years(data, 2), format=format, everything=True, words=words, **flags))
    assert "env HOME" in text
    assert not re.findall(r".{0,60}(?:\{\{<|<b>|@fig-x)", re.sub("<script.*", "", text))


def test_an_effect_in_percent_has_its_standard_error_in_percent():
    text = says(MEASURES["effect"], rates="percent", player="P0")
    assert "raw effect of 2,100.0% with a standard error of 400%" in text
    with pytest.raises(UserError, match="no percentage"):
        says(MEASURES["effect"], rates="percent", scale="log")
