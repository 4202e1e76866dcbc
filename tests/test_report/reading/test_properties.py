"""Random seasons in every layout are read back exactly, and arbitrary text breaks nothing."""

import contextlib
import math
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import write_csv

from report.errors import UserError
from report.reading import read_input
from report.reading.numbers import parse_numbers, under_each_mark
from report.reading.timeline import in_time_order
from report.reading.times import Style, parse_period
from report.settings import Settings

YEARS = [2021, 2022]


def layouts(names, made, tried):
    """`made` and `tried` are by season, player and half. Each layout is a header and its rows."""
    cells = [(y, s, p, n) for s, y in enumerate(YEARS) for p, n in enumerate(names)]

    def half(h, form=lambda m, t: [m, t]):
        return [[y, n, *form(made[s, p, h], tried[s, p, h])] for y, s, p, n in cells]

    def periods(*labels, form=lambda m, t: [m, t]):
        return [[*row, label] for h, label in enumerate(labels) for row in half(h, form)]

    def in_percent(m, t):
        return [f"{100 * m / t:.3f}%", t]

    def stints(h):
        return [
            [y, f"id{p}", n, team, m, t]
            for y, s, p, n in cells
            for team, m, t in (("A", made[s, p, h], tried[s, p, h]), ("B", 0, 0))
        ]

    both = [[*a, *b[2:]] for a, b in zip(half(0), half(1), strict=True)]
    log = [[y, n, int(at < m), w] for y, n, m, t, w in periods(3, 11) for at in range(t)]
    wide = [[[n, *made[:, p, h], *tried[::-1, p, h]] for p, n in enumerate(names)] for h in (0, 1)]
    return {
        "two files": ("season,player,made,n", half(0), half(1)),
        "rates": ("year,name,rate,trials", half(0, in_percent), half(1, in_percent)),
        "pairs": ("season,player,FT", *(half(h, lambda m, t: [f"{m}-{t}"]) for h in (0, 1))),
        "stints": ("yearID,playerID,name,teamID,H,AB", stints(0), stints(1)),
        "side by side": ("player,H_2021,H_2022,AB_2022,AB_2021", *wide),
        "both in a row": ("season,player,H,AB,test_H,test_AB", both),
        "halves": ("season,player,made,n,half", periods("1st", "2nd")),
        "months": (
            "season,player,made,missed,month",
            periods("Dec", "Jan", form=lambda m, t: [m, t - m]),
        ),
        "dates": ("season,player,made,n,date", periods("30/4/2021", "1/5/2021")),
        "attempts": ("season,player,made,week", log),
    }


@pytest.mark.parametrize("seed", range(6))
def test_random_seasons_are_read_back_exactly(seed):
    random = np.random.default_rng(seed)
    names = [f"Zoë O'{n}, Jr" for n in random.permutation(999)[: random.integers(2, 30)]]
    tried = random.integers(1, random.choice([4, 15, 60]), (len(YEARS), len(names), 2))
    made = random.binomial(tried, random.uniform(0.05, 0.95))
    for layout, (header, *halves) in layouts(names, made, tried).items():
        paths = [
            write_csv(name, header, [rows[at] for at in random.permutation(len(rows))])
            for name, rows in zip(("data.csv", "test.csv"), halves, strict=False)
        ]
        seasons = read_input(Settings(**dict(zip(("data", "test"), paths, strict=False)))).seasons
        assert [each.name for each in seasons] == ["2021", "2022"], layout
        for at, season in enumerate(seasons):
            order = [names.index(name) for name in season.names]
            found = season.successes, season.trials, season.test_rate, season.test_trials
            first, second = made[at, order].T
            wanted = first, tried[at, order, 0], second / tried[at, order, 1], tried[at, order, 1]
            assert len(order) == len(names), layout
            np.testing.assert_array_equal(found, wanted, err_msg=layout)


PIECES = st.sampled_from(
    [*"0123456789.,-/ %e+:'²٣", "00", "31", "2024", "9999", "jan", "may", "w", "week", "q1", "post"]
)
TEXT = st.one_of(st.text(st.characters(codec="utf-8")), st.lists(PIECES, max_size=8).map("".join))


@settings(max_examples=150)
@given(st.lists(TEXT, min_size=1, max_size=6, unique=True), st.booleans(), st.booleans())
def test_parsers_give_a_value_or_nothing(texts, one_way, end):
    assert not np.isinf(
        [*under_each_mark(pa.array(texts)), parse_numbers(pa.array(texts), None)]
    ).any()
    for text in texts:
        moment = parse_period(text, Style("dmy" if one_way else "ymd", one_way, one_way), end)
        assert moment is None or math.isfinite(moment[1])
    assert sorted(in_time_order(texts)) == sorted(texts)


@given(st.integers(0, 10**12), st.sampled_from([",", ".", " ", "'", "\u202f"]))
def test_a_count_survives_any_thousands_separator(count, separator):
    texts = pa.array([f"{count:,}".replace(",", separator)])
    assert parse_numbers(texts, "comma" if separator == "." else "point")[0] == count


HEADINGS = [
    "season",
    "week",
    "month",
    "date",
    "team",
    "id",
    "player_id",
    "name",
    "rate",
    "pct",
    "x",
]
CELLS = st.one_of(st.sampled_from(["", "0", "1", "2", "7", "a", "b", "Total", "NA"]), TEXT)


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from(HEADINGS), max_size=2),
    st.lists(st.tuples(st.sampled_from("abc"), CELLS, CELLS), max_size=6),
    st.sampled_from(["player,made,n", "player,made", "made,n"]),
)
def test_any_cells_give_valid_seasons_or_a_clear_error(extra, rows, header):
    usual = {"player": None, "made": 1, "n": 3}
    cells = [
        [*(usual[h] or who for h in header.split(",")), *rest[: len(extra)]] for who, *rest in rows
    ]
    write_csv("data.csv", ",".join([header, *extra]), cells)
    with contextlib.suppress(UserError):
        for season in read_input(Settings(data=Path("data.csv"))).known:
            assert ((season.successes >= 0) & (season.successes <= season.trials)).all()
            assert season.current().checksum()
