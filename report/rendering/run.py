"""One run, of `shrinkage report` or of Quarto's pre-render step.

A run takes the project's lock, reads the data, and sets aside whatever is stale. Then it makes
each batch, and gets each remaining document ready to be rendered under its own name. If only
prose has changed, it reads no data and does not import NumPy.
"""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import TYPE_CHECKING

from report.document import advice
from report.errors import UserError, quoted
from report.paths import DOCUMENT, cache_folder, check_quarto_can_work_in, has_brackets
from report.quarto.find import Quarto, find_quarto
from report.rendering import cache, in_place, lock, look, options, process
from report.rendering.checksums import staleness_test
from report.rendering.command_line import Command
from report.rendering.in_place import ReadyDocument
from report.rendering.manifest import PRIVATE
from report.rendering.output_folder import OutputFolder
from report.rendering.request import Request, is_plain_folder, make_request
from report.rendering.source import Source, private_folder
from report.settings.documents import Document
from report.settings.load import output_folder_named
from report.settings.project import Project, open_project
from report.terminal import note, recording, without_repeats

if TYPE_CHECKING:
    from report.rendering.plan import RenderPlan


def make_reports(flags: Mapping[str, object]) -> int:
    """Run `shrinkage report` in the current folder.

    Parameters
    ----------
    flags
        Settings, which win over those of the project.

    Returns
    -------
    The exit status: 1 if any report failed.
    """
    with start(Command(flags)) as run:
        folder = run.output_folder(output_folder_named(flags, run.project))
        if run.project.is_site and (folder.path / PRIVATE).is_dir():
            # The project has only just become a site. templates/extension/index.js waits for this.
            run.clear_for_site(folder)
            shutil.rmtree(folder.path / PRIVATE)
        ready = run.prepare(run.project.documents, must_render=False)
        if run.project.is_site and ready:
            run.render(ready)
        else:
            for each in ready:
                run.render([each])
        return run.status


@contextmanager
def start(command: Command) -> Iterator["Run"]:
    """A run that holds the lock. Even if it fails at once, nothing stale keeps its name."""
    try:
        project = open_project()
    except UserError:
        with (
            suppress(UserError, OSError),
            _running(command, Project(Path(), [], {}, {}, [])) as run,
        ):
            run.set_aside_stale()
        raise
    with _running(command, project) as run:
        try:
            yield run
        except (UserError, OSError, KeyboardInterrupt):
            with suppress(UserError, OSError):
                run.set_aside_stale()
            raise


@contextmanager
def _running(command: Command, project: Project) -> Iterator["Run"]:
    out = output_folder_named(command.flags, project)
    with ExitStack() as stack:
        stack.enter_context(without_repeats())
        if is_plain_folder(project):
            # Nothing is written to a folder that is no project, so the output folder has the lock.
            if not out.exists():
                stack.callback(_remove_if_unused, out)
            stack.enter_context(lock.locked(out))
            workspace = Path(stack.enter_context(_temporary_folder(out)))
        else:
            stack.enter_context(lock.locked(project.folder))
            workspace = project.folder
            if unfinished := lock.read_handover():
                in_place.put_away_intermediates(map(Path, unfinished.intermediates))
                lock.end_handover()
        run = Run(command, project, workspace)
        stack.callback(run.tell_set_aside)
        run.output_folder(out)
        yield run


def _temporary_folder(out: Path) -> TemporaryDirectory[str]:
    for parent in (Path(gettempdir()), cache_folder(), out.resolve() / PRIVATE):
        if parent.is_dir() and not has_brackets(parent):
            return TemporaryDirectory(prefix="shrinkage-", dir=parent, ignore_cleanup_errors=True)
    raise UserError("Quarto cannot work under a name with brackets. Set TMPDIR to another folder.")


def _remove_if_unused(out: Path) -> None:
    if {path.name for path in out.rglob("*")} <= {PRIVATE, lock.FILE}:
        shutil.rmtree(out, ignore_errors=True)


