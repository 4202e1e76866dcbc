"""Labelled data is matched by label, or refused."""

import numpy as np
import pandas as pd
import pytest

import estimators

NAMES = pd.Index(list("abcdef"), name="player")
FRAME = pd.DataFrame(
    {
        "H": [3, 9, 14, 20, 31, 8],
        "N": [20, 30, 40, 50, 60, 45],
        "age": [31, 22, 25, 35, 28, 24],
        "later": [0.3, 0.25, 0.4, 0.35, 0.45, 0.1],
        "tried": [10, 20, 30, 20, 40, 50],
    },
    index=NAMES,
)


def test_a_sorted_second_half_scores_the_same_on_the_putts(putts):
    fit = estimators.fit(putts.H, putts.N, "eb1")
    assert estimators.score(fit, putts.X_test.sort_values()).sse == pytest.approx(0.1224392)


@pytest.mark.parametrize("frame", [FRAME, FRAME.reset_index(), FRAME.convert_dtypes()])
def test_every_argument_is_matched_by_label(frame):
    plain = {name: FRAME[name].to_numpy() for name in FRAME}
    expected = estimators.fit(plain["H"], plain["N"], covariates=plain["age"])
    fit = estimators.fit(frame.H, frame.N.sort_values(), covariates=frame[["age"]][::-1])
    assert fit.estimate == pytest.approx(expected.estimate)
    by_name = estimators.fit(frame.H, frame.N, covariates={"age": frame.age.sort_values()})
    assert by_name.estimate.tolist() == fit.estimate.tolist()
    assert fit.tidy().index.equals(frame.index)
    score = estimators.score(fit, frame.later.sort_values(), frame.tried[::-1])
    wanted = estimators.score(expected, plain["later"], plain["tried"])
    assert (score.sse, score.weighted_mse) == pytest.approx((wanted.sse, wanted.weighted_mse))


def test_fits_in_different_orders_are_paired_by_label():
    backwards = FRAME[::-1]
    mle, mean = (estimators.fit("H", "N", m, data=FRAME) for m in ("mle", "mean"))
    expected = estimators.compare([mean, mle], FRAME.later)
    turned = estimators.fit("H", "N", "mle", data=backwards)
    assert estimators.compare([mean, turned], FRAME.later.sort_values()) == expected
    assert (
        estimators.compare({"mean": mean, "mle": backwards.H / backwards.N}, FRAME.later)
        == expected
    )


@pytest.mark.parametrize("wrap", [dict, pd.Series])
def test_only_players_in_both_halves_are_scored(wrap):
    fit = estimators.fit("H", "N", "mle", data=FRAME)
    score = estimators.score(fit, wrap({"newcomer": 0.9, "b": 0.5, "a": 0.15}))
    assert (score.players, score.sse) == (2, pytest.approx(0.04))


def test_a_plain_array_is_taken_in_order():
    fit = estimators.fit("H", "N", "mle", data=FRAME)
    assert estimators.score(fit, (FRAME.H / FRAME.N).to_numpy()).sse == 0


@pytest.mark.parametrize(
    ("players", "later", "message"),
    [
        (FRAME.to_dict("list"), FRAME.later, "given without any"),
        (FRAME.to_dict("list"), FRAME.reset_index().later.sort_values(), "given without any"),
        (FRAME, FRAME.later.rename(str.upper), "lacks the labels of 6 of the 6"),
        (FRAME, FRAME.later.reset_index(drop=True), "has only row numbers"),
        (FRAME, FRAME.later.rename({"b": "a"}), "'a' is repeated in test_rate"),
        (FRAME.reset_index(), pd.Series([0.1] * 5), "row numbers do not say who is who"),
        (FRAME, FRAME.later * 100, r"test_rate\['a'\] = 30"),
    ],
)
def test_what_cannot_be_matched_is_refused(players, later, message):
    fits = [estimators.fit(players["H"], players["N"], method) for method in ("mle", "mean")]
    with pytest.raises(ValueError, match=message):
        estimators.score(fits[0], later)
    with pytest.raises(ValueError, match=message):
        estimators.compare(fits, later)


def test_a_fit_needs_every_players_trials_and_covariates():
    with pytest.raises(
        ValueError, match="trials lacks the labels of 1 of the 6 players, such as 'c'"
    ):
        estimators.fit(FRAME.H, FRAME.N.drop("c"))
    with pytest.raises(ValueError, match="covariates lacks the labels"):
        estimators.fit(FRAME.H, FRAME.N, covariates=FRAME.age.drop("c"))
    with pytest.raises(ValueError, match=r"successes\['b'\] = nan"):
        estimators.fit(FRAME.H.astype("Int64").mask(np.arange(6) == 1), FRAME.N)


def two_files():
    """The halves as two files would give them: in different orders, under row numbers."""
    return FRAME.reset_index()[["player", "H", "N"]], FRAME[::-1].reset_index()


@pytest.mark.parametrize(
    "later", [lambda t: t.later, lambda t: t.later.sort_values(), lambda t: t.later[t.N > 20]]
)
def test_two_files_are_not_paired_by_their_row_numbers(later):
    train, test = two_files()
    fits = [estimators.fit("H", "N", method, data=train) for method in ("mle", "mean")]
    with pytest.raises(ValueError, match=r"use set_index\('player'\)"):
        estimators.score(fits[0], later(test))
    with pytest.raises(ValueError, match=r"use set_index\('player'\)"):
        estimators.compare(fits, later(test))
    with pytest.raises(ValueError, match="test_trials has only row numbers"):
        estimators.score(fits[0], FRAME.later, test.tried)


def test_nor_are_their_bare_columns_or_their_fits():
    train, test = two_files()
    with pytest.raises(ValueError, match="row numbers do not say who is who"):
        estimators.score(estimators.fit(train.H, train.N, "mle"), test.later)
    fits = {"a": estimators.fit("H", "N", "mle", data=train), "b": test.H / test.N}
    with pytest.raises(ValueError, match="b has only row numbers"):
        estimators.compare(fits, FRAME.later)


def test_row_numbers_do_not_pass_for_ids():
    fit = estimators.fit("H", "N", "mle", data=FRAME.assign(id=range(1, 7)), player="id")
    with pytest.raises(ValueError, match=r"use set_index\('id'\)"):
        estimators.score(fit, FRAME.reset_index().later)


def test_labels_are_matched_to_the_fitted_column_of_their_name():
    train, test = two_files()
    fit = estimators.fit("H", "N", "mle", data=train)
    expected = ((FRAME.H / FRAME.N - FRAME.later) ** 2).sum()
    assert estimators.score(fit, test.set_index("player").later).sse == pytest.approx(expected)


def test_row_numbers_serve_within_one_table():
    table = FRAME.reset_index()
    fit = estimators.fit("H", "N", "mle", data=table)
    assert estimators.score(fit, table.H / table.N).sse == 0
    assert estimators.score(fit, table.later[table.N > 50]).sse == pytest.approx(1 / 15**2)
