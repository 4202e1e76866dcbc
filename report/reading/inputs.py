"""From settings to seasons: open the files, read and check their rows, and divide them up."""

import hashlib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from report.errors import UserError, did_you_mean, quoted
from report.files import sha256
from report.reading.cells import matches
from report.reading.checks import check
from report.reading.checks.running_totals import differenced
from report.reading.datasets import DATASETS, Dataset
from report.reading.faults import Problem
from report.reading.formats import holds_several, open_table, table_of
from report.reading.formats.header import Finder
from report.reading.formats.wide import lengthened
from report.reading.messages import describe, describe_failures
from report.reading.names import keys
from report.reading.offers import OfferTester, Outcome, summarise
from report.reading.propose import propose
from report.reading.questions import SOMEONE_CAN_ANSWER, Unsettled
from report.reading.records import build_seasons
from report.reading.refusals import questions_about, worded
from report.reading.roles import STATISTIC_ROLES
from report.reading.rows import Rows
from report.reading.season import Failure, Input, Origin, Season, Variant
from report.reading.snapshot import Plan
from report.reading.spec import Reading
from report.reading.table import Table, check_limit
from report.reading.vocabulary import MADE, is_run_together, meaning
from report.settings import Settings
from report.settings.headings import words_for_measure, words_for_statistic, words_in_headings

VARIANT_SHARE, FEWEST_IN_A_VARIANT = 0.8, 4


def read_input(settings: Settings, frames: Mapping[str, pd.DataFrame] | None = None) -> Input:
    """Read every season that the settings ask for.

    Parameters
    ----------
    settings : Settings
        With no data or dataset, the input is the simulated sample.
    frames : mapping, optional
        DataFrames under "data" and "test", to read in place of those files.

    Returns
    -------
    Input
        A season that cannot be read is in it as a `Failure`.

    Raises
    ------
    UserError
        If a whole file is unreadable or ambiguous. It is an `Unsettled` if options could settle it.
    """
    source = _Source(settings, frames or {})
    read = source.seasons(_checked_rows(source, settings), settings)
    # Arrow would keep the memory that the cells took, and the estimators cannot use it.
    del source
    pa.default_memory_pool().release_unused()
    return read


def _checked_rows(source: "_Source", settings: Settings) -> list[Rows]:
    """Return the files' rows, or raise the open questions. Every offer in either has been tried."""
    try:
        files = source.rows(settings)
    except Unsettled as unsettled:
        tester = OfferTester(source.outcome, settings, unsettled.questions)
        vetted = list(map(tester.vetted, unsettled.questions))
        if len(vetted) == 1:
            vetted += tester.questions_after(vetted[0])
        raise Unsettled(vetted, settings, tester.try_answer) from None
    if not (questions := questions_about(files)):
        return files
    tester = OfferTester(source.outcome, settings, questions)
    for rows in files:
        rows.problems[:] = [_with_offers_tried(rows, each, tester) for each in rows.problems]
    if _stops_every_season(files):
        raise Unsettled(questions_about(files), settings, tester.try_answer)
    if SOMEONE_CAN_ANSWER.get() and (questions := questions_about(files, settings.season)):
        raise Unsettled(questions, settings, tester.try_answer, len(files[0].timeline) > 1)
    return files


def _with_offers_tried(rows: Rows, problem: Problem, tester: OfferTester) -> Problem:
    if not (question := worded(rows, problem)):
        return problem
    vetted = tester.vetted(question)
    return replace(problem, offers=vetted.offers, advice=vetted.advice)


def _stops_every_season(files: Sequence[Rows]) -> bool:
    """Say whether to refuse the input in one message, and not season by season."""
    # A row with no season could be of any.
    if any(rows.questions or (rows.frame.season < 0).any() for rows in files):
        return True
    seasons = files[0].timeline
    return len(seasons) > 1 and all(questions_about(files, [name]) for name in seasons)


