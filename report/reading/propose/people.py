"""Propose who is who. Rows are one player's only if nothing about them disagrees."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from report.reading.apply import is_age, without_days
from report.reading.cells import (
    codes_of,
    distinct,
    is_missing,
    looked_up,
    matches,
    row_texts,
    texts_of,
)
from report.reading.groups import numbered, repeated, varies
from report.reading.identifiers import holds_codes, offer_players
from report.reading.names import has_slugs, keys, may_be_one_person, one_spelling, words_of
from report.reading.numbers import numbers_the_rows, rough_numbers
from report.reading.questions import ADD, DROP_BAD_ROWS, Question
from report.reading.rows import Rows
from report.reading.season import Mask
from report.reading.spec import Reading
from report.reading.timeline import in_time_order
from report.reading.vocabulary import is_id, may_identify, meaning, plain

_COMPARED = 5_000
# Rows with fewer trials than this between them may be the same by chance.
_COPIED_TRIALS = 200
# A longer text is a remark, and no part of a name.
_LONGEST_MARK = 20


def with_id(reading: Reading) -> Reading:
    """Say whether the player's column holds ids, or find another column that does."""
    if "player" not in reading.labels:
        return reading
    table = reading.table
    player = reading.label("player")
    if is_id(str(player.name)) or has_slugs(table[reading.labels["player"][0]]):
        return replace(reading, by_id=True)
    if "name" in reading.labels:
        live = reading.live & ~is_missing(player)
        if not varies(reading.player_seasons()[live], reading.label("name")[live]).any():
            # Codes with a name each.
            return replace(reading, by_id=holds_codes(table, reading.labels["player"][0]))
        if "name" not in reading.settled:
            # It names something else, such as the event.
            labels = {role: source for role, source in reading.labels.items() if role != "name"}
            reading = replace(reading, labels=labels)
    for heading in filter(may_identify, reading.spare):
        if _tells_namesakes_apart(reading, heading):
            labels = {"name": reading.labels["player"], **reading.labels, "player": (heading,)}
            spare = [each for each in reading.spare if each != heading]
            return replace(reading, labels=labels, by_id=True, spare=spare)
    return reading


def _tells_namesakes_apart(reading: Reading, heading: str) -> bool:
    """Say whether some kind of id is the players' own, and shows that two share a name."""
    ids = reading.table[heading]
    player = one_spelling(reading.label("player"))
    pairs = pd.DataFrame({"id": codes_of(ids), "player": codes_of(player)})
    pairs = pairs[reading.live & ~is_missing(player) & ~is_missing(ids)].drop_duplicates()
    if not pairs.id.is_unique or pairs.player.is_unique:
        return False
    stem = plain(heading).removesuffix("id")
    if plain(str(player.name)) in (stem, stem + "name"):
        return True
    return len(pairs) <= 1.5 * pairs.player.nunique() and not numbers_the_rows(rough_numbers(ids))


def with_ids_tested(readings: list[Reading]) -> list[Reading]:
    """Test that each id agrees with its names, in one file and across two.

    A column headed only "id" that fails the test numbers the rows, and the names are used instead.
    """
    files = [each for each in readings if each.by_id and "name" in each.labels]
    if not files or "player" in files[0].settled:
        return readings
    reading = files[0]
    bare = all(plain(each.labels["player"][0]) == "id" for each in files)
    if not bare and len(files) == 1 and len(texts_of(reading.identity[0])) == len(reading.table):
        return readings
    pairs = pd.concat(map(_ids_and_names, files)).drop_duplicates(["id", "spelling"])
    conflicts = _conflicts(pairs)
    if bare and (conflicts or not _is_the_players_id(files, pairs)):
        return [_by_name(each) if each in files else each for each in readings]
    # Over the years, a few players do take wholly new names.
    allowed = 0.02 * len(pairs) if "season" in reading.labels and len(files) == 1 else 0
    if len(conflicts) <= allowed:
        return readings
    return [readings[0].asking(_ask_about_id(files, *conflicts[0])), *readings[1:]]


