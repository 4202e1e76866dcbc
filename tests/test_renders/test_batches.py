"""Many seasons: what is rebuilt, and what survives a failure."""

import base64
import re
import signal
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
    make_report,
    pdf_text,
    read_csv,
    real_file,
    real_files,
    season_rows,
    write_csv,
)

import estimators


def write_seasons(seeds):
    rows = [
        [name, *row]
        for name, seed in seeds.items()
        for row in season_rows(estimators.simulate_season(8, seed=seed))
    ]
    write_csv("data.csv", "season," + BOTH_HALVES, rows)


def rebuilt(done):
    return sorted(re.findall(r"Wrote reports.(\w+)\.", done.err))


def snapshot():
    return {path.name: path.read_bytes() for path in Path("reports").glob("[!.]*")}


def test_twelve_seasons_of_field_goals(tmp_path):
    columns = ["--column=player=kicker", "--column=successes=fg_made", "--column=period=week"]
    done = make_report(tmp_path, real_files("field-goals")[0], *columns, "--split", 9)
    years = [str(year) for year in range(2010, 2022)]
    assert rebuilt(done) == [*years, "overview"] and "13/13" in done.err
    for year in years:
        best = max(read_csv(f"reports/{year}.csv"), key=lambda row: float(row["auto"]))
        losses = [float(row["sse"]) for row in read_csv(f"reports/{year}.losses.csv")]
        page = Path(f"reports/{year}.html").read_text(encoding="utf-8")
        figure = base64.b64decode(re.findall(r"svg\+xml;base64,([^\"]+)", page)[2]).decode()
        leaders = re.findall(r"<tr>\s*<td>\d+</td>\s*<td>(.*?)</td>", page)[:3]
        assert leaders[0] == best["name"]
        assert set(leaders) <= set(re.findall(r">([^<]+)</text>", figure)[:14])
        for text in (html_text(f"reports/{year}.html"), pdf_text(f"reports/{year}.pdf")):
            assert f"Season {year}" in text
            printed = re.search(r"MLE ([\d.]+) [\d.]+ \d 1.000", text)[1]
            assert float(printed) == pytest.approx(losses[0], abs=5e-4)
        if year in FIELD_GOALS:
            assert losses[:6] == pytest.approx(FIELD_GOALS[year][2], abs=1e-6)
    assert "2011 0.567 0.761 0.693 0.567 0.509" in pdf_text("reports/overview.pdf")
    assert "beat the MLE in 12 of 12 seasons" in html_text("reports/overview.html")
    pages = pypdf.PdfReader("reports/overview.pdf").pages
    links = {a.get_object().get("/A", {}).get("/URI") for p in pages for a in p.get("/Annots", [])}
    assert links - {None} == {f"{year}.{suffix}" for year in years for suffix in ("html", "pdf")}


def test_mlb_needs_no_option(shrinkage):
    done = shrinkage("report", real_file("mlb-halves.csv"), "--to", "html")
    assert (done.status, rebuilt(done)) == (0, ["2003", "2005", "2007", "2009", "2011", "overview"])


def test_only_what_changed_is_rebuilt(shrinkage):
    def again(*options):
        return rebuilt(shrinkage("report", "data.csv", "--to", "html", *options))

    everything = ["a", "b", "overview"]
    write_seasons({"a": 1, "b": 2})
    assert again() == everything
    assert again() == []
    write_seasons({"a": 1, "b": 3})
    assert again() == ["b", "overview"]
    Path("reports/a.csv").unlink()
    assert again() == ["a"]
    assert again("--title", "New") == everything
    Path("templates/sections").mkdir(parents=True)
    Path("templates/sections/luck.md.j2").write_text("Our own luck for {{ fitted }}.\n")
    assert again("--title", "New") == everything
    assert "Our own luck for 8." in html_text("reports/a.html")


def test_bad_seasons_are_named_and_the_rest_are_rendered(shrinkage, tmp_path):
    write_seasons({"a": 1, "b": 2, "c": 3, "d": 4, "e": 5})
    with Path("data.csv").open("a") as file:
        file.write("bad,x,9,5,1,2\ntiny,x,1,5,1,2\ntiny,y,1,5,1,2\n")
    Path("templates/sections").mkdir(parents=True)
    broken = '{% if season.name == "c" %}\n```{=typst}\n#nonsense\n```\n{% endif %}\n'
    Path("templates/sections/luck.md.j2").write_text(broken)
    done = shrinkage("report", tmp_path / "data.csv", "--to", "pdf")
    assert (done.status, rebuilt(done)) == (1, ["a", "b", "d", "e", "overview"])
    assert re.findall(r"Error: Season (\w+)", done.err) == ["bad", "tiny", "c"]
    assert "unknown variable: nonsense" in done.err
    overview = pdf_text("reports/overview.pdf")
    assert "Season bad: data.csv, line 42" in overview and "Season c:" in overview
    assert tmp_path.name not in overview


def test_a_failed_render_leaves_the_previous_report_whole(shrinkage):
    shrinkage("report")
    before = snapshot()
    Path("commentary").mkdir()
    Path("commentary/finding.md").write_text("```{=typst}\n#nonsense\n```\n")
    assert shrinkage("report").status == 1
    assert snapshot() == before != {}


def test_the_input_is_not_overwritten_by_the_output(shrinkage):
    write_csv("report.csv", BOTH_HALVES, season_rows(estimators.simulate_season(8)))
    before = Path("report.csv").read_bytes()
    done = shrinkage("report", "report.csv", "--out", ".")
    assert (done.status, "did not write it" in done.err) == (1, True)
    assert Path("report.csv").read_bytes() == before


@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_batch_is_finished_by_the_next_run(tmp_path, how):
    write_seasons({name: seed for seed, name in enumerate("abcde")})
    with subprocess.Popen(
        [*COMMAND, "report", "data.csv"], stderr=subprocess.PIPE, text=True
    ) as process:
        next(line for line in process.stderr if "Wrote" in line)
        time.sleep(0.1)
        process.send_signal(getattr(signal, how))
        assert "Traceback" not in process.stderr.read()
    finished = {path.stem for path in Path("reports").glob("*.pdf")}
    assert finished == {path.stem for path in Path("reports").glob("*.html")}
    assert all("Every player" in pdf_text(f"reports/{stem}.pdf") for stem in finished)
    rest = rebuilt(make_report(tmp_path, "data.csv"))
    assert rest and sorted([*finished, *rest]) == [*"abcde", "overview"]