class _Source:
    """The input's files, which are opened once however many readings of them are tried."""

    def __init__(self, settings: Settings, frames: Mapping[str, pd.DataFrame]) -> None:
        self._dataset = None if settings.data else DATASETS[settings.dataset or "simulated"]
        self._frames = {} if self._dataset else frames
        self._opened: dict[object, list[Table]] = {}

    def rows(self, settings: Settings) -> list[Rows]:
        """Read and check the data and any second half. What is unclear is among their problems."""
        settings = self._completed(settings)
        counted = [
            heading
            for role, heading in settings.column.items()
            if role.removeprefix("test_") in STATISTIC_ROLES and heading != "none"
        ]
        tables = [lengthened(each, counted) for each in self._tables(settings)]
        files = propose(tables, settings)
        if settings.running_totals == "yes":
            files = differenced(files)
        check(files)
        return _with_seasons_paired(files)

    def outcome(self, settings: Settings) -> Outcome:
        """Read with the settings of an answer that is being tried."""
        try:
            files = self.rows(settings)
        except Unsettled as unsettled:
            return Outcome(unsettled.questions)
        words = self._words(files[0].reading, settings)
        summary = summarise(files[0], words, self._completed(settings).per)
        if questions := questions_about(files):
            return Outcome(questions, summary)
        read = self.seasons(files, settings)
        if not read.known:
            raise UserError(str(read.seasons[-1]))
        if failed := len(read.names) - len(read.known):
            summary += f", but {failed:,} of the seasons cannot be used"
        return Outcome([], summary)

    def seasons(self, files: list[Rows], settings: Settings) -> Input:
        """Add checked rows up to seasons."""
        settings = self._completed(settings)
        _check_seasons(files[0], settings.season)
        names = _distinct_names([rows.table.path for rows in files])
        paths = {
            name: rows.table.path
            for name, key, rows in zip(names, ("data", "test"), files, strict=False)
            if key not in self._frames
        }
        files, variant = _variant(files, settings.variant) if settings.variant else (files, None)
        by_name = dict(zip(names, files, strict=True))
        plan = self._plan(by_name, paths, settings, variant)
        seasons = list(build_seasons(by_name, plan))
        shown = [each for each in seasons if not settings.season or each.name in settings.season]
        notes = _notes_on_files(by_name)
        if settings.history != "off":
            notes += _note_on_lost_history(seasons, shown)
        known = [each for each in seasons if isinstance(each, Season)]
        headings = list(dict.fromkeys(chain(*(rows.table.headings for rows in files))))
        return Input(shown, plan.words, notes, known, list(files[0].timeline), paths, headings)

    def _completed(self, settings: Settings) -> Settings:
        return self._dataset.in_place_of_files(settings) if self._dataset else settings

    def _tables(self, settings: Settings) -> list[Table]:
        choice = settings.sheet, settings.table, settings.encoding
        if choice not in self._opened:
            paths = {"data": settings.data, "test": settings.test}
            tables = [self._open(key, path, settings) for key, path in paths.items() if path]
            if settings.sheet and not any(holds_several(table.path) for table in tables):
                raise UserError(f"{tables[0].path} has no sheets, so leave out --sheet.")
            self._opened[choice] = tables
        return self._opened[choice]

    def _open(self, key: str, path: Path, settings: Settings) -> Table:
        if self._dataset and self._dataset.reshape:
            return table_of(path, self._dataset.reshape(path))
        if key in self._frames:
            return table_of(path, self._frames[key])
        finder = Finder(settings.column, settings.table)
        return open_table(path, finder, settings.sheet, settings.encoding)

    def _words(self, reading: Reading, settings: Settings) -> dict[str, str]:
        """Return what to call things: the user's words, then a dataset's, then the headings'."""
        own = self._dataset.words if self._dataset else {}
        return settings.words.over({**_words_in(reading), **own})

    def _plan(
        self,
        files: Mapping[str, Rows],
        paths: Mapping[str, Path],
        settings: Settings,
        variant: Variant | None,
    ) -> Plan:
        dataset = self._dataset or Dataset([], {})
        readings = [rows.reading for rows in files.values()]
        reading = readings[0]
        words = self._words(readings[0], settings)
        period = reading.heading("period") or ""
        period_word = settings.words.column(period)
        counted, size = _headings_of_statistic(reading)
        fields = {
            "origin": _origin(files, paths, dataset.credit),
            "statistic": " or ".join(settings.success)
            or (f"log {counted}" if reading.logs else counted),
            "statistic_is_rate": bool(reading.heading("rate", "value")),
            "trials_heading": size,
            "measure": reading.measure,
            "per": settings.per,
            "conditions": tuple(reading.conditions),
            "group_heading": reading.heading("group"),
            "variant": variant,
        }
        return Plan(
            # Exposure comes in fractions, so the default of 1 can only mean any at all.
            minimum=settings.min_trials if settings.min_trials > 1 else 0,
            split=settings.split,
            usual_split=None if settings.through else dataset.split,
            since=settings.since,
            shown=settings.season,
            read_as=describe(readings, words),
            words=words,
            period_word=period_word if period_word != period else "",
            covariates=reading.covariates,
            difficulty=reading.difficulty,
            group_names=dataset.groups.get(reading.heading("group") or "", {}),
            fields=fields,
        )


def _origin(files: Mapping[str, Rows], paths: Mapping[str, Path], credit: str | None) -> Origin:
    # A whole file's checksum would change every season's report when one season changes.
    has_one_season = len(next(iter(files.values())).timeline) == 1
    checksums = {name: sha256(path) for name, path in paths.items() if has_one_season}
    simulated, roles = False, {}
    for name, rows in files.items():
        reading = rows.reading
        roles[name] = {role: reading.heading(role) or "" for role in ("player", *reading.counts)}
        if "simulated" in reading.labels:
            simulated |= bool(matches(reading.label("simulated"), MADE).any())
    return Origin({name: checksums.get(name) for name in files}, simulated, credit, roles)


