import re
from pathlib import Path

import pytest
from support import ROOT

from report.errors import UserError
from report.kinds import with_defaults
from report.kinds.pages import file_stems
from report.settings import Words
from report.settings.load import load_settings
from report.settings.usage import USED_BY


def load(text, **flags):
    Path("_quarto.yml").write_text(text, encoding="utf-8")
    return load_settings(flags)


def test_values_stay_as_written():
    settings = load("shrinkage:\n  title: no\n  season: 007\n  split: 2024-06-30\n  to: pdf, DOCX")
    assert (settings.title, settings.season, settings.split) == ("no", ["007"], "2024-06-30")
    assert settings.to == ["pdf", "docx"]


def test_a_flag_wins_and_mappings_merge():
    text = "shrinkage:\n  author: Top\n  title: A\n  column: {player: who, trials: n}"
    settings = load(text, title="B", column=["trials=tries"])
    assert (settings.title, settings.author) == ("B", "Top")
    assert settings.column == {"player": "who", "trials": "tries"}


def test_new_data_is_not_scored_against_the_old_test_file():
    assert load("shrinkage: {data: a.csv, test: b.csv}", data="c.csv").test is None


def test_profiles(monkeypatch):
    Path("_quarto-uk.yml").write_text("shrinkage: {paper: a4}")
    monkeypatch.setenv("QUARTO_PROFILE", "uk")
    settings = load("shrinkage: {paper: letter, title: T}")
    assert (settings.paper, settings.title) == ("a4", "T")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("shrinkage: {autor: A}", "Did you mean 'author'"),
        ("shrinkage: {min_trials: 3}", "Did you mean 'min-trials'"),
        ("shrinkage: {column: {trails: N}}", "Did you mean 'trials'"),
        ("shrinkage: {formulas: typset}", "Did you mean 'typeset'"),
        ("shrinkge: {title: A}", "Did you mean 'shrinkage'"),
        ("shrinkage:\ndata: a.csv", "indent 'data'"),
        ("shrinkage: {min-trials: many}", "'min-trials'.*integer"),
        ("shrinkage: {data: a.csv, dataset: putts}", "not both"),
        ("shrinkage: [", "not valid YAML"),
    ],
)
def test_mistakes_are_explained(text, message):
    with pytest.raises(UserError, match=message):
        load(text)


def test_words_and_their_plurals():
    assert Words().over({})["attempts"] == "attempts"
    words = Words(attempt="try").over({"player": "coach", "attempt": "kick"})
    assert (words["players"], words["attempts"]) == ("coaches", "tries")
    assert Words(player="batsman", players="batsmen").over({})["players"] == "batsmen"


def test_file_names_are_safe_and_distinct():
    names = [None, "2019/20", "2019-20", "../../x", "A", "a", "Overview", "con", "??"]
    expected = ["report", "2019-20", "2019-20-2", "x", "A", "a-2", "Overview-2", "con-2", "season"]
    assert file_stems(names) == expected


def test_browns_threshold_is_only_the_default_of_its_own_report():
    brown = {"dataset": "brown-2005", "kind": "stein"}
    assert with_defaults(load_settings(brown)).min_trials == 11
    assert with_defaults(load_settings(brown, over={"kind": "season"})).min_trials == 1
    assert with_defaults(load_settings({"min-trials": 5}, over=brown)).min_trials == 5


def test_the_manuals_table_of_options_is_the_one_that_is_enforced():
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    table = page.partition("## Which options apply where")[2].partition("## Words")[0]
    lines = [line.split("|")[1:-1] for line in table.splitlines() if line.startswith("|")]
    users = [cell.strip() for cell in lines[0][1:]]
    documented = {
        option: {user for user, cell in zip(users, cells, strict=True) if cell.strip()}
        for options, *cells in lines[2:]
        for option in re.findall(r"`(.+?)`", options)
    }
    assert documented == {name: each for name, each in USED_BY.items() if each != USED_BY["out"]}
