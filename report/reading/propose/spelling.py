"""Propose how numbers, outcomes and periods are spelt, and in what order the periods came."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from estimators.counts import Floats
from report.errors import UserError, did_you_mean, quoted
from report.reading.apply import Rows, apply
from report.reading.cells import MISSING, Cells, fully_match, varies
from report.reading.counts import WHOLE, count_cells, drawn_games
from report.reading.numbers import (
    evident_mark,
    fits_no_count,
    has_percent_sign,
    is_text,
    numbers,
    rough_numbers,
    rounding,
    under_each_mark,
)
from report.reading.questions import NO_PERIODS, Doubt, flag, flags
from report.reading.season import Mask, Reason
from report.reading.spec import Counted, Reading
from report.reading.table import LIMITS
from report.reading.times import Calendar, date_order, in_time_order, parse_period
from report.reading.vocabulary import MADE, OUTCOME, plain, rate_base
from report.settings.reading import ReadingSettings

_LIKELY_SUCCESS = f"{MADE}|goal|scored|in|success.*|complete.*|converted"
_TWO_YEARS = r"\D*(\d\d)?\d\d[-/_](\d\d)?\d\d\D*|\d{6}|\d{8}"
# How far a second half's average may lie from the first's and still show its scale.
_SAME_SCALE = 5


def with_spelling(reading: Reading, options: ReadingSettings, first: Rows | None) -> Reading:
    """`first` is the first half's file, if this is the second's."""
    table, live = reading.table, reading.live
    if reading.outcomes and reading.measure == "proportion":
        reading = _with_outcomes(reading, is_first=first is None)
    reading = _with_decimal_mark(reading, options)
    if reading.measure == "proportion":
        for counts in (reading.counts, reading.test_counts):
            reading = _with_scale(reading, counts, options, first)
    for heading in reading.counts.get("exposure", ()):
        in_thirds = table[heading].matches(rf"\d+([.,][012])?|{MISSING}")[live].all()
        if in_thirds and plain(heading) in ("ip", "innings"):
            reading = replace(reading, in_thirds=reading.in_thirds | {heading})
    described = (*reading.covariates, *reading.difficulty)
    text = frozenset(heading for heading in described if _is_category(table[heading], live))
    if first:
        alike = zip(reading.difficulty, first.reading.difficulty, strict=True)
        text = frozenset(own for own, theirs in alike if theirs in first.reading.categories)
    reading = replace(reading, categories=text)
    for heading in (*text, *reading.labels.get("group", ())):
        levels, most = table[heading][live].distinct(), LIMITS["categories"]
        if len(levels) > most:
            cause = f"{heading} has {len(levels):,} different values, such as {levels[0]!r}"
            reading = reading.asking(Doubt(f"{cause}. The limit is {most}"))
    return _with_calendar(reading, options) if "period" in reading.labels else reading


def _with_outcomes(reading: Reading, is_first: bool) -> Reading:
    cells = reading.table[reading.counts["successes"][0]]
    live = reading.live & ~cells.missing
    seen = cells[live].distinct()
    if reading.success:
        folded = {each.casefold() for each in seen}
        lists = ([w] if w.casefold() in folded else w.split(",") for w in reading.success)
        words = [word.strip() for each in lists for word in each]
        for word in (each for each in words if is_first and each.casefold() not in folded):
            cause = f"{cells.name} is never {word!r}.{did_you_mean(word, seen)}"
            reading = reading.asking(Doubt(f"{cause} It has {quoted(seen)}"))
        return replace(reading, success=words)
    unknown = ~cells.matches(OUTCOME) & ~drawn_games(cells)
    if unknown[live].mean() <= 0.1 or not is_text(cells[:100_000]):
        return reading
    likely = flags("success", *cells[live & cells.matches(_LIKELY_SUCCESS)].distinct())
    cause = f"{cells.name} holds {quoted(seen, 12)}, and nothing says which are successes"
    doubt = Doubt(cause, [" ".join(likely)]) if likely else Doubt(f"{cause}. Give --success VALUE")
    # Until that is settled any word will do, so that the rows are not all called unreadable.
    return replace(reading, success=seen[:1]).asking(doubt)


def _with_decimal_mark(reading: Reading, options: ReadingSettings) -> Reading:
    """Values in rows that are left out, such as a league's average, are no evidence."""
    table, live = reading.table, reading.live
    if options.decimal or table.separator is None:
        return replace(reading, decimal=options.decimal or "point")
    halves = (count_cells(reading, each) for each in (reading.counts, reading.test_counts))
    marked = []
    for role, cells in ((r, c) for half in halves for r, parts in half.items() for c in parts):
        if fully_match(cells.texts, ".*[.,].*").any():
            values = cells.texts.take(pd.unique(cells.codes[live])[:20_000])
            marked.append((role, values, *under_each_mark(values)))
    if mark := evident_mark(each[2:] for each in marked):
        return replace(reading, decimal=mark)
    for role, values, point, comma in marked:
        is_open = np.abs(point - comma) > 0
        if (role == "rate" and reading.measure == "proportion") or not is_open.any():
            continue
        reading = replace(reading, decimal="point" if (point > comma).any() else "comma")
        # Fixed decimals would mark every value, so a plain 200 beside 1.250 means thousands.
        if role in WHOLE and (point == comma).any():
            return reading
        if table.separator != ",":
            cause = (
                f"'{values[is_open.argmax()]}' could have a decimal mark or a thousands separator"
            )
            return reading.asking(Doubt(cause, flags("decimal", "point", "comma")))
    return replace(reading, decimal="point")


