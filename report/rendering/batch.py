"""Make reports whose files we name: one for each season, or those that have no document.

A batch is the one way of rendering, repeated. Each report and format gets an exact copy of the
document beside the original, so that any path in it leads where the original's does. Quarto takes
a name that starts with an underscore for no input of the project. So it runs no scripts for such a
file and writes no shared files, and several Quartos can work in the folder at once.
"""

import hashlib
import json
import math
import os
import shutil
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from report.document.site import relinked
from report.document.templates import Templates
from report.errors import UserError, quoted
from report.kinds import KINDS, Report, last_reports
from report.kinds.pages import Pages
from report.quarto.find import Quarto
from report.reading.season import Failure
from report.rendering import in_place, look, metadata, options, process
from report.rendering.manifest import PRIVATE, Provenance
from report.rendering.output_folder import FileInUse, OutputFolder
from report.rendering.plan import RenderPlan, renamed
from report.rendering.request import REPORT_FORMATS, Request
from report.rendering.source import Source, private_folder
from report.rendering.sources import write_source
from report.terminal import note, progress

# Each Quarto takes a few hundred megabytes, and one Python thread cannot feed more.
WORKERS = min(os.cpu_count() or 1, 4)
# Starting Quarto costs as much as two reports. With more to a start, progress would jump.
_MOST_PER_START = 10
_SCRATCH = f"{PRIVATE}/batch"
_COPY = "_shrinkage-copy-"
# For each such file, Quarto leaves one of these folders behind, empty.
_QUARTO_SESSIONS = ".quarto/quarto-session-temp*"
_SUFFIXES = REPORT_FORMATS | {"revealjs": "html", "pptx": "pptx"}
# Each report is one file that we name, so these options can have only these values.
_FIXED_OPTIONS = {
    "output-file": None,
    "output-ext": None,
    "embed-resources": True,
    "keep-typ": False,
    "keep-md": False,
}


@dataclass
class _Copy:
    """A copy of the document, from which Quarto makes one report in one format."""

    path: Path
    format: str
    options: str
    """Quarto's options for it, as JSON."""
    error: str | None = None

    @property
    def suffix(self) -> str:
        return _SUFFIXES[self.format]

    @property
    def output(self) -> Path:
        return self.path.with_suffix(f".{self.suffix}")


@dataclass(frozen=True)
class _Job:
    """One report on its way through Quarto."""

    request: Request
    report: Report
    source: Source
    copies: list[_Copy]


