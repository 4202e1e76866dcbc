"""`shrinkage init`: a Quarto project of the user's own."""

import argparse
import json
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from report.document import commentary
from report.errors import UserError
from report.paths import DOCUMENT, INDEX, SAMPLES, TEMPLATES, check_quarto_can_work_in
from report.quarto.launchers import environment_file
from report.rendering import look
from report.settings import ANSWERS, Settings
from report.settings.content import Kind
from report.settings.documents import PART
from report.settings.load import load_settings
from report.settings.project import CONFIG, Project
from report.settings.usage import kind_uses, why_unused
from report.terminal import note

_STARTER = TEMPLATES / "project"
_YOUR_ANSWER = "<!-- Your answer. -->"
# The settings that `init` can write into the new project.
_SETTINGS = ("dataset", "season", "min-trials", "variant", "formulas")
# In a starter's settings: the lines that name the data, with the comment above them.
_DATA_LINES = re.compile(r"(?m)^  #.*\n(?:  (?:data|test|dataset): .*\n)+")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Give the command its options."""
    parser.add_argument("folder", metavar="DIR", type=Path, help="the new project's folder")
    parser.add_argument(
        "--kind",
        choices=get_args(Kind),
        default="coursework",
        help="the finished lab (default), the blank lab, a report for each season, or the "
        "James–Stein report",
    )
    parser.add_argument(
        "--blank",
        action="store_true",
        help="the lab as an exercise, with functions to write and questions to answer; "
        "with another kind, its tables and figures without the generated prose",
    )
    for name in _SETTINGS:
        field = Settings.flags_of("report")[name]
        metavar = field.json_schema_extra["metavar"]
        parser.add_argument(f"--{name}", dest=name, metavar=metavar, help=field.description)


def run(arguments: argparse.Namespace) -> int:
    """Start the project that the command line describes."""
    given = {name: value for name in _SETTINGS if (value := getattr(arguments, name)) is not None}
    create_project(arguments.folder, arguments.blank, arguments.kind, given)
    return 0


def create_project(
    folder: Path, blank: bool, kind: str = "coursework", settings: Mapping[str, str] | None = None
) -> None:
    """Write a new project's files, with these settings. A file that exists is never touched."""
    if any((folder / name).exists() for name in CONFIG):
        raise UserError(f"{folder} already has a _quarto.yml. Nothing was changed.")
    check_quarto_can_work_in(folder)
    if blank and kind == "coursework":
        kind = "exercise"
    warnings = _check_settings(kind, settings or {})
    for name, content in _starter_files(blank, kind, settings or {}).items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(content)
        except FileExistsError:
            note(f"Kept your {path}.")
    look.install(folder, look.extension_files(folder))
    for message in (_next_steps(folder, kind), *warnings):
        note(message)


def starter_document(blank: bool, kind: str = "coursework") -> str:
    """The kind's default report. If `blank`, a comment stands in for each generated answer."""
    outline = (TEMPLATES / "outlines" / f"{kind}.qmd").read_text(encoding="utf-8")
    if not blank or kind == "exercise":
        return outline
    answers = commentary.sections(_STARTER)
    outline = PART.sub(lambda call: _YOUR_ANSWER if call[1] in answers else call[0], outline)
    return re.sub(rf"({_YOUR_ANSWER}\s+)+(?={_YOUR_ANSWER})", "", outline)


def _check_settings(kind: str, given: Mapping[str, str]) -> list[str]:
    """Refuse what would stop the first render, and return any warnings. This downloads nothing."""
    settings = load_settings({**given, "kind": kind}, Project(Path(), [], {}, {}, []))
    for name in given:
        if not kind_uses(kind, name):
            raise UserError(why_unused(kind, name))
    if not settings.dataset:
        if settings.season:
            raise UserError("--season chooses a season of a dataset, so it needs --dataset.")
        return []
    # Only a dataset has to wait for these imports.
    from report.findings.marking import answer_key
    from report.fitting import League
    from report.kinds import first_reports, with_defaults
    from report.reading import read_input
    from report.reading.datasets import DATASETS, Remote

    files = DATASETS[settings.dataset].files
    if not all(file.path.exists() for file in files if isinstance(file, Remote)):
        return []
    settings = with_defaults(settings)
    first_reports(League(read_input(settings), settings))
    if kind != "exercise" or not (limited := answer_key(settings).limits):
        return []
    return [
        f"On this data the lab's formulas for {', '.join(limited)} give a negative variance or "
        "factor, or an estimate out of range. Code that does not floor or clip these agrees, but "
        "its losses differ from the key's. Leaving out short records with --min-trials may help."
    ]


def _starter_files(blank: bool, kind: str, settings: Mapping[str, str]) -> dict[str, bytes]:
    """The contents of each file, by its path within the project."""
    config = _config(kind, settings)
    samples = re.findall(r"(?m)^  (?:data|test): data/(\S+)", config)
    copies = {
        INDEX: _STARTER / INDEX,
        "_shrinkage.py": _STARTER / "pre-render.txt",
        ".gitignore": _STARTER / "gitignore.txt",
        **{f"data/{name}": SAMPLES / name for name in samples},
    }
    if kind == "exercise":
        copies[ANSWERS] = _STARTER / "answers.txt"
        copies["test_answers.py"] = _STARTER / "test-answers.txt"
    else:
        copies["commentary/README.md"] = _STARTER / "commentary.md"
    return {
        "_quarto.yml": config.encode(),
        DOCUMENT: starter_document(blank, kind).encode(),
        # Quarto does not find a virtual environment that is not active.
        "_environment.local": environment_file(Path(sys.executable)).encode(),
        **{name: path.read_bytes() for name, path in copies.items()},
    }


def _config(kind: str, settings: Mapping[str, str]) -> str:
    """The text of _quarto.yml. The settings given follow the data, or take its place."""
    if kind == "coursework" and "dataset" in settings:
        # Left to itself, a dataset with several seasons would get season reports.
        settings = {"kind": kind, **settings}
    # As JSON, any text is a YAML string: a variant such as 007 keeps its zeros.
    lines = "".join(
        f"  {name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in settings.items()
    )
    of_kind = (_STARTER / f"{kind}.yml").read_text(encoding="utf-8")
    of_kind = _DATA_LINES.sub(
        lambda data: lines if "dataset" in settings else data[0] + lines, of_kind, count=1
    )
    return (_STARTER / "quarto.yml").read_text(encoding="utf-8") + of_kind


def _next_steps(folder: Path, kind: str) -> str:
    render = "`quarto render`" if shutil.which("quarto") else "`shrinkage quarto render`"
    if kind == "exercise":
        return (
            f"Started a blank lab in {folder}. There, run {render} to read the questions.\n"
            f"Write the functions in {ANSWERS}, check them with `pytest`, and answer in {DOCUMENT}."
        )
    return (
        f"Started a project in {folder}. There, name your files in _quarto.yml, write in "
        f"{DOCUMENT}, and run {render}."
    )
