"""From settings to seasons: open the files, read and check their rows, and divide them up."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from report.digest import sha256
from report.errors import UserError, did_you_mean, quoted
from report.reading.apply import Rows, differenced
from report.reading.checks import checked, describe_all, describe_faults
from report.reading.datasets import DATASETS, Dataset, open_dataset
from report.reading.formats import holds_several, open_table, table_of
from report.reading.formats.header import Finder
from report.reading.formats.wide import lengthened
from report.reading.names import keys
from report.reading.propose import propose
from report.reading.propose.sifting import is_kept
from report.reading.seasons import People, Plan, build_season, end_of
from report.reading.spec import Reading, describe
from report.reading.table import check_limit, codes, matches, written
from report.reading.times import in_time_order
from report.reading.vocabulary import MADE
from report.season import Failure, Input, Omission, Origin, Reason, Season, Variant
from report.settings import Settings
from report.settings.headings import words_for_measure, words_for_statistic, words_in_headings

VARIANT_SHARE, FEWEST_IN_A_VARIANT = 0.8, 4
_NAMED = (Reason.NO_COUNTS, Reason.TOTAL, Reason.IN_TOTAL, Reason.BAD)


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
    dataset, frames = Dataset([], {}), frames or {}
    given = {key: path for key, path in (("data", settings.data), ("test", settings.test)) if path}
    if settings.data:
        finder = Finder(settings.column, settings.table)
        tables = [
            table_of(path, frames[key])
            if key in frames
            else open_table(path, finder, settings.sheet, settings.encoding)
            for key, path in given.items()
        ]
    else:
        dataset = DATASETS[settings.dataset or "simulated"]
        tables, settings = open_dataset(dataset, settings)
    headings = [heading for table in tables for heading in table.headings]
    files = propose([lengthened(table, settings.column.values()) for table in tables], settings)
    files = checked(differenced(files) if settings.running_totals == "yes" else files)
    _check_options(files, settings)
    paths = _distinct_names([table.path for table in tables])
    on_disk = {name: path for name, path in paths.items() if path not in map(given.get, frames)}
    words = settings.words.over(_words_of(files[0].reading) | dict(dataset.words))
    notes = [note for rows in files for note in rows.reading.notes]
    plan = _plan(files, settings, dataset, words, {name: on_disk.get(name) for name in paths})
    if settings.variant:
        files, variant = _variant(files, settings.variant)
        plan = replace(plan, facts={**plan.facts, "variant": variant})
    files = _with_shared_levels(files, dataset)

    times = _times(files[0], settings.season)
    seasons = list(_seasons(files, list(paths), times, plan, settings, notes))
    known = [each for each in seasons if isinstance(each, Season)]
    if not known and len(seasons) > 1 and (faults := describe_all(files)):
        raise UserError(faults)
    shown = [each for each in seasons if not settings.season or each.name in settings.season]
    lost = [
        each
        for each in seasons[: seasons.index(shown[-1])]
        if isinstance(each, Failure) and each not in shown
    ]
    if lost and known and known[0].time is not None and settings.history != "off":
        which = quoted((str(each.name) for each in lost), 5)
        notes.append(
            f"Season {which} could not be read, so is not used as history. {lost[0].message}"
        )
    headings += [heading for rows in files for heading in rows.table.headings]
    return Input(shown, words, notes, known, list(times), on_disk, list(dict.fromkeys(headings)))


def _check_options(files: Sequence[Rows], settings: Settings) -> None:
    """An option about the input takes effect, or it is an error."""
    data, reading = files[0], files[0].reading
    timed = [rows.reading.calendar is not None for rows in files]
    is_apart = bool(reading.test_counts) or (len(files) == 2 and not timed[1])
    no_periods = "it needs a column of periods. Name one, as in --column period=HEADER"
    refusals = {
        "--sheet": settings.sheet
        and not any(holds_several(rows.table.path) for rows in files)
        and "the file has no sheets",
        "--split": settings.split
        and ((is_apart and "the halves are already apart") or (not any(timed) and no_periods)),
        "--through": settings.through and not all(timed) and no_periods,
        "--order": settings.order and not any(timed) and no_periods,
        "--per-game": settings.per_game
        and not reading.adds_up
        and "the rows hold no counts to multiply",
        "--per": settings.per != 1
        and reading.measure != "rate"
        and "it needs the roles events and exposure",
        "--success": settings.success
        and reading.measure != "proportion"
        and "the statistic is no proportion",
        "--min-trials": settings.min_trials > 1
        and reading.measure == "effect"
        and "estimates with standard errors have no trials",
        "--column frequency": "frequency" in reading.labels
        and (not reading.outcomes or reading.measure != "proportion")
        and "a frequency goes with one column of outcomes, and with no other counts",
        "--column draws": "draws" in reading.labels
        and not (reading.adds_up and {"successes", "failures"} & set(reading.counts))
        and "draws go with counts of wins or losses",
        "--keep-player": settings.keep_player
        and not any(is_kept(rows.names, settings.keep_player).any() for rows in files)
        and f"no row is named {settings.keep_player[0]!r}",
    }
    for option, why in refusals.items():
        if why:
            raise UserError(f"{data.table.path}: {option} cannot be used here: {why}.")


def _plan(
    files: Sequence[Rows],
    settings: Settings,
    dataset: Dataset,
    words: Mapping[str, str],
    paths: Mapping[str, Path | None],
) -> Plan:
    reading, alone = files[0].reading, len(files[0].by_season) == 1
    origin = Origin(
        # A whole file's checksum would change every season's report when one season changes.
        files={name: sha256(path) if path and alone else None for name, path in paths.items()},
        simulated=any(
            matches(r.label("simulated"), MADE).any()
            for r in files
            if "simulated" in r.reading.labels
        ),
        credit=dataset.credit,
    )
    counted, size = _headings(reading)
    facts: dict[str, Any] = {
        "origin": origin,
        "statistic": " or ".join(settings.success) or counted,
        "statistic_is_rate": bool({"rate", "value"} & set(reading.counts)),
        "trials_heading": size,
        "measure": reading.measure,
        "per": settings.per,
        "conditions": tuple(reading.conditions),
        "group_heading": reading.heading("group"),
    }
    # Exposure comes in fractions, so the default of 1 can only mean any at all.
    minimum = settings.min_trials if settings.min_trials > 1 else 0
    read_as = describe([rows.reading for rows in files], words)
    return Plan(
        minimum, settings.split, None if settings.through else dataset.split, read_as, words, facts
    )


def _headings(reading: Reading) -> tuple[str | None, str | None]:
    """Of what is counted, and of its size."""
    roles = (
        ("successes", "rate", "events", "total", "value"),
        ("trials", "exposure", "expected", "se"),
    )
    counted, size = (next(filter(None, map(reading.heading, each)), None) for each in roles)
    return counted, size


def _words_of(reading: Reading) -> dict[str, str]:
    name = reading.heading("name") or reading.heading("player") or ""
    player, (counted, size) = "" if "name" in name.lower() else name, _headings(reading)
    if reading.measure != "proportion":
        return words_in_headings(player, None, None) | words_for_measure(
            reading.measure, counted, size
        )
    successes = None if reading.outcomes else reading.heading("successes")
    # With --success the user picks the outcome that counts, and it may be the miss.
    return words_in_headings(player, successes, size) | (
        {} if reading.success else words_for_statistic(counted, size)
    )


def _variant(files: Sequence[Rows], text: str) -> tuple[list[Rows], Variant]:
    """Those whose names, hashed with the text, come first. Nothing else can change who they are."""
    everyone = files[0].frame.player.unique()
    if len(everyone) <= FEWEST_IN_A_VARIANT:
        raise UserError(
            f"{files[0].table.path}: --variant needs more than {FEWEST_IN_A_VARIANT} players."
        )
    salt = unicodedata.normalize("NFC", " ".join(text.casefold().split()))
    names = keys(files[0].players.take(everyone)).to_pylist()
    draws = [hashlib.sha256(f"{salt}\0{name}".encode()).digest() for name in names]
    kept = everyone[np.argsort(draws)[: int(VARIANT_SHARE * len(everyone))]]
    others = np.setdiff1d(everyone, kept)
    subsets = [
        replace(
            rows,
            frame=rows.frame[~rows.frame.player.isin(others)],
            parts=rows.parts[~rows.parts.player.isin(others)],
        )
        for rows in files
    ]
    return subsets, Variant(text, len(kept), len(everyone))


def _with_shared_levels(files: list[Rows], dataset: Dataset) -> list[Rows]:
    """A difficulty has the same levels in both files, and a dataset's groups have its names."""
    data, test = files[0], files[-1]
    if names := dataset.groups.get(data.reading.heading("group") or ""):
        frames = {
            name: each.assign(group=each.group.cat.rename_categories(names))
            for name, each in (("frame", data.frame), ("parts", data.parts))
        }
        files = [replace(data, **frames), *files[1:]]
    if len(files) == 1:
        return files
    features = test.features.set_axis(data.reading.difficulty, axis="columns")
    types = {
        heading: pd.CategoricalDtype(
            data.features[heading].cat.categories.union(column.cat.categories)
        )
        for heading, column in features.select_dtypes("category").items()
    }
    return (
        [
            replace(files[0], features=data.features.astype(types)),
            replace(test, features=features.astype(types)),
        ]
        if len(features.columns)
        else files
    )


