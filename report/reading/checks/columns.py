"""No column is left over that could change the counts, and each other column fits its role."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from estimators.counts import Floats
from estimators.frames import changes_often
from report.errors import quoted
from report.reading.cells import codes_of, distinct, share_matching
from report.reading.counts import drawn_games, offer_per_game
from report.reading.faults import Problems
from report.reading.groups import numbered, repeated
from report.reading.numbers import (
    NUMERIC,
    counts_up,
    is_fractional,
    numbers,
    rough_numbers,
    shows_rate,
)
from report.reading.questions import (
    STATISTIC,
    Offer,
    Question,
    flag,
    offer,
    offer_columns,
    offer_each,
    offer_each_column,
)
from report.reading.roles import FORMS
from report.reading.rows import Rows
from report.reading.spec import Reading
from report.reading.vocabulary import COUNT_ROLES, NOT_COUNTS, OUTCOME, WINS, meaning, plain

# A column cannot be the trials if this many rows should then show two successes, and none does.
_TOO_MANY_DOUBLES = 10
_TALLIES = ("n", "count", "counts", "total", "size", "cases", "attempts", "trials", "shots")
_RATIO = re.compile("a?(or|rr|hr|irr)|.*(odds|risk|rate|hazard)ratio|relativerisk")
_AVERAGE = re.compile(r"(?i).*([\W_]per[\W_\d]|/ ?\w|%|rate|p90|per90|pct|avg|average).*")
_SD = re.compile(r"(?i)(sd|std|stdev)([\W\d_].*)?|.*[\W_](sd|std|stdev)")
_MOST_OFFERS = 4


def check_columns(rows: Rows) -> Problems:
    """Yield a question for each column that may have the wrong role, or may need one."""
    reading = rows.reading
    if reading.measure == "proportion" and "frequency" not in reading.labels:
        if not reading.settled & {"frequency", "trials"}:
            yield from list(_tallies(rows)) or _other_trials(rows)
        yield from _draws(rows)
    if "events" in reading.counts:
        yield from _fractional_events(rows)
    if "value" in reading.counts:
        yield from list(_precision(rows)) or _spread(rows)
    if "lower" in reading.counts:
        yield from _mixed_scales(rows)
    if reading.measure == "effect" and "scale" not in reading.settled:
        yield from _ratios(rows)
    yield from _features(rows)


def _spare_counts(rows: Rows) -> list[str]:
    table = rows.table
    return [
        heading
        for heading in rows.reading.spare
        if not NOT_COUNTS.fullmatch(table.headings[heading].word)
        and table.headings[heading].meaning.role in ("", *COUNT_ROLES)
        and share_matching(table.sample[heading], NUMERIC) > 0.9
    ]


def _counting_several(rows: Rows, headings: Iterable[str]) -> list[str]:
    """Return the columns of whole numbers, some above 1, that do not just number the attempts."""
    samples = {h: np.nan_to_num(rough_numbers(rows.table.sample[h])) for h in headings}
    whole = (h for h, each in samples.items() if each.max() > 1 and not (each % 1).any())
    return [heading for heading in whole if not counts_up(rows.cells(heading), rows.entrant)]


def _tallies(rows: Rows) -> Problems:
    """Ask if a spare column counts how often each row's outcome happened.

    A table may have a row for each outcome, beside how often it came.
    """
    reading = rows.reading
    table = rows.table
    outcome = rows.reading.heading("successes")
    if outcome not in table.headings or reading.test_counts:
        return
    if not reading.outcomes and share_matching(table.sample[outcome], OUTCOME) != 1:
        return
    sizes = _spare_counts(rows) if reading.outcomes else reading.counts.get("trials", ())
    found = _counting_several(rows, sizes)
    usual = [each for each in found if plain(each) in _TALLIES]
    is_worded = table.is_text(outcome)
    if found and ((is_worded and usual) or _has_each_outcome_once(rows, outcome)):
        found = (usual or found)[:_MOST_OFFERS]
        offers = offer_each_column("frequency", found)
        offers += offer_each_column("trials", [] if is_worded else found)
        if reading.outcomes:
            offers.append(offer_columns("each row is one attempt", trials="none"))
        yield Question(f"{quoted(found)} could say how often each row's outcome happened", offers)


def _has_each_outcome_once(rows: Rows, outcome: str) -> bool:
    """Say whether the rows look like a table of tallies.

    Such a table has each outcome once for a player and period, and for any home and away.
    """
    few = [h for h in rows.spare_text if 4 * rows.table.sample[h].nunique() <= len(rows.frame)]
    cell = numbered(rows.player_period, *map(rows.cells, few[:4]))
    return bool(repeated(cell).mean() > 0.5 and not repeated(cell, rows.cells(outcome)).any())


def _other_trials(rows: Rows) -> Problems:
    reading = rows.reading
    made = rows.reading.heading("successes")
    if made not in rows.table.headings or rows.table.is_text(made):
        return
    if reading.outcomes:
        yield from _single_attempts(rows, made)
    elif "trials" in reading.counts:
        yield from _trials_of_own_rate(rows, made, reading.counts["trials"][0])


def _trials_of_own_rate(rows: Rows, made: str, chosen: str) -> Problems:
    """Ask if the file's own rate is out of another column than the chosen trials.

    A rate beside the counts shows which column they were divided by.
    """
    sample = rows.table.sample
    rates = [each for each in rows.reading.spare if sample.headings[each].meaning.role == "rate"]

    def gives_a_rate(trials: str) -> bool:
        counts = rough_numbers(sample[made]), rough_numbers(sample[trials])
        return any(shows_rate(sample[each], *counts) for each in rates)

    if rates and not gives_a_rate(chosen):
        rival = next(filter(gives_a_rate, _spare_counts(rows)), None)
        if rival:
            cause = f"the file's own rate is out of {rival!r}, and not out of {chosen!r}"
            yield Question(cause, offer_each_column("trials", [rival, chosen]))


def _single_attempts(rows: Rows, outcome: str) -> Problems:
    """Ask if rows that were taken for single attempts could be totals.

    A column of 0 and 1 may hold rare successes, with their trials in another column.
    """
    rivals = [h for h in _counting_several(rows, _spare_counts(rows)) if _could_be_trials(rows, h)]
    offers = offer_each_column("trials", rivals[:_MOST_OFFERS], "each row is one attempt")
    if not rows.has_repeats:
        yield Question(f"no column holds trials to go with {outcome!r}", offers, pick=STATISTIC)
    elif rivals:
        cause = f"{outcome} is only ever 0 or 1, so each row could be one attempt, "
        yield Question(f"{cause}or the trials could be in {quoted(rivals)}", offers)


def _could_be_trials(rows: Rows, heading: str) -> bool:
    made = rows.frame.successes.to_numpy()
    values = np.nan_to_num(rough_numbers(rows.cells(heading)))
    if np.mean(values >= made) <= 0.95:
        return False
    is_usual = rows.table.headings[heading].meaning.role == "trials"
    is_small = np.median(values) <= 10 and rows.shares_period.mean() < 0.05
    return bool(is_usual or is_small or _expected_doubles(made, values) < _TOO_MANY_DOUBLES)


def _expected_doubles(made: Floats, trials: Floats) -> float:
    """Return how many rows should show two successes or more, if these were their trials."""
    trials = np.maximum(trials, 1)
    rate = made.sum() / trials.sum()
    none = (1 - rate) ** trials
    one = trials * rate * (1 - rate) ** (trials - 1)
    return float(np.sum(1 - none - one))


def _fractional_events(rows: Rows) -> Problems:
    """Ask if fractional events could be averages or rates.

    Events such as expected goals are fractional totals, but a rate or an average is no total.
    """
    reading, frame = rows.reading, rows.frame
    if "per_game" in reading.settled or not is_fractional(2 * frame.successes.to_numpy()).any():
        return
    events = str(reading.heading("events"))
    are_totals = offer("per-game", "none", meaning="they are totals")
    has_fractions = is_fractional(frame.trials.to_numpy()).any() and not reading.parts_of_one
    if has_fractions and (per_game := offer_per_game(reading)):
        cause = f"{events} is fractional, so it could hold totals or averages per game"
        yield Question(cause, [*per_game, are_totals])
    elif _AVERAGE.fullmatch(events):
        cause = f"{events} is fractional and is headed like a rate, but events have to be totals"
        advice = (
            "Name the column that the rate was made from. If it is a total, give --per-game none"
        )
        yield Question(cause, advice=advice, pick=STATISTIC)


def _precision(rows: Rows) -> Problems:
    """Ask if a value has no precision, or has one under the wrong role.

    What stands beside a value says how precise it is only in its own role.
    """
    reading = rows.reading
    if reading.outcomes and not rows.has_repeats:
        as_measurements = offer_columns("each season's value is one measurement", season="none")
        beside_value = [
            " and ".join(others) for first, *others in FORMS if first == "value" and others
        ]
        yield Question(
            f"each player has one {reading.heading('value')}, and nothing says how precise it is",
            [as_measurements] if len(rows.timeline) > 1 else [],
            advice=f"With --column ROLE=HEADER, add {', or '.join(beside_value)}",
            pick=STATISTIC,
        )
    spare = {meaning(heading).role: heading for heading in reading.spare}
    is_open = not {"sd", "se"} & {*reading.labels, *reading.settled}
    if "trials" in reading.counts and "se" in spare and is_open:
        offers = [
            offer_columns("it is", se=spare["se"], trials="none"),
            offer_columns("it is not", se="none"),
        ]
        yield Question(f"{spare['se']} could be each value's standard error", offers)
    error = reading.heading("se") or ""
    if meaning(error).role == "variance":
        yield Question(f"{error} is no standard error", [offer_columns(variance=error, se="none")])
    elif meaning(error).role == "sd" and "trials" in spare:
        as_mean = offer_columns(sd=error, trials=spare["trials"], se="none")
        yield Question(f"{error} is no standard error", [as_mean])


def _spread(rows: Rows) -> Problems:
    """Ask if a spare column could be the standard deviation of the means.

    Without their standard deviations, the noise in means can only be guessed.
    """
    reading = rows.reading
    if "trials" not in reading.counts or "sd" in reading.labels or "sd" in reading.settled:
        return
    if found := [each for each in reading.spare if _SD.fullmatch(each)][:_MOST_OFFERS]:
        cause = f"{quoted(found)} could be the standard deviation of {reading.heading('value')}"
        yield Question(cause, offer_each_column("sd", found, "none of them is"))


def _ratios(rows: Rows) -> Problems:
    """Ask whether to take the logarithm of values that look like ratios.

    A ratio's standard error, or its limits, are usually those of its logarithm.
    """
    value = str(rows.reading.heading("value"))
    if not (rows.frame.successes > 0).all():
        return
    meanings = {"log": "use its logarithm", "linear": "use it as it is"}
    if _has_limits_of_a_ratio(rows):
        cause = f"{value!r} lies midway between its limits only on the log scale, as a ratio does"
        yield Question(cause, offer_each("scale", meanings))
    elif _RATIO.fullmatch(plain(value)) or _has_se_of_its_logarithm(rows):
        cause = f"{value!r} is a ratio, whose standard error is usually that of its logarithm"
        yield Question(cause, offer_each("scale", meanings))


def _has_se_of_its_logarithm(rows: Rows) -> bool:
    """Say whether another column holds the upper limit value × exp(1.96 se), as a ratio's does."""
    frame = rows.frame[rows.frame.trials > 0]
    value = frame.successes / frame.trials
    se = frame.trials**-0.5
    with np.errstate(over="ignore"):
        upper = value * np.exp(1.96 * se)
    telling = np.abs(upper - (value + 1.96 * se)) > 0.02 * upper
    if telling.sum() <= 2:
        return False
    for heading in rows.reading.spare:
        shown = rough_numbers(rows.table[heading].iloc[frame.index])
        if np.isclose(shown, upper, rtol=0.01)[telling].mean() > 0.9:
            return True
    return False


