"""From settings to seasons: open the files, type and check their rows, and divide them up."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from estimators.counts import Indices
from report.digest import sha256
from report.errors import UserError, did_you_mean, quoted
from report.reading.checks import check
from report.reading.checks.faults import describe_all, describe_faults
from report.reading.checks.options import check_options, check_options_took_effect
from report.reading.checks.second_half import season_rows
from report.reading.columns.counts import MADE
from report.reading.columns.roles import assign_roles
from report.reading.columns.seasons import in_time_order
from report.reading.columns.wide import lengthened
from report.reading.datasets import DATASETS, Dataset, open_dataset
from report.reading.formats import open_table
from report.reading.groups import members
from report.reading.halves import build_season
from report.reading.players import People
from report.reading.rows import Rows, read_rows
from report.reading.summary import dropped_rows
from report.season import Failure, Input, Origin, Reason, Season
from report.settings import Settings
from report.settings.headings import words_for_statistic, words_in_headings


def read_input(settings: Settings) -> Input:
    """Every season that the settings ask for. With no input, that is the simulated one."""
    dataset = Dataset([], {})
    if settings.data:
        tables = [open_table(path, settings) for path in (settings.data, settings.test) if path]
    else:
        dataset = DATASETS[settings.dataset or "simulated"]
        tables, settings = open_dataset(dataset, settings)
    tables = [lengthened(table, settings) for table in tables]
    check_options(tables, settings)

    files: list[Rows] = []
    for table in tables:
        first = files[0] if files else None
        roles = assign_roles(table, settings, len(tables) == 1, first.roles if first else None)
        files.append(read_rows(table, roles, settings, first))
    check(files)
    check_options_took_effect(files, settings)

    notes = [note for rows in files for note in (rows.table.note, *rows.roles.notes) if note]
    paths = _distinct_names([table.path for table in tables])
    words = settings.words.over(_words_of(files[0]) | dict(dataset.words))
    seasons = list(_seasons(files, list(paths), dataset, words, notes))
    known = [each for each in seasons if isinstance(each, Season)]
    if not known and len(seasons) > 1 and (faults := describe_all(files)):
        raise UserError(faults)
    shown = _shown(seasons, settings, tables[0].path)
    if known and known[0].time is not None and settings.history != "off":
        notes += _lost_history(seasons[: seasons.index(shown[-1])], shown)
    return Input(shown, words, notes, known, [each.name for each in seasons], paths)


def _shown(
    seasons: list[Season | Failure], settings: Settings, path: Path
) -> list[Season | Failure]:
    names = [each.name for each in seasons if each.name]
    for wanted in settings.season:
        if wanted not in names:
            has = f" It has {quoted(names)}." if names else " It has no season column."
            raise UserError(f"{path} has no season {wanted!r}.{did_you_mean(wanted, names)}{has}")
    return [each for each in seasons if not settings.season or each.name in settings.season]


def _lost_history(earlier: list[Season | Failure], shown: list[Season | Failure]) -> list[str]:
    lost = [each for each in earlier if isinstance(each, Failure) and each not in shown]
    if not lost:
        return []
    which = quoted((str(each.name) for each in lost), 5)
    return [f"Season {which} could not be read, so is not used as history. {lost[0].message}"]


def _seasons(
    files: Sequence[Rows],
    labels: list[str],
    dataset: Dataset,
    words: Mapping[str, str],
    notes: list[str],
) -> Iterator[Season | Failure]:
    """In time order, where their names show one."""
    data, groups = files[0], [season_rows(rows) for rows in files]
    for rows, own in zip(files, groups, strict=True):
        if sum(map(len, own.values())) < rows.live.sum():
            raise UserError(describe_all(files))  # A row with no season could be of any.
    if len(groups) == 2:
        groups[1] = _paired(groups[0], groups[1], files[1], notes)
    dropped = [dropped_rows(rows, label) for rows, label in zip(files, labels, strict=True)]
    in_totals = [_by_season(rows, rows.dropped.get(Reason.IN_TOTAL)) for rows in files]
    facts, people = _facts(files, labels, dataset, len(groups[0])), People(data)
    times = in_time_order([n for n in groups[0] if n]) if "season" in data.labels else {None: None}
    for name, time in times.items():
        present, omissions, faults = [], [], []
        for rows, own, lost, parts in zip(files, groups, dropped, in_totals, strict=True):
            if name in own:
                code = int(rows.season[own[name][0]])
                present.append(
                    (rows, np.union1d(own[name], parts[code]) if code in parts else own[name])
                )
                omissions += [*lost.get(None, ()), *lost.get(code, ())]
                faults.append(describe_faults(rows, code))
        try:
            if any(faults):
                raise UserError(" ".join(filter(None, faults)))
            own_facts = facts | {"name": name, "time": time}
            yield build_season(present, people, omissions, own_facts, words, dataset.split)
        except UserError as error:
            public = str(error)
            for rows, label in zip(files, labels, strict=True):
                public = public.replace(str(rows.table.path), label)
            yield Failure(name, str(error), public)


def _by_season(rows: Rows, at: Indices | None) -> dict[int, Indices]:
    if at is None:
        return {}
    return {int(rows.season[at[each[0]]]): at[each] for each in members(rows.season[at])}


def _paired(
    first: dict[str | None, Indices], later: dict[str | None, Indices], test: Rows, notes: list[str]
) -> dict[str | None, Indices]:
    if len(first) == len(later) == 1:
        # One season may be predicted from another, as last year's file predicts this year's.
        return dict(zip(first, later.values(), strict=True))
    if unused := [name for name in later if name not in first]:
        notes.append(
            f"{test.table.path.name}: {sum(len(later[name]) for name in unused):,} rows of season "
            f"{quoted(map(str, unused), 5)} are not used, because it has no first half."
        )
    return later


def _facts(
    files: Sequence[Rows], labels: list[str], dataset: Dataset, seasons: int
) -> dict[str, Any]:
    """The fields that every season of the input shares."""
    marks = [rows.labels["simulated"] for rows in files if "simulated" in rows.labels]
    headings = files[0].roles.headings
    origin = Origin(
        # A whole file's checksum would change every season's report when one season changes.
        files={
            label: sha256(rows.table.path) if seasons == 1 else None
            for rows, label in zip(files, labels, strict=True)
        },
        simulated=any(column.matches(MADE).any() for column in marks),
        credit=dataset.credit,
    )
    return {
        "origin": origin,
        "statistic": " or ".join(files[0].settings.success)
        or headings.get("successes", headings.get("rate")),
        "statistic_is_rate": "rate" in headings,
        "trials_heading": headings.get("trials"),
    }


def _words_of(data: Rows) -> dict[str, str]:
    headings = data.roles.headings
    is_noun = "player" in data.roles.labels and "name" not in data.name.header.lower()
    player = data.name.header if is_noun else ""
    counted = None if data.counts.outcomes else headings.get("successes")
    trials, statistic = headings.get("trials"), headings.get("successes", headings.get("rate"))
    # With --success the user picks the outcome that counts, and it may be the miss.
    known = {} if data.settings.success else words_for_statistic(statistic, trials)
    return words_in_headings(player, counted, trials) | known


def _distinct_names(paths: Sequence[Path]) -> dict[str, Path]:
    """Under their names, with as much of their folders as tells them apart."""
    parts = [(*path.parent.resolve().parts, path.name) for path in paths]
    for depth in range(1, min(map(len, parts))):
        names = ["/".join(each[-depth:]) for each in parts]
        if len(set(names)) == len(names):
            return dict(zip(names, paths, strict=True))
    return {paths[0].name: paths[0], f"{paths[-1].name} (second)": paths[-1]}