def _with_scale(
    reading: Reading, counts: Counted, options: ReadingSettings, first: Rows | None
) -> Reading:
    """Whether a rate of 0.7 is seven in ten or seven in a thousand."""
    if "rate" not in counts:
        return reading
    table, live, heading = reading.table, reading.live, counts["rate"][0]
    cells, values = table[heading], numbers(table[heading], None)
    bare = np.flatnonzero(live & ~has_percent_sign(cells) & (values > 0))[:50_000]
    in_percent: bool | None = options.scale == "percent"
    if len(bare) and not options.scale and not rate_base(heading):
        parts = [numbers(table[h], reading.decimal)[bare] for h in counts.get("trials", ())]
        slack, values = rounding(cells)[bare], values[bare]
        in_percent = _shows_percent(heading, values, slack, np.sum(parts, 0) if parts else None)
        if in_percent is None and (first or counts is reading.test_counts):
            in_percent = _like_first_half(reading, heading, values.mean(), first)
        # Sites head fractions with a % sign too, so that heading leaves 0.7 open.
        if in_percent is None and _headed_percent(heading) and values.max() <= 1:
            x = values[0]
            cause = f"{x:g} under {heading} could mean {x:g}% or {100 * x:g}%"
            reading = reading.asking(Doubt(cause, flags("scale", "percent", "fraction")))
    divisor = rate_base(heading) or (100 if in_percent else 1)
    return replace(reading, divisors={**reading.divisors, heading: divisor})


def _headed_percent(heading: str) -> bool:
    """Rates of clicks and conversions are usually percentages, with or without the sign."""
    return bool(re.search("pct|percent|^ctr$|^conversionrate$", plain(heading)))


def _shows_percent(
    heading: str, values: Floats, slack: Floats, trials: Floats | None
) -> bool | None:
    """None if the column does not say."""
    above_one = np.mean(values > 1)
    # One stray 1.2 among fractions must be an error, and not turn them all into percentages.
    if above_one >= 0.5:
        return True
    if trials is None:
        return True if _headed_percent(heading) and above_one > 0.2 else None
    # Only the right reading gives whole numbers of successes.
    as_fraction = np.mean(fits_no_count(values, slack, trials) | (values > 1))
    as_percent = np.mean(fits_no_count(values / 100, slack / 100, trials))
    if as_percent <= 0.02 and (as_fraction > 0.2 or (above_one and _headed_percent(heading))):
        return True
    return False if as_percent > 0.2 else None


def _like_first_half(
    reading: Reading, heading: str, mean: float, first: Rows | None
) -> bool | None:
    """The scale that puts the second half near the first, or else the same heading's scale."""
    earlier = first or apply(replace(reading, test_counts={}))
    average = earlier.frame.successes.sum() / max(earlier.frame.trials.sum(), 1)
    for in_percent, later in ((False, mean), (True, mean / 100)):
        if average / _SAME_SCALE < later < average * _SAME_SCALE:
            return in_percent
    alike = [by for each, by in earlier.reading.divisors.items() if plain(each) == plain(heading)]
    return alike[0] == 100 if alike else False if mean < average * _SAME_SCALE else None


def _is_category(cells: Cells, live: Mask) -> bool:
    """A slip among many numbers does not make them categories, but "5+" after 1 to 4 does."""
    filled = live & ~cells.missing
    unread = len(cells[filled & np.isnan(rough_numbers(cells))].distinct())
    if not unread or cells.matches(OUTCOME)[filled].all():
        return False
    levels = len(pd.unique(cells.codes[filled]))
    return levels < 8 or unread > 0.2 * levels


def _with_calendar(reading: Reading, options: ReadingSettings) -> Reading:
    cells = reading.label("period")
    rows = pd.Series(cells.codes[reading.live & ~cells.missing]).value_counts(sort=False)
    seen = dict(zip(cells.texts.take(rows.index.to_numpy()).to_pylist(), rows, strict=True))
    order, doubts = date_order(seen, options.dates)
    return replace(reading, calendar=Calendar.of(cells.name, seen, order)).asking(*doubts)