def _off_centre(rows: Rows) -> tuple[Floats, Floats]:
    """Return how far each value is from the middle of its limits, and the same on the log scale.

    Both are shares of the interval's width. The second is infinite where there is no logarithm.
    """
    counts, mark = rows.reading.counts, rows.reading.decimal
    value, lower, upper = (numbers(rows.cells(source[0]), mark) for source in counts.values())
    width = np.where(upper > lower, upper - lower, np.nan)
    middle_of_logs = np.sqrt(np.where(lower > 0, np.abs(lower * upper), np.inf))
    return np.abs(value - (lower + upper) / 2) / width, np.abs(value - middle_of_logs) / width


def _has_limits_of_a_ratio(rows: Rows) -> bool:
    if "lower" not in rows.reading.counts:
        return False
    off_linear, off_log = (pd.Series(each).mean() for each in _off_centre(rows))
    return bool(off_linear > max(0.02, 2 * off_log))


def _mixed_scales(rows: Rows) -> Problems:
    """Ask if some rows have the limits of a ratio, and others of a difference.

    One table may hold odds ratios for one outcome, and differences for another.
    """
    off_linear, off_log = _off_centre(rows)
    ratios = (off_linear > 0.02) & (off_log < off_linear / 5)
    differences = (off_linear < 0.01) & np.isinf(off_log)
    if min(ratios.sum(), differences.sum()) < 3:
        return
    offers: list[Offer] = []
    for heading in rows.reading.spare:
        cells = rows.cells(heading)
        one, other = distinct(cells[ratios]), distinct(cells[differences])
        if len(one) == len(other) == 1 and one != other and not offers:
            meanings = {f"{heading}={one[0]}": "the ratios", f"{heading}={other[0]}": "the others"}
            offers = offer_each("where", meanings)
    cause = "some rows have the limits of a ratio and others of a difference, so cannot be pooled"
    yield Question(cause, offers, "Choose the rows of one outcome with --where")


