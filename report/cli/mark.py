"""`shrinkage mark`: a row for each submission of the blank lab."""

import argparse
import math
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd

from estimators import LAB
from report.cli.mark_apart import mark_apart
from report.document import advice
from report.errors import UserError
from report.findings.marking import AnswerKey, answer_key
from report.paths import DOCUMENT
from report.settings import Settings
from report.settings.documents import Document
from report.settings.load import load_settings
from report.settings.project import CONFIG, open_project
from report.tables import export
from report.tables.text import as_text
from report.terminal import note, printable

_NO_DOCUMENT = Document(DOCUMENT, "")
_LOSS_COLUMNS = [f"{method}_{whose}" for method in LAB for whose in ("loss", "key")]
_COLUMNS = [
    *("submission", "data", "variant", "formulas", *LAB, "agreeing", "unanswered"),
    *(*_LOSS_COLUMNS, "pdf", "notes"),
]


@dataclass(frozen=True)
class Submission:
    """One student's folder, as far as it can be read without running her code."""

    folder: Path
    settings: Settings | None = None
    key: AnswerKey | None = None
    document: Document = _NO_DOCUMENT
    """The one that holds her written answers."""
    pdf: Path | None = None
    """That document as she rendered it."""
    problems: list[str] = field(default_factory=list)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Give the command its options."""
    parser.epilog = "This runs each student's answers.py, with all of your own permissions."
    parser.add_argument(
        "folders",
        metavar="FOLDER",
        nargs="+",
        type=Path,
        help="a student's project, or a folder that holds several",
    )
    parser.add_argument(
        "--format", choices=("table", "csv", "json"), default="table", help="default: table"
    )
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=float,
        default=20,
        help="how long to wait for each of a student's functions (default: 20)",
    )


def run(arguments: argparse.Namespace) -> int:
    """Mark every submission, and print the results. A student's mistake is not a failure."""
    if not arguments.timeout > 0:
        raise UserError("--timeout takes a number of seconds above 0.")
    for path in arguments.folders:
        if not path.exists():
            raise UserError(f"There is no folder {str(path)!r}.")
    folders = dict.fromkeys(each for path in arguments.folders for each in _submissions_in(path))
    submissions = [_read(folder) for folder in folders]
    # An instructor's own question is known only from the submissions that still have it.
    asked = {number for each in submissions for number in advice.question_numbers(each.document)}

    note(f"Marking {len(submissions):,} submission{'' if len(submissions) == 1 else 's'}.")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        rows = list(pool.map(partial(_row, asked=asked, timeout=arguments.timeout), submissions))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table["agreeing"] = table["agreeing"].astype("Int64")
    if arguments.format == "table":
        print(_for_terminal(table))
    else:
        write = export.write_csv if arguments.format == "csv" else export.write_json
        write(table.assign(notes=table["notes"].str.join(" ")), sys.stdout.buffer)
    return 0


def _submissions_in(folder: Path) -> Iterator[Path]:
    """The folder itself, unless it only holds projects: then each folder within it counts."""
    projects = sorted({file.parent for name in CONFIG for file in folder.rglob(name)})
    if not projects:
        yield folder
        return
    if folder in projects:
        # Her work may have been unpacked inside the blank lab that she was sent.
        yield from projects
        return
    for inner in sorted(folder.iterdir()):
        # Unpacking a zip file that was made on a Mac leaves __MACOSX.
        is_folder = inner.is_dir() and not inner.name.startswith((".", "__"))
        if is_folder or inner.suffix == ".zip":
            yield from _submissions_in(inner)


def _is_project(folder: Path) -> bool:
    return any((folder / name).is_file() for name in CONFIG)


