"""Commentary as logic: constructed seasons, and what the report says about each."""

import html
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import tidy_text

import estimators
from report.document import markup
from report.document.context import season_context
from report.document.fill import Writer
from report.errors import UserError
from report.findings.analysis import analyse
from report.findings.overview import Overview, SeasonSummary
from report.fitting import League
from report.season import Input, Season
from report.settings.load import load_settings


def season(successes, trials, test_rate=None, name=None):
    ids = np.array([f"P{at}" for at in range(len(successes))], dtype=object)
    counts = np.array(np.broadcast_arrays(successes, trials), dtype=float)
    held_out = None if test_rate is None else np.array(test_rate, dtype=float)
    return Season(name, ids, ids, *counts, test_rate=held_out)


def simulated(**shape):
    drawn = estimators.simulate_season(**shape)
    return season(drawn.successes, drawn.trials, drawn.test_rate)


def fill(template, context, **flags):
    options = load_settings(flags)
    writer = Writer(Path(), options, options.words.over({}))
    text = writer.fill(
        template, {**context, "stem": "report", "versions": lambda: {"Quarto": "1.9.0"}}, "docx"
    ).text
    return tidy_text(html.unescape(text)).replace("*", "")


def says(data, kind="coursework", **flags):
    analysis = analyse(League(Input([data], {}, []), load_settings(flags)), data, kind)
    return fill(kind, season_context(analysis), **flags)


def check(text, present, absent=()):
    assert [phrase for phrase in present if phrase not in text] == []
    assert [phrase for phrase in absent if phrase in text] == []


def test_mle_wins():
    check(
        says(simulated(players=100, tau2=0.01)),
        [
            "The MLE is the better predictor here",
            "chance is an unlikely explanation",
            "Talent exceeds noise, so the first half alone predicts that the MLE will win",
            "It won by",
            "All 100 players have that many",
        ],
        ["mean is the better", "Instead", "floored at zero, so it"],
    )


def test_mean_wins():
    check(
        says(simulated(players=400, tau2=0.0001)),
        [
            "The overall mean beats the MLE by",
            "which is more than chance explains",
            "Noise exceeds talent",
            "Of the 400 players, none has that many",
            "mistakes that spread for talent",
        ],
        ["MLE is the better"],
    )


def test_a_tie():
    # Each held-out rate lies midway between the player's own rate and the mean.
    check(
        says(season([20, 40, 60, 80], 100, [0.35, 0.45, 0.55, 0.65])),
        ["The MLE and the overall mean have the same loss", "Neither is better", "gap is zero"],
        ["better predictor", "beats", "is closer for"],
    )


def test_a_gap_within_chance_and_a_surprise():
    check(
        says(season([20, 40, 60, 80], 100, [0.5, 0.3, 0.7, 0.55])),
        [
            "but chance could explain that gap",
            "predicts that the MLE will win",
            "Instead the overall mean won",
            "With 4 players, chance could explain the lead over each of the others",
        ],
        ["clear lead", "clearly worse."],
    )


def test_no_talent():
    check(
        says(season([49, 50, 51, 50, 50], 100, [0.4, 0.6, 0.5, 0.45, 0.55])),
        [
            "no more than noise alone would give",
            "there is no break-even",
            "The talent variance of Empirical Bayes 1 is floored at zero",
            "The factor of Efron–Morris 1 is floored at zero",
            "with 100 attempts each",
        ],
        ["It takes", "mistakes that spread"],
    )


def test_efron_morris_wins():
    drawn = estimators.simulate_season(30, tau2=0.002)
    oracle = estimators.fit(drawn.successes, drawn.trials, "em1").estimate
    check(
        says(season(drawn.successes, drawn.trials, oracle)),
        [
            "Efron–Morris 1 has the lowest loss",
            "Efron–Morris 1 has a lower loss than the overall mean",
            "The lead over every other estimator is more than chance explains",
            ", up from",
        ],
        ["higher loss"],
    )


def test_nobody_succeeds():
    check(says(season([0] * 4, 10, [0, 0.1, 0, 0])), ["No attempt in the first half succeeded"])


def test_singular():
    data = season([1, 20, 22, 18, 25], [1, 25, 26, 24, 28], [0.8, 0.8, 0.83, 0.86, 0.8])
    check(says(data), ["puts 1 player outside the possible range, and that estimate is clipped"])
    text = says(season([1, 0, 0, 0], 1), "season", words=["player=kicker", "attempt=kick"])
    check(
        text, ["after making 1 of 1 kick.", "with 1 kick each"], [" player", "Player", "attempts"]
    )


def test_no_second_half():
    check(
        says(season([10, 30, 50, 90], 100), "season", words=["first=spring", "second=autumn"]),
        ["Forecast for the autumn", "This is a forecast", "P3 has the highest estimated true rate"],
        ["How the estimators did", "squared error", "not secure", "first half", "second half"],
    )


