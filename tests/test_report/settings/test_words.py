from pathlib import Path

import pytest

from report.settings import Words
from report.settings.headings import words_for_measure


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
