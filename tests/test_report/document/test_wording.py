"""What the coursework report says about constructed seasons."""

import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lab_seasons import SEASONS
from wording import check, filled, matches_snapshot, says, season

APPENDICES = "references,derivations,stein,code,provenance"
OWN_ESTIMATORS = """
def laplace(successes, trials):
    return (successes + 1) / (trials + 2)

def _raw_(successes, trials):
    return successes / trials

def contrary(successes, trials):
    return 1 - successes / trials
"""


def answers(data, **flags):
    """The report less its introduction and formulas, which are the same for every season."""
    text = filled(data, kind="coursework", without=APPENDICES, **flags)
    text = text[text.index("## Finding") :]
    return re.sub(r"(?s)These formulas follow.*?\{#eq-tau\}\n\n", "", text)


@pytest.mark.parametrize("name", SEASONS)
def test_snapshot(name):
    matches_snapshot(f"coursework/{name}", answers(SEASONS[name]))


@pytest.mark.parametrize("formulas", ["typeset", "handout"])
def test_snapshot_of_the_whole_report(formulas):
    words = ["player=kicker", "attempt=kick", "first=spring", "second=autumn"]
    without = [] if formulas == "typeset" else APPENDICES
    text = filled(
        SEASONS["untidy"], kind="coursework", formulas=formulas, words=words, without=without
    )
    check(text, [], ["first half", "second half", " attempts"])
    matches_snapshot(f"coursework/whole-{formulas}", re.sub(r"Made with .*|`\w{64}`", "…", text))


def test_snapshot_with_added_estimators():
    Path("mine.py").write_text(OWN_ESTIMATORS)
    also = ["james-stein", "mine.py:laplace", "mine.py:_raw_", "mine.py:contrary"]
    matches_snapshot("coursework/also", answers(SEASONS["close-call"], also=also))


def test_the_putts(putts):
    check(
        says(season(putts.H, putts.N, putts.X_test)),
        [
            "Empirical Bayes 2 has the lowest loss in predicting the second half: 0.12240",
            "30% below the MLE's 0.17537",
            "beats the MLE by 16%, a gap that chance could explain (unadjusted p = 0.17)",
            "will win, by 0.000137 in mean squared error. It won by 0.000143.",
            "784 attempts",
            "Of the 197 players, 7 have that many",
            "Version 1 moves 80 of the 197 players away from the overall mean, and version 2 moves 95",
            "= 1,079 before any noise, against the 1,343 observed",
            "| 0.16336 | 0.17034 | 0.12186 |",
        ],
    )


records = st.integers(1, 60).flatmap(
    lambda n: st.tuples(st.integers(0, n), st.just(n), st.sampled_from([0, 0.25, 0.5, 0.8, 1]))
)


@pytest.mark.slow
@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(records, min_size=4, max_size=9))
def test_any_season_reads_cleanly_and_names_the_tables_winner(players):
    text = says(season(*zip(*players, strict=True)), without=APPENDICES)
    prose = re.sub(r"\$+[^$]+\$+", "x", text)
    assert not re.search(r"\b(nan|inf|None(?! of)|1 (players|attempts))\b|\{%| [,.] ", prose)
    rows = re.findall(r"\| ([\w– ]+) \| ([\d.]+) \| [\d.]+ \| (\d) \| [\d.,–]+ \| (\w+)", text)
    lowest = min(float(loss) for _, loss, _, _ in rows)
    assert len(rows) == 6
    for label, loss, rank, verdict in rows:
        assert (rank == "1") == (verdict == "best") == (float(loss) == lowest)
        if "lowest loss" in text:
            named = text[text.index("## Finding") : text.index("lowest loss")]
            assert (label.lower() in named.lower()) == (rank == "1")


def test_appendices_can_be_left_out():
    text = filled(SEASONS["draw"], kind="coursework", without="derivations,code")
    assert re.findall(r"## Appendix: (\w+)", text) == ["The", "Stein", "Versions"]