class Batch:
    """Makes the reports of one plan. A report that fails spares the others."""

    def __init__(
        self,
        request: Request,
        plan: RenderPlan,
        folder: OutputFolder,
        quarto: Quarto,
        workspace: Path,
    ) -> None:
        """Get ready to make the plan's reports from the request's document, or from outlines.

        `workspace` is the folder in which Quarto runs: the project's, if there is a project.
        """
        self._request = request
        self._without_document = request.without_document()
        self._plan = plan
        self._folder = folder
        self._quarto = quarto
        self._workspace = workspace
        self._failures = list(plan.failures)
        self._failures_known = len(self._failures)
        self._made: list[Report] = []
        self._placed: set[str] = set()
        self._numbers = count()
        self._pids: list[int] = []
        self._is_stopping = False
        self._warnings: list[str] = []

    def run(self) -> list[Failure]:
        """Make the reports, and return the failures."""
        _check_one_file_each(self._request)
        plan, document = self._plan, self._request.document
        reports = plan.reports
        if document and not plan.request.is_main:
            reports = [renamed(report, f"{document.stem}-{report.stem}") for report in reports]
        with self._working() as pool:
            # The overview links the others. It is made in the hope that none of them will fail.
            last = self._last_reports(reports)
            needed = self._not_current([*reports, *last])
            self._tell_up_to_date()
            with progress(len(needed)) as advance:
                self._make(needed, pool, advance)
                if self._has_lost_a_season:
                    seasons = [report for report in self._made if report.season]
                    self._failures_known = len(self._failures)
                    self._make(self._not_current(self._last_reports(seasons)), pool, advance)
        self._finish(has_overview=bool(last))
        return self._failures

    @property
    def _has_lost_a_season(self) -> bool:
        """Whether a season has failed since the overview was planned."""
        return any(failure.name for failure in self._failures[self._failures_known :])

    def _tell_up_to_date(self) -> None:
        if self._made:
            subject = "1 report is" if len(self._made) == 1 else f"{len(self._made)} reports are"
            note(f"{subject} up to date in {self._folder.path}.")

    def _finish(self, has_overview: bool) -> None:
        for warning in dict.fromkeys(self._warnings):
            note(f"Quarto warns: {warning}")
        if not self._plan.request.is_main:
            return
        if self._placed:
            self._plan.tell_unused_commentary([*self._placed, *["overview"] * has_overview])
        if "html" in self._request.settings.to:
            self._relink()

    def _last_reports(self, made: Sequence[Report]) -> list[Report]:
        if not self._plan.request.is_main:
            return []
        return last_reports(self._plan.league, made, self._failures)

    def _request_for(self, report: Report) -> Request:
        return self._request if KINDS[report.kind].takes_document else self._without_document

    def _outputs(self, report: Report) -> list[str]:
        return [f"{report.stem}.{_SUFFIXES[name]}" for name in self._request_for(report).formats]

    def _provenance(self, report: Report) -> Provenance:
        return self._request_for(report).provenance(
            report.stem,
            self._plan.results_fingerprint(report, self._quarto.version),
            report.season.name if report.season else None,
            self._plan.season_fingerprint(report),
        )

    def _is_current(self, report: Report) -> bool:
        """A report that has anything of the user's in it is always rendered again."""
        if not self._request_for(report).is_all_ours:
            return False
        try:
            return self._folder.is_current(self._outputs(report), self._provenance(report))
        except FileInUse:
            return False

    def _not_current(self, reports: Sequence[Report]) -> list[Report]:
        """The reports that must be rendered. The others count as made."""
        needed = []
        for report in reports:
            if self._is_current(report):
                self._folder.keep(self._provenance(report))
                self._made.append(report)
            else:
                needed.append(report)
        return needed

    def _make(
        self, reports: Sequence[Report], pool: ThreadPoolExecutor, advance: Callable[[str], None]
    ) -> None:
        """Prepare one group of reports after another, while Quarto renders the earlier groups."""
        under_way: deque[tuple[list[_Job], list[Future[None]]]] = deque()

        def publish_oldest() -> None:
            jobs, renders = under_way.popleft()
            for render in renders:
                render.result()
            for job in jobs:
                with self._sparing_the_rest(job.report):
                    self._publish(job, advance)

        for group in _groups(reports, len(self._request.formats)):
            jobs = []
            for report in group:
                with self._sparing_the_rest(report):
                    jobs.append(self._prepare(report))
            renders = [pool.submit(self._render, copies) for copies in _alike(jobs)]
            under_way.append((jobs, renders))
            while len(under_way) > WORKERS or (under_way and _are_done(under_way[0][1])):
                publish_oldest()
        while under_way:
            publish_oldest()

    def _prepare(self, report: Report) -> _Job:
        self._folder.check_free(self._outputs(report))
        request, workspace = self._request_for(report), self._workspace
        # A Word file records its figures' paths, so these must be the same in every run.
        figures = f"{_SCRATCH}/{hashlib.sha256(report.stem.encode()).hexdigest()[:16]}"
        source = write_source(request, self._plan, report, workspace, figures, self._quarto.version)
        # With our process id in it, no name is shared with a Quarto that outlived a killed run.
        name = f"{os.getpid()}-{next(self._numbers)}"
        self._placed.update(*source.parts.values())
        if request.document:
            original = request.folder / request.document.name
            content, suffix = original.read_bytes(), original.suffix
        else:
            content, suffix = (source.outline or "").encode(), ".qmd"
        copies = []
        for format in request.formats:
            path = workspace / f"{_COPY}{name}-{format}{suffix}"
            path.write_bytes(content)
            added = metadata.set_up(
                request, source, [format], workspace, [path.name], source.season
            )
            given = options.outside_the_project(request, format, added[format])
            copies.append(_Copy(path, format, json.dumps(given)))
        return _Job(request, report, source, copies)

    def _render(self, copies: list[_Copy]) -> None:
        """Render copies that have one format and the same options. This runs in a thread."""
        if self._is_stopping:
            return
        first = copies[0]
        options_file = f"{private_folder(first.path.name)}/options.yml"
        (self._workspace / options_file).write_text(first.options, encoding="ascii")
        arguments = [copy.path.name for copy in copies]
        arguments += ["--to", "typst" if first.format == "pdf" else first.format]
        arguments += ["--metadata-file", options_file, *self._request.command.passed_on]
        # Every season's code is the same, so a cached result would be another season's.
        arguments += ["--no-cache", "--no-execute-daemon"]
        # Typst spends a third of its time listing the machine's fonts. Ours are in `font-paths`.
        variables = {"TYPST_IGNORE_SYSTEM_FONTS": "true"} if self._request.is_all_ours else {}
        try:
            self._warnings += process.render(
                self._quarto, self._workspace, arguments, variables, self._on_start
            )
        except UserError as error:
            if len(copies) == 1:
                first.error = str(error)
                return
            # Quarto stops at the first bad document, so find out which are good.
            for copy in copies:
                self._render([copy])

    def _on_start(self, pid: int) -> None:
        self._pids.append(pid)
        if self._is_stopping:
            process.stop(pid)

    def _publish(self, job: _Job, advance: Callable[[str], None]) -> None:
        if job.report.season is None and self._has_lost_a_season:
            return
        for copy in job.copies:
            if copy.error:
                document = job.request.document
                name = Path(document.name).stem if document else job.report.stem
                raise UserError(copy.error.replace(copy.path.stem, name))
            if not copy.output.is_file():
                raise UserError(
                    f"Quarto made no {copy.suffix} file. Does the template set another?"
                )
        files = {f"{job.report.stem}.{copy.suffix}": copy.output for copy in job.copies}
        self._folder.publish(files | job.source.table_files, job.source.provenance(job.request))
        self._made.append(job.report)
        advance("Wrote " + ", ".join(str(self._folder.path / name) for name in files))
        if job.source.font_warning:
            note(job.source.font_warning)

    def _relink(self) -> None:
        """Lead earlier runs' pages to this run's. Only our own list of links in them changes."""
        templates = Templates(self._request.folder, {"settings": self._request.settings})
        pages = Pages(self._plan.league, (failure.name for failure in self._failures))
        for stem, links in pages.links.items():
            bar = templates.fill("site/links.html.j2", {"stem": stem, "links": links})
            self._folder.amend(f"{stem}.html", partial(relinked, bar=bar))

    @contextmanager
    def _sparing_the_rest(self, report: Report) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            season = report.season.name if report.season else None
            self._failures.append(Failure(season, str(error)))

    @contextmanager
    def _working(self) -> Iterator[ThreadPoolExecutor]:
        """Threads to run Quarto in. However the batch ends, it leaves no process and no copy."""
        look.install(self._workspace, look.extension_files(self._request.folder))
        _remove_copies(self._workspace)
        sessions_before = set(self._workspace.glob(_QUARTO_SESSIONS))
        pool = ThreadPoolExecutor(WORKERS)
        try:
            yield pool
        finally:
            self._is_stopping = True
            for pid in self._pids:
                process.stop(pid)
            pool.shutdown(cancel_futures=True)
            _remove_copies(self._workspace)
            for session in set(self._workspace.glob(_QUARTO_SESSIONS)) - sessions_before:
                with suppress(OSError):
                    session.rmdir()


