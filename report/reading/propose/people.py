"""Propose who is who. Rows are one player's only if nothing about them disagrees."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from estimators.counts import Indices
from report.reading.apply import Rows, has_slugs, identify, is_age, label
from report.reading.names import keys, may_be_one_person, name_words, one_spelling
from report.reading.numbers import numbers_the_rows, rough_numbers
from report.reading.questions import Doubt, bad_rows, column_flags
from report.reading.spec import Reading
from report.reading.table import (
    Table,
    codes,
    encoded,
    missing,
    numbered,
    repeated,
    share,
    texts,
    varies,
    written,
)
from report.reading.vocabulary import NOT_PEOPLE, is_id, meaning, plain
from report.season import Mask

_COMPARED, _LOOSELY_COMPARED = 5_000, 20_000


def with_id(table: Table, reading: Reading) -> Reading:
    """Whether the player column holds ids, or another column does."""
    if "player" not in (labels := dict(reading.labels)):
        return reading
    player = label(table, reading, "player")
    if is_id(str(player.name)) or has_slugs(table[labels["player"][0]]):
        return replace(reading, by_id=True)
    live = reading.live(len(table)) & ~missing(player)
    if "name" in labels and "name" not in reading.settled:
        season = [codes(label(table, reading, "season"))] if "season" in labels else []
        if not varies(
            numbered(codes(player), *season)[live], codes(label(table, reading, "name"))[live]
        ).any():
            return replace(reading, by_id=share(player, r"\d+") == 1)  # Numbers with a name each.
        del labels["name"]  # It names something else, such as the event.
    for heading in reading.spare:
        stem = plain(heading).removesuffix("id")
        if (
            is_id(heading)
            and not meaning(heading).role
            and not NOT_PEOPLE.fullmatch(plain(heading))
        ):
            pairs = pd.DataFrame({"id": codes(table[heading]), "name": codes(one_spelling(player))})
            pairs = pairs[live & ~missing(table[heading])].drop_duplicates()
            is_theirs = plain(str(player.name)) in (stem, stem + "name")
            has_few = len(pairs) <= 1.5 * pairs.name.nunique() and not numbers_the_rows(
                rough_numbers(table[heading])
            )
            if pairs.id.is_unique and not pairs.name.is_unique and (is_theirs or has_few):
                labels |= {"player": (heading,), "name": labels["player"]}
                spare = [each for each in reading.spare if each != heading]
                return replace(reading, labels=labels, by_id=True, spare=spare)
    return replace(reading, labels=labels)


def with_ids_tested(tables: Sequence[Table], readings: list[Reading]) -> list[Reading]:
    """An id agrees with its names, in one file and across two. A bare "id" may number the rows."""
    files = [
        (t, r) for t, r in zip(tables, readings, strict=True) if r.by_id and "name" in r.labels
    ]
    if not files or "player" in files[0][1].settled:
        return readings
    (table, reading), bare = files[0], all(plain(r.labels["player"][0]) == "id" for _, r in files)
    if not bare and len(files) == 1 and len(texts(identify(table, reading)[0])) == len(table):
        return readings
    pairs = _ids_and_names(files)
    conflicts = _conflicts(pairs if len(files) == 1 else pairs.assign(season=0))
    if bare and (conflicts or not _tells_people_apart(files, pairs)):
        return [
            _by_name(each) if each.by_id and "name" in each.labels else each for each in readings
        ]
    if conflicts:
        (key, one, other), headings = conflicts[0], [reading.heading(r) for r in ("name", "player")]
        where = f", here or in {tables[-1].path}" * (len(files) > 1)
        count = f" ({len(conflicts):,} such names)" * (len(conflicts) > 1)
        cause = f"{headings[1]} {key!r} is both {one!r} and {other!r}{where}{count}"
        doubt = Doubt(f"{cause}, so it may not identify players", column_flags("player", *headings))
        return [readings[0].asking(doubt), *readings[1:]]
    return readings


def _by_name(reading: Reading) -> Reading:
    labels = dict(reading.labels)
    labels["player"] = labels.pop("name")
    return replace(reading, labels=labels, by_id=False)


def _ids_and_names(files: Sequence[tuple[Table, Reading]]) -> pd.DataFrame:
    """Each pair of an id and a name, once."""
    ids, names, seasons = [], [], []
    for table, reading in files:
        (player, has_id), name = identify(table, reading), label(table, reading, "name")
        season = codes(label(table, reading, "season")) if "season" in reading.labels else 0
        own = pd.DataFrame({"id": codes(player), "name": codes(name), "season": season})
        own = own[reading.live(len(table)) & has_id & ~missing(name)].drop_duplicates(
            ["id", "name"]
        )
        ids.append(texts(player).take(own.id.to_numpy()))
        names.append(texts(name).take(own.name.to_numpy()))
        seasons.append(own.season.to_numpy())
    key, name = (
        encoded(pa.concat_arrays(ids), None),
        one_spelling(encoded(pa.concat_arrays(names), None)),
    )
    pairs = pd.DataFrame({"id": codes(key), "name": codes(name), "season": np.concatenate(seasons)})
    return pairs.assign(key=key, text=name).drop_duplicates(["id", "name"])


def _conflicts(pairs: pd.DataFrame) -> list[tuple[str, str, str]]:
    """Ids with two names that must be two people's."""
    pairs = pairs.assign(shared=repeated(pairs.name))
    later = pairs.id.duplicated()
    if not later.any():
        return []
    both = pairs[later].head(_COMPARED).merge(pairs[~later], on="id", suffixes=("", "_first"))
    sample = set(pairs.text.head(_COMPARED).tolist())
    uses = Counter(word for name in sample for word in name_words(name))
    common = {word for word, count in uses.items() if count > max(2, len(sample) / 2)}
    swapped = both.shared & both.shared_first
    found = both[
        [
            name_words(one) != name_words(other)
            if swap
            else not may_be_one_person(one, other, common)
            for one, other, swap in zip(both.text_first, both.text, swapped, strict=True)
        ]
    ]
    # Over the years, a few players do take wholly new names.
    renamed = ((found.season != found.season_first) & ~swapped[found.index]).all()
    if renamed and len(found) <= 0.02 * (~later).sum():
        return []
    return list(zip(found.key, found.text_first, found.text, strict=True))


