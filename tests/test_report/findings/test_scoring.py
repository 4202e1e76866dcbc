"""Ranks, duels and verdicts, against sums small enough to do on paper."""

from dataclasses import replace

import numpy as np
import pytest
from lab_seasons import SEASONS
from wording import analysed, season

from estimators import LAB, Comparison
from report.findings.scoring import Duel
from report.fitting import League

# Squared errors: the MLE's are .09, .01, .01 and .0625, and the mean's 0, .04, 0 and .0025.
FOUR = season([20, 40, 60, 80], 100, [0.5, 0.3, 0.5, 0.55])


def scoring_of(data, **flags):
    return analysed(data, **flags)[1].scoring


def verdicts(scoring):
    return {gap.method: gap.verdict for gap in scoring.gaps}


def comparison(alone, adjusted, too_few=False):
    return Comparison("a", "b", 1.0, 0.0, 2.0, alone, adjusted, too_few)


@pytest.mark.parametrize("pair", [("mle", "mean"), ("mean", "mle")])
def test_a_duel_is_the_same_from_either_side(pair):
    duel = scoring_of(FOUR).duel(*pair)
    assert (duel.winner, duel.loser) == ("mean", "mle")
    assert duel.saving == pytest.approx(1 - 0.0425 / 0.1725)
    assert duel.closer == {"mle": 1, "mean": 3}
    # The gaps have mean .0325 and standard error .026575, so t = 1.2229 on 3 degrees of freedom.
    assert duel.test.p_value == pytest.approx(0.3087, abs=1e-4)


def test_the_observed_gap_is_the_mles_less_the_means():
    assert scoring_of(FOUR).observed_gap == pytest.approx(0.0325)
    assert scoring_of(SEASONS["draw"]).observed_gap == 0


def test_a_draw_has_no_winner_and_nobody_is_closer():
    duel = scoring_of(SEASONS["draw"]).duel("mle", "mean")
    assert (duel.winner, duel.saving, duel.strength) == (None, 0, "chance")
    assert duel.closer == {"mle": 0, "mean": 0}


def test_a_player_who_is_not_scored_counts_for_neither():
    duel = scoring_of(replace(FOUR, test_rate=np.array([0.5, 0.3, np.nan, 0.55]))).duel(
        "mle", "mean"
    )
    assert duel.closer == {"mle": 1, "mean": 2}


@pytest.mark.parametrize(
    ("test", "strength"),
    [
        (comparison(0.001, 0.01), "clear"),
        (comparison(0.004, 0.049), "clear"),
        (comparison(0.004, 0.051), "suggestive"),
        (comparison(0.049, 0.2), "suggestive"),
        (comparison(0.051, 0.2), "chance"),
        (comparison(0.02, 0.08, too_few=True), "too few"),
        (comparison(0.02, 0.11, too_few=True), "too few"),
    ],
)
def test_strength_follows_both_p_values(test, strength):
    duel = Duel("a", "b", 0.1, test, {})
    assert duel.strength == strength


def test_the_putts(putts):
    scoring = scoring_of(season(putts.H, putts.N, putts.X_test))
    assert scoring.in_order == ["eb2", "eb1", "mean", "em1", "em2", "mle"]
    assert (scoring.leaders, scoring.pairs) == (["eb2"], 15)
    assert verdicts(scoring) == {"eb1": "chance"} | dict.fromkeys(LAB[:4], "clear")
    assert (scoring.smallest_firm.method, scoring.larger_but_unsure) == ("mean", [])
    assert [scoring.verdict(m) for m in ("eb2", "eb1", "mle")] == ["best", "tie", "worse"]
    assert scoring.against_best["mean"].difference == pytest.approx(0.1471630 - 0.1223995, abs=1e-6)
    assert scoring.duel("mle", "mean").closer == {"mle": 90, "mean": 107}
    assert scoring.unpredictable == pytest.approx(0.087, abs=5e-4)
    assert scoring.unpredictable_share == pytest.approx(0.087 / 0.1224, abs=5e-3)
    assert scoring.trends["mle"].slope == pytest.approx(np.polyfit(putts.X, putts.X_test, 1)[0])
    assert "mean" not in scoring.trends


def test_equal_losses_share_the_lead():
    scoring = scoring_of(SEASONS["identical"])
    assert {"mle", "mean", "em1", "eb1"} in (set(scoring.leaders), set(scoring.against_best))
    assert len({scoring.ranks[method] for method in ("mle", "mean", "em1", "eb1")}) == 1


def test_a_vast_loss_among_a_few_players_is_no_tie():
    scoring = scoring_of(SEASONS["long-records"])
    assert scoring.scores["mean"].sse > 10_000 * scoring.scores[scoring.best].sse
    assert scoring.verdict("mean") == verdicts(scoring)["mean"] == "too few"


def test_a_vast_loss_that_barely_passes_its_test_is_worse():
    rates = np.array([0.35, 0.37, 0.38, 0.39, 0.41, 0.42, 0.44, 0.45, 0.36])
    scoring = scoring_of(season(rates * 10**8, 10**8, rates + np.resize([1e-4, -1e-4], 9)))
    assert 0.01 < scoring.against_best["mean"].p_adjusted < 0.05
    assert (scoring.verdict("mean"), verdicts(scoring)["mean"]) == ("worse", "clear")


def test_a_gap_is_negligible_only_if_it_is_real_and_small():
    scoring = scoring_of(SEASONS["negligible"])
    assert {gap.method for gap in scoring.gaps_by_verdict["negligible"]} == set(LAB[2:])
    assert scoring.duel("mle", "eb1").negligible and not scoring.duel("mle", "mean").negligible
    assert "negligible" not in verdicts(scoring_of(SEASONS["mle-wins"])).values()


def test_noise_that_exceeds_the_lowest_loss_has_no_share():
    assert scoring_of(SEASONS["no-talent"]).unpredictable_share is None


def test_two_scored_players_are_enough_to_compare():
    scoring = scoring_of(replace(FOUR, test_rate=np.array([0.5, 0.3, np.nan, np.nan])))
    assert scoring.comparisons["mle", "mean"].difference == pytest.approx(0.1 - 0.04)


def test_duels_use_the_predictions_that_are_scored(monkeypatch):
    """With difficulty these are not the estimates."""
    monkeypatch.setattr(League, "held_out_prediction", lambda *_: np.full(4, 0.3))
    assert scoring_of(FOUR).duel("mle", "mean").closer == {"mle": 0, "mean": 0}


@pytest.mark.parametrize("name", SEASONS)
def test_a_gap_is_firm_exactly_when_it_exceeds_its_margin(name):
    for gap in scoring_of(SEASONS[name]).gaps:
        assert (gap.size > gap.margin) == (gap.verdict in ("clear", "negligible"))
