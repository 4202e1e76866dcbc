"""Quarto's pre-render and post-render steps: the same path as `shrinkage report`.

Each step imports what it needs, because Quarto waits for it at every render.
"""

import os
import sys
from pathlib import Path

from report.errors import UserError
from report.paths import DOCUMENT, GENERATED
from report.program import as_program
from report.quarto import PREPARED
from report.quarto.skipping import only_for_preview, skip


def pre_render() -> int:
    """Also the post-render step, for a script that is given the word `after`."""
    if os.environ.get(PREPARED):
        return 0
    return as_program(_after if sys.argv[1:] == ["after"] else _before)


def _before() -> int:
    from report.build.command_line import quarto_arguments, read_command_line

    inputs = os.environ.get("QUARTO_PROJECT_INPUT_FILES", "").splitlines()
    command = read_command_line(quarto_arguments(), inputs)
    is_everything = os.environ.get("QUARTO_PROJECT_RENDER_ALL") and not command.files
    if not (is_everything or (DOCUMENT in inputs and _is_the_report())):
        # `quarto render notes.qmd` is about another document, which gets none of our options.
        # Under preview, a change to that file would start another render.
        if not command.is_preview:
            Path(GENERATED).unlink(missing_ok=True)
        return 0

    from report.build.outputs import Ledger
    from report.build.own_document import get_ready
    from report.build.run import prepare
    from report.quarto.find import find_quarto

    request, quarto = command.request(), find_quarto()
    outcome = prepare(request, quarto)
    if outcome.parts:
        if (out := request.settings.out).resolve() != _output_folder():
            raise UserError(
                f"Quarto decides where {DOCUMENT} goes: set `output-dir: {out}` under `project:`."
            )
        with Ledger(out).locked() as ledger:
            get_ready(request, outcome.parts, quarto, ledger)
    if request.project.document is None or outcome.status:
        return outcome.status
    if not outcome.parts:
        if command.files or command.is_preview:
            raise UserError(
                f"The reports are in {request.settings.out}, and none is from {DOCUMENT}."
            )
        Path(GENERATED).unlink(missing_ok=True)
    if not (command.files or command.is_preview):
        skip([*only_for_preview(), *([] if outcome.parts else [DOCUMENT])])
    return 0


def _after() -> int:
    skip([])
    written = os.environ.get("QUARTO_PROJECT_OUTPUT_FILES", "").splitlines()
    if names := [p.name for p in map(Path, written) if p.stem == Path(DOCUMENT).stem]:
        from report.build.outputs import Ledger

        with Ledger(_output_folder()).locked() as ledger:
            ledger.confirm(names)
    return 0


def _is_the_report() -> bool:
    from report.settings.project import open_project

    return open_project().document is not None


def _output_folder() -> Path:
    return Path(os.environ.get("QUARTO_PROJECT_OUTPUT_DIR", "")).resolve()
