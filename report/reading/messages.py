"""Say what was read, left out or found wrong, in a few lines however many seasons there are."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from estimators.counts import Indices
from report.reading.apply import Rows
from report.reading.questions import Fault, ask, flag
from report.reading.season import Input, Omission, Reason, Season
from report.reading.spec import Counted, Reading
from report.reading.table import Source
from report.terminal import note

_SHOWN = 5
_NAMED = (Reason.NO_COUNTS, Reason.TOTAL, Reason.IN_TOTAL, Reason.BAD)
_COUNTS_IN_WORDS = {
    ("successes", "trials"): "{} out of {}",
    ("successes", "failures"): "{} against {}",
    ("failures", "trials"): "{} as the failures out of {}",
    ("rate", "trials"): "{} as a share of {}",
    ("rate",): "{} alone",
    ("events", "exposure"): "{} per {}",
    ("events", "expected"): "{} over the expected number in {}",
    ("total", "trials"): "{} divided by {}",
    ("value", "trials"): "{}, an average over {}",
    ("value", "se"): "{}, with its standard error in {}",
    ("value", "variance"): "{}, with its variance in {}",
    ("value",): "the average of {}",
}
_LABELS_IN_WORDS = {
    "name": "names",
    "team": "teams",
    "group": "groups",
    "season": "seasons",
    "period": "periods",
}


def describe(readings: Sequence[Reading], words: Mapping[str, str]) -> str:
    """What was read from the data and any second-half file, as clauses of one sentence."""
    data, player = readings[0], words["player"]
    who = f"in {_quoted(data.labels['player'])}" if "player" in data.labels else "(one to a row)"
    said = [f"{_counts(data, data.counts, words)}, for each {player} {who}"]
    others = [
        f"{noun} from {_quoted(data.labels[role])}"
        for role, noun in _LABELS_IN_WORDS.items()
        if role in data.labels and data.labels[role] != data.labels.get("player")
    ]
    said[0] += f", with {_listed(others)}" * bool(others)
    later = [(data, data.test_counts), *((each, each.counts) for each in readings[1:])]
    said += [f"{words['second']} from {_counts(r, counts, words)}" for r, counts in later if counts]
    if allowed := [_quoted((each,)) for each in (*data.covariates, *data.difficulty)]:
        said.append(f"allowing for {_listed(allowed)}")
    if conditions := [each for reading in readings for each in reading.conditions]:
        said.append(f"only rows with {_listed(list(dict.fromkeys(conditions)))}")
    return "; ".join(said)


def _counts(reading: Reading, counts: Counted, words: Mapping[str, str]) -> str:
    shown = [
        _quoted(source) + " (in %)" * (reading.divisors.get(source[0]) == 100)
        for source in counts.values()
    ]
    if tuple(counts) in _COUNTS_IN_WORDS:
        text = _COUNTS_IN_WORDS[tuple(counts)].format(*shown)
    elif reading.pairs:
        text = f"both counts in {shown[0]}"
    else:
        text = f"how often {shown[0]} is {' or '.join(reading.success) or 'a success'}"
    extras = {
        "draws": "with each draw in {} as half a success",
        "sd": "with its standard deviation in {}",
        "games": "times the games in {}",
        "frequency": "with {} as the number of times",
    }
    if counts is reading.counts:
        text += "".join(
            f", {form.format(_quoted(reading.labels[role]))}"
            for role, form in extras.items()
            if role in reading.labels
        )
    if reading.outcomes and "frequency" not in reading.labels:
        text += f", at one {words['attempt']} a row"
    return (
        "the logarithm of " * reading.logs + text + ", as running totals" * reading.running_totals
    )


def _quoted(source: Source) -> str:
    return " + ".join(f"“{heading}”" for heading in source)


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def tell_about_input(read: Input, minimum: int) -> None:
    seasons = [each for each in read.seasons if isinstance(each, Season)]
    for message in read.notes:
        note(message)
    if not seasons:
        return
    note(_what_was_read(seasons, len(read.known)))
    if seasons[0].origin.simulated:
        note("This data is simulated.")
    if variant := seasons[0].variant:
        kept = f"{variant.kept:,} of the {variant.out_of:,} {read.words['players']}"
        note(f"Variant {variant.text!r} keeps {kept}.")
    if rounded := sum(season.rounded for season in seasons):
        note(f"{rounded:,} of the counts had to be rounded to a whole number.")

    if tested := [each for each in seasons if each.scored and not each.apart]:
        scored = sum(s.scored for s in tested)
        players = sum(len(s.current().players) for s in tested)
        if scored < players:
            note(
                f"The back-test scores {scored:,} of {players:,}: those with enough in both halves."
            )
    # A season's own halves concern only its back-test, unless the user set them apart.
    alike: dict[tuple[object, ...], list[tuple[Season, Omission]]] = defaultdict(list)
    for season in seasons:
        for omission in season.current().omissions:
            alike[omission.file, omission.reason].append((season, omission))
    for found in alike.values():
        note(_left_out(found, read, minimum, several=len(seasons) > 1))


def _what_was_read(seasons: Sequence[Season], known: int) -> str:
    first, last = seasons[0], seasons[-1]
    files = " and ".join(last.origin.files)
    if known == 1:
        return f"Read {files}: {last.read_as}"
    shown = f"showing {len(seasons):,}" if len(seasons) < known else f"{first.name} to {last.name}"
    if len(seasons) == known and last.time is None:
        shown = "in no order of time"
    return f"Read {files} ({known:,} seasons, {shown}). Season {last.name}: {last.read_as}"


def _left_out(
    found: Sequence[tuple[Season, Omission]], read: Input, minimum: int, several: bool
) -> str:
    omission = found[0][1]
    why = omission.why(read.words, minimum)
    if omission.file:
        # Rows that belong to no season are in every season's list.
        items = list(dict.fromkeys(item for _, each in found for item in each.items))
        s = "" if len(items) == 1 else "s"
        return f"{omission.file}: {len(items):,} row{s} dropped ({why}): line{s} {_some(items)}"
    count = sum(len(each.items) for _, each in found)
    items = [
        f"{item} ({season.name})" if several else item
        for season, each in found[: _SHOWN + 1]
        for item in each.items[: _SHOWN + 1]
    ]
    who = read.words["player" if count == 1 else "players"]
    over = f" over {len(found):,} seasons" if len(found) > 1 else ""
    return f"{count:,} {who}{over} left out of the {omission.stage} ({why}): {_some(items)}"


def _some(items: Sequence[str]) -> str:
    return ", ".join(items[:_SHOWN]) + (", ..." if len(items) > _SHOWN else "")


def describe_all(files: Sequence[Rows]) -> str:
    said = []
    for rows in files:
        if doubts := dict.fromkeys(map(str, rows.doubts)):
            said.append(f"{rows.table.path}: {' Also, '.join(doubts)}")
    return " ".join(filter(None, [*said, *map(describe_faults, files)]))


def describe_faults(rows: Rows, season: str | None = None) -> str:
    """The faults of the file, or of one season. Empty if there are none."""
    by_way_out: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for fault in sorted(rows.faults, key=lambda each: each.rows[0]):
        at = everywhere = fault.rows[rows.reading.live[fault.rows]]
        if season is not None:
            at = at[np.array(rows.seasons_of(at), object) == season]
        if len(at):
            drop = [flag("bad-rows", "drop")] * bool(
                fault.droppable and not fault.advice and len(rows.droppable)
            )
            way_out = fault.advice, *fault.ways, *drop
            by_way_out[way_out].append(_fault(rows, fault, at, len(everywhere)))
    sentences = (
        ask(". ".join(filter(None, ["; ".join(dict.fromkeys(causes)), advice])), ways)
        + " Correct the file." * (not ways and not advice)
        for (advice, *ways), causes in by_way_out.items()
    )
    return f"{rows.table.path}, {' Also, '.join(sentences)}" if by_way_out else ""


def _fault(rows: Rows, fault: Fault, at: Indices, in_file: int) -> str:
    lines, first = rows.table.frame.index, int(at[0])
    unit = "line" if rows.table.header_line else "row"
    place = f"{unit} {lines[first]}"
    if fault.partner:
        one, other = sorted(lines[[first, fault.partner(first)]])
        place = f"{unit}s {one} and {other}"
    counts = []
    if len(at) > (2 if fault.partner else 1):
        listed = _some(list(map(str, np.unique(lines[at])[: _SHOWN + 1])))
        counts.append(f"{len(at):,} such rows: {unit}s {listed}")
    if in_file > len(at):
        counts.append(f"{in_file:,} such rows in the whole file")
    count = f" ({'; '.join(counts)})" if counts else ""
    return f"{place}: {fault.cause(first)}{count}"


def dropped_rows(rows: Rows, file: str) -> dict[str | None, list[Omission]]:
    """For each season, the rows that were left out: first those that belong to no season."""
    reading, above = rows.reading, list(map(str, rows.table.above))
    # The lines by season and reason, as keys, since seasons side by side share their lines.
    lines: dict[str | None, dict[Reason, dict[str, None]]] = defaultdict(dict)
    lines[""] = {Reason.ABOVE_HEADER: dict.fromkeys(above)} if above else {}
    for reason in (each for each in Reason if each in reading.left_out and each != Reason.UNWANTED):
        at, is_named = reading.left_out[reason], reason in _NAMED and "player" in reading.labels
        names = rows.names[at].written().to_pylist()
        for season, line, name in zip(
            rows.seasons_of(at), rows.table.frame.index[at], names, strict=True
        ):
            own = lines[season if season in rows.timeline else ""].setdefault(reason, {})
            own[f"{line} ({name})" if name and is_named else str(line)] = None
    found = {
        season: [Omission(reason, list(items), file) for reason, items in lines[season].items()]
        for season in ("", *rows.timeline)
    }
    return {season: found[""] + found[season] for season in rows.timeline}
