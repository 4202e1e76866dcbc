"""Parts and values under any name: other write-ups, slides, seasons, a website and a book."""

import json
import re
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from support import docx_text, html_text, pdf_text, plain_quarto, read_csv

from report.quarto.find import find_quarto

TABLE = "{{< shrinkage loss-table >}}\n\nSee @tbl-losses, where it is {{< var loss.eb2 >}}.\n\n"
PLOT = "{{< shrinkage combined-plot >}}\n\n"
CHUNK = "```{python}\n#| echo: false\nimport report\nr = report.load()\n```\n\n"


@pytest.fixture
def start(shrinkage, tmp_path, monkeypatch):
    def init(files, *options):
        assert shrinkage("init", "project", *options).status == 0
        monkeypatch.chdir("project")
        Path("report.qmd").unlink()
        for name, text in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        return Path.cwd()

    return init


def outputs(folder="reports"):
    found = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in found if path.parts[0] != ".shrinkage")


def quoted(text):
    return re.search(r"See Table [\d.]+, where it is ([\d.]+)\.", text)[1]


def test_several_documents_each_keep_their_own_formats_and_settings(start):
    second = "---\nformat: pdf\nshrinkage: {formulas: handout}\n---\n"
    project = start(
        {
            "lab13.qmd": TABLE,
            "more/second one.qmd": second + TABLE + PLOT,
            "slides.qmd": f"---\nformat: revealjs\n---\n## Losses\n\n{TABLE}## Plot\n\n{PLOT}",
            "notes.qmd": "---\nformat: gfm\n---\nJust notes.",
        }
    )
    plain_quarto(project, "render")
    assert outputs() == [
        *("lab13.csv", "lab13.html", "lab13.losses.csv", "lab13.pdf"),
        *("more/second one.pdf", "notes.md", "slides.html"),
    ]
    lab, slides = pdf_text("reports/lab13.pdf"), html_text("reports/slides.html")
    assert quoted(lab) == quoted(slides) != quoted(pdf_text("reports/more/second one.pdf"))
    page = Path("reports/slides.html").read_text(encoding="utf-8")
    assert "Reveal.initialize" in page and "data:image/svg+xml" in page and "<math" in page
    tags = re.sub(r"(?s)(<script\b[^>]*>).*?</script>", r"\1", page)
    assert not re.search(r"""<(script|link|img)[^>]* (data-src|src|href)=["'](?!data:)""", tags)

    # An output that is older than its document does not wait for that document's next render.
    Path("lab13.qmd").write_text(TABLE + "More.")
    plain_quarto(project, "render", "slides.qmd")
    assert quoted(html_text("reports/slides.html")) == quoted(lab)
    assert "out-of-date/lab13.pdf" in outputs() and "lab13.pdf" not in outputs()


def test_no_render_costs_the_user_a_file(start):
    project = start({"report.qmd": "My answer. " + TABLE}, "--blank")
    mine = {name: f"my {name}" for name in ("report.pdf", "report.typ")}
    for name, text in mine.items():
        Path(name).write_text(text)
    plain_quarto(project, "render", "--to", "pdf")
    assert {path.read_text() for path in project.rglob("report.kept-1.*")} == set(mine.values())

    Path("report.qmd").rename("_draft.qmd")
    plain_quarto(project, "render", "--to", "pdf")
    assert "My answer." in pdf_text("reports/out-of-date/report.pdf")

    Path("_draft.qmd").rename("lab13.qmd")
    Path("lab13_files").mkdir()
    Path("lab13_files/photo.jpg").touch()
    assert "Quarto would remove" in plain_quarto(project, "render", check=False).err


def test_a_render_that_fails_leaves_no_outdated_pdf_and_one_that_works_no_copy(start):
    project = start({"a.qmd": TABLE})
    data = Path("data/simulated-putts-train.csv")

    def render(text, works):
        Path("a.qmd").write_text(text)
        done = plain_quarto(project, "render", "--to", "pdf", check=works)
        assert (done.status == 0) == works == Path("reports/a.pdf").exists()
        assert works != Path("reports/out-of-date/a.pdf").exists()
        return done.err

    render(TABLE, works=True)
    render(TABLE + r"$\nonsense{x}$", works=False)
    render(TABLE + "More.", works=True)
    data.write_text("\n".join(data.read_text().splitlines()[:-1]))
    assert "moved" in render(TABLE + "{{< var loss.mel >}}", works=False)
    assert "moved" not in render(TABLE, works=True)