def _ask_about_id(files: Sequence[Reading], key: str, one: str, other: str) -> Question:
    names, ids = str(files[0].heading("name")), str(files[0].heading("player"))
    where = f", here or in {files[-1].table.path}" if len(files) > 1 else ""
    cause = f"{ids} {key!r} is both {one!r} and {other!r}{where}, so it may not identify players"
    return Question(cause, offer_players([names, ids]))


def _by_name(reading: Reading) -> Reading:
    """Go by the names. The id is then spare, and may still be offered for rows that repeat."""
    labels = dict(reading.labels)
    spare = [*reading.labels["player"], *reading.spare]
    labels["player"] = labels.pop("name")
    return replace(reading, labels=labels, by_id=False, spare=spare)


def _ids_and_names(reading: Reading) -> pd.DataFrame:
    """Return each pair of an id and a name that occurs, with the name's plain spelling."""
    (player, has_id), name = reading.identity, reading.label("name")
    pairs = pd.DataFrame({"id": codes_of(player), "name": codes_of(name)})
    at = pairs[reading.live & has_id & ~is_missing(name)].drop_duplicates().index
    ids, names = row_texts(player.iloc[at]), row_texts(name.iloc[at])
    found = pa.table({"id": ids, "name": names, "spelling": keys(names)})
    return pd.DataFrame(found.to_pandas(types_mapper=pd.ArrowDtype))


def _conflicts(pairs: pd.DataFrame) -> list[tuple[str, str, str]]:
    """Return the ids with two names that must be two people's: unlike names, or other ids' too."""
    pairs, later = pairs.assign(shared=pairs.spelling.duplicated(keep=False)), pairs.id.duplicated()
    both = pairs[~later].merge(pairs[later].head(_COMPARED), on="id")
    found = zip(both.id, both.name_x, both.name_y, both.shared_x & both.shared_y, strict=True)
    return [
        (key, one, other)
        for key, one, other, swapped in found
        if not may_be_one_person(one, other) or (swapped and {*words_of(one)} != {*words_of(other)})
    ]


def _is_the_players_id(files: Sequence[Reading], pairs: pd.DataFrame) -> bool:
    """Say whether a column headed only "id" is the player's, and not the row's or the attempt's."""
    reading = files[0]
    namesakes = pairs.spelling.duplicated(keep=False)
    if not namesakes.any():
        return plain(reading.labels["name"][0]) != "player"
    several_rows_each = reading.outcomes or {"period", "season"} & set(reading.labels) or files[1:]
    if any(numbers_the_rows(rough_numbers(each.label("player"))) for each in files):
        # People are traded, and so have several rows in one season. Places and firms are not.
        are_people = meaning(reading.labels["name"][0]).role in ("player", "first", "last")
        return not several_rows_each and not are_people
    return not several_rows_each or bool(namesakes.mean() <= 0.5)


def with_ages(reading: Reading) -> Reading:
    """Take a column headed Age for the players' ages, if it rises as the seasons go by.

    The mean age of a hospital's patients does not.
    """
    ages = [heading for heading in reading.table.headings if is_age(heading)]
    if not ages or "age" in reading.settled or not {"season", "player"} <= set(reading.labels):
        return reading
    season = reading.label("season")[reading.live]
    frame = pd.DataFrame(
        {
            "player": codes_of(reading.identity[0])[reading.live],
            "year": looked_up(season, in_time_order(distinct(season))),
            "age": rough_numbers(without_days(reading.table[ages[0]]))[reading.live],
        }
    )
    by_season = frame.dropna().groupby(["player", "year"], as_index=False).age.mean()
    steps = by_season.groupby("player")[["year", "age"]].diff().dropna()
    keeps_pace = (steps.age - steps.year).abs() < 0.75
    if not len(steps) or keeps_pace.mean() <= 0.5:
        return reading
    return replace(reading, labels={**reading.labels, "age": (ages[0],)})