def _tells_people_apart(files: Sequence[tuple[Table, Reading]], pairs: pd.DataFrame) -> bool:
    """Whether a column headed only "id" is the player's, and not the row's or the attempt's."""
    reading, namesakes = files[0][1], repeated(pairs.name)
    if not namesakes.any():
        return plain(reading.labels["name"][0]) != "player"
    if any(numbers_the_rows(rough_numbers(table[own.labels["player"][0]])) for table, own in files):
        return False
    several_rows_each = reading.outcomes or {"period", "season"} & set(reading.labels) or files[1:]
    return not several_rows_each or bool(namesakes.mean() <= 0.5)


def born_apart(rows: Rows) -> Mask:
    """The rows of those whose birth differs within a season."""
    if "born" not in rows.frame or not rows.has_repeats:
        return np.zeros(len(rows.frame), dtype=bool)
    born = rows.frame.born.groupby(rows.career)
    slack = 2 if is_age(rows.reading.heading("born")) else 0
    apart = (born.transform("max") - born.transform("min") > slack).to_numpy()
    # Where it differs for most, the column describes the row, as a patient's age does.
    return apart & (2 * len(np.unique(rows.career[apart])) < len(np.unique(rows.career)))


def with_namesakes_by_birth(rows: Rows) -> Reading:
    """A site's suffix to a name is no id: two people born years apart are two."""
    reading = rows.reading
    is_real_id = reading.by_id and reading.labels.get("name") != reading.labels["player"]
    if is_real_id or not (apart := born_apart(rows)).any():
        return reading
    frame = rows.frame
    if is_age(reading.heading("born")):
        born = frame.born[apart].dropna().sort_values()
        career = pd.Series(rows.career, frame.index)[born.index]
        person = (born.groupby(career).diff() > 2).groupby(career).cumsum()
        marks = born.groupby([career, person]).transform("max").map(lambda age: f"(age {-age:.0f})")
    else:
        born = frame.born[frame.player.isin(frame.player[apart])].dropna()
        marks = born.map("(born {:.0f})".format)
    return replace(reading, namesakes=marks)


def on_two_teams(rows: Rows) -> Mask:
    """The rows of those whose teams cannot be one person's, even with trades."""
    frame, calendar = rows.frame, rows.reading.calendar
    if "team" not in frame or not (moved := varies(rows.career, frame.team.cat.codes)).any():
        return np.zeros(len(frame), dtype=bool)
    spells = frame.assign(career=rows.career, visit=rows.visit)[moved].dropna(subset="team")
    spells = spells.drop_duplicates(["visit", "team"]).assign(team=lambda each: each.team.cat.codes)
    overlaps = spells[spells.visit.duplicated()].groupby("career").visit.nunique()
    if calendar is None:
        return np.isin(rows.career, overlaps.index) & ~frame.has_id.to_numpy()
    spells = spells.sort_values(["period", "team"])
    spells["moves"] = spells.groupby("career").team.diff().fillna(0) != 0
    each = spells.groupby("career").agg(
        teams=("team", "nunique"),
        periods=("visit", "nunique"),
        moves=("moves", "sum"),
        has_id=("has_id", "all"),
    )
    overlaps = overlaps.reindex(each.index, fill_value=0)
    # A trade may fall within a month, but a week with two teams is asked about.
    trades = (each.teams - 1) * calendar.are_long
    common = 2 * np.count_nonzero(overlaps) > len(np.unique(rows.career))
    by_name = (each.moves > each.teams + 1) | (overlaps == each.periods)
    two = (overlaps > trades) | (common & (overlaps == each.periods)) | (by_name & ~each.has_id)
    return np.isin(rows.career, each.index[two & (each.teams > 1)])


