"""No column is left over that could change the counts, and each other column fits its role."""

import re
from collections.abc import Iterable

import numpy as np

from estimators.counts import Floats
from estimators.frames import changes_often
from report.errors import quoted
from report.reading.apply import Rows
from report.reading.cells import numbered, repeated
from report.reading.counts import drawn_games
from report.reading.numbers import NUMERIC, counts_up, is_text, rough_numbers, shows_rate
from report.reading.questions import Doubt, Questions, column_flags, flag, flags
from report.reading.vocabulary import COUNT_ROLES, NOT_COUNTS, OUTCOME, WINS, meaning, plain

# A column cannot be the trials if this many rows should then show two successes, and none does.
_TOO_MANY_DOUBLES = 10
_TALLIES = ("n", "count", "counts", "total", "size", "cases", "attempts", "trials", "shots")


def check_columns(rows: Rows) -> Questions:
    reading = rows.reading
    if reading.measure == "proportion" and "frequency" not in reading.labels:
        if not reading.settled & {"frequency", "trials"}:
            yield from list(_tallies(rows)) or _other_trials(rows)
        yield from _x(rows)
        yield from _draws(rows)
    if reading.outcomes and reading.measure == "mean" and not rows.has_repeats:
        yield Doubt(
            f"each player has one {reading.heading('value')}, and nothing says how precise it is. "
            "Add --column se=HEADER for its standard error, or --column trials=HEADER for a mean"
        )
    yield from _precision(rows) if "value" in reading.counts else ()
    yield from _features(rows)


def _spare_counts(rows: Rows) -> list[str]:
    table = rows.table
    return [
        heading
        for heading in rows.reading.spare
        if not NOT_COUNTS.fullmatch(table.headings[heading].word)
        and table.headings[heading].meaning.role in ("", *COUNT_ROLES)
        and table.sample[heading].share(NUMERIC) > 0.9
    ]


def _several(rows: Rows, headings: Iterable[str]) -> list[str]:
    """The columns of whole numbers, some of them above 1, that do not just number the attempts."""
    samples = {h: np.nan_to_num(rough_numbers(rows.table.sample[h])) for h in headings}
    whole = (h for h, each in samples.items() if each.max() > 1 and not (each % 1).any())
    return [h for h in whole if not counts_up(rows.cells(h), rows.entrant)]


def _tallies(rows: Rows) -> Questions:
    """A table may have a row for each outcome, beside how often it came."""
    reading, sample, outcome = rows.reading, rows.table.sample, rows.reading.heading("successes")
    if outcome not in sample.headings or not (
        reading.outcomes or sample[outcome].share(OUTCOME) == 1
    ):
        return
    sizes = _spare_counts(rows) if reading.outcomes else reading.counts.get("trials", ())
    if reading.test_counts or not (found := _several(rows, sizes)):
        return
    # Such a table has each outcome once for a player and period, and for any home and away.
    few = [h for h in rows.spare_text if 4 * len(sample[h].texts) <= len(rows.frame)]
    cell = numbered(rows.visit, *(rows.cells(h).codes for h in few[:4]))
    twice = repeated(numbered(cell, rows.cells(outcome).codes)).any()
    usual, worded = [h for h in found if plain(h) in _TALLIES], is_text(sample[outcome])
    if (worded and usual) or (repeated(cell).mean() > 0.5 and not twice):
        found = (usual or found)[:4]
        ways = column_flags("frequency", *found)
        ways += column_flags("trials", *found * (not worded), *["none"] * reading.outcomes)
        yield Doubt(f"{quoted(found)} could say how often each row's outcome happened", ways)


def _other_trials(rows: Rows) -> Questions:
    reading, sample = rows.reading, rows.table.sample
    made = reading.heading("successes")
    if made not in sample.headings or is_text(sample[made]):
        return
    if reading.outcomes:
        yield from _single_attempts(rows, made)
    elif "trials" in reading.counts:
        # A rate beside the counts shows which column they were divided by.
        rates = [h for h in reading.spare if sample.headings[h].meaning.role == "rate"]
        chosen = reading.counts["trials"][0]

        def gives_a_rate(heading: str) -> bool:
            counts = rough_numbers(sample[made]), rough_numbers(sample[heading])
            return any(shows_rate(sample[each], *counts) for each in rates)

        if rates and not gives_a_rate(chosen):
            for rival in [h for h in _spare_counts(rows) if gives_a_rate(h)][:1]:
                cause = f"the file's own rate is out of {rival!r}, and not out of {chosen!r}"
                yield Doubt(cause, column_flags("trials", rival, chosen))


def _single_attempts(rows: Rows, outcome: str) -> Questions:
    made, rivals = rows.frame.successes.to_numpy(), []
    for heading in _several(rows, _spare_counts(rows)):
        values = np.nan_to_num(rough_numbers(rows.cells(heading)))
        is_usual = rows.table.headings[heading].meaning.role == "trials"
        likely = is_usual or (np.median(values) <= 10 and rows.revisited.mean() < 0.05)
        is_possible = np.mean(values >= made) > 0.95
        if is_possible and (likely or _doubles(made, values) < _TOO_MANY_DOUBLES):
            rivals.append(heading)
    if rivals or not rows.has_repeats:
        cause = f"no column holds trials to go with {outcome!r}"
        if rows.has_repeats:
            cause = f"{outcome} is only ever 0 or 1, so each row could be one attempt, or the "
            cause += f"trials could be in {quoted(rivals)}"
        yield Doubt(cause, column_flags("trials", *rivals[:4], "none"))


