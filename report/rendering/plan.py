"""One plan for `shrinkage report` and `quarto render`: what is made, from what, and by whom.

A document that is one report is rendered where it lies. Every other report is rendered in a
batch. If only prose has changed, no data is read and NumPy is not imported.
"""

import io
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from report.errors import UserError
from report.paths import DOCUMENT, GENERATED
from report.quarto.find import Quarto, find_quarto
from report.rendering import freshness, in_place, look, record
from report.rendering.in_place import Filled
from report.rendering.ledger import Ledger
from report.rendering.memory import Memory
from report.rendering.record import PRIVATE, Stamp
from report.rendering.request import Command, Request, make_request
from report.settings.documents import Document, read_document
from report.settings.project import Project, check_needs_no_set_up, open_project
from report.terminal import note, recording

if TYPE_CHECKING:
    from report.rendering.making import Making
    from report.rendering.stage import Stage

Ready = tuple[Request, Filled]
_OUR_INDEX = "# A bare `quarto preview` needs an index."


def make_reports(flags: Mapping[str, object]) -> int:
    """`shrinkage report`.

    Parameters
    ----------
    flags : Settings, which win over those of the project in the current folder.

    Returns
    -------
    The exit status: 1 if any report failed.
    """
    project = open_project()
    run = Run(Command(flags), project, project.documents, find_quarto())
    with run.sweeping_on_error():
        ready = run.prepare(is_rendered_anyway=False)
        for group in [ready] if project.is_site and ready else [[each] for each in ready]:
            run.render(group)
    return run.status


def before_quarto(command: Command, inputs: Sequence[str], is_all: bool, output_dir: Path) -> int:
    """Pre-render. `inputs` are the files that Quarto is about to render: all, or those named."""
    project = open_project()
    is_whole = is_all and not command.names_files
    asked = [each for each in project.documents if is_whole or set(each.files) & set(inputs)]
    ours = {file for each in asked for file in each.files}
    others = [read_document(project.folder, name) for name in inputs if name not in ours]
    for other in others:
        in_place.forget(project.folder, other.name)
        if not project.documents:
            check_needs_no_set_up(other)

    # Quarto lists its inputs again after this step, and so can be relieved of some.
    can_relieve = is_whole and not (command.is_preview or project.is_site)
    left: list[Ready] = []
    if asked or is_whole:
        run = Run(command, project, asked, find_quarto())
        with run.sweeping_on_error():
            left = run.before_quarto(can_relieve, others, output_dir)
        if run.status:
            return run.status
    # Under preview, a change to our options would start another render.
    if not (left or command.is_preview):
        (project.folder / GENERATED).unlink(missing_ok=True)
    for other in others if output_dir != project.folder.resolve() else ():
        usual = left[0][0].project_formats if left else []
        formats = in_place.formats_of_other(command, project, other, usual)
        in_place.clear_the_way(command, project, other, formats)
    if can_relieve:
        kept = [request.document for request, _ in left]
        # The extension hides our index, but not in an old Quarto, nor before it is installed.
        index = [each.name for each in others if _OUR_INDEX in each.text]
        in_place.skip([*index, *(each.name for each in asked if each not in kept)], inputs)
    return 0


def _can_share(request: Request, others: Sequence[Document]) -> bool:
    """The formats that we give this document become those of any file that lists none."""
    return not others or set(request.usual_formats) <= set(request.project_formats)


