"""What is remade, and what is moved aside, with Quarto's stand-in."""

import re
from pathlib import Path

import pytest
from support import BOTH_HALVES, held_open, read_csv, real_file, season_rows, write_csv

import estimators
from report.rendering import request

pytestmark = pytest.mark.usefixtures("no_quarto")


@pytest.fixture
def made(shrinkage):
    """The reports that a run wrote."""

    def run(*options, status=0):
        done = shrinkage("report", "data.csv", *options)
        assert done.status == status, done.err
        run.err = done.err
        return sorted(re.findall(r"Wrote reports.([\w-]+)\.", done.err))

    return run


def write_seasons(seeds, more=""):
    rows = [
        [name, *row]
        for name, seed in seeds.items()
        for row in season_rows(estimators.simulate_season(8, seed=seed))
    ]
    write_csv("data.csv", "season," + BOTH_HALVES, rows)
    with Path("data.csv").open("a") as file:
        file.write(more)


def files(folder="reports"):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*.*")}


def own_template(text):
    Path("templates/sections").mkdir(parents=True, exist_ok=True)
    Path("templates/sections/discussion.md.j2").write_text(text)


def test_only_what_changed_is_remade(made):
    everything = ["2001", "2002", "2003", "overview"]
    write_seasons({2001: 1, 2002: 2, 2003: 3})
    assert made() == everything
    assert made() == made("--to", "html") == []
    write_seasons({2001: 1, 2002: 2, 2003: 4})
    assert made() == ["2003", "overview"]
    write_seasons({2001: 1, 2002: 5, 2003: 4})
    assert made() == ["2002", "2003", "overview"]
    Path("reports/2001.csv").unlink()
    assert made() == ["2001"]
    assert made("--title", "New") == everything
    own_template("Our own words for {{ season.name }}.\n")
    assert made("--title", "New") == everything
    assert b"Our own words for 2001." in files()["2001.html"]


def test_a_run_that_changes_nothing_fits_nothing_and_still_says_what_was_read(made, monkeypatch):
    write_seasons({2001: 1, 2002: 2})
    made()
    first = made.err.splitlines()[0]
    monkeypatch.setattr("report.fitting.league.fit_seasons", None)
    assert made() == []
    assert made.err.splitlines() == [first, "3 reports are up to date in reports."]


def test_a_format_that_is_not_remade_does_not_stay_beside_new_numbers(made):
    write_seasons({2001: 1, 2002: 2})
    made()
    before = files()
    write_seasons({2001: 1, 2002: 3})
    made("--to", "html")
    assert files("reports/out-of-date") == {n: before[n] for n in ("2002.pdf", "overview.pdf")}
    assert [name for name in files() if name.endswith(".pdf")] == ["2001.pdf"]
    assert "Out of date, so moved" in made.err


def test_one_season_refreshes_the_overview_and_leaves_no_outgrown_page(made):
    write_seasons({2001: 1, 2002: 2, 2003: 3})
    made()
    made("--player", "P1x")
    assert made("--season", 2002, "--title", "Only this") == ["2002", "overview"]
    assert not Path("reports/out-of-date").exists()
    write_seasons({2001: 1, 2002: 4, 2003: 3})
    assert made("--season", 2002) == ["2002", "overview"]
    assert {name.partition(".")[0] for name in files()} == {"2001", "2002", "overview"}
    assert b"2003.html" not in files()["overview.html"] + files()["2002.html"]


def test_a_season_that_can_no_longer_be_read_loses_its_old_report(made):
    write_seasons({2001: 1, 2002: 2})
    made()
    Path("reports/2002.pdf").write_text("her notes")
    write_seasons({2001: 1, 2002: 2}, more="2002,x,9,5,1,2\n")
    made(status=1)
    assert [name for name in files() if name.startswith("2002")] == []
    assert b"her notes" in files("reports/out-of-date").values()


def test_a_failed_render_keeps_the_old_report_only_while_it_is_right(made):
    write_seasons({2001: 1})
    made()
    before = files()
    assert made("--title", "BROKEN", status=1) == [] and files() == before != {}
    write_seasons({2001: 2})
    made("--title", "BROKEN", status=1)
    assert (files(), files("reports/out-of-date")) == ({}, before)


def test_a_report_that_is_older_than_its_words_is_moved_aside(made):
    write_seasons({2001: 1, 2002: 2})
    made()
    own_template("New words.")
    assert made("--season", 2002) == ["2002"]
    assert {name.partition(".")[0] for name in files()} == {"2002"}
    assert b"2001.html" not in files()["2002.html"]


def test_a_sheet_goes_when_its_data_changes_however_the_data_is_then_read(made):
    write_seasons({2001: 1})
    [sheet] = made("--player", "P1x")
    made("--min-trials", 2)
    assert f"{sheet}.pdf" in files()
    write_seasons({2001: 2}, more="2001,x,9,5,1,2\n")
    made("--bad-rows", "drop")
    assert f"{sheet}.pdf" not in files() and "2001.pdf" in files()


def test_a_report_with_an_estimator_of_the_users_is_always_made_again(made):
    write_seasons({2001: 1})
    Path("mine.py").write_text(
        "def flat(made, tried):\n    return made * 0 + float(open('k').read())"
    )
    for constant in ("0.25", "0.75"):
        Path("k").write_text(constant)
        assert made("--also", "mine.py:flat") == ["2001"]
        assert {row["flat"] for row in read_csv("reports/2001.csv")} == {constant}


def test_another_version_of_the_package_makes_everything_again(made, monkeypatch):
    write_seasons({2001: 1})
    made()
    monkeypatch.setattr(request, "_package_fingerprint", lambda: "another")
    assert made() == ["2001"]


