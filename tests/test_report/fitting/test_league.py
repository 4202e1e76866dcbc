"""History, projections and difficulty, from the file to the printed numbers."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import estimators
from report.fitting import League
from report.reading import read_input
from report.settings.load import load_settings

CSV = "--format", "csv"


def kicks(seed=0, seasons=(2018, 2019, 2021, 2022)):
    """A row per kick. Kickers come and go, and the better ones kick from further out."""
    rng, parts = np.random.default_rng(seed), []
    skill = np.linspace(-1, 1, 12 + len(seasons))
    for gone, season in enumerate(seasons):
        who = np.repeat(np.arange(gone, gone + 12), 48)
        distance = np.rint(rng.uniform(22, 52, len(who)) + 4 * skill[who])
        made = rng.random(len(who)) < special.expit(5 + skill[who] - 0.1 * distance)
        columns = {"season": season, "week": np.arange(len(who)) % 8 + 1, "distance": distance}
        parts.append(pd.DataFrame(columns).assign(player=[f"K{n}x" for n in who], made=made * 1))
    return pd.concat(parts, ignore_index=True)


def saved(frame):
    frame.to_csv("kicks.csv", index=False)
    return "kicks.csv"


def league_of(frame, **flags):
    settings = load_settings({"data": saved(frame), **flags})
    return League(read_input(settings), settings)


def column(rows, name):
    return np.array([float(row[name]) for row in rows])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("options", "known_weeks"),
    [(("--split", 4), 4), (("--split", 4, "--difficulty", "distance"), 4), (("--next",), 8)],
)
def test_nothing_after_the_cut_moves_an_estimate(shrinkage, seed, options, known_weeks):
    frame, rng = kicks(seed), np.random.default_rng(seed)
    year = [2019, 2021, 2021][seed]
    later = (frame.season > year) | ((frame.season == year) & (frame.week > known_weeks))
    changed = frame.copy()
    changed.loc[later, "made"] = rng.integers(0, 2, later.sum())
    changed.loc[later, "distance"] = rng.integers(5, 90, later.sum())
    changed.loc[later & (rng.random(len(frame)) < 0.2), "player"] = "A newcomer"
    changed = changed[~later | (rng.random(len(frame)) < 0.8)]
    earlier = frame.assign(made=frame.made.mask(frame.season == 2018, frame.week % 2))

    arguments = "--season", year, "--estimator", "auto,marcel", "--attempts", 9, *options, *CSV
    before, after, control = (
        shrinkage("predict", saved(each), *arguments).rows for each in (frame, changed, earlier)
    )
    assert len(before) == 24
    assert before == after
    assert (column(before, "estimate") != column(control, "estimate")).any()


def test_choosing_a_season_changes_what_is_shown_and_not_what_is_known(shrinkage):
    file = saved(kicks())
    every = shrinkage("predict", file, *CSV).rows
    one = shrinkage("predict", file, "--season", 2022, *CSV).rows
    assert one == every[-12:]
    moves = sum(column(one, name) for name in ("average", "from_peers", "from_earlier", "from_own"))
    assert moves == pytest.approx(column(one, "estimate"))
    assert [row["player"] for row in one if float(row["from_earlier"]) == 0] == ["K14x"]


def test_without_history_a_season_stands_alone(shrinkage):
    frame = kicks()
    off = shrinkage("predict", saved(frame), "--season", 2022, "--history", "off", *CSV).rows
    alone = shrinkage("predict", saved(frame[frame.season == 2022]), *CSV).rows
    assert off == alone


def test_losses_show_auto_with_and_without_history(shrinkage):
    def losses(*options):
        rows = shrinkage("evaluate", saved(kicks()), *options, *CSV).rows
        return {row["estimator"]: row["sse"] for row in rows}

    on, off = losses("--season", 2022), losses("--season", 2022, "--history", "off")
    assert on["auto-no-history"] == off["auto"] != on["auto"]
    assert on["marcel"] == off["marcel"]
    assert "auto-no-history" not in {*off, *losses("--season", 2018)}


@pytest.mark.parametrize("ahead", [False, True])
def test_python_and_the_command_agree(shrinkage, ahead):
    frame = kicks()
    options = {"data": frame, "player": "player", "season": "season", "difficulty": "distance"}
    expected = (estimators.project if ahead else estimators.fit)("made", **options).tidy()
    chosen = ["--next"] if ahead else ["--season", 2022]
    rows = shrinkage("predict", saved(frame), "--difficulty", "distance", *chosen, *CSV).rows
    assert {row["season"] for row in rows} == {"2023" if ahead else "2022"}
    for name in ("trials", "estimate", "lower", "above_average", "expected", "over_expected"):
        found = dict(zip((row["player"] for row in rows), column(rows, name), strict=True))
        assert found == pytest.approx(expected[name].to_dict(), abs=1e-6)


def test_held_out_attempts_are_scored_at_their_own_difficulty(shrinkage):
    frame = kicks(seasons=[2020])
    first, second = frame[frame.week <= 4], frame[frame.week > 4]
    fit = estimators.fit("made", data=first, player="player", difficulty="distance")
    flat = first.groupby("player").made.mean().mean()
    options = "--difficulty", "distance", "--estimator", "auto,mean", *CSV
    rows = shrinkage("evaluate", saved(frame), *options).rows
    for row, chance in zip(rows, [fit.chance(second), flat], strict=True):
        miss = second.made - chance
        assert float(row["log_loss"]) == pytest.approx(-np.log(1 - miss.abs()).mean())
        assert float(row["brier"]) == pytest.approx((miss**2).mean())
        assert float(row["sse"]) == pytest.approx((miss.groupby(second.player).mean() ** 2).sum())
    gap = max(float(row["gap"] or 0) for row in rows)
    assert gap == pytest.approx(np.ptp(column(rows, "sse")))


def test_each_past_projection_is_scored_on_those_who_played_again(shrinkage):
    frame = kicks()
    frame = frame[np.random.default_rng(0).random(len(frame)) < 0.7]
    rows = shrinkage("evaluate", saved(frame), "--next", *CSV).rows
    found = {(row["after"], row["season"], row["estimator"]): row for row in rows}
    assert {key[:2] for key in found} == {("2018", "2019"), ("2019", "2021"), ("2021", "2022")}
    played = frame[frame.season == 2022].groupby("player").made.agg(["mean", "size"])
    errors = {}
    for method in ("marcel", "auto"):
        past = {"data": frame[frame.season < 2022], "player": "player", "season": "season"}
        both = estimators.project("made", method=method, **past).tidy().join(played, how="inner")
        errors[method] = np.average((both.estimate - both["mean"]) ** 2, weights=both["size"])
        row = found["2021", "2022", method]
        assert (row["players"], float(row["weighted_mse"])) == ("11", pytest.approx(errors[method]))
        assert float(row["relative_to_marcel"]) == pytest.approx(errors[method] / errors["marcel"])

    marcels = [row for row in rows if row["estimator"] == "marcel"]
    ours = [row for row in rows if row["estimator"] == "mle"]
    pooled = [column(each, "weighted_mse") @ column(each, "trials") for each in (ours, marcels)]
    total = shrinkage("evaluate", "kicks.csv", "--next").out.split("All seasons")[1]
    wins = np.sum(column(ours, "relative_to_marcel") < 1)
    assert f"mle 3 {pooled[0] / pooled[1]:.4f} {wins}" in " ".join(total.split())
    ranked = sorted(rows[-5:], key=lambda row: float(row["weighted_mse"]))
    assert [row["rank"] for row in ranked] == list("12345")


def test_a_projection_is_scored_at_next_seasons_difficulty():
    frame = kicks()
    league = league_of(frame, difficulty="distance")
    (test,) = league.backtests(upto=league.read.known[2], last=1)
    past = {"data": frame[frame.season < 2021], "player": "player", "season": "season"}
    later = frame[frame.season == 2021]
    miss = later.made - estimators.project("made", difficulty="distance", **past).chance(later)
    assert test.scores["auto"].brier == pytest.approx((miss**2).mean())


def test_a_report_depends_on_earlier_seasons_and_not_on_later_ones():
    def key(frame, **flags):
        league = league_of(frame, season="2019", **flags)
        return repr(league.depends_on(league.latest()))

    frame = kicks()
    flipped = {
        year: frame.assign(made=frame.made.mask((frame.season == year) & (frame.week == 8), 0))
        for year in (2018, 2021)
    }
    assert key(frame) == key(flipped[2021]) != key(flipped[2018])
    assert key(frame, history="off") == key(flipped[2018], history="off")
    baseline = {"history": "off", "also": "marcel"}
    assert key(frame, **baseline) != key(flipped[2018], **baseline)


def test_a_failed_season_is_a_gap_and_is_never_projected_past(shrinkage):
    table = (
        kicks().groupby(["season", "player"]).made.agg(made="sum", attempts="size").reset_index()
    )

    def spoilt(year):
        return saved(table.assign(made=table.made.mask(table.season == year, 99)))

    expected = shrinkage("predict", saved(table[table.season != 2019]), "--next", *CSV)
    done = shrinkage("predict", spoilt(2019), "--next", *CSV)
    assert (done.status, done.out) == (0, expected.out)
    assert "Season 2019" in done.err and "Not used as history" in done.err
    done = shrinkage("predict", spoilt(2019), *CSV)
    assert (done.status, '\n"2022"' in done.out, "Error: Season 2019" in done.err) == (
        1,
        True,
        True,
    )
    done = shrinkage("predict", spoilt(2022), "--next", *CSV)
    assert (done.status, done.out) == (1, "")


def test_seasons_in_no_order_have_no_history_and_no_next(shrinkage):
    frame = kicks(seasons=["north", "south"])
    file = saved(frame), "--column", "season=season"
    assert (
        shrinkage("predict", *file, *CSV).rows
        == shrinkage("predict", *file, "--history", "off", *CSV).rows
    )
    assert "Choose one with --season" in shrinkage("predict", *file, "--next").err
    assert "no projection to score" in shrinkage("evaluate", *file, "--next").err


def test_a_fit_is_made_once():
    league = league_of(kicks())
    season = league.latest().current()
    assert league.fit(season, "auto") is league.fit(league.latest().current(), "auto")
    assert league.project(season).fit is league.project(league.latest()).fit
