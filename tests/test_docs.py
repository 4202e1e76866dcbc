"""The manual's commands and examples run, and its tables are complete."""

import doctest
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from support import ROOT, pdf_text, run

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
    for half in ("train", "test"):
        shutil.copy(SAMPLES / f"simulated-putts-{half}.csv", f"putts-{half}.csv")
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
        for project in ("my-lab", "by-flags"):
            text = pdf_text(f"{project}/reports/report.pdf")
            assert re.search(r"The mean loses 0\.\d+ and the MLE 0\.\d+", text)
        assert "Your Name" in text and "through week 10" in pdf_text("league/2024.pdf")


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