def _doubles(made: Floats, trials: Floats) -> float:
    """How many rows should show two successes or more, if these were their trials."""
    trials = np.maximum(trials, 1)
    rate = made.sum() / trials.sum()
    return float(np.sum(1 - (1 - rate) ** trials - trials * rate * (1 - rate) ** (trials - 1)))


def _x(rows: Rows) -> Questions:
    """The lab calls its rate X, and textbooks call the number of successes x."""
    reading = rows.reading
    heading = reading.heading("rate")
    if heading in ("x", "X") and reading.has_trials and not reading.settled & {"rate", "scale"}:
        x, is_count = rough_numbers(cells := rows.cells(heading)), cells.matches(r"[\d,]+(\.0*)?")
        if is_count.all() and x.max() > 1 and (x <= rows.frame.trials).all():
            ways = column_flags("successes", heading) + column_flags("rate", heading)
            yield Doubt(f"{heading} could hold successes or percentages", ways)


def _precision(rows: Rows) -> Questions:
    """What stands beside a value says how precise it is only in its own role, and on its scale."""
    reading = rows.reading
    value, error = str(reading.heading("value")), reading.heading("se") or ""
    known = {*reading.labels, *reading.settled}
    roles = {meaning(heading).role: heading for heading in reading.spare}
    if "trials" in reading.counts and "se" in roles and not {"sd", "se"} & known:
        cause = f"{roles['se']} could be each value's standard error. If so, give "
        cause += f"{column_flags('se', roles['se'])[0]} in place of the trials"
        yield Doubt(f"{cause}. If not, give --column se=none")
    elif meaning(error).role == "variance" or (meaning(error).role == "sd" and "trials" in roles):
        instead = column_flags(meaning(error).role, error)
        instead += column_flags("trials", roles["trials"]) if "sd=" in instead[0] else []
        yield Doubt(f"{error} is no standard error. In place of se, give {' '.join(instead)}")
    is_ratio = re.fullmatch(
        "a?(or|rr|hr|irr)|.*(odds|risk|rate|hazard)ratio|relativerisk", plain(value)
    )
    is_open = reading.measure == "effect" and "scale" not in reading.settled
    if is_ratio and is_open and (rows.frame.successes > 0).all():
        cause = f"{value} is a ratio, whose standard error is usually that of its logarithm"
        yield Doubt(cause, flags("scale", "log", "linear"))


def _draws(rows: Rows) -> Questions:
    reading = rows.reading
    won, lost = reading.heading("successes") or "", reading.heading("failures")
    if "draws" in reading.settled:
        return
    if reading.outcomes and (drawn_games(rows.cells(won)) & (rows.frame.successes == 0)).any():
        cause = f"{won} holds draws, which could count as half a win, or as no win"
        yield Doubt(cause, column_flags("draws", won, "none"))
    if WINS not in meaning(won).statistics("successes"):
        return
    for drawn in (heading for heading in reading.spare if meaning(heading).role == "draws"):
        if (rough_numbers(rows.cells(drawn)) > 0).any():
            as_lost = column_flags("successes", won) + column_flags("failures", f"{lost}+{drawn}")
            ways = column_flags("draws", drawn, "none") + [" ".join(as_lost)] * bool(lost)
            others = "be left out, or count as losses" if lost else "as no win"
            yield Doubt(f"{drawn} holds draws, which could count as half a win, or {others}", ways)


def _features(rows: Rows) -> Questions:
    """A covariate or a group describes a player, and a difficulty an attempt, and no outcome."""
    reading = rows.reading
    roles = {h: role for role, source in reading.counts.items() for h in source}
    roles |= {h: f"test_{role}" for role, source in reading.test_counts.items() for h in source}
    asked = {
        "covariate": reading.covariates,
        "difficulty": reading.difficulty,
        "group": reading.labels.get("group", ()),
    }
    for what, heading in ((what, h) for what, headings in asked.items() for h in headings):
        known = rows.table.headings[heading].meaning
        # A held-out column has no role when another wins over it, and is no less held out.
        if role := roles.get(heading, f"test_{known.role}" * known.held_out):
            yield Doubt(f"{heading} holds {role}, so is no {what}")
        elif what == "difficulty" and not rows.per_attempt:
            yield Doubt(
                "--difficulty needs a row for each attempt, and these rows hold totals. For what "
                f"describes a player, give {flag('covariate', heading)} in its place"
            )
        elif what == "covariate" and rows.per_attempt and _changes_often(rows, heading):
            yield Doubt(
                f"{heading} varies from attempt to attempt, so as a covariate it would reward "
                f"easy attempts. In place of --covariate, give {flag('difficulty', heading)}"
            )


def _changes_often(rows: Rows, heading: str) -> bool:
    at = np.argsort(rows.frame.period.to_numpy(), kind="stable") if "period" in rows.frame else ...
    return changes_often(rows.cells(heading).codes[at], rows.entrant[at])
