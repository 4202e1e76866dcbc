"""How well auto estimates, beside its rivals.

python -m benchmarks.accuracy [halves] [lahman] [simulated] [sizes] [funnels]
                              [steadiness] [sampler]
"""

import itertools
import sys

import numpy as np

from benchmarks import accuracy_lahman, accuracy_leagues, accuracy_simulated
from benchmarks.accuracy_tools import RIVALS, header, holds
from benchmarks.measure import print_row
from estimators.counts import Counts
from report.fitting import NO_HISTORY, League
from report.paths import data_folder
from report.reading import read_input
from report.reading.season import Season
from report.settings.load import load_settings

METHODS = ("auto", NO_HISTORY, *RIVALS, "beta-binomial")
BROWNS = "mean", "eb-moments", "eb-ml", "npeb", "harmonic", "james-stein", "sure", "group-linear"


def print_losses(name: str, criterion: str, since: int = 0, **flags: object) -> None:
    """A row: each method's mean loss over the seasons, and the coverage of auto's intervals."""
    settings = load_settings(flags | ({"min-trials": 11} if criterion == "tse_r" else {}))
    league = League(read_input(settings), settings)
    seasons = [s for s in league.read.seasons if isinstance(s, Season) and (s.time or 0) >= since]
    losses = (
        np.mean([getattr(league.score(s, league.fit(s, method)), criterion) for s in seasons])
        for method in METHODS
    )
    hits = []
    for season in seasons:
        assert season.test_rate is not None
        fit = league.fit(season, "auto")
        trials = season.trials if season.test_trials is None else season.test_trials
        hits += holds(fit, league.held_out_prediction(season, fit), season.test_rate, trials)
    print_row(name, *(f"{loss:.4f}" for loss in losses), f"{np.mean(hits):.1%}")


def on_second_halves() -> None:
    header("Data", "`auto`", "Without history", *(f"`{m}`" for m in METHODS[2:]), "Coverage")
    print_losses("Putts, loss", "sse", dataset="putts")
    print_losses(r"Brown 2005, TSE_R\*", "tse_r", dataset="brown-2005")
    for option in ("covariate", "group"):
        title = f"The same with `--{option} pitcher`"
        print_losses(title, "tse_r", 0, dataset="brown-2005", **{option: "pitcher"})
    if (halves := data_folder() / "mlb-halves.csv").exists():
        print_losses(r"MLB halves 2003–2011, TSE_R\*", "tse_r", data=halves)
        print_losses("The same, for the four that have a past", "tse_r", 2005, data=halves)
    print_losses("Field goals 2013–2021, loss", "sse", 2013, dataset="field-goals")
    for name, criterion in ("loss", "sse"), ("log loss", "log_loss"):
        title = f"The same with distance, {name}"
        print_losses(title, criterion, 2013, dataset="field-goals", difficulty="ydl")


def browns_field_test() -> None:
    header(r"TSE\*", "All", "Non-pitchers", "Pitchers")
    columns = []
    for rows in {}, {"where": ["pitcher=0"]}, {"where": ["pitcher=1"]}:
        settings = load_settings({"dataset": "brown-2005", "min-trials": 11, **rows})
        league = League(read_input(settings), settings)
        season = league.latest()
        columns.append([league.score(season, league.fit(season, each)).tse for each in BROWNS])
    for method, *scores in zip(BROWNS, *columns, strict=True):
        print_row(f"`{method}`", *(f"{score:.3f}" for score in scores))


def one_more_success() -> None:
    """How the estimates move when one failure of a short record becomes a success."""
    settings = load_settings({"dataset": "field-goals"})
    kickers = [season.counts for season in read_input(settings).known]
    simulated = [
        accuracy_leagues.ordinary_league("Proportions", *setting).counts
        for setting in itertools.product((6, 12, 50, 300), (False, True), (False, True), range(5))
    ]
    header("In posterior sds", "Least change of the player's own", "Largest of another's")
    for name, leagues in ("The kickers, each season alone", kickers), ("80 simulated", simulated):
        changes = [accuracy_leagues.one_more_success(each, _shortest(each)) for each in leagues]
        own, other = np.transpose(changes)
        print_row(name, f"{own.min():+.3f}", f"{other.max():.2f}")


def _shortest(counts: Counts) -> list[int]:
    """The 12 players with the fewest trials, among those who have any failure."""
    by_trials = np.argsort(counts.trials, kind="stable")
    return [int(at) for at in by_trials if counts.rate[at] < 1][:12]


def against_a_sampler() -> None:
    # Imported here, so that the other tables need no NumPyro.
    from benchmarks.accuracy_sampler import compare

    compare()


TABLES = {
    "halves": (on_second_halves, browns_field_test),
    "lahman": (
        accuracy_lahman.proportions,
        accuracy_lahman.other_statistics,
        accuracy_lahman.short_records,
    ),
    "simulated": (accuracy_simulated.cut_players, accuracy_simulated.families),
    "sizes": (accuracy_simulated.every_size, accuracy_simulated.coefficients),
    "funnels": (accuracy_simulated.funnels,),
    "steadiness": (one_more_success,),
    "sampler": (against_a_sampler,),
}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or TABLES:
        for table in TABLES[chosen]:
            table()