def _headings_of_statistic(reading: Reading) -> tuple[str, str | None]:
    """Return the heading of what is counted or measured, and of any size that goes with it."""
    counted = str(reading.heading("successes", "rate", "events", "total", "value") or "")
    # Neither failures nor a pair of limits are a size.
    _, *sizes = reading.counts
    return counted, reading.heading(*sizes) if len(sizes) == 1 and sizes != ["failures"] else None


def _words_in(reading: Reading) -> dict[str, str]:
    """Return the words that a table's own headings suggest, such as hospital or visits."""
    # Of columns that are joined, such as county+state, the first says what is ranked.
    player, *_ = reading.labels.get("name") or reading.labels.get("player") or ("",)
    player = "" if meaning(player).role in ("first", "last") else player
    counted, size = _headings_of_statistic(reading)
    if reading.measure != "proportion":
        own = words_for_measure(reading.measure, _if_words(counted), _if_words(size))
        return words_in_headings(player, None, None) | own
    successes = None if reading.outcomes else reading.heading("successes")
    # With --success the user picks the outcome that counts, and it may be the miss.
    own = {} if reading.success else words_for_statistic(counted, size)
    return words_in_headings(player, _if_words(successes), _if_words(size)) | own


def _if_words(heading: str | None) -> str | None:
    return None if heading is None or is_run_together(heading) else heading


def _notes_on_files(files: Mapping[str, Rows]) -> list[str]:
    names = list(files)
    both = list(files.values())
    notes = [note for rows in both for note in rows.table.notes]
    if unused := [str(season) for season in both[-1].timeline if season not in both[0].timeline]:
        cause = f"season {quoted(unused, 5)} is not used, because it has no first half"
        notes.append(f"{names[-1]}: {cause}.")
    return notes


def _note_on_lost_history(
    seasons: list[Season | Failure], shown: list[Season | Failure]
) -> list[str]:
    """Name the earlier seasons that failed, since nothing else would mention them."""
    earlier = seasons[: seasons.index(shown[-1])]
    lost = [each for each in earlier if isinstance(each, Failure) and each not in shown]
    if not lost or not any(isinstance(each, Season) and each.time is not None for each in seasons):
        return []
    return [f"Not used as history: {message}" for message in describe_failures(lost)]


def _variant(files: Sequence[Rows], text: str) -> tuple[list[Rows], Variant]:
    """Keep the players whose names, hashed with the text, come first.

    Nothing but the text and the names can change who they are.
    """
    everyone = files[0].frame.player.unique()
    path = files[0].table.path
    if len(everyone) <= FEWEST_IN_A_VARIANT:
        raise UserError(f"{path}: --variant needs more than {FEWEST_IN_A_VARIANT} players.")
    salt = unicodedata.normalize("NFC", " ".join(text.casefold().split()))
    names = keys(files[0].players.take(everyone)).to_pylist()
    draws = [hashlib.sha256(f"{salt}\0{name}".encode()).hexdigest() for name in names]
    kept = int(VARIANT_SHARE * len(everyone))
    others = everyone[np.argsort(draws)[kept:]]
    subsets = [replace(rows, frame=rows.frame[~rows.frame.player.isin(others)]) for rows in files]
    return subsets, Variant(text, kept, len(everyone))


def _check_seasons(data: Rows, wanted: Sequence[str]) -> None:
    """Refuse too many seasons, or a `--season` that the data does not have."""
    names = [name for name in data.timeline if name]
    path = data.table.path
    check_limit(path, "seasons", len(names))
    for name in wanted:
        if name not in names:
            has = f" It has {quoted(names)}." if names else " It has no season column."
            raise UserError(f"{path} has no season {name!r}.{did_you_mean(name, names)}{has}")


def _with_seasons_paired(files: list[Rows]) -> list[Rows]:
    """Let one season be predicted from another, as last year's file predicts this year's."""
    data, test = files[0], files[-1]
    if test is not data and len(data.timeline) == len(test.timeline) == 1:
        return [data, replace(test, seasons=list(data.timeline) * len(test.seasons))]
    return files


def _distinct_names(paths: Sequence[Path]) -> list[str]:
    """Name the files, with as much of their folders as tells them apart."""
    parts = [(*path.parent.resolve().parts, path.name) for path in paths]
    for depth in range(1, min(map(len, parts))):
        names = ["/".join(each[-depth:]) for each in parts]
        if len(set(names)) == len(names):
            return names
    return [paths[0].name, f"{paths[-1].name} (second)"]