@pytest.mark.parametrize(
    "files",
    [
        {"commentary/finding.md": "![A plot](plot.png)"},
        {"_quarto.yml": "include-before-body: foot.html"},
        {"_quarto.yml": "format: {html: {css: mine.css}}"},
        {"_brand.yml": "logo: logo.png"},
        {"templates/sections/discussion.md.j2": "Mine."},
    ],
    ids=lambda files: next(iter(files.values())),
)
def test_a_report_that_could_read_any_file_is_always_made_again(made, files):
    write_seasons({2001: 1})
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    assert made() == made() == ["2001"]


SET_UP = "metadata-files: [.shrinkage/report.yml]\n"
SEASON_DOCUMENT = "## Mine\n\n{{< shrinkage finding >}}\n\nOf {{< var words.players >}}.\n"


def test_the_users_document_is_made_for_every_season_at_every_run(made):
    Path("_quarto.yml").write_text(SET_UP)
    Path("weekly.qmd").write_text(SEASON_DOCUMENT)
    write_seasons({2001: 1, 2002: 2})
    assert (made(), made()) == (["2001", "2002", "overview"], ["2001", "2002"])
    assert all(b"## Mine" in files()[f"{year}.pdf"] for year in (2001, 2002))
    assert b"## Mine" not in files()["overview.pdf"] and b"{#tbl-" not in files()["2001.pdf"]
    Path("weekly.qmd").write_text(SEASON_DOCUMENT + "More.")
    assert made() == ["2001", "2002"]
    Path("talk.qmd").write_text("---\nformat: revealjs\n---\n" + SEASON_DOCUMENT)
    assert made() == ["2001", "2002", "talk-2001", "talk-2002"]
    assert sorted(name for name in files() if "talk" in name) == [
        "talk-2001.html",
        "talk-2002.html",
    ]


def test_a_document_of_another_kind_gives_way_to_the_default_reports(made):
    Path("_quarto.yml").write_text(SET_UP)
    Path("report.qmd").write_text("Mine. {{< shrinkage efron-morris >}}")
    write_seasons({2001: 1, 2002: 2})
    assert made() == ["2001", "2002", "overview"]
    assert "report.qmd is not used" in made.err and b"Mine." not in files()["2001.pdf"]
    assert made() == []


def test_one_failure_spares_the_rest_and_the_overview_knows(made):
    write_seasons({2001: 1, 2002: 2, 2003: 3, 2004: 4})
    own_template('{{ "BROKEN" if season.name == "2003" }}')
    assert made(status=1) == ["2001", "2002", "2004", "overview"]
    assert re.findall(r"Error: Season (\w+)", made.err) == ["2003"]
    assert (
        b"2003.html" not in files()["overview.html"]
        and b"Season 2003&#58;" in files()["overview.pdf"]
    )


def test_a_file_that_is_open_fails_its_own_report_alone(made):
    write_seasons({2001: 1, 2002: 2})
    made()
    before = files()
    with held_open(Path("reports/2001.pdf")):
        assert made("--title", "New", status=1) == ["2002", "overview"]
    assert re.search(r"2001.pdf is open.*Close", made.err)
    assert all(files()[name] == before[name] for name in before if name.startswith("2001"))


def test_the_input_is_not_overwritten_by_the_output(shrinkage):
    write_csv("report.csv", BOTH_HALVES, season_rows(estimators.simulate_season(8)))
    before = Path("report.csv").read_bytes()
    done = shrinkage("report", "report.csv", "--out", ".")
    assert (done.status, "is an input" in done.err) == (1, True)
    assert Path("report.csv").read_bytes() == before


def test_nor_is_an_input_that_an_earlier_run_wrote(shrinkage):
    write_csv("data.csv", BOTH_HALVES, season_rows(estimators.simulate_season(8)))
    assert shrinkage("report", "data.csv", "--out", "o").status == 0
    before = Path("o/report.csv").read_bytes()
    done = shrinkage("report", "o/report.csv", "--min-trials", 15, "--out", "o")
    assert (done.status, "is an input" in done.err) == (1, True), done.err
    assert Path("o/report.csv").read_bytes() == before


def test_a_run_that_can_make_nothing_leaves_no_folder(made):
    write_csv("data.csv", "player,successes,trials", [["a", 21, 20], ["b", 1, 20]])
    made(status=1)
    assert not Path("reports").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--dataset simulated-seasons --next --split 1", "--split has no effect on a projection"),
        ("--kind coursework --history off", "--history has no effect on a coursework report"),
        ("--dataset simulated-seasons --next --formulas handout", "--formulas has no effect"),
        ("--without provenance", "--without provenance has no effect"),
        ("--to html --paper a4", "--paper has no effect on HTML"),
    ],
)
def test_an_option_without_effect_is_refused_before_quarto_is_looked_for(
    shrinkage, monkeypatch, line, message
):
    monkeypatch.setattr("report.rendering.run.find_quarto", None)
    done = shrinkage("report", *line.split())
    assert (done.status, message in done.err) == (1, True), done.err


def test_a_folder_that_is_no_project_gets_nothing_but_the_reports(made):
    write_seasons({2001: 1})
    made()
    assert sorted(path.name for path in Path().iterdir()) == ["data.csv", "reports"]


def test_another_estimator_makes_the_report_again(made):
    write_seasons({2001: 1})
    assert made() == made("--estimator", "eb-ml") == ["2001"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "seasons"), [("mlb-halves.csv", 5), ("12_field-goals.csv", 12)])
def test_real_files_need_no_option(shrinkage, name, seasons):
    assert shrinkage("report", real_file(name), "--to", "html").status == 0
    assert len(read_csv("reports/overview.seasons.csv")) == seasons
    assert len(list(Path("reports").glob("*.html"))) == seasons + 1