def _draws(rows: Rows) -> Problems:
    reading = rows.reading
    won = reading.heading("successes") or ""
    lost = reading.heading("failures")
    if "draws" in reading.settled:
        return
    if reading.outcomes and (drawn_games(rows.cells(won)) & (rows.frame.successes == 0)).any():
        offers = [
            offer_columns("a draw is half a win", draws=won),
            offer_columns("a draw is no win", draws="none"),
        ]
        yield Question(f"{won} holds draws, which could count as half a win, or as no win", offers)
    if WINS in meaning(won).statistics("successes"):
        for heading in reading.spare:
            if meaning(heading).role == "draws" and (rough_numbers(rows.cells(heading)) > 0).any():
                yield _ask_about_draws(heading, won, lost)


def _ask_about_draws(drawn: str, won: str, lost: str | None) -> Question:
    offers = [
        offer_columns("a draw is half a win", draws=drawn),
        offer_columns("leave draws out" if lost else "a draw is no win", draws="none"),
    ]
    if lost:
        offers.append(offer_columns("a draw is a loss", successes=won, failures=f"{lost}+{drawn}"))
    return Question(f"{drawn} holds draws, which could count as half a win, or otherwise", offers)


def _features(rows: Rows) -> Problems:
    """Ask about each covariate, group or difficulty that cannot be one.

    A covariate or a group describes a player, and a difficulty an attempt, and no outcome.
    """
    reading = rows.reading
    features = [("covariate", each) for each in reading.covariates]
    features += [("difficulty", each) for each in reading.difficulty]
    features += [("group", each) for each in reading.labels.get("group", ())]
    for what, heading in features:
        if role := _role_in_statistic(reading, heading):
            yield Question(f"{heading} holds {role}, so is no {what}")
        elif what == "difficulty" and not rows.per_attempt:
            yield Question(
                "--difficulty needs a row for each attempt, and these rows hold totals. For what "
                f"describes a player, give {flag('covariate', heading)} in its place"
            )
        elif what == "covariate" and rows.per_attempt and _changes_often(rows, heading):
            yield Question(
                f"{heading} varies from attempt to attempt, so as a covariate it would reward "
                f"easy attempts. In place of --covariate, give {flag('difficulty', heading)}"
            )


def _role_in_statistic(reading: Reading, heading: str) -> str | None:
    for prefix, counts in (("test_", reading.test_counts), ("", reading.counts)):
        for role, source in counts.items():
            if heading in source:
                return prefix + role
    # A held-out column has no role when another wins over it, and is no less held out.
    known = reading.table.headings[heading].meaning
    return f"test_{known.role}" if known.held_out else None


def _changes_often(rows: Rows, heading: str) -> bool:
    at = np.argsort(rows.frame.period.to_numpy(), kind="stable") if "period" in rows.frame else ...
    return changes_often(codes_of(rows.cells(heading))[at], rows.entrant[at])