def _remove_copies(workspace: Path) -> None:
    """Remove the copies, with all that Quarto made of them."""
    copies = list(workspace.glob(f"{_COPY}*"))
    private = [workspace / private_folder(path.name) for path in copies]
    in_place.remove_intermediates([*private, *copies])
    shutil.rmtree(workspace / _SCRATCH, ignore_errors=True)


def _check_one_file_each(request: Request) -> None:
    reason = "each of these reports is one file, named after its season"
    if request.document and "/" in request.document.name:
        raise UserError(
            f"{request.document.name} is made for every season. Move it beside _quarto.yml."
        )
    if unknown := [format for format in request.formats if format not in _SUFFIXES]:
        raise UserError(
            f"{quoted(unknown)} cannot be made: {reason}, in one of {quoted(_SUFFIXES)}."
        )
    for format in request.formats:
        given = options.for_format(request.options, format)
        for key, only_value in _FIXED_OPTIONS.items():
            if given.get(key, only_value) != only_value:
                raise UserError(
                    f"`{key}` cannot apply: {reason}. "
                    "Set it in the front matter of the document that needs it."
                )


def _groups(reports: Sequence[Report], formats: int) -> list[Sequence[Report]]:
    """A short group first, so that no core waits for Python, and then shares for all the cores."""
    first, rest = reports[:2], reports[2:]
    size = min(math.ceil(len(rest) * formats / WORKERS), _MOST_PER_START) or 1
    return [first, *(rest[start : start + size] for start in range(0, len(rest), size))]


def _alike(jobs: Sequence[_Job]) -> list[list[_Copy]]:
    """The jobs' copies, in sets that one Quarto can render."""
    sets = defaultdict(list)
    for job in jobs:
        for copy in job.copies:
            sets[copy.format, copy.options].append(copy)
    return list(sets.values())


def _are_done(renders: Sequence[Future[None]]) -> bool:
    return all(render.done() for render in renders)
