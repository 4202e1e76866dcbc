"""Say what was read and what was left out, in a few lines however many seasons there are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from report.reading.cells import row_texts
from report.reading.questions import as_message
from report.reading.roles import BESIDE_THE_COUNTS, FORMS, LABEL_ROLES
from report.reading.rows import Rows
from report.reading.season import Failure, Input, Omission, Reason, Season
from report.reading.spec import Counted, Reading
from report.reading.table import Source, Subtracted
from report.terminal import note

_SHOWN, _SEASONS_NAMED = 5, 12
_NAMED = (Reason.NO_COUNTS, Reason.TOTAL, Reason.IN_TOTAL, Reason.BAD)
_NOTATIONS = {3: " (in thirds)", 6: " (in overs of six balls)"}


def describe(readings: Sequence[Reading], words: Mapping[str, str]) -> str:
    """Say what was read from the data and any second-half file, as clauses of one sentence."""
    data = readings[0]
    said = [f"{_counts(data, data.counts, words)}, {_labels(data, words)}"]
    second_halves = [(data, data.test_counts), *((each, each.counts) for each in readings[1:])]
    for reading, counts in second_halves:
        if counts:
            said.append(f"{words['second']} from {_counts(reading, counts, words)}")
    if features := [f"“{heading}”" for heading in (*data.covariates, *data.difficulty)]:
        said.append(f"allowing for {_listed(features)}")
    if conditions := list(dict.fromkeys(chain(*(each.conditions for each in readings)))):
        said.append(f"only rows with {_listed(conditions)}")
    return "; ".join(said)


def _labels(reading: Reading, words: Mapping[str, str]) -> str:
    """Say which column holds the players, and which the names, teams, seasons and so on."""
    labels = reading.labels
    where = f"in {_quoted(labels['player'])}" if "player" in labels else "(one to a row)"
    others = [
        label.wording.format(_quoted(labels[role]))
        for role, label in LABEL_ROLES.items()
        if label.wording and role in labels and labels[role] != labels.get("player")
    ]
    return f"for each {words['player']} {where}" + (f", with {_listed(others)}" if others else "")


def _counts(reading: Reading, counts: Counted, words: Mapping[str, str]) -> str:
    """Say how one half's columns give the statistic."""
    said = [_statistic(reading, counts)]
    if "lower" in counts:
        said.append(f"taken as {reading.confidence:g}% limits")
    for role, beside in BESIDE_THE_COUNTS.items():
        if role in reading.labels and counts is reading.counts:
            said.append(beside.holds.format(_quoted(reading.labels[role])))
    if reading.outcomes and "frequency" not in reading.labels:
        said.append(f"at one {words['attempt']} a row")
    if reading.running_totals:
        said.append("as running totals")
    return ("the logarithm of " if reading.logs else "") + ", ".join(said)


def _statistic(reading: Reading, counts: Counted) -> str:
    shown = [_quoted(source) + _notation(reading, source[0]) for source in counts.values()]
    if list(counts) == ["rate"]:
        return f"{shown[0]} alone"
    if list(counts) == ["successes"] and reading.pairs:
        return f"both counts in {shown[0]}"
    text = FORMS[tuple(counts)].wording.format(*shown)
    if list(counts) == ["successes"]:
        return f"{text} {' or '.join(reading.success) or 'a success'}"
    return text


def _notation(reading: Reading, heading: str) -> str:
    if reading.divisors.get(heading) == 100:
        return " (in %)"
    return _NOTATIONS.get(reading.parts_of_one.get(heading, 0), "")


def _quoted(source: Source) -> str:
    terms = (f" {'−' if isinstance(each, Subtracted) else '+'} “{each}”" for each in source)
    return "".join(terms).removeprefix(" + ")


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def first_few(items: Sequence[str]) -> str:
    """List the first few items, with dots if there are more."""
    return ", ".join(items[:_SHOWN]) + (", ..." if len(items) > _SHOWN else "")


def tell_about_input(read: Input, minimum: int) -> None:
    """Print what was read and who was left out. `minimum` is `--min-trials`."""
    seasons = [each for each in read.seasons if isinstance(each, Season)]
    for message in read.notes:
        note(message)
    if seasons:
        note(_what_was_read(seasons, len(read.known)))
        for message in (*_remarks(seasons, read.words), *_omissions(seasons, read.words, minimum)):
            note(message)


def describe_failures(failures: Iterable[Failure]) -> list[str]:
    """Say why seasons failed, giving each cause once however many seasons it stops.

    Parameters
    ----------
    failures : iterable of Failure

    Returns
    -------
    list of str
        One message for all the seasons with faulty rows, and one for each other cause.
    """
    by_cause: dict[str | None, list[Failure]] = defaultdict(list)
    for failure in failures:
        by_cause[None if failure.faults else failure.message].append(failure)
    messages: list[str] = []
    for cause, alike in by_cause.items():
        names = list(dict.fromkeys(each.name for each in alike if each.name))
        if len(names) < 2:
            messages += dict.fromkeys(map(str, alike))
            continue
        if len(names) > _SEASONS_NAMED:
            names[_SEASONS_NAMED - 1 :] = [f"{len(names) - _SEASONS_NAMED + 1:,} more"]
        faults = chain.from_iterable(each.faults for each in alike)
        messages.append(f"Seasons {_listed(names)}: {cause or as_message(faults)}")
    return messages