def in_order(rows: Rows, given: Sequence[str]) -> Reading:
    """Time order comes from the periods themselves, and never from the order of the rows."""
    calendar = rows.reading.calendar
    if calendar is None:
        return rows.reading
    if calendar.kind == "name" or len(given) > 1:
        return _by_name(rows, calendar, given)
    seen = np.unique(np.floor(list(calendar.moments.values())))
    all_year = calendar.are_weeks and len(seen) > 1 and seen[0] <= 6 and 48 <= seen[-1] <= 53
    if calendar.kind == "month" or all_year or (calendar.are_weeks and given):
        return _from_its_start(rows, calendar, seen, given)
    if given:
        raise UserError(f"{rows.table.path}: --order needs every {calendar.heading}, in order.")
    return rows.reading


def _from_its_start(rows: Rows, calendar: Calendar, seen: Floats, given: Sequence[str]) -> Reading:
    """Months, or weeks of the calendar, in a season that may run over New Year."""
    reading, cycle = rows.reading, 12 if calendar.kind == "month" else 53
    if given:
        moment = parse_period(given[0], replace(calendar.style, numbers_are_months=cycle == 12))
        if not moment or moment[0] != calendar.kind:
            raise UserError(f"{rows.table.path}: --order {given[0]} is no {calendar.heading}.")
        starts = [float(np.floor(moment[1]))]
    else:
        starts = _possible_starts(rows, seen, cycle)
    timed = rows.frame.dropna(subset="period")
    stretch = np.searchsorted(sorted(starts), timed.period, side="right") % len(starts)
    # The start does not matter if each season lies wholly between two of the possible ones.
    if varies(timed.season, stretch).any():
        names = [calendar.labels[min(k for k in calendar.labels if k >= each)] for each in starts]
        cause = f"the season could start with any of {calendar.heading} {quoted(names)}"
        reading = reading.asking(Doubt(cause, [flag("order", n.replace(",", " ")) for n in names]))
    moments = {text: at + cycle * (at < starts[0]) for text, at in calendar.moments.items()}
    return replace(
        reading, calendar=replace(calendar, moments=moments, start=starts[0], cycle=cycle)
    )


def _possible_starts(rows: Rows, seen: Floats, cycle: int) -> list[float]:
    """A season starts in January or after its longest break. One start if these agree."""
    idle = pd.Series(np.diff(seen, prepend=seen[-1] - cycle) - 1, seen)
    after_break, january = idle.index[idle == idle.max()].tolist(), float(seen[0])
    season = rows.reading.label("season") if "season" in rows.reading.labels else None
    two_years = season is not None and season.share(_TWO_YEARS) > 0.5
    by_year = season is not None and plain(season.name).startswith("y") and not two_years
    if two_years and not idle.max():
        return list(idle.index)
    is_clear = not by_year and idle.max() >= 2 * idle.nlargest(2).min() and idle.max() > cycle / 6
    starts = after_break[:1] if is_clear or not idle.max() else [january, *after_break]
    # The rows' order decides nothing, but if it runs round from another start, we ask.
    written = np.floor(rows.frame.period.dropna()).unique()
    runs_round = (np.diff((written - written[0]) % cycle) > 0).all()
    rival = [written[0]] if runs_round and (idle[written[0]] or len(seen) > 5) else []
    return list(dict.fromkeys([*rival, *starts]))


def _by_name(rows: Rows, calendar: Calendar, given: Sequence[str]) -> Reading:
    """Periods such as "spring" and "autumn", in the order given or of their years."""
    reading, cells = rows.reading, rows.reading.label("period")[rows.at]
    names = cells[~cells.missing].distinct()
    if given:
        if unplaced := [name for name in names if name.lower() not in given]:
            raise UserError(f"{rows.table.path}: --order leaves out {quoted(unplaced)}.")
        names.sort(key=lambda name: list(given).index(name.lower()))
    elif None not in (times := in_time_order(names)).values():
        names = list(times)
    elif len(names) > 1:
        cause = f"nothing shows the order in time of {calendar.heading} {quoted(names, 6)}"
        cause += ". Give them all in order, as in --order FIRST,SECOND, or do without"
        reading = reading.asking(Doubt(cause, [NO_PERIODS]))
    moments = {name: float(at) for at, name in enumerate(names)}
    return replace(reading, calendar=replace(calendar, kind="name", moments=moments))


def through(rows: Rows, typed: str, wanted: Sequence[str]) -> Reading:
    """End the last season shown, or each if they are unrelated. A date with its year ends all."""
    calendar, path = rows.reading.calendar, rows.table.path
    if calendar is None:
        return rows.reading
    shown = [name for name in rows.timeline if not wanted or name in wanted]
    ended = shown if None in rows.timeline.values() else shown[-1:]
    later, is_dated = [rows.at[:0]], calendar.has_year(typed)
    for name in rows.timeline if is_dated else ended:
        period = rows.by_season[name].period
        may_precede = is_dated and name not in shown[:1]
        last = calendar.end_of(f"{path}: --through", typed, period.dropna().unique(), may_precede)
        later.append(period.index[period > last].to_numpy())
    return rows.reading.without(Reason.UNWANTED, np.concatenate(later))
