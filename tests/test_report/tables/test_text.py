import pandas as pd
import pytest

from report.tables.text import as_text


def cells(**columns):
    return [line.split() for line in as_text(pd.DataFrame(columns)).splitlines()[1:]]


@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        ([0.25, 0.3, 0.0], ["0.2500", "0.3000", "0.0000"]),
        ([0.0000123, 0.0000456, 0.00002], ["0.0000123", "0.0000456", "0.0000200"]),
        ([0.25, 0.3, 0.000002], ["0.2500", "0.3000", "2.0e-06"]),
        ([0.9999877, 0.99998, 0.99999], ["0.9999877", "0.9999800", "0.9999900"]),
    ],
)
def test_a_rare_rate_never_prints_as_zero(rates, expected):
    assert cells(estimate=rates, lower=rates) == [[each, each] for each in expected]


def test_small_losses_gaps_and_chances_keep_their_digits():
    found = cells(sse=[2.5e-9], gap=[1.25e-10], p_adjusted=[1e-9], above_average=[0.999999])
    assert found == [["2.50000e-09", "1.250e-10", "<0.0001", ">0.9999"]]


def test_a_wide_table_continues_below_with_its_labels():
    table = pd.DataFrame({"player": ["Ann"], "trials": [10], "estimate": [0.5], "rank": [1]})
    assert as_text(table, width=24).splitlines() == [
        "player  trials  estimate",
        "Ann         10    0.5000",
        "",
        "player  rank",
        "Ann        1",
    ]
