from pathlib import Path

import pytest

from report.settings import Words
from report.settings.headings import words_for_measure, words_for_statistic, words_in_headings


@pytest.mark.parametrize(
    ("measure", "total", "size", "expected"),
    [
        ("rate", "goals", "Minutes played", ("goals", "minutes")),
        ("rate", "ER", "IPouts", ("earned runs", "outs")),
        ("rate", "numInfections", "patient_years", ("infections", "patient-years")),
        ("rate", "x", "t", ("events", "units of exposure")),
        ("ratio", "observed_deaths", "E", ("deaths", "expected deaths")),
        ("ratio", "observed", "expected", ("events", "expected events")),
        ("mean", "yards", "carries", ("yards", "carries")),
        ("mean", "Runs", "Inns", ("runs", "innings")),
        ("rate", "goals", "GP", ("goals", "games")),
        ("mean", "level", None, ("units", "measurements")),
    ],
)
def test_each_measure_has_its_own_words(measure, total, size, expected):
    words = Words().over(words_for_measure(measure, total, size))
    assert (words["successes"], words["attempts"]) == expected


def test_a_new_singular_brings_its_own_plural():
    assert Words(attempt="shift").over(words_for_measure("rate", "x", "t"))["attempts"] == "shifts"


def test_any_column_can_be_renamed_whatever_its_case():
    words = Words(YDL="distance", raw="As recorded")
    found = words.column("ydl"), words.column("raw", "Raw rate"), words.column("rank", "Rank")
    assert found == ("distance", "As recorded", "Rank")


@pytest.mark.parametrize(("key", "meant"), [("playr", "player"), ("distanse", "distance")])
def test_a_key_that_is_no_word_and_no_column_is_refused(shrinkage, key, meant):
    done = shrinkage("report", "--dataset", "simulated-attempts", "--words", f"{key}=x")
    assert (done.status, f"Did you mean {meant!r}" in done.err) == (1, True)


def test_a_projects_names_for_columns_do_not_stop_numbers_on_other_data(shrinkage):
    Path("_quarto.yml").write_text("shrinkage: {words: {ydl: distance}}")
    assert shrinkage("predict", "--dataset", "efron-morris").status == 0


def test_words_come_from_headings_that_are_plain_nouns():
    assert words_in_headings("Hospital", "complications", "Deliveries") == {
        "player": "hospital",
        "success": "complication",
        "attempt": "delivery",
    }
    assert words_in_headings("campus", "catches", "passes")["attempt"] == "pass"
    assert words_in_headings("ID", "H", "trials") == {}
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
    ("heading", "noun"),
    [
        ("Hospital Name", "hospital"),
        ("school_id", "school"),
        ("NHS Trust Code", "trust"),
        ("Counties", "county"),
        ("org_name", "organisation"),
        ("Full Name", None),
        ("nameLast", None),
        ("Unnamed: 0", None),
    ],
)
def test_a_heading_names_the_sort_of_player(heading, noun):
    assert words_in_headings(heading, None, None).get("player") == noun


def test_a_success_does_not_take_the_users_word_for_an_attempt():
    defaults = words_for_statistic("FTM", "FTA")
    assert Words(attempt="free throw").over(defaults)["successes"] == "successes"
    assert Words(attempt="shot").over(defaults)["successes"] == "free throws"
