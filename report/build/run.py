"""Make every report that is out of date. `shrinkage report` and `quarto render` both end here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from report.build.jobs import fingerprint, shared_fingerprint
from report.build.outputs import Ledger
from report.errors import UserError
from report.fitting import League
from report.kinds import Report, first_reports, last_reports
from report.quarto.find import Quarto, find_quarto
from report.reading import read_input
from report.reading.messages import tell_about_input
from report.season import Failure
from report.settings import Settings
from report.terminal import note, progress

if TYPE_CHECKING:
    from report.build.pool import Printed


def make_reports(settings: Settings, project: Path = Path()) -> int:
    """Returns the exit status: 1 if any season failed."""
    read = read_input(settings)
    tell_about_input(read, settings.min_trials)
    league = League(read, settings)
    planned = first_reports(league)
    failures = [each for each in planned if isinstance(each, Failure)]
    if jobs := [each for each in planned if isinstance(each, Report)]:
        quarto = find_quarto()
        shared = shared_fingerprint(settings, read, project, quarto.version)
        with Ledger(settings.out).locked() as ledger:
            _Batch(settings, project, league, quarto, ledger, jobs, failures, shared).run()
    for failure in failures:
        note(f"Error: {failure}")
    return int(bool(failures))


@dataclass
class _Batch:
    settings: Settings
    project: Path
    league: League
    quarto: Quarto
    ledger: Ledger
    jobs: list[Report]
    failures: list[Failure]
    shared: str
    advance: Callable[[str], None] = field(default=note)

    def run(self) -> None:
        stale = []
        for job in list(self.jobs):
            try:
                if formats := self._stale_formats(job):
                    stale.append((job, formats))
            except UserError as error:
                self._fail(job.stem, str(error))
        if current := len(self.jobs) - len(stale):
            subject = "1 report is" if current == 1 else f"{current} reports are"
            note(f"{subject} up to date in {self.settings.out}.")
        if stale or self._last():
            self._render(stale)

    def _key(self, report: Report) -> str:
        return fingerprint(self.shared, report.depends_on)

    def _stale_formats(self, report: Report) -> list[str]:
        stem, key = report.stem, self._key(report)
        self.ledger.check_free(f"{stem}.{suffix}" for suffix in [*self.settings.to, "csv"])
        tables = [name for name in self.ledger.files_of(stem) if name.endswith(".csv")]
        has_tables = all(self.ledger.is_current(name, key) for name in tables)
        return [
            format
            for format in self.settings.to
            if not (has_tables and self.ledger.is_current(f"{stem}.{format}", key))
        ]

    def _last(self) -> list[tuple[Report, list[str]]]:
        reports = last_reports(self.league, self.jobs, self.failures)
        return [(each, formats) for each in reports if (formats := self._stale_formats(each))]

    def _render(self, stale: Sequence[tuple[Report, list[str]]]) -> None:
        # Matplotlib takes longer to import than an up-to-date run takes altogether.
        from report.build.pool import REPORTS_PER_START, WORKERS, Press
        from report.build.sources import draft
        from report.document.fill import Writer

        with (
            TemporaryDirectory(prefix="shrinkage-", ignore_cleanup_errors=True) as folder,
            Press(self.quarto, Path(folder)) as press,
            progress(len(stale) + (len(self.league.read.seasons) > 1)) as self.advance,
        ):
            writer = Writer(self.project, self.settings, self.league.read.words)
            where = writer, Path(folder), self.quarto.version
            # The first report goes alone, so that no core waits for three to be drafted.
            starts = [0, *range(1, len(stale), REPORTS_PER_START)]
            for start, end in zip(starts, [*starts[1:], len(stale)], strict=True):
                drafts = []
                for job, formats in stale[start:end]:
                    try:
                        drafts.append(draft(job, self._key(job), formats, *where))
                    except UserError as error:
                        self._fail(job.stem, str(error))
                press.submit(drafts, spread=end >= len(stale))
                for printed in press.finished(until_running=WORKERS):
                    self._publish(printed)
            for printed in press.finished(until_running=0):
                self._publish(printed)
            for report, formats in self._last():
                press.submit([draft(report, self._key(report), formats, *where)], spread=True)
                for printed in press.finished(until_running=0):
                    self._publish(printed)

    def _publish(self, printed: "Printed") -> None:
        draft = printed.draft
        if printed.error:
            self._fail(draft.stem, printed.error)
            return
        made = {f"{draft.stem}.{s}": path for s, path in {**printed.files, **draft.tables}.items()}
        unused = [
            n for n in self.ledger.files_of(draft.stem) if n.endswith(".csv") and n not in made
        ]
        boxes = draft.fonts.missing and set(printed.files) != {"html"}
        # A report with boxes in it is never up to date, so installing the font is enough.
        self.ledger.publish(made, "" if boxes else draft.fingerprint, retire=unused)
        paths = (self.settings.out / f"{draft.stem}.{format}" for format in draft.sources)
        self.advance("Wrote " + ", ".join(map(str, paths)))
        if boxes:
            note(
                f"Warning: no font on this machine has {draft.fonts.missing[:12]}, so they print "
                f"as boxes. Install {' and '.join(draft.fonts.to_install)}, and run this again."
            )

    def _fail(self, stem: str, message: str) -> None:
        names = [job.season.name for job in self.jobs if job.stem == stem and job.season]
        self.failures.append(Failure(names[0] if names else None, message))
        self.jobs = [job for job in self.jobs if job.stem != stem]