def test_the_users_own_code_evicts_another_format_only_if_its_results_change(start):
    estimator = "def flat(made, tried):\n    return made * 0 + float(open('k').read())"
    project = start({"a.qmd": CHUNK + TABLE, "mine.py": estimator, "k": "0.3"})
    Path("_quarto.yml.local").write_text("shrinkage: {also: 'mine.py:flat'}")
    for format in ("pdf", "docx"):
        plain_quarto(project, "render", "--to", format)
    assert Path("reports/a.pdf").exists()
    Path("k").write_text("0.4")
    plain_quarto(project, "render", "--to", "docx")
    assert not Path("reports/a.pdf").exists()


def test_frozen_code_follows_the_settings(start):
    front = "---\nformat: html\nexecute: {freeze: auto}\n---\n"
    project = start({"a.qmd": front + CHUNK + TABLE + 'In code `{python} r.values["loss.eb2"]`.'})
    seen = set()
    for formulas in ("typeset", "handout"):
        Path("_quarto.yml.local").write_text(f"shrinkage: {{formulas: {formulas}}}")
        plain_quarto(project, "render")
        text = html_text("reports/a.html")
        assert f"In code {quoted(text)}." in text
        seen.add(quoted(text))
    assert len(seen) == 2


def test_the_analysts_document_is_made_for_every_season(shrinkage, monkeypatch):
    shrinkage("init", "league", "--kind", "season")
    monkeypatch.chdir("league")
    body = Path("report.qmd").read_text(encoding="utf-8").split("---\n", 2)[2]
    front = '---\ntitle: "Our {{< var words.players >}}"\nformat: pdf\n---\n'
    own = CHUNK + 'We count `{python} len(r.table("players"))` in `{python} r.values["season"]`.\n'
    Path("report.qmd").write_text(front + body + own, encoding="utf-8")
    plain_quarto(".", "render", "-P", "season:[2,3]")
    assert [name for name in outputs() if not name.endswith(".csv")] == [
        "2.pdf",
        "3.pdf",
        "overview.pdf",
    ]
    for season in "23":
        text, players = pdf_text(f"reports/{season}.pdf"), len(read_csv(f"reports/{season}.csv"))
        assert text.startswith("Our kickers") and f"We count {players} in {season}." in text
        assert f"Season {season} · Simulated data" in text


@pytest.mark.parametrize("type", ["website", "book"])
def test_a_site_has_the_parts_and_publishes_nothing_else_of_ours(start, type):
    pages = {"index.qmd": "# Home\n\nHello.", "part/one.qmd": f"# One\n\n{TABLE}{PLOT}@brown2008"}
    project = start(pages)
    config = Path("_quarto.yml").read_text().replace("project:\n", f"project:\n  type: {type}\n")
    if type == "book":
        config += "book: {title: B, chapters: [index.qmd, part/one.qmd]}\nformat: [html, docx]\n"
    Path("_quarto.yml").write_text(config.replace("[html, docx]", "{html: default, docx: default}"))
    plain_quarto(project, "render")
    text = html_text("reports/part/one.html")
    assert quoted(text) and "This data is simulated" in text and "Brown (2008)" in text
    assert 'src="data:image/svg+xml' in Path("reports/part/one.html").read_text(encoding="utf-8")
    # `quarto publish` uploads every file in a site's output folder.
    assert [
        p
        for p in Path("reports").rglob("*")
        if p.name == ".shrinkage" or p.suffix in (".csv", ".pdf")
    ] == []
    if type == "book":
        assert quoted(docx_text("reports/B.docx")) == quoted(text)
        assert any(name.endswith(".png") for name in zipfile.ZipFile("reports/B.docx").namelist())


def test_a_bare_publish_finds_one_input(start):
    if tuple(map(int, find_quarto().version.split(".")[:2])) < (1, 9):
        pytest.skip("Quarto asks an extension about its inputs from 1.9")
    project = start({"report.qmd": PLOT})
    # `publish` refuses a project that is no site unless this list has one entry.
    inputs = json.loads(plain_quarto(project, "inspect").out)["files"]["input"]
    assert [Path(each).name for each in inputs] == ["report.qmd"]
    plain_quarto(project, "render", "--to", "html")
    assert not Path("reports/.shrinkage/parts").exists()


def test_another_python_is_named_with_the_one_to_select(start, tmp_path):
    project = start({"report.qmd": TABLE})
    venv.create(tmp_path / "other", symlinks=sys.platform != "win32")
    [python] = [*tmp_path.glob("other/bin/python"), *tmp_path.glob("other/Scripts/python.exe")]
    done = plain_quarto(project, "render", check=False, QUARTO_PYTHON=python, PYTHONPATH="")
    assert f"Quarto is using {python}" in done.err
    assert f"select {Path(sys.executable).as_posix()}" in done.err