def born_apart(rows: Rows) -> Mask:
    """Return the rows of those whose birth differs within a season."""
    if "born" not in rows.frame or not rows.has_repeats:
        return np.zeros(len(rows.frame), dtype=bool)
    born = rows.frame.born.groupby(rows.entrant)
    slack = 2 if is_age(rows.reading.heading("born")) else 0
    apart: Mask = (born.transform("max") - born.transform("min") > slack).to_numpy()
    # In a log, or as an age that differs for most, it describes the row: a patient, say.
    return apart & ((not slack and not rows.is_log) or _are_few(rows, apart))


def _are_few(rows: Rows, some: Mask) -> bool:
    return 2 * len(np.unique(rows.entrant[some])) < len(np.unique(rows.entrant))


def with_namesakes_by_birth(rows: Rows) -> Reading:
    """Take two years of birth for two people. Neither a name nor a site's suffix to it is an id."""
    reading, frame = rows.reading, rows.frame
    has_ids = reading.by_id and reading.labels.get("name") != reading.labels["player"]
    if has_ids or is_age(reading.heading("born")) or not (apart := born_apart(rows)).any():
        return reading
    if not _are_few(rows, apart):
        return reading
    born = frame.born[frame.player.isin(frame.player[apart])].dropna()
    return replace(reading, namesakes=born.map("(born {:.0f})".format))


def on_two_teams(rows: Rows) -> Mask:
    """Return the rows of those whose teams cannot be one person's, even with trades."""
    frame, calendar = rows.frame, rows.reading.calendar
    if "team" not in frame or not (moved := varies(rows.entrant, frame.team)).any():
        return np.zeros(len(frame), dtype=bool)
    # A spell is one player's time with one team in one period.
    spells = frame.assign(entrant=rows.entrant, when=rows.player_period, team=frame.team.cat.codes)
    spells = spells[moved & frame.team.notna()].drop_duplicates(["when", "team"])
    overlaps = spells[spells.when.duplicated()].groupby("entrant").when.nunique()
    if calendar is None:
        return np.isin(rows.entrant, overlaps.index) & ~frame.has_id.to_numpy()
    each = spells.sort_values(["period", "team"]).groupby("entrant")
    teams = each.team.nunique()
    overlaps = overlaps.reindex(each.size().index, fill_value=0)
    moves = (each.team.diff().fillna(0) != 0).groupby(spells.entrant).sum()
    # A trade may fall within a month, but a week with two teams is asked about.
    trades = teams - 1 if calendar.are_long else 0
    two_people = (overlaps > trades) | (overlaps == each.when.nunique())
    two_people |= (moves > teams + 1) & ~each.has_id.all()
    return np.isin(rows.entrant, two_people.index[two_people & (teams > 1)])


def in_two_groups(rows: Rows) -> Mask:
    """Return the rows of those who are in more than one group within a season."""
    if "group" not in rows.frame or not rows.has_repeats:
        return np.zeros(len(rows.frame), dtype=bool)
    return varies(rows.entrant, rows.frame.group.cat.codes.where(rows.frame.group.notna()))


def unexplained_repeats(rows: Rows) -> Mask:
    """Return the rows that share a name and an occasion, and have no id."""
    if rows.is_log or not rows.shares_period.any():
        return np.zeros(len(rows.frame), dtype=bool)
    by_name = ~rows.frame.has_id.groupby(rows.entrant).transform("all").to_numpy()
    is_named = ~matches(rows.reading.identity[0], "")[rows.at]
    return np.asarray(repeated(rows.entrant, rows.occasion) & by_name & is_named)


