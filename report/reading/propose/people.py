"""Propose who is who. Rows are one player's only if nothing about them disagrees."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from report.reading.apply import Rows, is_age
from report.reading.cells import positions, repeated, varies
from report.reading.names import has_slugs, keys, may_be_one_person, one_spelling, words_of
from report.reading.numbers import numbers_the_rows, rough_numbers
from report.reading.questions import Doubt, Fault, column_flags
from report.reading.season import Mask
from report.reading.spec import Reading
from report.reading.vocabulary import is_id, may_identify, plain

_COMPARED, _LOOSELY_COMPARED = 5_000, 20_000


def with_id(reading: Reading) -> Reading:
    """Whether the player column holds ids, or another column does."""
    if "player" not in (labels := dict(reading.labels)):
        return reading
    table, player = reading.table, reading.label("player")
    if is_id(player.name) or has_slugs(table[labels["player"][0]]):
        return replace(reading, by_id=True)
    live = reading.live & ~player.missing
    if "name" in labels and "name" not in reading.settled:
        names = reading.label("name").codes
        if not varies(reading.player_seasons()[live], names[live]).any():
            return replace(reading, by_id=player.share(r"\d+") == 1)  # Numbers with a name each.
        del labels["name"]  # It names something else, such as the event.
    for heading in filter(may_identify, reading.spare):
        pairs = pd.DataFrame({"id": table[heading].codes, "name": one_spelling(player).codes})
        pairs = pairs[live & ~table[heading].missing].drop_duplicates()
        stem, few = plain(heading).removesuffix("id"), len(pairs) <= 1.5 * pairs.name.nunique()
        is_theirs = plain(player.name) in (stem, stem + "name")
        is_theirs |= few and not numbers_the_rows(rough_numbers(table[heading]))
        if pairs.id.is_unique and not pairs.name.is_unique and is_theirs:
            labels |= {"player": (heading,), "name": labels["player"]}
            spare = [each for each in reading.spare if each != heading]
            return replace(reading, labels=labels, by_id=True, spare=spare)
    return replace(reading, labels=labels)


def with_ids_tested(readings: list[Reading]) -> list[Reading]:
    """An id agrees with its names, in one file and across two. A bare "id" may number the rows."""
    files = [each for each in readings if each.by_id and "name" in each.labels]
    if not files or "player" in files[0].settled:
        return readings
    reading, bare = files[0], all(plain(each.labels["player"][0]) == "id" for each in files)
    if not bare and len(files) == 1 and len(reading.identity[0].texts) == len(reading.table):
        return readings
    pairs = pd.concat(map(_ids_and_names, files)).drop_duplicates(["id", "spelling"])
    conflicts = _conflicts(pairs)
    if bare and (conflicts or not _tells_people_apart(files, pairs)):
        return [_by_name(each) if each in files else each for each in readings]
    # Over the years, a few players do take wholly new names.
    if len(conflicts) > 0.02 * len(pairs) * ("season" in reading.labels and len(files) == 1):
        (key, one, other), headings = conflicts[0], [reading.heading(r) for r in ("name", "player")]
        where = f", here or in {readings[-1].table.path}" * (len(files) > 1)
        cause = f"{headings[1]} {key!r} is both {one!r} and {other!r}{where}"
        doubt = Doubt(f"{cause}, so it may not identify players", column_flags("player", *headings))
        return [readings[0].asking(doubt), *readings[1:]]
    return readings


def _by_name(reading: Reading) -> Reading:
    labels = dict(reading.labels)
    labels["player"] = labels.pop("name")
    return replace(reading, labels=labels, by_id=False)


def _ids_and_names(reading: Reading) -> pd.DataFrame:
    (player, has_id), name = reading.identity, reading.label("name")
    pairs = pd.DataFrame({"id": player.codes, "name": name.codes})
    at = pairs[reading.live & has_id & ~name.missing].drop_duplicates().index.to_numpy()
    ids, names = player[at].written(), name[at].written()
    found = pa.table({"id": ids, "name": names, "spelling": keys(names)})
    return pd.DataFrame(found.to_pandas(types_mapper=pd.ArrowDtype))


def _conflicts(pairs: pd.DataFrame) -> list[tuple[str, str, str]]:
    """Ids with two names that must be two people's: unlike names, or those of other ids too."""
    pairs, later = pairs.assign(shared=pairs.spelling.duplicated(keep=False)), pairs.id.duplicated()
    both = pairs[~later].merge(pairs[later].head(_COMPARED), on="id")
    found = zip(both.id, both.name_x, both.name_y, both.shared_x & both.shared_y, strict=True)
    return [
        (key, one, other)
        for key, one, other, swapped in found
        if not may_be_one_person(one, other) or (swapped and {*words_of(one)} != {*words_of(other)})
    ]


