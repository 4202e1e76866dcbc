"""How well auto estimates, beside its rivals.

python -m benchmarks.accuracy [halves] [lahman] [periods] [simulated] [leagues]
"""

import sys

import numpy as np

import estimators
from benchmarks import accuracy_lahman, accuracy_periods, accuracy_simulated
from benchmarks.accuracy_tools import METHODS, header, holds
from benchmarks.measure import print_row
from report.fitting import NO_HISTORY, League
from report.paths import data_folder
from report.reading import read_input
from report.season import Season
from report.settings.load import load_settings

BASEBALL = {"min-trials": 11}


def print_losses(name: str, criterion: str, since: int = 0, **flags: object) -> None:
    """A row: each method's mean loss over the seasons, and the coverage of auto's intervals."""
    settings = load_settings(flags)
    league = League(read_input(settings), settings)
    seasons = [s for s in league.read.seasons if isinstance(s, Season) and (s.time or 0) >= since]
    losses = (
        np.mean([getattr(league.score(s, league.fit(s, method)), criterion) for s in seasons])
        for method in ("auto", NO_HISTORY, *METHODS[1:], "beta-binomial")
    )
    hits = []
    for season in seasons:
        assert season.test_rate is not None
        fit = league.fit(season, "auto")
        trials = season.trials if season.test_trials is None else season.test_trials
        hits += [*holds(league.held_out_prediction(season, fit), fit.sd, season.test_rate, trials)]
    print_row(name, *(f"{loss:.4f}" for loss in losses), f"{np.mean(hits):.1%}")


def on_second_halves() -> None:
    rivals = (f"`{method}`" for method in (*METHODS[1:], "beta-binomial"))
    header("Data", "`auto`", "Without history", *rivals, "Coverage")
    print_losses("Putts, loss", "sse", dataset="putts")
    print_losses("Brown 2005, TSE_R*", "tse_r", dataset="brown-2005", **BASEBALL)
    marked = {"dataset": "brown-2005", "covariate": "pitcher", **BASEBALL}
    print_losses("The same, with pitchers marked", "tse_r", 0, **marked)
    if (halves := data_folder() / "mlb-halves.csv").exists():
        print_losses("MLB halves 2003–2011, TSE_R*", "tse_r", data=halves, **BASEBALL)
        print_losses("MLB halves 2005–2011, TSE_R*", "tse_r", 2005, data=halves, **BASEBALL)
    print_losses("Field goals 2013–2021, loss", "sse", 2013, dataset="field-goals")
    for name, criterion in ("loss", "sse"), ("log loss", "log_loss"):
        title = f"The same with distance, {name}"
        print_losses(title, criterion, 2013, dataset="field-goals", difficulty="ydl")


def on_a_dominant_player() -> None:
    """A season that an estimator can get wrong while scoring well on average."""
    fit = estimators.fit([4495, 2, 1, 3, 3, 3, 4], [5000, 11, 5, 10, 9, 6, 8])
    lower, upper = fit.interval
    header("One long record among short ones", "Weight", "Estimate", "Interval")
    limits = f"{lower[0]:.2%}–{upper[0]:.2%}"
    print_row("4,495 of 5,000", f"{fit.weight[0]:.3f}", f"{fit.estimate[0]:.2%}", limits)


TABLES = {
    "halves": (on_second_halves, on_a_dominant_player),
    "lahman": (accuracy_lahman.against_marcel, accuracy_lahman.from_one_season),
    "periods": (
        accuracy_periods.in_real_halves,
        accuracy_periods.in_random_halves,
        accuracy_periods.in_real_periods,
        accuracy_periods.on_a_sharp_curve,
    ),
    "simulated": (accuracy_simulated.one_season,),
    "leagues": (accuracy_simulated.with_history, accuracy_simulated.next_season),
}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or TABLES:
        for table in TABLES[chosen]:
            table()
