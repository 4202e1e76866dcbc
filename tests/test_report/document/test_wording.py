"""What the coursework report says about constructed seasons."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lab_seasons import SEASONS
from wording import check, filled, league_of, matches_snapshot, says, season

from report import kinds
from report.document.fill import Writer
from report.document.parts import Part
from report.fitting import League
from report.paths import TEMPLATES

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


@pytest.mark.parametrize(
    ("alone", "adjusted", "gap", "cell"),
    [
        (0.002, 0.02, "is more than chance explains (adjusted p = 0.020)", "worse, p = 0.020"),
        (0.005, 0.049, "is borderline (adjusted p = 0.049)", "borderline, p = 0.049"),
        (0.03, 0.2, "is suggestive but not firm (unadjusted p = 0.030, adjusted p = 0.20)", "tie"),
        (0.3, 0.8, "chance could explain (unadjusted p = 0.30)", "tie, p = 0.80"),
    ],
)
def test_wording_follows_the_evidence(monkeypatch, alone, adjusted, gap, cell):
    compare = League.compare

    def with_these_p_values(*arguments):
        given = {"p_value": alone, "p_adjusted": adjusted, "too_few": False}
        return {pair: replace(test, **given) for pair, test in compare(*arguments).items()}

    monkeypatch.setattr(League, "compare", with_these_p_values)
    text = says(season([20, 40, 60, 80], 100, [0.5, 0.3, 0.7, 0.6]))
    check(text, [f"beats the MLE by 40%, a gap that {gap}.", f"| 1.000 | {cell}"])
    assert (
        ("statistical tie" in text) == ("Chance could explain the gap" in text) == ("tie" in cell)
    )
    assert ("true rates changed" in text) == ("worse" in cell)


def test_tables_figures_and_formulas_give_away_no_answer():
    """They are all that `init --blank` keeps, so their words must not depend on who wins."""

    def words(name):
        league = league_of(SEASONS[name], kind="coursework")
        context = kinds.first_reports(league)[0].contents().context
        source = Writer(league).fill(
            "coursework", {**context, "stem": "r", "versions": dict}, "pdf"
        )
        kept = [p for p in source.pieces if isinstance(p, Part) and not p.is_answer]
        lines = "".join(part.text for part in kept).splitlines()
        return [re.sub(r"`\w{64}`|[\d.,]+", "", line) for line in lines if line[:1] != "|"]

    assert words("mean-wins") == words("mle-wins") == words("talent-vanishes")


def test_every_reference_is_cited_and_every_citation_has_one():
    listed = re.findall(r"(?m)^@\w+\{(\w+),", (TEMPLATES / "references.bib").read_text("utf-8"))
    cited = re.findall(r"@([a-z]+\d{4})\b", filled(SEASONS["draw"], kind="coursework"))
    assert set(cited) == set(listed)


def test_a_label_is_the_users_own_text():
    Path("mine.py").write_text(OWN_ESTIMATORS)
    league = league_of(SEASONS["draw"], kind="coursework", also="mine.py:_raw_")
    context = kinds.first_reports(league)[0].contents().context
    text = Writer(league).fill("coursework", {**context, "stem": "r", "versions": dict}, "pdf").text
    assert "&#95;raw&#95;" in text and "_raw_" not in text
    assert context["values"]["loss._raw_"] == context["values"]["loss.mle"]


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
            "moves 80 of the 197 players away from the overall mean, and version 2 moves 95",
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