def _tells_people_apart(files: Sequence[Reading], pairs: pd.DataFrame) -> bool:
    """Whether a column headed only "id" is the player's, and not the row's or the attempt's."""
    reading, namesakes = files[0], pairs.spelling.duplicated(keep=False)
    if not namesakes.any():
        return plain(reading.labels["name"][0]) != "player"
    if any(numbers_the_rows(rough_numbers(each.label("player"))) for each in files):
        return False
    several_rows_each = reading.outcomes or {"period", "season"} & set(reading.labels) or files[1:]
    return not several_rows_each or bool(namesakes.mean() <= 0.5)


def born_apart(rows: Rows) -> Mask:
    """The rows of those whose birth differs within a season."""
    if "born" not in rows.frame or not rows.has_repeats:
        return np.zeros(len(rows.frame), dtype=bool)
    born = rows.frame.born.groupby(rows.entrant)
    slack = 2 if is_age(rows.reading.heading("born")) else 0
    apart = (born.transform("max") - born.transform("min") > slack).to_numpy()
    # In a log, or as an age that differs for most, it describes the row: a patient, say.
    return apart & ((not slack and not rows.is_log) or _are_few(rows, apart))


def _are_few(rows: Rows, some: Mask) -> bool:
    return 2 * len(np.unique(rows.entrant[some])) < len(np.unique(rows.entrant))


def with_namesakes_by_birth(rows: Rows) -> Reading:
    """Neither a name nor a site's suffix to it is an id: two years of birth are two people."""
    reading, frame = rows.reading, rows.frame
    has_ids = reading.by_id and reading.labels.get("name") != reading.labels["player"]
    if has_ids or is_age(reading.heading("born")) or not (apart := born_apart(rows)).any():
        return reading
    if not _are_few(rows, apart):
        return reading
    born = frame.born[frame.player.isin(frame.player[apart])].dropna()
    return replace(reading, namesakes=born.map("(born {:.0f})".format))


def on_two_teams(rows: Rows) -> Mask:
    """The rows of those whose teams cannot be one person's, even with trades."""
    frame, calendar = rows.frame, rows.reading.calendar
    if "team" not in frame or not (moved := varies(rows.entrant, frame.team.cat.codes)).any():
        return np.zeros(len(frame), dtype=bool)
    spells = frame.assign(entrant=rows.entrant, visit=rows.visit)[moved].dropna(subset="team")
    spells = spells.drop_duplicates(["visit", "team"]).assign(team=lambda each: each.team.cat.codes)
    overlaps = spells[spells.visit.duplicated()].groupby("entrant").visit.nunique()
    if calendar is None:
        return np.isin(rows.entrant, overlaps.index) & ~frame.has_id.to_numpy()
    each = spells.sort_values(["period", "team"]).groupby("entrant")
    teams, overlaps = each.team.nunique(), overlaps.reindex(each.size().index, fill_value=0)
    moves = (each.team.diff().fillna(0) != 0).groupby(spells.entrant).sum()
    # A trade may fall within a month, but a week with two teams is asked about.
    two = (overlaps > (teams - 1) * calendar.are_long) | (overlaps == each.visit.nunique())
    two |= (moves > teams + 1) & ~each.has_id.all()
    return np.isin(rows.entrant, two.index[two & (teams > 1)])


