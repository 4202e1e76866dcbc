"""Propose which columns hold the statistic, for each half."""

from collections.abc import Iterable, Sequence
from itertools import chain

from report.errors import UserError, quoted
from report.reading.cells import share_matching
from report.reading.propose.columns import Columns
from report.reading.propose.evidence import precision_columns
from report.reading.propose.proportion import Proportion
from report.reading.questions import (
    STATISTIC,
    Offer,
    Pick,
    Question,
    offer_columns,
    offer_each_column,
)
from report.reading.roles import FORMS, STATISTIC_ROLES
from report.reading.spec import Counted, Reading
from report.reading.table import formula
from report.reading.vocabulary import COUNT_ROLES, PAIR

_ONLY_BY_NAME = set(STATISTIC_ROLES) - set(COUNT_ROLES)
"""The roles of statistics that are no proportions. The reader never guesses one."""
_SIZES = ("n", "count", "att", "attempts", "trials")


def choose_statistic(
    columns: Columns,
    named: Counted,
    named_test: Counted,
    success: Sequence[str],
    alone: bool,
    first: Reading | None,
) -> tuple[Counted, Counted]:
    """Return this file's counts, and any that it has for a second half.

    Parameters
    ----------
    columns : Columns
        The chosen columns are marked as taken, and any questions are added.
    named, named_test : mapping
        The columns that the user named for each half, by role.
    success : sequence of str
        The outcomes that the user called successes.
    alone : bool
        Whether there is no second file.
    first : Reading or None
        For the second file, the reading of the first.
    """
    if first and first.measure != "proportion":
        return _take(columns, _measure_in_second_file(columns, named_test, first.counts)), {}
    if any(named.get(role) for role in _ONLY_BY_NAME):
        own = _take(columns, _named_measure(columns, named))
        has_later = alone and own and any(named_test.values())
        return own, _take(columns, _later_measure(columns, named_test, own)) if has_later else {}
    if strays := _ONLY_BY_NAME & set(named_test):
        raise UserError(f"--column test_{min(strays)} needs the first half's {min(strays)} too.")
    if first:
        return _proportion_in_second_file(columns, named, named_test, success, first.counts), {}
    own = _take(columns, Proportion(columns, named, success=success).choose())
    if not alone or not (named_test or _has_held_out(columns, columns.free())):
        return own, {}
    return own, _later_proportion(columns, named_test, success, own)


def holds_pairs(columns: Columns, counts: Counted) -> bool:
    """Say whether the one column of counts holds cells such as 74-200."""
    if list(counts) != ["successes"]:
        return False
    return share_matching(columns.sample[counts["successes"][0]], PAIR) > 0.5


def _take(columns: Columns, counts: Counted) -> Counted:
    columns.taken.update(*counts.values())
    return counts


def _has_held_out(columns: Columns, headings: Iterable[str]) -> bool:
    return any(columns.meanings[heading].held_out for heading in headings)


def _proportion_in_second_file(
    columns: Columns, named: Counted, named_test: Counted, success: Sequence[str], first: Counted
) -> Counted:
    held_out = _has_held_out(columns, chain(*named_test.values()) if named_test else columns.free())
    given = named_test or ({} if held_out else named)
    return _take(columns, Proportion(columns, given, held_out, first, success).choose())


def _later_proportion(
    columns: Columns, named: Counted, success: Sequence[str], first: Counted
) -> Counted:
    """Find a second half that stands beside the first, in columns of its own."""
    search = Proportion(columns, named, held_out=True, first=first, success=success)
    if list(named) == ["successes"] and not search.candidates():
        later = named
    else:
        later = _take(columns, search.choose())
    if list(later) == ["successes"] and not holds_pairs(columns, later):
        columns.questions.append(_ask_for_second_half(["trials"], first))
    return later


def _named_measure(columns: Columns, named: Counted) -> Counted:
    """Return the columns of a statistic that is no proportion, which the user must name in full."""
    given = {role for role, source in named.items() if source}
    if set(named) == {"value"} and (offers := _offer_precision(columns)):
        cause = "each value could be one measurement, or another column could say how precise it is"
        offers.append(offer_columns("each row is one measurement", trials="none"))
        columns.questions.append(Question(cause, offers, pick=STATISTIC))
        return {}
    for roles in FORMS:
        if set(roles) == given:
            return {role: named[role] for role in roles}
    cause = f"the roles {quoted(sorted(given))} make no statistic"
    forms = (
        " with ".join(roles) for roles in FORMS if len(roles) > 1 and roles[0] in _ONLY_BY_NAME
    )
    advice = f"With --column ROLE=HEADER, name {', '.join(forms)}, or value"
    columns.questions.append(Question(cause, advice=advice, pick=STATISTIC))
    return {}


def _offer_precision(columns: Columns) -> list[Offer]:
    offers = [offer_columns(**headings) for headings in precision_columns(columns)]
    sizes = [heading for heading in columns.free() if columns.word(heading) in _SIZES]
    return offers + offer_each_column("trials", sizes)


def _measure_in_second_file(columns: Columns, named: Counted, first: Counted) -> Counted:
    """Find the second half of such a statistic: as named, or under the first half's headings."""
    same = {role: columns.table.find_source(formula(source)) for role, source in first.items()}
    found = {role: source for role, source in same.items() if source} | dict(named)
    if "rate" not in named and all(found.get(role) for role in first):
        return {role: found[role] for role in first}
    return _rates_alone(columns, found, first, shared={})


def _later_measure(columns: Columns, named: Counted, first: Counted) -> Counted:
    """Find the second half of such a statistic in columns beside the first's."""
    found = dict(named)
    size = list(first)[-1]
    # The first half's exposure serves both, unless another column could be the second's.
    if size in ("exposure", "expected") and size not in found and not _spare_numbers(columns):
        found[size] = first[size]
    if "rate" not in named and len(first) > 1 and all(found.get(role) for role in first):
        return {role: found[role] for role in first}
    return _rates_alone(columns, found, first, shared=first)


def _spare_numbers(columns: Columns) -> list[str]:
    unknown = (each for each in columns.free() if columns.meanings[each].role in ("", *COUNT_ROLES))
    return [each for each in unknown if not columns.table.is_text(each)]


def _rates_alone(columns: Columns, found: Counted, first: Counted, shared: Counted) -> Counted:
    """Take a second half that has only its rates or values, or else ask for what it lacks."""
    if rate := found.get("rate") or found.get("value"):
        return {"rate": rate}
    lacking = [role for role in first if not found.get(role)]
    columns.questions.append(_ask_for_second_half(lacking, shared))
    return {}


def _ask_for_second_half(lacking: Sequence[str], shared: Counted) -> Question:
    """`shared` has the first half's columns, if they are in the same table."""
    roles = [f"test_{role}" for role in lacking]
    offers = []
    if len(lacking) == 1 and lacking[0] in list(shared)[1:]:
        same = {roles[0]: formula(shared[lacking[0]])}
        offers.append(offer_columns("one column serves both halves", **same))
    wanted = " ".join(f"--column {role}=HEADER" for role in roles)
    advice = f"Give {wanted}, or --column test_rate=HEADER"
    return Question(f"no column holds {' or '.join(roles)}", offers, advice, Pick("columns", roles))
