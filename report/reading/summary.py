"""The one line that says what was read, and the list of rows that were dropped."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from report.reading.groups import members
from report.reading.rows import Rows
from report.reading.views import Stretch
from report.season import Omission, Reason

_NAMED = (Reason.NO_COUNTS, Reason.TOTAL, Reason.IN_TOTAL, Reason.BAD)


def describe_roles(files: Sequence[Rows]) -> str:
    """Which column has which role."""
    data, settings = files[0], files[0].settings
    player = data.player.header or "the column with no heading"
    roles = {"player": player if "player" in data.roles.labels else "the row's number"}
    roles |= {r: data.labels[r].header for r in ("name", "team", "season") if r in data.labels}
    if roles.get("name") == roles["player"]:
        del roles["name"]
    if data.periods:
        roles["period"] = data.periods.column.header
    roles |= _counts(data, "")
    if data.test_counts:
        headers = data.table.headers
        for role, source in data.roles.test_counts.items():
            percent = role == "rate" and data.test_counts.in_percent
            roles[f"test {role}"] = "+".join(headers[at] for at in source) + " (in %)" * percent
    for test in files[1:]:
        roles |= _counts(test, "test ")
    described = {"covariate": data.covariates, "difficulty": data.difficulty}
    roles |= {role: " and ".join(features) for role, features in described.items() if features}
    conditions = [
        f"{key.rstrip('!')} is {'not ' * key.endswith('!')}{' or '.join(values) or 'blank'}"
        for key, values in settings.where.items()
    ]
    where = f", where {' and '.join(conditions)}" if conditions else ""
    return ", ".join(f"{role} = {header}" for role, header in roles.items()) + where


def _counts(rows: Rows, prefix: str) -> dict[str, str]:
    headings, settings = dict(rows.roles.headings), rows.settings
    if rows.counts.in_percent:
        headings["rate"] += " (in %)"
    if rows.counts.outcomes:
        headings["successes"] += f" ({' or '.join(settings.success)})" * bool(settings.success)
        times = rows.labels.get("frequency")
        headings |= {"frequency": times.header} if times else {"trials": "one for each row"}
    elif list(headings) == ["successes"]:
        headings = {"successes and trials": headings["successes"]}
    if settings.per_game and not prefix:
        headings = {
            r: f"{h} × {settings.per_game}" if r != "rate" else h for r, h in headings.items()
        }
    return {prefix + role: header for role, header in headings.items()}


def describe_season(
    roles: str,
    words: Mapping[str, str],
    apart: bool,
    first: Sequence[Stretch],
    second: Stretch | None,
) -> str:
    later = [second] if second else []
    players = np.count_nonzero(
        np.bincount(np.concatenate([s.part.player for s in [*first, *later]]))
    )
    said = [roles, f"{players:,} {words['player' if players == 1 else 'players']}"]
    early, late = _span(first), _span(later)
    if apart and second:
        halves = {words["first"]: early, words["second"]: late}
        said.append(", ".join(f"{half}: {span}" for half, span in halves.items() if span))
    elif early:
        said[-1] += f", {_span([*first, *later])}"
        said.append(f"the back-test fits {early} and scores {late}" if late else "")
    return "; ".join(filter(None, said)) + "."


def _span(stretches: Sequence[Stretch]) -> str | None:
    """From the first period to the last, if all of these rows have one."""
    ends = []
    for each in stretches:
        if each.calendar is None or each.part.order is None:
            return None
        if len(each.part.order):
            ends += [(each.calendar, each.part.order.min()), (each.calendar, each.part.order.max())]
    if not ends:
        return None
    start, end = ends[0][0].name(ends[0][1]), ends[-1][0].name(ends[-1][1])
    unit = re.match(r"[a-z ]+ (?=\d)", start)
    return start if start == end else f"{start} to {end.removeprefix(unit[0] if unit else '')}"


def dropped_rows(rows: Rows, file: str) -> dict[int | None, list[Omission]]:
    """By the code of their season. Those under None belong to no season."""
    found: dict[int | None, list[Omission]] = defaultdict(list)
    if rows.table.above:
        found[None].append(Omission(Reason.ABOVE_HEADER, list(map(str, rows.table.above)), file))
    column = rows.labels.get("season")
    is_season = column.used(rows.live) if column else np.zeros(1, dtype=bool)
    for reason in (each for each in Reason if each in rows.dropped):
        at = rows.dropped[reason]
        season = np.where(is_season[rows.season[at]], rows.season[at], -1)
        for own in members(season):
            lines = rows.lines[at[own]].tolist()
            named = reason in _NAMED and "player" in rows.roles.labels
            labels = rows.name[at[own]].cells() if named else [""] * len(lines)
            pairs = zip(lines, labels, strict=True)
            items = dict.fromkeys(
                f"{line} ({label})" if label else str(line) for line, label in pairs
            )
            code = int(season[own[0]])
            found[None if code < 0 else code].append(Omission(reason, list(items), file))
    return found
