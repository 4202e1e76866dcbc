from pathlib import Path

import pytest
from support import COMMAND, run, write_csv

from report.paths import SAMPLES
from report.settings import Settings


@pytest.mark.parametrize("command", ["report", "evaluate", "predict", "compare"])
def test_help_lists_every_flag(shrinkage, capfd, command):
    with pytest.raises(SystemExit, match="0"):
        shrinkage(command, "--help")
    shown = capfd.readouterr().out
    assert [flag for flag in Settings.flags_of(command) if f"--{flag}" not in shown] == []


def test_an_option_may_stand_between_the_file_and_the_players(shrinkage):
    done = shrinkage("compare", SAMPLES / "simulated-kicks.csv", "--season", 2, "K01", "K02")
    assert done.status == 0 and "K01" in done.out


def test_init_overwrites_nothing(shrinkage):
    Path("lab/data").mkdir(parents=True)
    for name in ("report.qmd", "data/simulated-kicks.csv"):
        Path("lab", name).write_text("mine")
    assert "Kept your" in shrinkage("init", "lab").err
    assert Path("lab/report.qmd").read_text() == Path("lab/data/simulated-kicks.csv").read_text()
    assert Path("lab/report.qmd").read_text() == "mine"
    assert shrinkage("init", "lab").status == 1


def test_init_refuses_a_folder_that_quarto_cannot_work_in(shrinkage):
    assert "without brackets" in shrinkage("init", "lab [1]").err
    assert not Path("lab [1]").exists()


def test_a_subfolder_means_its_project_unless_an_input_is_named(shrinkage, monkeypatch):
    Path("_quarto.yml").write_text("shrinkage: {dataset: efron-morris, estimator: mle}")
    Path("notes").mkdir()
    monkeypatch.chdir("notes")
    Path("mine.py").write_text("def half(made, tried):\n    return made / tried / 2\n")
    rows = shrinkage("predict", "--also", "mine.py:half", "--format", "csv").rows
    assert [row["estimator"] for row in rows] == ["mle"] * 18 + ["half"] * 18
    rows = shrinkage("predict", "--dataset", "simulated", "--format", "csv").rows
    assert rows[0]["estimator"] == "auto"


@pytest.mark.parametrize(
    "line", ["predict --variant ann --variant bob", "init lab --kind season --kind stein"]
)
def test_an_option_that_takes_one_value_refuses_a_second(shrinkage, capfd, line):
    with pytest.raises(SystemExit, match="2"):
        shrinkage(*line.split())
    option, first, _, second = line.split()[-4:]
    assert f"{option} is given twice, as '{first}' and '{second}'" in capfd.readouterr().err


def test_redirected_text_keeps_every_letter_whatever_the_code_page(monkeypatch):
    names = ["Dončić", "Jokić", "Šarić", "Bol"]
    write_csv("data.csv", "player,made,attempts", [[n, 3 + at, 9] for at, n in enumerate(names)])
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    # Windows gives a pipe its code page. Elsewhere, this locale has the same effect.
    narrow = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0}
    assert "Dončić" in run([*COMMAND, "predict", "data.csv"], ".", **narrow).out
