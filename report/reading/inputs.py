"""From settings to seasons: open the files, read and check their rows, and divide them up."""

import hashlib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from report.errors import UserError, did_you_mean, quoted
from report.files import sha256
from report.reading.apply import Rows
from report.reading.checks import check
from report.reading.checks.time import differenced
from report.reading.datasets import DATASETS, Dataset
from report.reading.formats import holds_several, lengthened, open_table, table_of
from report.reading.formats.header import Finder
from report.reading.messages import describe, describe_all
from report.reading.names import keys
from report.reading.propose import propose
from report.reading.records import Plan, build_seasons
from report.reading.season import Failure, Input, Origin, Season, Variant
from report.reading.spec import Reading
from report.reading.table import check_limit
from report.reading.vocabulary import MADE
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
        If a whole file is unreadable or ambiguous. The message names the way out.
    """
    read = _read(settings, frames or {})
    # Arrow would keep the memory that the cells took, and the estimators cannot use it.
    pa.default_memory_pool().release_unused()
    return read


def _read(settings: Settings, frames: Mapping[str, pd.DataFrame]) -> Input:
    dataset = Dataset([], {})
    if not settings.data:
        dataset, frames = DATASETS[settings.dataset or "simulated"], {}
        settings = dataset.in_place_of_files(settings)
    tables, finder = [], Finder(settings.column, settings.table)
    for key, path in (("data", settings.data), ("test", settings.test)):
        if path and (key in frames or dataset.reshape):
            tables.append(table_of(path, dataset.reshape(path) if dataset.reshape else frames[key]))
        elif path:
            tables.append(open_table(path, finder, settings.sheet, settings.encoding))
    if settings.sheet and not any(holds_several(table.path) for table in tables):
        raise UserError(f"{tables[0].path} has no sheets, so leave out --sheet.")
    files = propose([lengthened(each, settings.column.values()) for each in tables], settings)
    files = differenced(files) if settings.running_totals == "yes" else files
    check(files)
    names = _distinct_names([table.path for table in tables])
    sources = zip(names, ("data", "test"), tables, strict=False)
    paths = {name: table.path for name, key, table in sources if key not in frames}
    files, variant = _variant(files, settings.variant) if settings.variant else (files, None)
    by_name = dict(zip(names, _with_seasons_paired(files, settings.season), strict=True))
    plan = _plan(by_name, paths, settings, dataset, variant)

    notes = [note for rows in files for note in rows.table.notes]
    timeline, test = files[0].timeline, by_name[names[-1]]
    if unused := [name for name in test.timeline if name not in timeline]:
        cause = f"season {quoted(map(str, unused), 5)} is not used, because it has no first half"
        notes.append(f"{names[-1]}: {cause}.")
    seasons = list(build_seasons(by_name, plan))
    known = [each for each in seasons if isinstance(each, Season)]
    if not known and len(seasons) > 1 and (faults := describe_all(files)):
        raise UserError(faults)
    shown = [each for each in seasons if not settings.season or each.name in settings.season]
    earlier = seasons[: seasons.index(shown[-1])]
    lost = [each for each in earlier if isinstance(each, Failure) and each not in shown]
    if lost and known and known[0].time is not None and settings.history != "off":
        cause = f"Season {quoted((str(each.name) for each in lost), 5)} could not be read"
        notes.append(f"{cause}, so is not used as history. {lost[0].message}")
    headings = list(dict.fromkeys(heading for rows in files for heading in rows.table.headings))
    return Input(shown, plan.words, notes, known, list(timeline), paths, headings)


def _plan(
    files: Mapping[str, Rows],
    paths: Mapping[str, Path],
    settings: Settings,
    dataset: Dataset,
    variant: Variant | None,
) -> Plan:
    readings = {name: rows.reading for name, rows in files.items()}
    data = next(iter(files.values()))
    reading, alone = data.reading, len(data.timeline) == 1
    marks = [
        rows.reading.label("simulated")
        for rows in files.values()
        if "simulated" in rows.reading.labels
    ]
    origin = Origin(
        # A whole file's checksum would change every season's report when one season changes.
        files={name: sha256(paths[name]) if name in paths and alone else None for name in files},
        simulated=any(cells.matches(MADE).any() for cells in marks),
        credit=dataset.credit,
        roles={
            name: {role: each.heading(role) or "" for role in ("player", *each.counts)}
            for name, each in readings.items()
        },
    )
    counted = reading.heading("successes", "rate", "events", "total", "value")
    size = reading.heading("trials", "exposure", "expected", "se", "variance")
    words = settings.words.over(_words_of(reading, counted, size) | dict(dataset.words))
    renamed = settings.words.column(period := reading.heading("period") or "")
    return Plan(
        # Exposure comes in fractions, so the default of 1 can only mean any at all.
        minimum=settings.min_trials if settings.min_trials > 1 else 0,
        split=settings.split,
        usual_split=None if settings.through else dataset.split,
        read_as=describe(list(readings.values()), words),
        words=words,
        period_word=(renamed if renamed != period else ""),
        covariates=reading.covariates,
        difficulty=reading.difficulty,
        group_names=dataset.groups.get(reading.heading("group") or "", {}),
        facts={
            "origin": origin,
            "statistic": " or ".join(settings.success)
            or (f"log {counted}" if reading.logs else counted),
            "statistic_is_rate": bool(reading.heading("rate", "value")),
            "trials_heading": size,
            "measure": reading.measure,
            "per": settings.per,
            "conditions": tuple(reading.conditions),
            "group_heading": reading.heading("group"),
            "variant": variant,
        },
    )


def _words_of(reading: Reading, counted: str | None, size: str | None) -> dict[str, str]:
    name = reading.heading("name", "player") or ""
    player = "" if "name" in name.lower() else name
    if reading.measure != "proportion":
        own = words_for_measure(reading.measure, counted, size)
        return words_in_headings(player, None, None) | own
    successes = None if reading.outcomes else reading.heading("successes")
    # With --success the user picks the outcome that counts, and it may be the miss.
    own = {} if reading.success else words_for_statistic(counted, size)
    return words_in_headings(player, successes, size) | own


def _variant(files: Sequence[Rows], text: str) -> tuple[list[Rows], Variant]:
    """Those whose names, hashed with the text, come first. Nothing else can change who they are."""
    everyone, path = files[0].frame.player.unique(), files[0].table.path
    if len(everyone) <= FEWEST_IN_A_VARIANT:
        raise UserError(f"{path}: --variant needs more than {FEWEST_IN_A_VARIANT} players.")
    salt = unicodedata.normalize("NFC", " ".join(text.casefold().split()))
    names = keys(files[0].players.take(everyone)).to_pylist()
    draws = [hashlib.sha256(f"{salt}\0{name}".encode()).hexdigest() for name in names]
    kept = int(VARIANT_SHARE * len(everyone))
    others = everyone[np.argsort(draws)[kept:]]
    subsets = [replace(rows, frame=rows.frame[~rows.frame.player.isin(others)]) for rows in files]
    return subsets, Variant(text, kept, len(everyone))


def _with_seasons_paired(files: list[Rows], wanted: Sequence[str]) -> list[Rows]:
    """Check that every row, and each season that is wanted, has its place."""
    data, test = files[0], files[-1]
    names, path = [name for name in data.timeline if name], data.table.path
    check_limit(path, "seasons", len(names))
    for name in (each for each in wanted if each not in names):
        has = f" It has {quoted(names)}." if names else " It has no season column."
        raise UserError(f"{path} has no season {name!r}.{did_you_mean(name, names)}{has}")
    if any((rows.frame.season < 0).any() for rows in files):
        raise UserError(describe_all(files))  # A row with no season could be of any.
    if test is not data and len(data.timeline) == len(test.timeline) == 1:
        # One season may be predicted from another, as last year's file predicts this year's.
        return [data, replace(test, seasons=list(data.timeline) * len(test.seasons))]
    return files


def _distinct_names(paths: Sequence[Path]) -> list[str]:
    """With as much of their folders as tells them apart."""
    parts = [(*path.parent.resolve().parts, path.name) for path in paths]
    for depth in range(1, min(map(len, parts))):
        names = ["/".join(each[-depth:]) for each in parts]
        if len(set(names)) == len(names):
            return names
    return [paths[0].name, f"{paths[-1].name} (second)"]