def test_equal_records_name_no_leader():
    check(
        says(season([5] * 4, 10), "season"),
        ["All 4 players have the same estimate", "No player's raw rate differs"],
        ["highest", "likeliest case"],
    )


def test_luck_is_pinned_on_one_player_only_if_the_record_is_his_alone():
    check(
        says(season([9, 9, 5, 5, 1], 10), "season"),
        ["good luck is 9 of 10, which more than one player recorded", "bad luck is 1 of 10, by P4"],
    )


def test_own_words_with_no_place_in_this_report_are_not_lost_silently(capsys):
    Path("commentary").mkdir()
    Path("commentary/mle-vs-mean.md").write_text("Mine.")
    assert "Mine." not in says(simulated(players=5), "season")
    assert "commentary/mle-vs-mean.md is not used" in capsys.readouterr().err


def test_the_other_formulas(putts):
    data = season(putts.H, putts.N, putts.X_test)
    check(
        says(data),
        ["uses the typeset formulas", "0.16336, 0.17034 and 0.12186", "would not change", "K - 1"],
    )
    check(says(data, formulas="handout"), ["uses the handout formulas", "H_i + 1/2", "{K + 1}"])


def test_overview_counts_and_plurals():
    def summary(name, **shape):
        data = simulated(**shape)
        data = season(data.successes, data.trials, data.test_rate, name)
        return SeasonSummary.of(
            data,
            name,
            analyse(League(Input([data], {}, []), load_settings({})), data, "season").scoring,
        )

    seasons = [summary("a", tau2=0.01), summary("b", tau2=0), summary("c", tau2=0, seed=1)]
    context = {"origin": simulated().origin, "season": None}
    check(
        fill("overview", {**context, "overview": Overview(seasons, [])}),
        [
            "beat the MLE in 2 of 3 seasons.",
            "The MLE's lead was more than chance explains in 1 season,",
        ],
    )


records = st.integers(1, 60).flatmap(
    lambda n: st.tuples(st.integers(0, n), st.just(n), st.sampled_from([0, 0.25, 0.5, 0.8, 1]))
)


@pytest.mark.parametrize("kind", ["coursework", "season"])
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(records, min_size=4, max_size=9))
def test_any_season_reads_cleanly_and_names_the_tables_winner(kind, players):
    text = says(season(*zip(*players, strict=True)), kind, without="code,derivations,stein")
    prose = re.sub(r"\$+[^$]+\$+", "x", text)
    assert not re.search(r"\b(nan|inf|None(?! of)|1 (players|attempts))\b|\{%| [,.] ", prose)
    rows = re.findall(r"\| ([\w– ]+) \| ([\d.]+) \| [\d.]+ \| (\d) \| [\d.,–]+ \| (\w+) \|", text)
    lowest = min(float(loss) for _, loss, _, _ in rows)
    assert all((rank == "1") == (verdict == "best") for _, _, rank, verdict in rows)
    assert all(float(loss) == lowest for _, loss, rank, _ in rows if rank == "1")


def test_own_words_add_replace_and_quote():
    Path("commentary").mkdir()
    Path("commentary/mle-vs-mean.replace.md").write_text(r"Mine: {{ mean_rate }}, $\frac{{a}}{b}$.")
    Path("commentary/finding.md").write_text("Best is {{best}}.")
    Path("commentary/discussion.md").write_text("Last words.")
    check(
        says(season([20, 40, 60, 80], 100, [0.2, 0.4, 0.6, 0.9])),
        [
            r"Mine: 0.500, $\frac{{a}}{b}$.",
            "Best is MLE.",
            "lowest loss",
            "## Discussion Last words.",
        ],
        ["better predictor"],
    )


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("commentary/findings.md", "", "Did you mean 'finding'"),
        ("commentary/finding.md", "\n{{ loss.mel }}", "line 2.*Did you mean 'loss.mle'"),
        (
            "templates/sections/data.md.j2",
            "\n{{ fited }}",
            "data.md.j2, line 2: 'fited' is undefined",
        ),
        ("templates/sections/data.md.j2", "{% if %}", "data.md.j2, line 1"),
    ],
)
def test_mistakes_in_own_files_are_located(file, text, message):
    Path(file).parent.mkdir(parents=True)
    Path(file).write_text(text)
    with pytest.raises(UserError, match=message):
        says(simulated(players=5))


def test_appendices_can_be_left_out_and_the_rest_are_relettered():
    text = says(simulated(players=5), without="derivations,code")
    assert re.findall(r"Appendix (\w): (\w+)", text) == [
        ("A", "Stein"),
        ("B", "References"),
        ("C", "Versions"),
    ]


def test_numbers_never_round_into_a_false_claim():
    assert markup.percent(0.9996) == "over 99%"
    assert markup.percent(0.0002) == "under 0.1%"
    assert markup.p_value(0.04996).endswith("0.04996")
    assert markup.fixed(-0.00001, 3) == "0.000"