def describe_failures_publicly(failures: Iterable[Failure], paths: Mapping[str, Path]) -> list[str]:
    """Like `describe_failures`, for a report that others will read. `paths` is `Input.paths`."""
    public = [replace(each, message=each.public or "no report could be made.") for each in failures]
    return [without_paths(message, paths) for message in describe_failures(public)]


def without_paths(message: str, paths: Mapping[str, Path]) -> str:
    """Put a message on one line, and name the files without their folders, for a report to show."""
    for file, path in paths.items():
        message = message.replace(str(path), file)
    return " ".join(message.split())


def _what_was_read(seasons: Sequence[Season], known: int) -> str:
    first, last = seasons[0], seasons[-1]
    files = " and ".join(last.origin.files)
    if known == 1:
        return f"Read {files}: {last.read_as}"
    if len(seasons) < known:
        shown = f"showing {len(seasons):,}"
    else:
        shown = "in no order of time" if last.time is None else f"{first.name} to {last.name}"
    return f"Read {files} ({known:,} seasons, {shown}). Season {last.name}: {last.read_as}"


def _remarks(seasons: Sequence[Season], words: Mapping[str, str]) -> Iterator[str]:
    if seasons[0].origin.simulated:
        yield "This data is simulated."
    if variant := seasons[0].variant:
        kept = f"{variant.kept:,} of the {variant.out_of:,} {words['players']}"
        yield f"Variant {variant.text!r} keeps {kept}."
    if rounded := sum(season.rounded for season in seasons):
        yield f"{rounded:,} of the counts had to be rounded to a whole number."
    tested = [each for each in seasons if each.scored and not each.apart]
    scored = sum(each.scored for each in tested)
    players = sum(len(each.current().players) for each in tested)
    if scored < players:
        yield f"The check scores {scored:,} of {players:,}: those with enough in both halves."


def _omissions(seasons: Sequence[Season], words: Mapping[str, str], minimum: int) -> Iterator[str]:
    """Give one line for each reason, over all seasons."""
    alike: dict[tuple[object, ...], list[tuple[Season, Omission]]] = defaultdict(list)
    for season in seasons:
        # A season's own halves concern only its back-test, unless the user set them apart.
        for omission in season.current().omissions:
            alike[omission.file, omission.reason].append((season, omission))
    for found in alike.values():
        why = found[0][1].why(words, minimum)
        if found[0][1].file:
            yield _dropped_lines([omission for _, omission in found], why)
        else:
            yield _players_left_out(found, words, why, name_seasons=len(seasons) > 1)


def _dropped_lines(omissions: Sequence[Omission], why: str) -> str:
    # Rows that belong to no season are in every season's list.
    lines = list(dict.fromkeys(line for each in omissions for line in each.items))
    s = "" if len(lines) == 1 else "s"
    return f"{omissions[0].file}: {len(lines):,} row{s} dropped ({why}): line{s} {first_few(lines)}"


def _players_left_out(
    found: Sequence[tuple[Season, Omission]], words: Mapping[str, str], why: str, name_seasons: bool
) -> str:
    count = sum(len(omission.items) for _, omission in found)
    names = [
        f"{name} ({season.name})" if name_seasons else name
        for season, omission in found[: _SHOWN + 1]
        for name in omission.items[: _SHOWN + 1]
    ]
    who = words["player" if count == 1 else "players"]
    over = f" over {len(found):,} seasons" if len(found) > 1 else ""
    return f"{count:,} {who}{over} left out of the {found[0][1].stage} ({why}): {first_few(names)}"


def dropped_rows(rows: Rows, file: str) -> dict[str | None, list[Omission]]:
    """List each season's dropped rows, starting with those that belong to no season."""
    # The lines by season and reason. They are keys, since seasons side by side share their lines.
    lines: dict[str | None, dict[Reason, dict[str, None]]] = defaultdict(dict)
    if rows.table.above:
        lines[""][Reason.ABOVE_HEADER] = dict.fromkeys(map(str, rows.table.above))
    for reason in Reason:
        if reason in rows.reading.left_out and reason != Reason.UNWANTED:
            for season, line in _lines_left_out(rows, reason):
                lines[season if season in rows.timeline else ""].setdefault(reason, {})[line] = None
    found = {
        season: [Omission(reason, list(items), file) for reason, items in lines[season].items()]
        for season in ("", *rows.timeline)
    }
    return {season: found[""] + found[season] for season in rows.timeline}


def _lines_left_out(rows: Rows, reason: Reason) -> Iterator[tuple[str | None, str]]:
    """Yield each row's season and line number, with its player's name where that helps."""
    at = rows.reading.left_out[reason]
    is_named = reason in _NAMED and "player" in rows.reading.labels
    names = row_texts(rows.names.iloc[at]).to_pylist()
    lines = rows.table.frame.index[at]
    for season, line, name in zip(rows.seasons_of(at), lines, names, strict=True):
        yield season, f"{line} ({name})" if name and is_named else str(line)
