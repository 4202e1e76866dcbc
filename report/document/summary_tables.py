"""The finished tables whose rows are predictions, terms of a model, seasons or careers."""

from collections.abc import Mapping

from report.document import markup
from report.document.player_tables import Columns, level_of, ranked_first, table_of
from report.document.rates import Rates, relative, span
from report.document.table import Table
from report.document.units import Units
from report.findings.check import BacktestSummary, relative_error, shown_methods
from report.findings.overview import Overview, SeasonSummary
from report.findings.ranking import Ranking
from report.findings.scoring import Scoring
from report.fitting import League

# The table of seasons has a column for the average of each of up to this many groups.
_MAX_GROUP_COLUMNS = 6
_MAX_TERMS = 40


def prediction_names(league: League, units: Units) -> dict[str, str]:
    """What to call each prediction that the checks show, by the name of its estimator."""
    names = {method: league.labels[method] for method in shown_methods(league)}
    plain = {"mle": f"The raw {units.noun}", "mean": "The unweighted average"}
    return names | plain | {league.estimator: "Our estimate"}


def losses(scoring: Scoring, rate: Rates, units: Units) -> Table:
    """A row for each prediction of one season's second half."""
    names = prediction_names(scoring.league, units)
    scores = [scoring.scores[method] for method in names]
    against_raw = [
        "" if each == "mle" else relative(relative_error(scoring, each)) for each in names
    ]
    columns: Columns = {
        "prediction": ("Prediction", names.values()),
        "miss": ("Typical miss", [rate.size(score.mse**0.5) for score in scores]),
        "error": (
            "Summed squared error",
            [markup.significant(score.sse * rate.scale**2, 4) for score in scores],
        ),
        "relative": (f"Against the raw {units.noun}", against_raw),
    }
    return table_of(columns, texts=["prediction"])


def coefficients(ranking: Ranking) -> Table | None:
    """A row for each term of the prior's mean, if the user gave covariates."""
    terms = ranking.fit.coefficients if ranking.has_covariates else None
    if terms is None:
        return None
    terms = terms.head(_MAX_TERMS)
    digits = markup.significant
    intervals = map(span, map(digits, terms["lower"]), map(digits, terms["upper"]))
    columns: Columns = {
        "term": ("Term", terms.index),
        "coefficient": ("Coefficient", map(digits, terms["estimate"])),
        "error": ("Standard error", map(digits, terms["std_error"])),
        "interval": (f"{level_of(ranking)} interval", intervals),
    }
    return table_of(columns, texts=["term"])


def backtests(backtest: BacktestSummary, rate: Rates, units: Units, players: str) -> Table:
    """A row for each season that was projected, and one for them all."""
    rows = [*backtest.seasons, backtest.total] if len(backtest.seasons) > 1 else backtest.seasons
    baseline = "Marcel" if backtest.total.baseline == "marcel" else f"latest raw {units.noun}"
    columns: Columns = {
        "season": ("Season", [row.name or f"All {len(backtest.seasons)}" for row in rows]),
        "players": (markup.upper_first(players), [markup.fixed(row.players) for row in rows]),
        "miss": ("Typical miss", [rate.size(row.typical_miss) for row in rows]),
        "marcel": ("Marcel’s typical miss", [rate.size(row.marcel_typical_miss) for row in rows]),
        "raw": (
            f"Latest raw {units.noun}’s typical miss",
            [rate.size(row.raw_typical_miss) for row in rows],
        ),
        "relative": (
            f"Squared error against {baseline}’s",
            [relative(row.relative_error) for row in rows],
        ),
    }
    return table_of(columns)


def seasons(overview: Overview, rate: Rates, units: Units, headings: Mapping[str, str]) -> Table:
    """A row for each season, with who ranks first, or else with the average of each group."""
    listed, latest = overview.listed, overview.seasons[-1].ranking
    players = markup.upper_first(latest.league.read.words["players"])
    columns: Columns = {
        "season": ("Season", [each.name or "" for each in listed]),
        "players": (players, [markup.fixed(each.ranking.count) for each in listed]),
        "average": ("Average", [rate(each.ranking.average) for each in listed]),
    }
    stems = [each.stem for each in listed]
    if latest.has_groups:
        return table_of(columns | _group_averages(overview, rate, units), seasons=stems)
    firsts = [_first_of(each, rate) for each in listed]
    columns |= {
        "first": ("Ranked first", [name for name, _, _ in firsts]),
        "estimate": (headings["estimate"], [estimate for _, estimate, _ in firsts]),
        "interval": (headings["interval"], [interval for _, _, interval in firsts]),
    }
    level = [name for name, _, interval in firsts if interval == markup.NO_VALUE]
    return table_of(columns, seasons=stems, names=["first"], not_names=level)


def careers(overview: Overview, rate: Rates, units: Units, headings: Mapping[str, str]) -> Table:
    """A row for each of the careers that are furthest ahead of the average."""
    rows, latest = overview.careers, overview.seasons[-1].ranking
    ahead = "better" if latest.better else "above"
    columns: Columns = {
        "name": (headings["name"], [row.name for row in rows]),
        "group": (headings["group"], [row.group for row in rows]),
        "seasons": ("Seasons", [markup.fixed(row.seasons) for row in rows]),
        "clear": (
            f"Seasons very likely {ahead}",
            [markup.fixed(row.clear_seasons) for row in rows],
        ),
        "firsts": ("Seasons ranked first", [markup.fixed(row.firsts) for row in rows]),
        "record": (headings["record"], [units.brief(row.successes, row.trials) for row in rows]),
        "raw": (headings["raw"], map(units.raw, rows)),
        "edge": ("Against the average", [rate.gap(row.gap) for row in rows]),
    }
    if not latest.has_groups:
        del columns["group"]
    return table_of(columns, seasons=[row.last_stem for row in rows])


def season_losses(overview: Overview, units: Units) -> Table:
    """A row for each season that was scored, and one for them all."""
    names = prediction_names(overview.seasons[0].ranking.league, units)
    scored = [(each.name or "", each.scoring) for each in overview.listed if each.scoring]
    has_total = len(overview.scorings) > 1
    labels = [name for name, _ in scored]
    if has_total:
        labels.append(f"All {len(overview.scorings):,}")
    columns: Columns = {"season": ("Season", labels)}
    for method in overview.rivals:
        ratios = [relative_error(scoring, method) for _, scoring in scored]
        if has_total:
            ratios.append(overview.pooled_error(method))
        columns[f"error of {method}"] = (names[method], map(relative, ratios))
    return table_of(columns)


def _first_of(season: SeasonSummary, rate: Rates) -> tuple[str, str, str]:
    """The cells for who ranks first: the name, the estimate and its interval."""
    ranking = season.ranking
    (everyone,) = ranking.groups
    name = ranked_first(ranking, everyone)
    if not len(everyone.leaders):
        return name, markup.NO_VALUE, markup.NO_VALUE
    (first,) = ranking.entries(everyone.leaders[:1])
    is_alone = len(everyone.leaders) == 1
    interval = rate.span(first.lower, first.upper) if is_alone else markup.NO_VALUE
    return name, rate(first.estimate), interval


def _group_averages(overview: Overview, rate: Rates, units: Units) -> Columns:
    averages = overview.table.pivot(index="season", columns="group", values="average")
    if averages.shape[1] > _MAX_GROUP_COLUMNS:
        return {}
    averages = averages.loc[[each.name or "" for each in overview.listed]]
    return {
        f"average of {group}": (markup.upper_first(units.group(str(group))), map(rate, column))
        for group, column in averages.items()
    }
