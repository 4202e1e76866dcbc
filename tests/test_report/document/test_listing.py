"""The code appendix runs alone, and prints the report's own losses."""

import re
from pathlib import Path

import numpy as np
import pytest
from lab_seasons import SEASONS
from support import PUTTS, real_files, write_csv
from wording import analysed, filled, filled_from_files

from report.tables import results

pytestmark = pytest.mark.slow


@pytest.fixture
def run_listing(capsys):
    def run(report):
        (code,) = re.findall(r"(?s)```python\n(.*?)```", report)
        assert len(code.splitlines()) < 50 and max(map(len, code.splitlines())) <= 88
        capsys.readouterr()
        exec(code, {})
        return [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]

    return run


def table_losses(report):
    table = report[report.index("| Estimator | Summed loss") : report.index("{#tbl-losses}")]
    return [float(row.split("|")[2]) for row in table.splitlines()[2:8]]


@pytest.mark.parametrize(("formulas", "column"), [("typeset", 0), ("handout", 1)])
def test_on_the_putts(run_listing, monkeypatch, formulas, column):
    folder = real_files("putts")[0].parent
    report = filled_from_files(dataset="putts", formulas=formulas)
    monkeypatch.chdir(folder)
    assert "the two data files" in report
    assert run_listing(report) == pytest.approx([row[column] for row in PUTTS.values()], abs=1e-7)
    assert run_listing(report) == pytest.approx(table_losses(report), abs=5e-5)
    assert "edition" not in report.lower() and formulas not in report


FIRST = [("Ann", 12, 40), ("Bo", 30, 60), ("Cy", 70, 200), ("Di", 200, 450), ("Ed", 9, 9)]
# In another order, and without one of the players.
SECOND = [("Di", 180, 400), ("Bo", 20, 50), ("Ann", 11, 30), ("Ed", 5, 10)]


def test_on_files_of_counts(run_listing):
    write_csv("spring.csv", "name,made,attempts", FIRST)
    write_csv("fall.csv", "name,made,attempts", SECOND)
    report = filled_from_files(data="spring.csv", test="fall.csv")
    assert 'read_csv("fall.csv", index_col="name")' in report
    assert run_listing(report) == pytest.approx(table_losses(report), rel=1e-3)


def test_in_a_project_it_runs_from_the_projects_folder(run_listing):
    Path("_quarto.yml").write_text("project: {type: default}")
    Path("my data").mkdir()
    write_csv("my data/spring.csv", "name,made,attempts", FIRST)
    write_csv("my data/fall.csv", "name,made,attempts", SECOND)
    files = {"data": "my data/spring.csv", "test": Path("my data/fall.csv").resolve()}
    report = filled_from_files(**files)
    assert "from the project's folder" in report and str(Path.cwd()) not in report
    assert run_listing(report) == pytest.approx(table_losses(report), rel=1e-3)
    assert 'read_csv("out/report.csv")' in filled_from_files(
        **files, out="out", **{"min-trials": 10}
    )


def test_in_a_project_a_dataset_is_read_from_the_reports_table():
    Path("_quarto.yml").write_text("project: {type: default}")
    assert 'read_csv("reports/report.csv")' in filled_from_files(dataset="simulated")


@pytest.mark.parametrize(
    ("name", "rows", "flags"),
    [
        ("spring.csv", [*FIRST, ("Total", 321, 759)], {}),
        ("spring.csv", FIRST, {"min-trials": 10}),
        ("{{x}}.csv", FIRST, {}),
    ],
)
def test_files_that_need_the_reader_are_not_read_by_the_listing(name, rows, flags):
    write_csv(name, "name,made,attempts", rows)
    write_csv("fall.csv", "name,made,attempts", SECOND)
    assert 'read_csv("report.csv")' in filled_from_files(data=name, test="fall.csv", **flags)


@pytest.mark.parametrize("formulas", ["typeset", "handout"])
@pytest.mark.parametrize("name", SEASONS)
def test_on_the_reports_own_table(run_listing, name, formulas):
    analysis = analysed(SEASONS[name], formulas=formulas)[1]
    table = results.player_table(SEASONS[name], analysis.fits)
    table.to_csv(Path("report.csv"), index=False)
    losses = np.array([score.sse for score in analysis.scoring.scores.values()])
    report = filled(SEASONS[name], kind="coursework", formulas=formulas)
    assert run_listing(report) == pytest.approx(losses, rel=1e-6, abs=1e-20)