def copied_rows(rows: Rows) -> Mask:
    """Return a player's rows of one occasion that have the same counts, if nearly all such do."""
    frame = rows.frame
    if rows.is_log or not rows.reading.adds_up or not rows.shares_period.any():
        return np.zeros(len(frame), dtype=bool)
    played = frame.trials.to_numpy() > 0
    trials = frame.trials.to_numpy()
    twice = repeated(rows.entrant, rows.occasion) & played
    same = repeated(rows.entrant, rows.occasion, frame.successes, trials) & played
    is_beyond_chance = same.sum() >= 0.9 * twice.sum() and trials[same].sum() >= _COPIED_TRIALS
    return np.asarray(same & is_beyond_chance)


def with_copies_marked(rows: Rows) -> Reading:
    """Make bad rows of the later copies, as two overlapping exports leave them."""
    if not (same := copied_rows(rows)).any():
        return rows.reading
    record = numbered(rows.entrant, rows.occasion, rows.frame.successes, rows.frame.trials)
    later = same & pd.Series(record).duplicated().to_numpy()
    offers = [
        replace(DROP_BAD_ROWS, meaning="count each once"),
        replace(ADD, meaning="each is more play, so add them up"),
    ]
    fault = rows.clash(record, later, "with the same counts, as if copied", offers)
    return rows.reading.asking(replace(fault, droppable=True, pick=None))


def with_namesakes_separated(rows: Rows, has_second_file: bool) -> Reading:
    """Tell namesakes apart by birth, by group or team in every season, or else row by row."""
    reading, frame = rows.reading, rows.frame
    repeats = unexplained_repeats(rows)
    # Two files' namesakes are paired by their marks, and their order alone is too weak for that.
    marks = _line_marks(rows, repeats) if has_second_file else _readable_marks(rows, repeats)
    for role, differ in (("team", on_two_teams(rows)), ("group", in_two_groups(rows))):
        if differ.any():
            own = frame[role][frame.player.isin(frame.player[differ])].dropna()
            marks = ("(" + own.astype(object) + ")").combine_first(marks)
    marks = _group_and_team_marks(rows).combine_first(marks)
    if (apart := born_apart(rows)).any():
        heading = reading.heading("born")
        births = frame.born[apart].dropna().abs().map(lambda born: f"({heading} {born:.0f})")
        marks = births.combine_first(marks)
    marks = marks if reading.namesakes is None else reading.namesakes.combine_first(marks)
    return replace(reading, namesakes=marks) if len(marks) else reading


def _group_and_team_marks(rows: Rows) -> "pd.Series[str]":
    """Mark, as in "(P, MIL)", the namesakes of several groups who also share one of them."""
    frame = rows.frame
    if not (differ := on_two_teams(rows) & in_two_groups(rows)).any():
        return pd.Series(dtype=object)
    share_a_group = differ & varies(numbered(rows.entrant, frame.group.cat.codes), frame.team)
    own = frame.loc[frame.player.isin(frame.player[share_a_group]), ["group", "team"]].dropna()
    return "(" + own.group.astype(object) + ", " + own.team.astype(object) + ")"


def _line_marks(rows: Rows, repeats: Mask) -> "pd.Series[str]":
    at = rows.at[repeats]
    return pd.Series([f"(line {line})" for line in rows.table.frame.index[at]], at, dtype=object)


def _readable_marks(rows: Rows, repeats: Mask) -> "pd.Series[str]":
    """Mark each of these rows for a reader who has not seen the file.

    A name's rows get the words of the first unused column in which they all differ, as in
    "(women)". If there is none they are counted, as in "(1 of 2)".
    """
    player = rows.frame.player[repeats]
    namesakes = player.groupby(player)
    places = zip(namesakes.cumcount() + 1, namesakes.transform("size"), strict=True)
    marks = pd.Series([f"{place} of {count}" for place, count in places], player.index, object)
    for heading in reversed(rows.spare_text):
        cells = rows.cells(heading)[repeats]
        words = pd.Series(row_texts(cells).to_pylist(), player.index, object)
        is_unfit = (words.map(len) > _LONGEST_MARK) | is_missing(cells) | repeated(player, cells)
        marks = marks.where(is_unfit.groupby(player).transform("any"), words)
    return marks.map("({})".format)
