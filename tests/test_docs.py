"""The manual's commands and examples run, and its tables are complete."""

import doctest
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from support import ROOT, pdf_pages, pdf_text, plain_quarto, run

import estimators
from report.document import commentary
from report.paths import SAMPLES
from report.quarto.find import find_quarto
from report.settings import Settings
from report.settings.load import load_settings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These set up or measure a checkout, which .ci/run and the tests of projects do.
SET_UP = re.compile(r"make |pip |python |\. \.venv")


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text(encoding="utf-8"))


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=[page.name for page in found])


@pytest.mark.slow
@pages_with("sh")
def test_commands(page, tmp_path):
    if page.name == "README.md":
        shutil.copytree(SAMPLES, "data")
    # A page under docs/ is one walk-through. The README's routes each start from the clone.
    between = f"cd '{tmp_path}'\n" if page.name == "README.md" else ""
    script = between.join(blocks(page, "sh"))
    lines = [line for line in script.splitlines() if not SET_UP.match(line)]
    quarto = find_quarto()
    folders = Path(sys.executable).parent, Path(quarto.executable).parent, os.environ["PATH"]
    path = os.pathsep.join(map(str, folders))
    done = run(["bash", "-ec", "\n".join(lines)], tmp_path, **quarto.variables, PATH=path)
    assert done.out or "Wrote" in done.err
    if page.name == "README.md":
        assert "through week 10" in pdf_text("kickers/2024.pdf")
        assert "per 90" in pdf_text("scorers/2024.pdf")
        heading, answer = blocks(page, "markdown")[0].split("\n", 1)
        document = Path("my-lab/report.qmd")
        text = document.read_text(encoding="utf-8")
        document.write_text(text.replace(heading, f"{heading}\n{answer}"), encoding="utf-8")
        plain_quarto("my-lab", "render")
        first, *_ = pdf_pages("my-lab/reports/report.pdf")
        assert re.search(r"The mean loses 0\.\d+ and the MLE 0\.\d+", first)


@pages_with("python")
def test_examples(page):
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert attempted and not failed


@pages_with("yaml")
def test_settings_examples(page):
    for block in blocks(page, "yaml"):
        Path("_quarto.yml").write_text(block)
        assert load_settings({}) != Settings()


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("settings.md", [field.alias for field in Settings.model_fields.values()]),
        ("estimators.md", estimators.METHODS),
        ("templates.md seasons.md", commentary.sections(ROOT / "docs")),
    ],
)
def test_every_name_is_documented(page, names):
    text = "".join((ROOT / "docs" / each).read_text(encoding="utf-8") for each in page.split())
    assert [name for name in names if f"`{name}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8").lower())
            assert anchor in [re.sub(r"[^\w ]", "", h).replace(" ", "-") for h in headings]
