"""Quarto's pre-render step: a run that leaves its last render to the Quarto that called it."""

from collections.abc import Sequence
from pathlib import Path

from report.errors import UserError
from report.paths import GENERATED
from report.rendering import in_place, lock, metadata
from report.rendering.command_line import Command
from report.rendering.in_place import ReadyDocument
from report.rendering.run import Run, start
from report.settings.documents import Document, read_document
from report.settings.project import Project, check_needs_no_set_up

_OUR_INDEX = "# A bare `quarto preview` needs an index."


def before_quarto(
    command: Command, inputs: Sequence[str], is_all: bool, out: Path, pid: int
) -> int:
    """Run the pre-render step, which does all but the renders that the user's Quarto does itself.

    Parameters
    ----------
    inputs
        The files that Quarto is about to render.
    is_all
        Whether those are all of the project's inputs.
    out
        Quarto's output folder.
    pid
        Quarto's process, which has the project to itself until post-render.

    Returns
    -------
    The exit status: 1 if any report failed.
    """
    with start(command) as run:
        project = run.project
        is_whole = is_all and not command.names_files
        asked = [each for each in project.documents if is_whole or set(each.files) & set(inputs)]
        others = _other_inputs(project, inputs, asked)
        # Only in a whole render of a plain project can a document be taken off Quarto's hands.
        can_leave_out = is_whole and not (command.is_preview or project.is_site)
        ready = run.prepare(asked, must_render=not can_leave_out) if asked or is_whole else []
        if run.status:
            return run.status
        left = _for_the_users_quarto(ready, others) if can_leave_out else ready
        for each in ready[len(left) :]:
            run.render([each])

        intermediates = _make_way_for_the_users_quarto(run, left, others, out)
        if can_leave_out:
            rendered = [each.document for each in left]
            done = [each.name for each in asked if each not in rendered]
            # The extension hides our index, but not in an old Quarto, nor before it is installed.
            index = [each.name for each in others if _OUR_INDEX in each.text]
            in_place.leave_out([*index, *done], inputs)
        folder = run.output_folder(out)
        not_ours = folder.not_ours() if project.is_site else None
        if not project.is_site:
            folder.back_up_namesakes()
        lock.hand_over(pid, intermediates, not_ours, command.is_preview)
        return 0


def _other_inputs(
    project: Project, inputs: Sequence[str], asked: Sequence[Document]
) -> list[Document]:
    """The inputs that do not use the report. The filters are told to pass over them."""
    ours = {file for each in asked for file in each.files}
    others = [read_document(project.folder, name) for name in inputs if name not in ours]
    for other in others:
        metadata.forget(project.folder, other.name)
        if not project.documents:
            check_needs_no_set_up(other)
    return others


def _for_the_users_quarto(
    ready: list[ReadyDocument], others: Sequence[Document]
) -> list[ReadyDocument]:
    """One set of our options serves a whole render, so Quarto is left one document at most."""
    if not ready:
        return []
    # The formats that we name for that document become those of any file that lists none.
    request = ready[0].request
    would_spread = others and not set(request.usual_formats) <= set(request.project_formats)
    return [] if would_spread else ready[:1]


def _make_way_for_the_users_quarto(
    run: Run, left: list[ReadyDocument], others: Sequence[Document], out: Path
) -> list[Path]:
    """Get ready for all that Quarto will render, and return the paths that it uses on the way."""
    command, project = run.command, run.project
    for each in left:
        if (wanted := each.request.settings.out).resolve() != out and not project.is_site:
            raise UserError(
                f"Quarto decides where a document goes: set `output-dir: {wanted}` in `project:`."
            )
    intermediates = run.make_way(left) if left else []
    # Under preview, a change to our options would start another render.
    if not (left or command.is_preview):
        (project.folder / GENERATED).unlink(missing_ok=True)
    usual = left[0].request.project_formats if left else []
    for other in others:
        formats = in_place.formats_of_other(command, project, other, usual)
        intermediates += in_place.clear_beside_source(command, project, other, formats, out)
    return intermediates
