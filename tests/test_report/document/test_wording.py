"""What the coursework report says about constructed seasons."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lab_seasons import SEASONS
from support import markdown_of, real_files
from wording import (
    check,
    filled,
    filled_from_files,
    league_of,
    matches_snapshot,
    placing,
    readable,
    says,
    season,
    source_of,
)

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


# Every part whose words depend on the data.
ANSWERS = (
    *("finding", "data", "left-out", "mle-vs-mean", "estimators", "fitted-table", "limits"),
    *("losses", "loss-table", "differences", "scatterplot", "efron-morris", "formulas"),
    "formulas-table",
)


def answers(data, **flags):
    return readable(
        source_of(league_of(data, kind="coursework", **flags), document=placing(ANSWERS))
    )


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
    matches_snapshot(f"coursework/whole-{formulas}", text)


def test_the_default_report_gives_each_verdict_once_and_no_regression(putts):
    text = says(season(putts.H, putts.N, putts.X_test, read_as="trials = N"))
    assert text.count("is more than chance explains") == 5, "four gaps, and the table's key"
    assert text.count(", could be chance") == text.count("chance could explain") == 1
    check(text, [], ["trend", "slope", "hindsight", "Read as", "SHA-256", "Stein's theorem"])


def test_what_the_default_leaves_out_stays_as_parts():
    text = says(SEASONS["untidy"], everything=True)
    check(text, ["Read as: successes", "SHA-256", "Proof in outline", "#tbl-formulas", "#fig-diff"])


def test_snapshot_with_added_estimators():
    Path("mine.py").write_text(OWN_ESTIMATORS)
    also = ["james-stein", "mine.py:laplace", "mine.py:_raw_", "mine.py:contrary"]
    matches_snapshot("coursework/also", answers(SEASONS["close-call"], also=also))


@pytest.mark.parametrize(
    ("alone", "adjusted", "gap"),
    [
        (0.005, 0.049, "is more than chance explains (adjusted p = 0.049)"),
        (0.005, 0.051, "is suggestive but not firm (unadjusted p = 0.005, adjusted p = 0.051)"),
        (0.3, 0.8, "chance could explain (unadjusted p = 0.30)"),
    ],
)
def test_wording_follows_the_evidence(monkeypatch, alone, adjusted, gap):
    compare = League.compare

    def with_these_p_values(*arguments):
        given = {"p_value": alone, "p_adjusted": adjusted, "too_few": False}
        return {pair: replace(test, **given) for pair, test in compare(*arguments).items()}

    monkeypatch.setattr(League, "compare", with_these_p_values)
    text = says(season([20, 40, 60, 80], 100, [0.5, 0.3, 0.7, 0.6]), everything=True)
    check(text, [f"squared errors finds a gap that {gap}.", f"| 1.000 | p = {adjusted}"])
    is_tie = adjusted > 0.05
    assert (", could be chance" in text) == ("Chance could explain the gap" in text) == is_tie
    assert ("true rates changed" in text) != is_tie


def test_a_firm_gap_that_is_smaller_than_an_unsure_one_is_explained():
    real_files("putts")
    text = " ".join(filled_from_files(dataset="putts", variant="ben").split())
    finding = text[text.index("## Finding") : text.index("## The data")]
    gaps = re.findall(r"loss of ([\d.]+)\. The gap, ([\d.]+) ± ([\d.]+), (is|could)", finding)
    assert len(gaps) == 5 and gaps == sorted(gaps)
    assert all((float(gap) > float(margin)) == (verb == "is") for _, gap, margin, verb in gaps)
    why = "Efron–Morris 1 and Efron–Morris 2 are larger than the gap to the overall mean, but"
    check(finding, [why, "measured less precisely"], [" tie"])


def test_a_hand_in_does_not_speak_of_editions():
    for formulas in ("typeset", "handout"):
        check(says(SEASONS["draw"], formulas=formulas).lower(), [], ["edition", formulas])


def test_her_own_estimator_takes_its_label_from_the_words():
    Path("mine.py").write_text(OWN_ESTIMATORS)
    text = says(SEASONS["close-call"], also="mine.py:laplace", words="laplace=Laplace's rule")
    check(text, ["| Laplace's rule |", "Laplace's rule has rank"], ["laplace"])


def test_a_real_gap_of_no_size_is_called_negligible():
    text = says(SEASONS["negligible"], everything=True)
    check(
        text,
        [") is real but negligible: at most 0.2% of the loss.", "is real but too small to matter"],
    )


def test_tables_figures_and_formulas_give_away_no_answer():
    """A document may hold only these, so their words must not depend on who wins."""

    def words(name):
        source = source_of(league_of(SEASONS[name], kind="coursework"), format="pdf")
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
    source = source_of(league)
    assert "&#95;raw&#95;" in markdown_of(source) and "_raw_" not in markdown_of(source)
    assert source.values["loss._raw_"] == source.values["loss.mle"]


@pytest.mark.parametrize("kind", ["coursework", "stein", "season"])
def test_no_word_of_the_users_can_start_a_shortcode_anywhere(kind):
    keys = "player", "attempt", "success", "statistic", "first", "second"
    words = [f"{key}={{{{< env HOME >}}}}" for key in keys]
    league = league_of(SEASONS["untidy"], kind=kind, words=words)
    for format in ("html", "pdf"):
        text = markdown_of(source_of(league, format=format, everything=True))
        assert "env HOME" in text and not re.search(r"\{\{|>\}", text)


def test_the_putts(putts):
    check(
        says(season(putts.H, putts.N, putts.X_test), everything=True),
        [
            "Empirical Bayes 2 has the lowest loss in predicting the second half: 0.12240",
            "30% below the MLE's 0.17537",
            "for the MLE, or 16% less",
            "a gap that chance could explain (unadjusted p = 0.17)",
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
    rows = re.findall(r"\| ([\w– ]+) \| ([\d.]+) \| [\d.]+ \| (\d) \| [\d.,–]+ \| (\S)", text)
    lowest = min(float(loss) for _, loss, _, _ in rows)
    assert len(rows) == 6
    for label, loss, rank, verdict in rows:
        assert (rank == "1") == (verdict == "–") == (float(loss) == lowest)
        if "lowest loss" in text:
            named = text[text.index("## Finding") : text.index("lowest loss")]
            assert (label.lower() in named.lower()) == (rank == "1")


def test_appendices_can_be_left_out():
    for without, left in (("stein", ["Derivations", "Code"]), ("derivations", ["Code"])):
        text = filled(SEASONS["draw"], kind="coursework", without=without)
        assert re.findall(r"## Appendix: (\w+)", text) == left


def test_a_subset_of_the_data_is_stated():
    text = " ".join(filled_from_files(dataset="simulated", variant="Ada 7").split())
    fitted = re.search(r"The first half has (\d+) golfers", text)[1]
    check(text, ["Variant “Ada 7”.", f"only the {fitted} of 197 golfers", '"report.csv"'])
    assert "Variant" not in filled_from_files(dataset="simulated")
    text = filled_from_files(
        dataset="simulated-attempts", kind="stein", season="2023", where="week<=9"
    )
    assert "Only the rows with “week” at most 9 are used." in text
