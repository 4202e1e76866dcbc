"""Write one report's sources and CSV files into a scratch folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from report import export, results
from report.context import season_context
from report.document import Writer
from report.findings.analysis import analyse, fit_season
from report.findings.overview import Overview, SeasonSummary
from report.findings.scoring import judge
from report.fonts import Fonts
from report.plan import OVERVIEW, Job
from report.season import Failure
from report.settings import Settings


@dataclass(frozen=True)
class Draft:
    stem: str
    fingerprint: str
    sources: Mapping[str, Path]
    """The folder to render, by format."""
    tables: Mapping[str, Path]
    """Finished CSV files, by suffix."""
    fonts: Fonts


class Drafter:
    def __init__(
        self,
        scratch: Path,
        project: Path,
        settings: Settings,
        words: Mapping[str, str],
        quarto_version: str,
    ) -> None:
        self._scratch, self._settings, self._words = scratch, settings, words
        self._quarto_version = quarto_version
        self._writer = Writer(project, settings, words)
        self._summaries: dict[str, SeasonSummary] = {}

    def season(self, job: Job, formats: Sequence[str]) -> Draft:
        season = job.season
        analysis = analyse(season, job.kind, self._settings.formulas)
        self._summaries[job.stem] = SeasonSummary.of(season, job.stem, analysis.scoring)
        tables = {"csv": results.player_table(season, analysis.fits)}
        if scoring := analysis.scoring:
            tables["losses.csv"] = results.loss_table(scoring)
        if season.omissions:
            minimum = self._settings.min_trials
            tables["left-out.csv"] = results.omission_table(season, self._words, minimum)
        context = season_context(analysis, self._quarto_version)
        return self._draft(job.stem, job.fingerprint, job.kind, context, formats, tables)

    def overview(
        self, jobs: Sequence[Job], failures: Sequence[Failure], key: str, formats: Sequence[str]
    ) -> Draft:
        overview = Overview([self._summary(job) for job in jobs], failures)
        context = {"overview": overview, "origin": jobs[0].season.origin, "season": None}
        rows = [(s.name, m, score) for s in overview.scored for m, score in s.scores.items()]
        tables = {"csv": results.overview_table(rows)}
        return self._draft(OVERVIEW, key, OVERVIEW, context, formats, tables)

    def _summary(self, job: Job) -> SeasonSummary:
        if job.stem in self._summaries:
            return self._summaries[job.stem]
        scoring = None
        if job.season.scored:
            scoring = judge(job.season, fit_season(job.season, job.kind, self._settings.formulas))
        return SeasonSummary.of(job.season, job.stem, scoring)

    def _draft(
        self,
        stem: str,
        fingerprint: str,
        template: str,
        context: Mapping[str, object],
        formats: Sequence[str],
        tables: Mapping[str, pa.Table],
    ) -> Draft:
        folder = self._scratch / "drafts" / stem
        folder.mkdir(parents=True)
        sources = {format: folder / format for format in formats}
        fonts = self._writer.write(template, {**context, "stem": stem}, sources)
        for suffix, table in tables.items():
            export.save_csv(table, folder / suffix)
        return Draft(stem, fingerprint, sources, {s: folder / s for s in tables}, fonts)