def in_two_groups(rows: Rows) -> Mask:
    if "group" not in rows.frame or not rows.has_repeats:
        return np.zeros(len(rows.frame), dtype=bool)
    return varies(rows.entrant, rows.frame.group.cat.codes.where(rows.frame.group.notna()))


def unexplained_repeats(rows: Rows) -> Mask:
    """The rows that share a name and an occasion, and have no id."""
    if rows.is_log or not rows.revisited.any():
        return np.zeros(len(rows.frame), dtype=bool)
    by_name = ~rows.frame.has_id.groupby(rows.entrant).transform("all").to_numpy()
    return repeated(rows.occasion) & by_name


def with_namesakes_separated(rows: Rows) -> Reading:
    """Namesakes go by their birth, their group or team in every season, or else by their line."""
    reading, frame = rows.reading, rows.frame
    at = rows.at[unexplained_repeats(rows)]
    marks = pd.Series([f"(line {line})" for line in rows.table.frame.index[at]], at, dtype=object)
    for role, differ in (("team", on_two_teams(rows)), ("group", in_two_groups(rows))):
        if differ.any():
            own = frame[role][frame.player.isin(frame.player[differ])].dropna()
            marks = ("(" + own.astype(object) + ")").combine_first(marks)
    if (apart := born_apart(rows)).any():
        born = frame.born[apart].dropna().abs().map(f"({reading.heading('born')} {{:.0f}})".format)
        marks = born.combine_first(marks)
    marks = marks if reading.namesakes is None else reading.namesakes.combine_first(marks)
    return replace(reading, namesakes=marks) if len(marks) else reading


def matched(data: Rows, test: Rows) -> tuple[Rows, Rows]:
    """With one code for one person in both files: by id, or by a name that nobody shares."""
    first, later = (each.frame.drop_duplicates("player") for each in (data, test))
    players = data.players.take(first.player.to_numpy()), test.players.take(later.player.to_numpy())
    position = positions(keys(players[1]), keys(players[0]))
    # Ids that match for some players are trusted for the rest.
    trust_ids, unclear = (position >= 0).any(), np.zeros(len(later), dtype=bool)
    for spell in (keys, _loose_keys):
        waiting = np.flatnonzero(position < 0)
        free = np.flatnonzero(np.bincount(position + 1, minlength=len(first) + 1)[1:] == 0)
        too_many = spell is _loose_keys and max(len(waiting), len(free)) > _LOOSELY_COMPARED
        if too_many or not len(waiting):
            break
        wanted = spell(test.names[later.index.to_numpy()[waiting]].written())
        known = spell(data.names[first.index.to_numpy()[free]].written())
        found = positions(wanted, known)
        waiting, found = waiting[found >= 0], found[found >= 0]
        keyed = later.has_id.to_numpy()[waiting] & first.has_id.to_numpy()[free[found]] & trust_ids
        twins = repeated(positions(known, known))[found] | repeated(found)
        position[waiting[~keyed & ~twins]] = free[found[~keyed & ~twins]]
        unclear[waiting[~keyed & twins]] = True

    code = len(data.players) + np.arange(len(test.players), dtype=np.int32)
    code[later.player[position >= 0]] = first.player.to_numpy()[position[position >= 0]]
    frame, parts = (each.assign(player=code[each.player]) for each in (test.frame, test.parts))
    everyone, questions = pa.concat_arrays([data.players, test.players]), list(test.questions)
    if len(at := test.at[test.frame.player.isin(later.player[unclear])]):
        names, why = test.names, f"and no id in {data.table.path} says which"
        questions.append(
            Fault(
                at,
                lambda row: f"several players are named {names.text(row)!r}, {why}",
                droppable=True,
            )
        )
    test = replace(test, frame=frame, parts=parts, questions=questions)
    return replace(data, players=everyone), replace(test, players=everyone)


def _loose_keys(names: pa.Array) -> pa.Array:
    """So that "Åberg, Ludvig" finds "Ludvig Aberg". Codes such as a1 and A1 stay apart."""
    loose = (
        name if any(map(str.isdigit, name)) else " ".join(sorted(words_of(name))) or name
        for name in names.to_pylist()
    )
    return pa.array(loose, pa.string())