def _times(data: Rows, wanted: Sequence[str]) -> dict[str | None, float | None]:
    """Each season's name and time, in time order where the names show one."""
    names = [name for name in data.by_season if name]
    check_limit(data.table.path, "seasons", len(names))
    times = in_time_order(names) if names else {}
    for name in (each for each in wanted if each not in times):
        has = f" It has {quoted(times)}." if names else " It has no season column."
        raise UserError(
            f"{data.table.path} has no season {name!r}.{did_you_mean(name, names)}{has}"
        )
    return {**times} if names else {None: None}


def _seasons(
    files: Sequence[Rows],
    labels: Sequence[str],
    times: Mapping[str | None, float | None],
    plan: Plan,
    settings: Settings,
    notes: list[str],
) -> Iterator[Season | Failure]:
    frames = [rows.by_season for rows in files]
    if any(
        sum(map(len, own.values())) < len(rows.frame)
        for rows, own in zip(files, frames, strict=True)
    ):
        raise UserError(describe_all(files))  # A row with no season could be of any.
    if len(frames[0]) == len(frames[-1]) == 1:
        # One season may be predicted from another, as last year's file predicts this year's.
        frames = [dict(zip(frames[0], own.values(), strict=True)) for own in frames]
    elif unused := [name for name in frames[-1] if name not in times]:
        notes.append(
            f"{labels[-1]}: {sum(len(frames[-1][name]) for name in unused):,} rows of season "
            f"{quoted(map(str, unused), 5)} are not used, because it has no first half."
        )
    times, ends = _through(files[0], times, settings) if settings.through else (times, {})
    dropped = [_dropped(rows, label) for rows, label in zip(files, labels, strict=True)]
    people = People(files[0])
    for name, time in times.items():
        present = [
            (rows, own[name], lost)
            for rows, own, lost in zip(files, frames, dropped, strict=True)
            if name in own
        ]
        omissions, faults, chosen = [], [], []
        try:
            for rows, frame, lost in present:
                code = int(frame.season.iloc[0])
                omissions += [*lost.get(-1, ()), *lost.get(code, ())]
                faults.append(describe_faults(rows, code))
                if len(rows.parts):
                    parts = rows.parts[
                        (rows.parts.season == code) & rows.parts.player.isin(frame.player)
                    ]
                    frame = pd.concat([frame, parts]).sort_index()
                if name in ends:
                    frame = frame[frame.period <= end_of(rows, frame, "through", ends[name])]
                chosen += [(rows, frame)] * (len(frame) > 0)
            if any(faults):
                raise UserError(" ".join(filter(None, faults)))
            yield build_season(chosen, people, plan, omissions, name=name, time=time)
        except UserError as error:
            public = str(error)
            for rows, label in zip(files, labels, strict=True):
                public = public.replace(str(rows.table.path), label)
            yield Failure(name, str(error), public)


