"""The lab's answers, against values that were worked out without this package."""

from collections import Counter

import pytest
from lab_seasons import SEASONS
from support import PUTTS
from wording import analysed, filled, season

from estimators import LAB
from report.findings.coursework import Floor, answer_lab
from report.fitting import league as fitting


def answers(data, **flags):
    return answer_lab(*analysed(data, **flags))


@pytest.fixture
def golfers(putts):
    return season(putts.H, putts.N, putts.X_test)


def test_the_putts(golfers):
    found = answers(golfers)
    assert (found.duel.winner, found.expected_winner) == ("mean", "mean")
    assert found.duel.saving == pytest.approx(1 - PUTTS["mean"][0] / PUTTS["mle"][0], abs=1e-6)
    assert found.beat_both == {"eb": [1, 2], "em": []}
    assert [found.moved_away[m] for m in ("mle", "mean", "em1", "em2", "eb1")] == [0, 0, 80, 95, 0]
    assert found.weights["eb1"].mean == pytest.approx(0.418, abs=5e-4)


def test_efron_morris_on_the_putts(golfers):
    found = answers(golfers).efron_morris
    assert found.from_trials == pytest.approx(1079, abs=0.5)
    assert found.inflated and found.centring_helps
    assert found.against_mean.winner == "mean"
    assert found.centred_loss == pytest.approx(0.1235, abs=3e-4)


@pytest.mark.parametrize(
    ("used", "other", "column"), [("typeset", "handout", 1), ("handout", "typeset", 0)]
)
def test_the_other_formulas_on_the_putts(golfers, used, other, column):
    found = answers(golfers, formulas=used).other_formulas
    assert (found.name, found.affected, found.moved) == (other, ["em1", "em2", "eb2"], {})
    assert found.losses == pytest.approx({m: row[column] for m, row in PUTTS.items()}, abs=1e-7)


def test_the_other_formulas_can_change_the_ranking():
    data = SEASONS["untidy"]
    typeset, handout = (analysed(data, formulas=f)[1].scoring.ranks for f in ("typeset", "handout"))
    assert typeset != handout
    assert typeset | answers(data).other_formulas.moved == handout


@pytest.mark.parametrize(
    ("successes", "expected"),
    [
        # Noise is .0025, so the MLE is favoured once the rates' variance passes .005.
        ([44, 44, 56, 56], "mean"),  # .0048
        ([43, 44, 56, 57], "mle"),  # .0057
        ([40, 50, 50, 50, 60], None),  # .005
        ([49, 50, 50, 51], "mean"),
        # The two make the same prediction, however much noise exceeds talent.
        ([40, 40, 40, 40], None),
    ],
)
def test_the_first_half_favours_the_smaller_error(successes, expected):
    assert answers(season(successes, 100, [0.5] * len(successes))).expected_winner == expected


def test_a_floored_talent_predicts_no_more_than_the_spread_that_is_seen():
    split = analysed(season([49, 50, 50, 51], 100, [0.5] * 4))[1].split
    assert split.predicted_gap == pytest.approx(0.0002 / 3)


def test_targets_fall_with_the_root_of_the_trials():
    # Every rate is 1/2, so the scores are √N = 2, 2, 4 and 4, and the targets 3/(2√N).
    targets = answers(season([2, 2, 8, 8], [4, 4, 16, 16], [0.5] * 4)).efron_morris.targets
    assert (targets.low, targets.high) == pytest.approx((0.375, 0.75))


@pytest.mark.parametrize(
    ("name", "inflated"),
    [("mean-wins", True), ("talent-vanishes", False), ("long-records", False)],
)
def test_unequal_trials_are_blamed_only_where_they_hold_the_factor_up(name, inflated):
    assert answers(SEASONS[name]).efron_morris.inflated is inflated


@pytest.mark.parametrize(
    ("successes", "trials", "share", "inflated"),
    [
        ([4, 11, 12, 21], [20, 20, 40, 40], 0.171, False),
        ([4, 11, 24, 42], [20, 20, 80, 80], 0.425, True),
    ],
)
def test_only_a_quarter_of_the_spread_or_more_is_blamed(successes, trials, share, inflated):
    league, analysis = analysed(season(successes, trials, [0.3] * 4))
    found, em1 = answer_lab(league, analysis), analysis.fits["em1"].parameters
    assert em1["factor"] > found.weights["eb1"].mean + 0.05
    assert found.efron_morris.from_trials / em1["sum_of_squares"] == pytest.approx(share, abs=1e-3)
    assert found.efron_morris.inflated is inflated


def test_added_estimators_come_last_and_once():
    league, analysis = analysed(SEASONS["close-call"], also="sure,eb1")
    assert list(analysis.fits) == [*LAB, "sure"]
    assert answer_lab(league, analysis).extra == ["sure"]


def test_a_report_makes_each_fit_once(monkeypatch):
    made, fit = Counter(), fitting.fit_seasons

    def counted(seasons, method, formulas, *rest, **options):
        made[method, formulas] += 1
        return fit(seasons, method, formulas, *rest, **options)

    monkeypatch.setattr(fitting, "fit_seasons", counted)
    filled(SEASONS["draw"], kind="coursework", also="james-stein")
    needed = [(m, "typeset") for m in (*LAB, "james-stein")]
    assert made == Counter(needed + [(m, "handout") for m in ("em1", "em2", "eb2")])


def test_floors_are_told_apart():
    found = answers(SEASONS["no-talent"], also="james-stein")
    assert found.floors == [
        Floor(of_factor=True, methods=["em1", "em2", "james-stein"], same_for_all=True),
        Floor(of_factor=False, methods=["eb1", "eb2"], same_for_all=True),
    ]
    assert not found.clipped


def test_a_floored_factor_still_leaves_unequal_estimates_where_trials_differ():
    floor = answers(season([5, 5, 6, 5], [10, 11, 12, 10], [0.5, 0.4, 0.6, 0.5])).floors[0]
    assert floor.of_factor and "em1" in floor.methods and not floor.same_for_all


def test_a_clip():
    assert answers(SEASONS["untidy"]).clipped["em1"] == 1
