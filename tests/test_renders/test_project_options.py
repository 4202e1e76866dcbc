"""Projects stored by earlier releases, and Quarto's options in a batch."""

import datetime
import re
import shutil
import sys
from pathlib import Path

import pypdf
import pytest
from support import ROOT, html_text, pdf_text, plain_quarto

from report.paths import SAMPLES

OPTIONS = """
project: {pre-render: _shrinkage.py, render: ["/*.qmd"]}
author: [First Analyst, Second Analyst]
subtitle: For the coach
date: today
bibliography: ../club.bib
format:
  pdf: {papersize: a4}
  html: {css: look/club.css}
shrinkage: {dataset: simulated-seasons, season: 3}
"""


@pytest.fixture
def stored(tmp_path, monkeypatch):
    project = shutil.copytree(ROOT / "tests" / "stored" / "version-1", tmp_path / "stored")
    shutil.copytree(SAMPLES, project / "data", ignore=shutil.ignore_patterns("*.py*", "*.md"))
    monkeypatch.chdir(project)
    return project


def test_a_project_of_version_1_renders_whole(stored):
    with Path("_quarto.yml").open("a") as file:
        file.write("  author: A Student\n  date: Spring term\n")
    Path("commentary/mle-vs-mean.md").write_text("Ask @coach why {{ loss.mle }} is in @tbl-losses.")
    plain_quarto(stored, "render", QUARTO_PYTHON=sys.executable)
    for text in (pdf_text("reports/report.pdf"), html_text("reports/report.html")):
        words = ["A Student", "Spring term", "Summed loss"]
        assert [each for each in words if each not in text] == []
        assert re.search(r"Ask @coach why 0\.\d+ is in Table 2", text)
    assert sorted(path.name for path in stored.glob("[!.]*")) == [
        *(
            "_extensions",
            "_quarto.yml",
            "_shrinkage.py",
            "commentary",
            "data",
            "reports",
            "templates",
        )
    ]


def test_a_project_of_version_2_renders_whole(tmp_path):
    project = shutil.copytree(ROOT / "tests" / "stored" / "version-2", tmp_path / "stored")
    shutil.copytree(SAMPLES, project / "data", ignore=shutil.ignore_patterns("*.py*", "*.md"))
    plain_quarto(project, "render", QUARTO_PYTHON=sys.executable)
    headings = re.findall(r"(?m)^## ([^{\n]+)", (project / "report.qmd").read_text("utf-8"))
    for text in (
        pdf_text(project / "reports/report.pdf"),
        html_text(project / "reports/report.html"),
    ):
        assert [each for each in headings if each.strip() not in text] == ["Discussion"]
        assert not (project / "reports/index.html").exists()
        assert "Summed loss" in text and "Figure 4" in text and "&#" not in text


def test_quartos_options_reach_a_batch(stored):
    shutil.rmtree("templates")
    Path("_quarto.yml").write_text(OPTIONS)
    Path("../club.bib").write_text("@book{tango, author={Tango, T.}, title={The Book}, year=2007}")
    Path("look").mkdir()
    Path("look/club.css").write_text("h1 { color: #123456 }")
    Path("commentary/discussion.md").write_text("As in @tango.")
    flags = "render", "--toc", "-M", "number-sections:true"
    plain_quarto(stored, *flags, QUARTO_PYTHON=sys.executable)
    for text in (pdf_text("reports/3.pdf"), html_text("reports/3.html")):
        words = ["First Analyst", "Second Analyst", datetime.date.today().isoformat()]
        words += ["For the coach · Season 3", "As in Tango (2007)", "Table of contents"]
        assert [each for each in words if each not in text] == []
        assert re.search(r"\d Discussion", text)
    page = Path("reports/3.html").read_text(encoding="utf-8")
    assert "123456" in page and "<title>3 · " in page
    assert round(pypdf.PdfReader("reports/3.pdf").pages[0].mediabox.width) == 595


def test_an_option_that_cannot_reach_a_batch_is_an_error(shrinkage):
    Path("_quarto.yml").write_text("output-file: mine")
    done = shrinkage("report")
    assert (done.status, "`output-file` cannot apply" in done.err) == (1, True)
