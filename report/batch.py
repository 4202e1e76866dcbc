"""Make every report that is out of date. `shrinkage report` and `quarto render` both end here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from report.errors import UserError
from report.findings.analysis import check_size
from report.ledger import Ledger
from report.notes import tell_about_input
from report.plan import CSV_SUFFIXES, OVERVIEW, Job, fingerprint, plan_jobs, shared_fingerprint
from report.quarto.program import Quarto, find_quarto
from report.reading import read_input
from report.season import Failure, Input, Season
from report.settings import Settings
from report.terminal import note, progress

if TYPE_CHECKING:
    from report.press import Printed


def make_reports(settings: Settings, project: Path = Path()) -> int:
    """Returns the exit status: 1 if any season failed."""
    read = read_input(settings)
    read = replace(read, seasons=[_checked(season) for season in read.seasons])
    tell_about_input(read, settings.min_trials)
    failures = [season for season in read.seasons if isinstance(season, Failure)]
    if len(failures) < len(read.seasons):
        quarto = find_quarto()
        jobs = plan_jobs(
            read, settings, shared_fingerprint(settings, read, project, quarto.version)
        )
        with Ledger(settings.out).locked() as ledger:
            _Batch(settings, project, read, quarto, ledger, jobs, failures).run()
    for failure in failures:
        note(f"Error: {failure}")
    return int(bool(failures))


def _checked(season: Season | Failure) -> Season | Failure:
    try:
        if isinstance(season, Season):
            check_size(season)
    except UserError as error:
        return Failure(season.name, str(error), public=str(error))
    return season


@dataclass
class _Batch:
    settings: Settings
    project: Path
    read: Input
    quarto: Quarto
    ledger: Ledger
    jobs: list[Job]
    failures: list[Failure]
    advance: Callable[[str], None] = field(default=note)

    def run(self) -> None:
        stale = []
        for job in list(self.jobs):
            try:
                if formats := self._stale_formats(job.stem, job.fingerprint, job.csv_suffixes):
                    stale.append((job, formats))
            except UserError as error:
                self._fail(job.stem, str(error))
        if current := len(self.jobs) - len(stale):
            subject = "1 report is" if current == 1 else f"{current} reports are"
            note(f"{subject} up to date in {self.settings.out}.")
        if stale or self._overview_formats():
            self._render(stale)

    def _stale_formats(self, stem: str, key: str, csv_suffixes: Sequence[str]) -> list[str]:
        self.ledger.check_free(f"{stem}.{suffix}" for suffix in [*self.settings.to, *csv_suffixes])
        has_tables = all(self.ledger.is_current(f"{stem}.{s}", key) for s in csv_suffixes)
        return [
            format
            for format in self.settings.to
            if not (has_tables and self.ledger.is_current(f"{stem}.{format}", key))
        ]

    def _overview_key(self) -> str:
        reports = [(job.stem, job.fingerprint) for job in self.jobs]
        return fingerprint(reports, [(f.name, f.public) for f in self.failures], self.settings.to)

    def _overview_formats(self) -> list[str]:
        if len(self.read.seasons) == 1 or not self.jobs:
            return []
        return self._stale_formats(OVERVIEW, self._overview_key(), ["csv"])

    def _render(self, stale: Sequence[tuple[Job, list[str]]]) -> None:
        # Matplotlib takes longer to import than an up-to-date run takes altogether.
        from report.drafts import Drafter
        from report.press import REPORTS_PER_START, WORKERS, Press

        with (
            TemporaryDirectory(prefix="shrinkage-", ignore_cleanup_errors=True) as folder,
            Press(self.quarto, Path(folder)) as press,
            progress(len(stale) + (len(self.read.seasons) > 1)) as self.advance,
        ):
            words, version = self.read.words, self.quarto.version
            drafter = Drafter(Path(folder), self.project, self.settings, words, version)
            # The first report goes alone, so that no core waits for three to be drafted.
            starts = [0, *range(1, len(stale), REPORTS_PER_START)]
            for start, end in zip(starts, [*starts[1:], len(stale)], strict=True):
                drafts = []
                for job, formats in stale[start:end]:
                    try:
                        drafts.append(drafter.season(job, formats))
                    except UserError as error:
                        self._fail(job.stem, str(error))
                press.submit(drafts, spread=end >= len(stale))
                for printed in press.finished(until_running=WORKERS):
                    self._publish(printed)
            for printed in press.finished(until_running=0):
                self._publish(printed)
            if formats := self._overview_formats():
                overview = drafter.overview(self.jobs, self.failures, self._overview_key(), formats)
                press.submit([overview], spread=True)
                for printed in press.finished(until_running=0):
                    self._publish(printed)

    def _publish(self, printed: "Printed") -> None:
        draft = printed.draft
        if printed.error:
            self._fail(draft.stem, printed.error)
            return
        made = {f"{draft.stem}.{s}": path for s, path in {**printed.files, **draft.tables}.items()}
        unused = [f"{draft.stem}.{s}" for s in CSV_SUFFIXES if s not in draft.tables]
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
        failed = [job for job in self.jobs if job.stem == stem]
        self.failures.append(Failure(failed[0].season.name if failed else None, message))
        self.jobs = [job for job in self.jobs if job.stem != stem]
