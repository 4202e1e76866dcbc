"""A project that release 0.3.0 wrote renders whole, and none of the user's files is changed."""

import re
import shutil
import sys

import pytest
from support import ROOT, html_text, pdf_text, plain_quarto

from report.paths import SAMPLES

STORED = ROOT / "tests" / "stored" / "version-3"


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    project = shutil.copytree(STORED, tmp_path_factory.mktemp("stored") / "project")
    shutil.copytree(SAMPLES, project / "data", ignore=shutil.ignore_patterns("*.py*", "*.md"))
    log = plain_quarto(project, "render", QUARTO_PYTHON=sys.executable).err
    return project, log


def test_every_document_of_version_3_is_whole(rendered):
    project, log = rendered
    reports = project / "reports"
    assert log.count("unedited copies from an earlier release") == 1

    blank = pdf_text(reports / "report.pdf")
    assert "A Student" in blank
    assert re.search(r"The mean loses 0\.\d+, as Table 2 shows", blank)
    assert re.search(r"The mean loses 0\.\d+", html_text(reports / "slides.html"))
    assert "0.209" in pdf_text(reports / "theory.pdf")

    for stem in ("whole-lab", "whole-season"):
        source = (STORED / f"{stem}.qmd").read_text(encoding="utf-8")
        page = html_text(reports / f"{stem}.html")
        values = re.findall(r"(?m)^- (\S+) is", source)
        assert [name for name in values if not re.search(rf"{name} is [^—?]", page)] == []
        assert "My own discussion." in page
        assert "{{<" not in page and "?@" not in page
    assert re.search(r"the MLE loses 0\.\d+", html_text(reports / "whole-lab.html"))


def test_no_stored_file_is_altered_and_an_old_output_is_known_as_ours(rendered):
    project, _ = rendered
    stored = [path.relative_to(STORED) for path in STORED.rglob("*.*") if path.is_file()]
    for name in (each for each in stored if each.parts[0] != "reports"):
        assert (project / name).read_bytes() == (STORED / name).read_bytes(), name
    assert (project / "reports" / "report.losses.csv").is_file()
    assert [*project.glob("reports/**/*.kept-*"), *project.glob("reports/**/*.edited-*")] == []
