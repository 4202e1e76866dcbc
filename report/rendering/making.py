"""Read the data for one request, and make its reports or its document's parts."""

import shutil
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from report.document.fill import Writer
from report.document.site import relinked
from report.document.templates import Templates
from report.files import sha256
from report.fitting import League
from report.kinds import KINDS, Contents, Report, first_reports, with_defaults
from report.kinds.pages import OVERVIEW, Pages
from report.reading import read_input
from report.reading.messages import tell_about_input
from report.reading.season import Failure, Season
from report.rendering import in_place, sources
from report.rendering.batch import Batch, tell_unused
from report.rendering.freshness import fingerprint
from report.rendering.in_place import Filled
from report.rendering.ledger import Ledger
from report.rendering.record import Stamp, stem_of
from report.rendering.request import Request
from report.rendering.stage import Stage
from report.terminal import note, recording

_EVERY_SEASON = 0


class Making:
    """What one request comes to, once its data is read."""

    def __init__(self, request: Request, analysis: str, files: str, quarto_version: str) -> None:
        """`analysis` and `files` are the request's fingerprints, taken before anything was read."""
        self.request, self._files, self._quarto_version = request, files, quarto_version
        settings = with_defaults(request.settings)
        read = read_input(settings)
        tell_about_input(read, settings.min_trials)
        self._league = League(read, settings)
        self._analysis = fingerprint(analysis, sorted(read.words.items()))
        shown = [each for each in read.seasons if isinstance(each, Season)]
        self._seasons = {season.name: season for season in [*read.known, *shown]}
        self._data_of = cache(self._digest)
        self._is_main = request.document in (None, request.project.main_document)
        self._plan()

    def _plan(self) -> None:
        planned = first_reports(self._league)
        self.reports = [each for each in planned if isinstance(each, Report)]
        self.failures = [each for each in planned if isinstance(each, Failure)]

    def why_not_used(self) -> str | None:
        """Why the request's document cannot be any of these reports, if it cannot."""
        project, document = self.request.project, self.request.document
        kinds = dict.fromkeys(report.kind for report in self.reports) if document else ()
        reasons = (sources.why_not_used(project, document, kind) for kind in kinds if document)
        return next(filter(None, reasons), None)

    @property
    def is_one_document(self) -> bool:
        """Whether there is one report, whose files take the name of the user's document."""
        if not self.request.document or len(self.reports) != 1 or self.failures:
            return False
        has_others = len(Pages(self._league).stems) > 1
        return not (self._is_main and has_others and KINDS[self.reports[0].kind].is_series)

    def make_batch(
        self, request: Request, ledger: Ledger, stage: Stage, is_older: Callable[[Stamp], bool]
    ) -> Batch:
        """Make every report from the request's document, or else from its kind's outline."""

        def sweep(current: Collection[str]) -> bool:
            return ledger.sweep(
                lambda name, stamp: (
                    stem_of(name) not in current and (is_older(stamp) or self._is_outgrown(stamp))
                )
            )

        def named() -> list[Report]:
            if request.document and not self._is_main:
                return [_alone(r, f"{request.document.stem}-{r.stem}") for r in self.reports]
            return self.reports

        # This comes first, so that no new page links to a report that is about to go.
        if sweep({OVERVIEW, *(report.stem for report in named())}):
            self._plan()
        version = self._quarto_version
        batch = Batch(
            request,
            self._league,
            version,
            ledger,
            stage,
            self._stamp,
            named(),
            self.failures,
            self._is_main,
        )
        batch.run()
        sweep(batch.made)
        if self._is_main and "html" in request.settings.to and not self._league.choice:
            self._relink(ledger, batch.failures)
        return batch

    def _relink(self, ledger: Ledger, failures: Collection[Failure]) -> None:
        """Lead earlier runs' pages to this run's, which needs neither their settings nor Quarto."""
        templates = Templates(self.request.folder, {"settings": self.request.settings})
        for stem, links in Pages(self._league, (each.name for each in failures)).links.items():
            bar = templates.fill("site/links.html.j2", {"stem": stem, "links": links})
            ledger.amend(f"{stem}.html", partial(relinked, bar=bar))

    def fill_document(self, ledger: Ledger) -> tuple[Filled, list[Path], list[str]]:
        """Write the parts of the last report for the user's document, and publish its tables.

        Returns
        -------
        The parts and values, the files that were written, and the notes that will stay true.
        """
        request, document = self.request, self.request.document
        assert document
        report = _alone(self.reports[-1], document.stem)
        address = in_place.private_folder(document.name)
        folder, writer = request.folder / address, Writer(self._league, request.folder)
        shutil.rmtree(folder, ignore_errors=True)
        in_place.thaw(request.folder, document)
        # The tables depend on no prose, so they stay right when only that changes.
        stamp = self._stamp(report)._replace(source=document.name)
        filled, _, tables = sources.write(
            request, report, stamp, writer, folder, f"/{address}", self._quarto_version
        )
        if request.settings.also_files:
            # What the user's own estimator depends on is unknown, so go by what it gave.
            given = filled.values, [sha256(path) for path in tables.values()], filled.font_warning
            stamp = stamp._replace(data="", rest=fingerprint(self._analysis, self._files, given))
            filled = replace(filled, stamp=str(stamp))
        # What is outgrown goes now. This document's own outputs have their turn later.
        ledger.sweep(
            lambda name, its: (
                name not in tables and its.source != document.name and self._is_outgrown(its)
            )
        )
        ledger.publish(report.stem, tables, str(stamp))
        with recording() as notes:
            if self._is_main:
                tell_unused(writer, request, set())
        if filled.font_warning:
            note(filled.font_warning)
        return filled, [*folder.iterdir(), *(request.settings.out / n for n in tables)], notes

    def _stamp(self, report: Report) -> Stamp:
        name = report.season.name if report.season else _EVERY_SEASON
        rest = fingerprint(self._analysis, report.kind, report.depends_on)
        return Stamp(self._files, name, self._data_of(name), rest)

    def _is_outgrown(self, stamp: Stamp) -> bool:
        """A report that is not made again stays only if its numbers are known to be still right."""
        is_known = stamp.season in self._seasons or stamp.season == _EVERY_SEASON
        is_unreadable = any(f.public and f.name == stamp.season for f in self.failures)
        # The same files may have been read another way for another report.
        has_changed = stamp.files != self._files and (is_known or is_unreadable)
        return has_changed and stamp.data != self._data_of(stamp.season)

    def _digest(self, name: str | int | None) -> str:
        if isinstance(name, int):
            return fingerprint([(each, self._data_of(each)) for each in self._seasons])
        season = self._seasons.get(name)
        return fingerprint(season and (season.checksum(), self._league.depends_on(season)))


def _alone(report: Report, stem: str) -> Report:
    """The same report under another name, and so not among the linked pages."""

    def contents() -> Contents:
        linked = report.contents()
        return replace(linked, context={**linked.context, "links": None})

    return replace(report, stem=stem, contents=contents)