@dataclass
class Run:
    command: Command
    project: Project
    documents: Sequence[Document]
    """With none, the run makes the default reports."""
    quarto: Quarto
    status: int = 0
    _told: set[str] = field(default_factory=set)

    def before_quarto(
        self, can_relieve: bool, others: Sequence[Document], output_dir: Path
    ) -> list[Ready]:
        """Do all that the user's Quarto will not, and return what is left to it."""
        ready = self.prepare(is_rendered_anyway=not can_relieve)
        if self.status:
            return []
        # One set of our options serves a whole render, so each further document gets its own.
        left = ready if not can_relieve else [e for e in ready[:1] if _can_share(e[0], others)]
        for each in ready[len(left) :]:
            self.render([each])
        for request, _ in () if self.project.is_site else left:
            if (out := request.settings.out).resolve() != output_dir:
                raise UserError(
                    f"Quarto decides where a document goes: set `output-dir: {out}` in `project:`."
                )
        self.make_way(left)
        return left

    @contextmanager
    def sweeping_on_error(self) -> Iterator[None]:
        """A run that stops must leave no output from before its document or its data changed."""
        try:
            yield
        except (UserError, OSError):
            self.status = 1
            raise
        finally:
            for document in self.documents if self.status else ():
                # With a mistake in the settings, not even the output folder is known.
                with suppress(UserError):
                    self._sweep_changed(
                        make_request(self.command, self.project, document), document
                    )

    def _sweep_changed(self, request: Request, document: Document) -> None:
        now = freshness.of_files(request), freshness.of_words(self.project, document)

        def has_changed(name: str, stamp: Stamp) -> bool:
            # A season's own report is judged by its season's data, in its batch.
            is_own = stamp.source == document.name and name.startswith(f"{document.stem}.")
            return is_own and (stamp.files != now[0] or stamp.words not in ("", now[1]))

        if (self._home(request) / PRIVATE).is_dir():
            with self._ledger(request) as ledger:
                ledger.sweep(has_changed)

    def prepare(self, is_rendered_anyway: bool) -> list[Ready]:
        """Make every batch, and return the documents that Quarto has yet to render in place."""
        documents: list[Document | None] = [*self.documents] or [None]
        requests = [make_request(self.command, self.project, each) for each in documents]
        prepared = [(each, self._prepare(each, is_rendered_anyway)) for each in requests]
        return [(request, filled) for request, filled in prepared if filled]

    def _prepare(self, request: Request, is_rendered_anyway: bool) -> Filled | None:
        memory = Memory(request, self.quarto.version, self._home(request))
        if recalled := memory.recall_parts():
            filled, notes = recalled
            self._tell(notes)
            return filled
        if not (request.document and is_rendered_anyway) and (notes := memory.recall_batch()):
            self._tell(notes)
            return None
        from report.rendering.stage import Stage

        with Stage(request, self.quarto) as stage:
            # One starts during the imports. A second would take a core from them.
            stage.warm_up(0 if request.document else 1)
            return self._read_and_make(request, memory, stage, is_rendered_anyway)

    def _read_and_make(
        self, request: Request, memory: Memory, stage: "Stage", is_rendered_anyway: bool
    ) -> Filled | None:
        from report.rendering.making import Making
        from report.rendering.stage import Stage

        with self._each_note_once() as notes:
            making = Making(request, memory.analysis, memory.files, self.quarto.version)
            if reason := making.why_not_used():
                if is_rendered_anyway:
                    raise UserError(reason)
                note(reason)
        if reason and request.document == self.project.main_document:
            default = self._default_for(request)
            with Stage(default, self.quarto) as plain:
                self._make_batch(making, default, plain, memory, notes)
        if reason:
            return None
        if not (request.document and making.reports):
            self._make_batch(making, request, stage, memory, notes)
            return None
        if not making.is_one_document:
            if self.project.is_site:
                name = request.document.name
                raise UserError(f"{name} can show one season. Set `season` under `shrinkage:`.")
            if not self.command.is_preview:
                self._make_batch(making, request, stage, memory, notes)
            # Where Quarto renders a document that is for every season, it shows the last.
            if not is_rendered_anyway:
                return None
        with self._ledger(request) as ledger:
            filled, written, more = making.fill_document(ledger)
        memory.remember_parts(filled, written, [*notes, *more], making.is_one_document)
        return filled

    def _make_batch(
        self, making: "Making", request: Request, stage: "Stage", memory: Memory, notes: list[str]
    ) -> None:
        failures = making.failures
        if making.reports or request.settings.out.exists():
            is_older = self._older_than_its_words(request)
            with self._ledger(request) as ledger:
                batch = making.make_batch(request, ledger, stage, is_older)
            failures = batch.failures
            if batch.is_final and not failures:
                memory.remember_batch(ledger.files(), [*notes, batch.summary])
        for failure in failures:
            note(f"Error: {failure}")
            self.status = 1

    def make_way(self, ready: Sequence[Ready]) -> None:
        """Get the project and the output folder ready for Quarto to render these."""
        if ready:
            in_place.tell_quarto(ready, self.quarto)
        for request, filled in ready:
            assert request.document
            formats = request.possible_formats
            # In the output folder itself, the ledger looks after these names.
            is_moved = request.settings.out.resolve() != request.folder.resolve()
            for file in request.document.files if is_moved else ():
                source = replace(request.document, name=file)
                in_place.clear_the_way(self.command, self.project, source, formats, request.inputs)
            if not self.project.is_site:
                self._expect(request, filled)

    def _expect(self, request: Request, filled: Filled) -> None:
        assert request.document
        stamp, formats = self._stamp(request, filled), request.possible_formats
        sure, possible = (self._outputs(request, each) for each in (request.formats, formats))
        with self._ledger(request) as ledger:
            tables = [name for name in ledger.files() if name.endswith(".csv")]
            ledger.set_aside_others(request.document.stem, stamp, spared=[*sure, *tables])
            if not self.command.is_preview:
                ledger.withdraw(sure, stamp)
            # Quarto may have made any other document before that used the report.
            ledger.expect(possible, stamp, strictly=request.document.name == DOCUMENT)
            is_older = self._older_than_its_words(request)
            ledger.sweep(lambda _, its: is_older(its))

    def render(self, ready: Sequence[Ready]) -> None:
        """Run a Quarto of our own on one document, or on a site, unless nothing has changed."""
        from report.rendering.stage import Render, passed_on

        request, filled = ready[0]
        assert request.document
        out, names = request.settings.out, self._outputs(request, request.formats)
        arguments = passed_on(request)
        if not self.project.is_site:
            with self._ledger(request) as ledger:
                stamp = self._stamp(request, filled)
                is_current = all(ledger.is_current(name, stamp) for name in names)
            if is_current and freshness.is_knowable(request) and not filled.font_warning:
                note(f"{request.document.name} is up to date in {out}.")
                return
            arguments = [request.document.name, *arguments, "--output-dir", str(out), "--no-clean"]
        if self.command.to or "to" in self.command.flags:
            arguments += ["--to", ",".join(request.formats)]
        if self.command.metadata:
            file = f"{in_place.private_folder(request.document.name)}/flags.yml"
            look.write_changed(request.folder, {file: json.dumps(self.command.metadata)})
            arguments += ["--metadata-file", file]
        self.make_way(ready)
        warnings = Render(self.quarto, request.folder, arguments, {}).finish()
        record.confirm(out, names)
        for warning in dict.fromkeys(warnings):
            note(f"Quarto warns: {warning}")
        note(
            "Wrote "
            + ("the site." if self.project.is_site else ", ".join(str(out / n) for n in names))
        )

    def _outputs(self, request: Request, formats: Sequence[str]) -> list[str]:
        assert request.document
        names = in_place.outputs_of(self.command, self.project, request.document, formats)
        return list(dict.fromkeys(names.values()))

    def _stamp(self, request: Request, filled: Filled) -> str:
        return str(freshness.of_writing(request).over(Stamp(*json.loads(filled.stamp))))

    def _default_for(self, request: Request) -> Request:
        """The default reports, with the settings of the document whose place they take."""
        default = make_request(self.command, replace(self.project, documents=[]), None)
        settings = request.settings.model_copy(update={"to": default.settings.to})
        return replace(default, project=self.project, settings=settings)

    def _home(self, request: Request) -> Path:
        """Where the record lives. All of a site's output folder gets published."""
        return request.folder / PRIVATE / "site" if self.project.is_site else request.settings.out

    @contextmanager
    def _ledger(self, request: Request) -> Iterator[Ledger]:
        """The output folder. What has lost its document goes first, or it might be replaced."""
        sources = {"", *(each.name for each in self.project.documents)}
        with Ledger(request.settings.out, request.inputs, self._home(request)).locked() as ledger:
            ledger.sweep(lambda _, stamp: stamp.source not in sources)
            yield ledger

    def _older_than_its_words(self, request: Request) -> Callable[[Stamp], bool]:
        """This spares the run's other documents, which have their own turn."""
        spared = [each for each in self.documents if each != request.document]
        documents = [None, *(each for each in self.project.documents if each not in spared)]
        words = {d.name if d else "": freshness.of_words(self.project, d) for d in documents}
        return lambda stamp: stamp.words not in ("", words.get(stamp.source, stamp.words))

    @contextmanager
    def _each_note_once(self) -> Iterator[list[str]]:
        """Collect notes. Several documents mostly read the same data, and say the same of it."""
        is_first = not self._told
        with recording() as notes, nullcontext() if is_first else redirect_stderr(io.StringIO()):
            yield notes
        if is_first:
            self._told.update(notes)
        self._tell(notes)

    def _tell(self, notes: Sequence[str]) -> None:
        for message in [each for each in notes if each not in self._told]:
            self._told.add(message)
            note(message)