def occasions(rows: Rows) -> Indices:
    """A number for each player in each period, and in each game or stint where the file says."""
    games = [codes(rows.cells(h)) for h in rows.reading.spare if meaning(h).role == "game"]
    return numbered(rows.visit, *games, *([rows.frame.stint] if "stint" in rows.frame else []))


def is_log(rows: Rows) -> bool:
    return rows.reading.outcomes or (rows.per_attempt and len(rows.frame) > 3)


def unexplained_repeats(rows: Rows) -> Mask:
    """The rows that share a name and an occasion, and have no id."""
    if is_log(rows) or not rows.revisited.any():
        return np.zeros(len(rows.frame), dtype=bool)
    by_name = ~rows.frame.has_id.groupby(rows.career).transform("all").to_numpy()
    return repeated(occasions(rows)) & by_name


def with_namesakes_separated(rows: Rows) -> Reading:
    """Namesakes go by their team in every season, or else by their line."""
    frame = rows.frame
    two_teams = on_two_teams(rows)
    at = rows.at[unexplained_repeats(rows) & ~two_teams]
    marks = pd.Series([f"(line {line})" for line in rows.table.frame.index[at]], at, dtype=object)
    if two_teams.any():
        teams = frame.team[frame.player.isin(frame.player[two_teams])].dropna()
        marks = marks.combine_first("(" + teams.astype(object) + ")")
    if rows.reading.namesakes is not None:
        marks = marks.combine_first(rows.reading.namesakes)
    return replace(rows.reading, namesakes=marks) if len(marks) else rows.reading


def matched(data: Rows, test: Rows) -> tuple[Rows, Rows]:
    """With one code for one person in both files: by id, or by a name that nobody shares."""
    first, later = (
        rows.frame[["player", "has_id"]].drop_duplicates("player") for rows in (data, test)
    )
    players = [
        rows.players.take(own.player.to_numpy()) for rows, own in ((data, first), (test, later))
    ]
    position = _positions(keys(players[1]), keys(players[0]))
    # Ids that match for some players are trusted for the rest.
    trust_ids, unclear = (position >= 0).any(), np.zeros(len(later), dtype=bool)
    for spell in (keys, _loose_keys):
        waiting = np.flatnonzero(position < 0)
        free = np.flatnonzero(np.bincount(position + 1, minlength=len(first) + 1)[1:] == 0)
        if not len(waiting) or (
            spell is _loose_keys and max(len(waiting), len(free)) > _LOOSELY_COMPARED
        ):
            break
        wanted = spell(written(test.names.iloc[later.index[waiting]]))
        known = spell(written(data.names.iloc[first.index[free]]))
        found = _positions(wanted, known)
        waiting, found = waiting[found >= 0], found[found >= 0]
        keyed = later.has_id.to_numpy()[waiting] & first.has_id.to_numpy()[free[found]] & trust_ids
        twins = repeated(_positions(known, known))[found] | repeated(found)
        position[waiting[~keyed & ~twins]] = free[found[~keyed & ~twins]]
        unclear[waiting[~keyed & twins]] = True

    faulty = np.zeros(len(test.table), dtype=bool)
    faulty[test.at] = test.frame.player.isin(later.player[unclear])
    faults = bad_rows(
        faulty,
        lambda row: (
            f"several players are named {test.names.iloc[row]!r}, and no id in {data.table.path} says which"
        ),
    )
    code = len(data.players) + np.arange(len(test.players), dtype=np.int32)
    code[later.player[position >= 0]] = first.player.to_numpy()[position[position >= 0]]
    everyone = pa.concat_arrays([data.players, test.players])
    frame, parts = (each.assign(player=code[each.player]) for each in (test.frame, test.parts))
    questions = [*test.questions, *faults]
    return replace(data, players=everyone), replace(
        test, frame=frame, parts=parts, players=everyone, questions=questions
    )


def _positions(wanted: pa.Array, known: pa.Array) -> Indices:
    """Where each is in `known`, or −1."""
    return np.array(pc.index_in(wanted, known).fill_null(-1), np.intp)


def _loose_keys(names: pa.Array) -> pa.Array:
    """So that "Åberg, Ludvig" finds "Ludvig Aberg". Codes such as a1 and A1 stay apart."""
    loose = (
        name if any(map(str.isdigit, name)) else " ".join(sorted(name_words(name))) or name
        for name in names.to_pylist()
    )
    return pa.array(loose, pa.string())
