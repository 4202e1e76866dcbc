"""Make every report that is out of date, from its kind's template. One failure spares the rest."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from report.build.outputs import Ledger, up_to_date
from report.build.request import Request
from report.build.staleness import Stamps, set_aside
from report.errors import UserError
from report.fitting import League
from report.kinds import Report, last_reports
from report.quarto.find import Quarto
from report.season import Failure
from report.terminal import note, progress

if TYPE_CHECKING:
    from report.build.pool import Rendered

# Starting Quarto costs as much as a document. More per start save little, and make progress jump.
_MOST_PER_START = 6


@dataclass
class Batch:
    request: Request
    league: League
    quarto: Quarto
    ledger: Ledger
    stamps: Stamps
    reports: list[Report]
    """Those that have not failed."""
    failures: list[Failure]
    made: set[str] = field(default_factory=set)
    """The reports that are now up to date."""
    has_boxes: bool = False
    _advance: Callable[[str], None] = note

    def run(self) -> None:
        stale = self._out_of_date(self.reports)
        last = self._out_of_date(self._last())
        if self.made:
            note(up_to_date(len(self.made), self.request.settings.out))
        if stale or last:
            self._render(stale, last)
        self.stamps.sweep(self.ledger, self.made, self.failures)

    def _last(self) -> list[Report]:
        return last_reports(self.league, self.reports, self.failures)

    def _out_of_date(self, reports: Sequence[Report]) -> list[Report]:
        stale = []
        for report in list(reports):
            stem, stamp = report.stem, self.stamps.of(report)
            names = [f"{stem}.{suffix}" for suffix in self.request.settings.to]
            try:
                self.ledger.check_free([*names, f"{stem}.csv"])
                names += [name for name in self.ledger.files_of(stem) if name.endswith(".csv")]
                if all(self.ledger.is_current(name, stamp) for name in names):
                    self._settle(stem, stamp)
                else:
                    stale.append(report)
            except UserError as error:
                self._fail(stem, str(error))
        return stale

    def _render(self, first: list[Report], last: list[Report]) -> None:
        # Matplotlib takes longer to import than an up-to-date run takes altogether.
        from report.build.pool import WORKERS, Pool
        from report.build.sources import draft
        from report.build.stage import Stage, scratch_folder
        from report.document.fill import Writer

        writer = Writer(self.league, self.request.folder)
        stage = Stage(self.request, writer.commentary)
        placed: set[str] = set()
        numbers = count()

        def send(reports: Sequence[Report], spread: bool) -> None:
            drafts = []
            for report in reports:
                folder = Path(scratch, f"shrinkage-{next(numbers)}")
                stamp, version = self.stamps.of(report), self.quarto.version
                try:
                    drafts.append(draft(report, stamp, self.request, writer, folder, version))
                    placed.update(drafts[-1].parts)
                except UserError as error:
                    self._fail(report.stem, str(error))
            pool.submit(drafts, spread)

        with (
            scratch_folder(self.request.settings.out) as scratch,
            Pool(self.quarto, stage, Path(scratch)) as pool,
            progress(len(first) + len(last)) as self._advance,
        ):
            # The last reports link to the others. They are made in the hope that none will fail,
            # and held back until that is known.
            failed_before, last_stems = len(self.failures), {report.stem for report in last}
            waiting: list[Rendered] = []
            groups = _groups([*first, *last], WORKERS)
            for group in groups:
                send(group, spread=len(groups) == 1)
                for rendered in pool.finished(0 if group is groups[-1] else WORKERS):
                    is_last = rendered.draft.stem in last_stems
                    (waiting.append if is_last else self._publish)(rendered)
            if any(failure.name for failure in self.failures[failed_before:]):
                self.made -= {report.stem for report in self._last()}
                send(self._out_of_date(self._last()), spread=True)
                waiting = list(pool.finished(0))
            for rendered in waiting:
                self._publish(rendered)
        for warning in dict.fromkeys(pool.warnings):
            note(f"Quarto warns: {warning}")
        if first:
            writer.commentary.tell_unused(placed | ({"overview"} if self._last() else set()), "")

    def _publish(self, rendered: "Rendered") -> None:
        draft = rendered.draft
        files = {f"{draft.stem}.{format}": path for format, path in rendered.files.items()}
        tables = [name for name in self.ledger.files_of(draft.stem) if name.endswith(".csv")]
        boxes = draft.fonts.missing and set(rendered.files) != {"html"}
        # A report with boxes in it is never up to date, so installing the font is enough.
        stamp = draft.stamp + " " if boxes else draft.stamp
        try:
            if rendered.error:
                raise UserError(rendered.error)
            self.ledger.publish({**files, **draft.tables}, stamp, retire=tables)
        except UserError as error:
            self._fail(draft.stem, str(error))
            return
        self._advance("Wrote " + ", ".join(str(self.request.settings.out / n) for n in files))
        self._settle(draft.stem, stamp)
        if boxes:
            self.has_boxes = True
            note(draft.fonts.warning)

    def _settle(self, stem: str, stamp: str) -> None:
        """A format that was not asked for this time may be left over from other data."""
        self.made.add(stem)
        set_aside(self.ledger, stem, stamp)

    def _fail(self, stem: str, message: str) -> None:
        names = [each.season.name for each in self.reports if each.stem == stem and each.season]
        self.failures.append(Failure(names[0] if names else None, message))
        self.reports = [each for each in self.reports if each.stem != stem]


def _groups(reports: Sequence[Report], workers: int) -> list[Sequence[Report]]:
    """A short group first, so that no core waits for drafts, and then even shares of the rest."""
    if len(reports) <= 1 + workers:
        return [reports]
    first, rest = reports[:2], reports[2:]
    starts = workers * math.ceil(len(rest) / (workers * _MOST_PER_START))
    ends = [math.ceil(len(rest) * at / starts) for at in range(starts + 1)]
    return [first, *(rest[start:end] for start, end in pairwise(ends))]
