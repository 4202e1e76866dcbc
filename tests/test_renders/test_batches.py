"""Many seasons through real Quarto: the right numbers on the right page, and what survives."""

import base64
import re
import subprocess
import time
from pathlib import Path

import pypdf
import pytest
from support import (
    BOTH_HALVES,
    COMMAND,
    FIELD_GOALS,
    html_text,
    pdf_text,
    read_csv,
    real_files,
    season_rows,
    write_csv,
)

import estimators


def write_seasons(names):
    rows = [
        [name, *row]
        for seed, name in enumerate(names)
        for row in season_rows(estimators.simulate_season(8, seed=seed))
    ]
    write_csv("data.csv", "season," + BOTH_HALVES, rows)


def rebuilt(done):
    return sorted(re.findall(r"Wrote reports.(\w+)\.", done.err))


def test_each_season_of_field_goals_has_its_own_numbers_and_figures(shrinkage):
    years = ["2011", "2019", "2021"]
    seasons = [f"--season={year}" for year in years]
    done = shrinkage("report", real_files("field-goals")[0], "--split", 9, *seasons)
    assert rebuilt(done) == [*years, "overview"] and "4/4" in done.err
    for year in years:
        ranked = sorted(read_csv(f"reports/{year}.csv"), key=lambda row: -float(row["auto"]))
        losses = [float(row["sse"]) for row in read_csv(f"reports/{year}.losses.csv")]
        page = Path(f"reports/{year}.html").read_text(encoding="utf-8")
        chart = base64.b64decode(re.search(r"svg\+xml;base64,([^\"]+)", page)[1]).decode()
        assert [row["name"] for row in ranked[:3] if row["name"] not in chart] == []
        for text in (html_text(f"reports/{year}.html"), pdf_text(f"reports/{year}.pdf")):
            assert f"Season {year}" in text
            assert re.search(rf"{re.escape(ranked[0]['name'])}\W*{ranked[0]['team']}", text)
            printed = re.search(r"The raw rate [\d.]+ ([\d.]+)", text)[1]
            assert float(printed) == pytest.approx(losses[0], abs=5e-4)
        if year in FIELD_GOALS:
            assert losses[:6] == pytest.approx(FIELD_GOALS[year][2], abs=1e-6)
    assert f"2011 {1 - FIELD_GOALS['2011'][2][1] / FIELD_GOALS['2011'][2][0]:.0%} less" in pdf_text(
        "reports/overview.pdf"
    )
    pages = pypdf.PdfReader("reports/overview.pdf").pages
    links = {a.get_object().get("/A", {}).get("/URI") for p in pages for a in p.get("/Annots", [])}
    assert links - {None} == {f"{year}.pdf" for year in years}


def test_bad_seasons_are_named_and_the_rest_are_rendered(shrinkage, tmp_path):
    write_seasons([2001, 2002])
    with Path("data.csv").open("a") as file:
        file.write("2003,x,9,5,1,2\n2004,x,1,5,1,2\n2004,y,1,5,1,2\n")
    Path("templates/sections").mkdir(parents=True)
    broken = '{% if season.name == "2002" %}\n```{=typst}\n#nonsense\n```\n{% endif %}\n'
    Path("templates/sections/luck.md.j2").write_text(broken)
    done = shrinkage("report", tmp_path / "data.csv", "--to", "pdf")
    assert (done.status, rebuilt(done)) == (1, ["2001", "overview"])
    assert re.findall(r"Error: Season (\w+)", done.err) == ["2003", "2004", "2002"]
    assert "unknown variable: nonsense" in done.err
    overview = pdf_text("reports/overview.pdf")
    assert "Season 2003: data.csv, line 18" in overview and "Season 2002:" in overview
    assert tmp_path.name not in overview


def test_a_missing_image_or_label_in_commentary_is_an_error(shrinkage):
    Path("commentary").mkdir()
    Path("commentary/finding.md").write_text("![](gone.png) as in @tbl-gone")
    done = shrinkage("report", "--to", "html")
    assert done.status == 1 and "gone.png" in done.err and "@tbl-gone" in done.err


@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_an_interrupted_batch_is_finished_by_the_next_run(shrinkage, how):
    write_seasons([2001, 2002, 2003])
    command = [*COMMAND, "report", "data.csv", "--to", "pdf"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "Wrote" in line)
        time.sleep(0.1)
        getattr(process, how)()
        assert "Traceback" not in process.stderr.read()
    finished = {path.stem for path in Path("reports").glob("*.pdf")}
    assert all(
        "How well the estimates predict" in pdf_text(f"reports/{stem}.pdf") for stem in finished
    )
    rest = rebuilt(shrinkage(*command[len(COMMAND) :]))
    assert rest and sorted([*finished, *rest]) == ["2001", "2002", "2003", "overview"]
    assert len(list(Path("reports").glob("????.csv"))) == 3