def _through(
    data: Rows, times: Mapping[str | None, float | None], settings: Settings
) -> tuple[Mapping[str | None, float | None], dict[str | None, str]]:
    """The seasons up to the one that --through ends, and that one. Unrelated seasons all end."""
    typed, frames = str(settings.through), data.by_season
    shown = [name for name in times if not settings.season or name in settings.season]
    begun = [
        name
        for name in shown
        if frames[name].period.min() <= end_of(data, frames[name], "through", typed)
    ]
    is_timed = None not in times.values()
    # A date with its year picks its season, but a week must lie in the last one shown.
    calendar = data.reading.calendar
    assert calendar
    if (
        not begun
        or (begun[-1] != shown[-1] and calendar.kind != "date")
        or (not is_timed and begun != shown)
    ):
        late = next(name for name in reversed(shown) if name not in begun)
        first = calendar.labels[frames[late].period.min()]
        raise UserError(
            f"{data.table.path}: --through {typed} comes before the first {calendar.heading}, {first}."
        )
    if not is_timed:
        return times, dict.fromkeys(shown, typed)
    kept = list(times)[: list(times).index(begun[-1]) + 1]
    return {name: times[name] for name in kept}, {begun[-1]: typed}


def _dropped(rows: Rows, file: str) -> dict[int, list[Omission]]:
    """The rows that were left out, by the code of their season, or under −1 if they have none."""
    found: dict[int, list[Omission]] = defaultdict(list)
    if rows.table.above:
        found[-1].append(Omission(Reason.ABOVE_HEADER, list(map(str, rows.table.above)), file))
    reading = rows.reading
    for reason in (
        each for each in Reason if each != Reason.UNWANTED and len(reading.left_out.get(each, ()))
    ):
        at = reading.left_out[reason]
        named = reason in _NAMED and "player" in reading.labels
        names = written(rows.names.iloc[at]).to_pylist() if named else [""] * len(at)
        lines = rows.table.frame.index[at]
        items = pd.Series(
            [
                f"{line} ({name})" if name else str(line)
                for line, name in zip(lines, names, strict=True)
            ]
        )
        season = (
            codes(rows.label("season"))[at]
            if "season" in reading.labels
            else np.zeros(len(at), int)
        )
        season = np.where(np.isin(season, rows.frame.season.unique()), season, -1)
        for code, own in items.groupby(season):
            found[int(code)].append(Omission(reason, own.unique().tolist(), file))
    return found


def _distinct_names(paths: Sequence[Path]) -> dict[str, Path]:
    """Under their names, with as much of their folders as tells them apart."""
    parts = [(*path.parent.resolve().parts, path.name) for path in paths]
    for depth in range(1, min(map(len, parts))):
        names = ["/".join(each[-depth:]) for each in parts]
        if len(set(names)) == len(names):
            return dict(zip(names, paths, strict=True))
    return {paths[0].name: paths[0], f"{paths[-1].name} (second)": paths[-1]}
