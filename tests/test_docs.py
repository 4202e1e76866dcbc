"""The manual's commands and examples run, and its tables are complete."""

import doctest
import os
import re
import shlex
import sys
from pathlib import Path

import pytest
from support import ROOT, pdf_text, run, tidy_text

import estimators
from report.document import commentary
from report.quarto.find import find_quarto
from report.settings import Settings
from report.settings.load import load_settings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WITH_EXAMPLES = [page for page in PAGES if ">>> " in page.read_text(encoding="utf-8")]
# These set up or measure a checkout, which .ci/run and the tests of projects do.
SET_UP = re.compile(r"make |pip |python |\. \.venv")
# An answer takes the first empty place for one. Anything else is added at the end of its file.
EDIT = """
import pathlib, sys
file, text, empty = pathlib.Path(sys.argv[1]), sys.argv[2], "<!-- Your answer. -->"
before = file.read_text("utf-8") if file.exists() else ""
file.write_text(before.replace(empty, text, 1) if empty in before else before + text, "utf-8")
"""
END_OF_STEP = "=end-of-step="
COLOURS = re.compile(r"\x1b\[[\d;]*m")


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text(encoding="utf-8"))


def pages_with(*languages):
    found = [page for page in PAGES if any(blocks(page, each) for each in languages)]
    return pytest.mark.parametrize("page", found, ids=[page.name for page in found])


def run_in_shell(script, folder):
    """Everything that the script prints, as a user who has activated the environment sees it."""
    quarto = find_quarto()
    folders = Path(sys.executable).parent, Path(quarto.executable).parent, os.environ["PATH"]
    path = os.pathsep.join(map(str, folders))
    return run(["bash", "-ec", f"exec 2>&1\n{script}"], folder, **quarto.variables, PATH=path).out


def steps_of(page):
    """Each shell command of a page, with the output that the page shows for it, if it shows any.

    A `console` block has commands after `$ `, each followed by its output. A block of another
    language under `<!-- edit: FILE -->` is what the reader is told to write in that file.
    """
    fenced = r"(?s)(?:<!-- edit: (\S+) -->\s*)?```(\w+)\n(.*?)```"
    for file, language, text in re.findall(fenced, page.read_text(encoding="utf-8")):
        if file:
            yield shlex.join([sys.executable, "-c", EDIT, file, text]), None
        elif language == "sh":
            yield "\n".join(line for line in text.splitlines() if not SET_UP.match(line)), None
        elif language == "console":
            for step in re.split(r"(?m)^\$ ", text.replace("\\\n", ""))[1:]:
                command, _, output = step.partition("\n")
                yield command, output or None


@pytest.mark.slow
@pages_with("sh", "console")
def test_commands_run_in_an_empty_folder_and_print_what_the_page_shows(page, tmp_path):
    steps = list(steps_of(page))
    # Every command must succeed but pytest, which the pages also run on unfinished work.
    commands = (f"{command} || true" if "pytest" in command else command for command, _ in steps)
    script = "".join(f"{command}\necho {END_OF_STEP}\n" for command in commands)
    *outputs, _ = run_in_shell(script, tmp_path).split(f"{END_OF_STEP}\n")
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for (command, shown), output in zip(steps, outputs, strict=True):
        printed = COLOURS.sub("", output)
        if shown:
            is_same = doctest.OutputChecker().check_output(shown, printed, flags)
            assert is_same, f"$ {command}\n{printed}"
    for file, words in quoted_reports(page):
        assert tidy_text(words) in pdf_text(tmp_path / file)


def quoted_reports(page):
    """The sentences that a page quotes under `<!-- quoted from: FILE.pdf -->`."""
    pattern = r"<!-- quoted from: (\S+) -->\s*((?:> .*\n)+)"
    for file, lines in re.findall(pattern, page.read_text(encoding="utf-8")):
        yield file, re.sub(r"(?m)^> ", "", lines)


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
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