class Run:
    """The steps of a run that holds the project's lock.

    Attributes
    ----------
    status
        The exit status so far: 1 if any report has failed.
    """

    def __init__(self, command: Command, project: Project, workspace: Path) -> None:
        """`workspace` is the folder in which Quarto runs."""
        self.command = command
        self.project = project
        self.status = 0
        self._workspace = workspace
        self._folders: dict[Path, OutputFolder] = {}
        self._expected: list[str] = []

    @cached_property
    def quarto(self) -> Quarto:
        """Found, or installed, only once the command is known to be sound."""
        check_quarto_can_work_in(self._workspace)
        return find_quarto()

    def output_folder(self, out: Path) -> OutputFolder:
        if out.resolve() not in self._folders:
            self._folders[out.resolve()] = OutputFolder(out, self.project.is_site)
        return self._folders[out.resolve()]

    def set_aside_stale(self) -> None:
        for folder in self._folders.values():
            folder.set_aside_stale(staleness_test(folder.path))

    def tell_set_aside(self) -> None:
        for folder in self._folders.values():
            folder.tell_set_aside(self._expected)

    def prepare(self, documents: Sequence[Document], must_render: bool) -> list[ReadyDocument]:
        """Make every batch, and return the documents that are still to be rendered.

        Parameters
        ----------
        documents
            The user's. With none, the default reports are made.
        must_render
            Whether the user's Quarto will render each of them, whatever we do.
        """
        sources: list[Document | None] = [*documents] or [None]
        requests = [make_request(self.command, self.project, each) for each in sources]
        for request in requests:
            for format in request.possible_formats:
                if options.flavour(request, format) == "pdf":
                    options.refuse_latex(options.for_format(request.options, format))
            self.output_folder(request.settings.out).inputs += request.input_files
        found = [self._recall_or_read(request) for request in requests]
        self.set_aside_stale()
        for plan in found:
            if not isinstance(plan, Source):
                plan.choose_reports()
        ready = []
        for request, each in zip(requests, found, strict=True):
            source = each if isinstance(each, Source) else self._carry_out(each, must_render)
            if source and request.document:
                ready.append(ReadyDocument(request, request.document, source))
                for message in advice.about(
                    request.document, request.settings.kind, request.is_main
                ):
                    note(message)
        return ready

    def make_way(self, documents: Sequence[ReadyDocument]) -> list[Path]:
        """Get ready for Quarto to render these, and return the paths that it uses on the way."""
        in_place.tell_quarto(documents, self.quarto)
        intermediates = []
        for ready in documents:
            request, out = ready.request, ready.request.settings.out
            formats, folder = request.possible_formats, self.output_folder(out)
            for file in ready.document.files:
                chapter = replace(ready.document, name=file)
                intermediates += in_place.clear_beside_source(
                    self.command, self.project, chapter, formats, out, request.input_files
                )
            provenance = ready.source.provenance(request)
            # A book's chapters are rendered one at a time, so no page answers for all their prose.
            outputs = [] if ready.document.chapters else ready.outputs(formats)
            if self.project.is_site:
                folder.move_out([name for name in folder.not_ours() if name in outputs])
            folder.expect(outputs, provenance)
            folder.publish(ready.source.table_files, provenance)
            self._expected += ready.outputs(request.formats)
        return intermediates

    def render(self, documents: Sequence[ReadyDocument]) -> None:
        """Run a Quarto of our own on one document, or on the whole site that holds several."""
        first, is_site = documents[0], self.project.is_site
        folder = self.output_folder(first.request.settings.out)
        if is_site:
            self.clear_for_site(folder)
        intermediates = self.make_way(documents)
        if not is_site:
            folder.back_up_namesakes()
        try:
            warnings = process.render(
                self.quarto,
                self.project.folder,
                self._arguments(first),
                {},
                lambda pid: lock.hand_over(pid, intermediates, None),
            )
        except BaseException:
            self._expected.clear()
            in_place.remove_intermediates(intermediates)
            raise
        finally:
            lock.end_handover()
            if not is_site:
                folder.keep_replaced()
        written = folder.contents() if is_site else first.outputs(first.request.formats)
        folder.record(written)
        for warning in warnings:
            note(f"Quarto warns: {warning}")
        names = ", ".join(str(folder.path / name) for name in written)
        note(f"Wrote the site in {folder.path}." if is_site else f"Wrote {names}")

    def _arguments(self, ready: ReadyDocument) -> list[str]:
        """What follows `quarto render`, for this document or for the site that it is in."""
        request, command = ready.request, self.command
        arguments = [] if self.project.is_site else [ready.document.name, "--no-clean"]
        arguments += ["--output-dir", str(request.settings.out)]
        if command.names_formats:
            arguments += ["--to", ",".join(request.formats)]
        if command.metadata:
            file = f"{private_folder(ready.document.name)}/flags.yml"
            look.write_changed(request.folder, {file: json.dumps(command.metadata)})
            arguments += ["--metadata-file", file]
        return [*arguments, *command.passed_on]

    def clear_for_site(self, folder: OutputFolder) -> None:
        """Quarto empties a site's output folder, so first take out whatever is not ours."""
        names = folder.not_ours()
        if not names:
            return
        path, project = folder.path.resolve(), self.project.folder.resolve()
        is_usual = path == output_folder_named({}, self.project).resolve()
        if not (is_usual and project in path.parents):
            raise UserError(
                f"Quarto empties a site's output folder, and {folder.path} holds "
                f"{quoted(names, 3)}. Choose an empty folder with --out."
            )
        folder.move_out(names)

    def _recall_or_read(self, request: Request) -> "Source | RenderPlan":
        if source := cache.recall(request, lambda: self.quarto.version):
            return source
        from report.document.own_templates import check_own_templates
        from report.rendering.plan import RenderPlan

        with recording() as notes:
            check_own_templates(request.folder)
        plan = RenderPlan(request)
        plan.notes[:0] = notes
        self.output_folder(request.settings.out).update(plan.with_present_data)
        return plan

    def _carry_out(self, plan: "RenderPlan", must_render: bool) -> Source | None:
        """Make the plan's batch if it is one. Return the document's source if Quarto needs it."""
        request = plan.request
        if reason := plan.why_document_is_unused():
            if must_render:
                raise UserError(reason)
            note(
                f"{reason} The default report is made in its place." if request.is_main else reason
            )
            if request.is_main:
                self._make_batch(self._default_request(request), plan)
            return None
        if not (request.document and plan.reports):
            self._make_batch(request, plan)
            return None
        if not plan.is_one_document:
            name = request.document.name
            if self.project.is_site:
                raise UserError(f"{name} can show one season. Set `season` under `shrinkage:`.")
            if request.is_main and len(self.project.documents) > 1 and name != DOCUMENT:
                note(f"There is no {DOCUMENT}, so the seasons' own reports are made from {name}.")
            if not self.command.is_preview:
                self._make_batch(request, plan)
            # Where Quarto renders a document that is for every season, it shows the last.
            if not must_render:
                return None
        return self._write_document_source(plan, request.document)

    def _make_batch(self, request: Request, plan: "RenderPlan") -> None:
        from report.reading.messages import describe_failures
        from report.rendering.batch import Batch

        failures = plan.failures
        if plan.reports:
            folder = self.output_folder(request.settings.out)
            failures = Batch(request, plan, folder, self.quarto, self._workspace).run()
        for message in describe_failures(failures):
            note(f"Error: {message}")
            self.status = 1

    def _write_document_source(self, plan: "RenderPlan", document: Document) -> Source:
        from report.rendering.plan import renamed
        from report.rendering.sources import write_source

        request, version = plan.request, self.quarto.version
        folder = private_folder(document.name)
        shutil.rmtree(request.folder / folder, ignore_errors=True)
        in_place.drop_frozen_results(request.folder, document)
        report = renamed(plan.reports[-1], document.stem)
        with recording() as notes:
            source = write_source(
                request, plan, report, request.folder, folder, version, has_link_bar=False
            )
            if request.is_main:
                plan.tell_unused_commentary([])
        if source.font_warning:
            note(source.font_warning)
        cache.remember(request, source, [*plan.notes, *notes], version, plan.is_one_document)
        return source

    def _default_request(self, request: Request) -> Request:
        """The default reports, with the settings of the document whose place they take."""
        default = make_request(self.command, replace(self.project, documents=[]), None)
        settings = request.settings.model_copy(update={"to": default.settings.to})
        return replace(default, project=self.project, settings=settings, inputs=request.inputs)