def _read(folder: Path) -> Submission:
    """Her settings, her answer key and her unanswered questions, or why they cannot be had."""
    if not folder.is_dir():
        return Submission(folder, problems=["This is a file. Unpack it if it is an archive."])
    if not _is_project(folder):
        return Submission(folder, problems=["It has no _quarto.yml, which names the data."])
    try:
        with chdir(folder):
            project = open_project()
            settings = load_settings({}, project)
            if settings.kind != "exercise":
                raise UserError("It is not a blank lab: its settings lack `kind: exercise`.")
            key = answer_key(settings)
    # Whatever is wrong with one folder, the others must still be marked.
    except Exception as error:
        return Submission(folder, problems=[str(error)])
    if not project.documents:
        return Submission(folder, settings, key, problems=[f"It has no {DOCUMENT}."])
    # She may have saved her work under another name, beside the blank document.
    beside = [each for each in project.documents if "/" not in each.name] or project.documents
    document = min(beside, key=lambda each: len(advice.unanswered(each)))
    problems = [] if document.name == DOCUMENT else [f"Her answers are in {document.name}."]
    # A render leaves the PDF in the output folder, and she may have moved it beside the document.
    name = Path(document.name).with_suffix(".pdf")
    pdf = next(filter(Path.is_file, [folder / settings.out / name, folder / name]), None)
    if not pdf and "pdf" in settings.to:
        problems.append(f"It has no {name}, so read her answers in {document.name}.")
    return Submission(folder, settings, key, document, pdf, problems)


def _row(submission: Submission, asked: set[str], timeout: float) -> dict[str, object]:
    """Run her code, and give her row of the results. `asked` numbers the class's questions."""
    settings = submission.settings
    key = submission.key
    notes = list(submission.problems)
    row: dict[str, object] = {"submission": str(submission.folder)}
    if not (settings and key):
        return row | dict.fromkeys(LAB, "unmarked") | {"notes": notes}

    unanswered = advice.unanswered(submission.document)
    lost = sorted(asked - {*advice.question_numbers(submission.document), *unanswered})
    if lost:
        notes.append(f"It lacks question {', '.join(lost)}, which others have.")

    for method, mark in mark_apart(submission.folder, key, timeout).items():
        row |= {method: mark.verdict, f"{method}_loss": mark.loss}
        row[f"{method}_key"] = key.loss(method)
        if not mark.matches_key and mark.verdict != "unwritten":
            notes.append(mark.message)

    files = [path.name for path in (settings.data, settings.test) if path]
    data = files or [settings.dataset or "simulated"]
    return row | {
        "data": ", ".join([*data, *settings.season]),
        "variant": settings.variant,
        "formulas": settings.formulas,
        "agreeing": sum(row.get(method) == "agrees" for method in LAB),
        "unanswered": ", ".join([*unanswered, *lost]),
        "pdf": str(submission.pdf or ""),
        "notes": list(dict.fromkeys(notes)),
    }


def _for_terminal(table: pd.DataFrame) -> str:
    """One row is too wide to read, so the verdicts, the losses and the notes stand apart."""
    unanswered = table["unanswered"].replace("", "none")
    sections = [as_text(table[["submission", *LAB]].assign(unanswered=unanswered))]
    if len(marked := table[table["agreeing"].notna()]):
        losses = marked[["submission"]].copy()
        for method in LAB:
            pairs = zip(marked[f"{method}_loss"], marked[f"{method}_key"], strict=True)
            losses[method] = [_beside_key(loss, key) for loss, key in pairs]
        sections += [
            f"Summed losses, with the key's in brackets where it differs:\n{as_text(losses)}",
            "Each key follows the submission's own settings:\n"
            + as_text(marked[["submission", "data", "variant", "formulas"]]),
        ]
    for name, notes in zip(table["submission"], table["notes"], strict=True):
        if notes:
            sections.append(printable("\n  ".join([f"{name}:", *notes])))
    return "\n\n".join(sections)


def _beside_key(loss: float, key: float) -> str:
    hers = "none" if math.isnan(loss) else _printed(loss)
    ours = _printed(key)
    return hers if hers == ours else f"{hers} ({ours})"


def _printed(loss: float) -> str:
    return f"{loss:#.6g}".removesuffix(".")
