"""--also, with a name or with the user's own function."""

from pathlib import Path

import pytest
from support import BOTH_HALVES, write_csv

from report.fitting import League
from report.reading import read_input
from report.settings.load import load_settings

ROWS = [["Ann", 1, 8, 3, 10], ["Bo", 4, 8, 5, 10], ["Cy", 7, 18, 2, 10], ["Di", 0, 3, 1, 10]]


@pytest.fixture(autouse=True)
def data(empty_folder):
    write_csv("data.csv", BOTH_HALVES, ROWS)


def define(body, name="laplace"):
    Path("mine.py").write_text(f"import numpy as np\ndef {name}(successes, trials):\n    {body}\n")
    return f"mine.py:{name}"


def test_a_users_function_is_scored_and_cannot_disturb_the_rest(shrinkage):
    entry = define("print('hello'); successes += 1; return list(successes / (trials + 2))", "Mine")
    options = "data.csv", "--also", f"{entry},MLE", "--format", "csv"
    rows = shrinkage("predict", *options).rows
    assert [row["estimator"] for row in rows[::4]] == ["auto", "Mine", "mle"]
    assert [float(row["estimate"]) for row in rows[4:9]] == [0.2, 0.5, 0.4, 0.2, 0.125]
    rows = shrinkage("evaluate", *options, "--estimator", "Mine").rows
    assert (rows[0]["estimator"], float(rows[0]["sse"])) == ("Mine", pytest.approx(0.06))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "return successes[1:] / trials[1:]",
            "each of the 4 players, but its result's length is wrong: 3",
        ),
        ("return 0.4", "a single number"),
        ("successes / trials", "returned nothing"),
        ("return ['a'] * 4", "not values of type"),
        ("return np.where(successes == 4, np.nan, 0.5)", "NaN for 4 of 8"),
        ("return np.ma.masked_equal(successes, 4) / trials", "NaN for 4 of 8"),
        ("return successes", "must lie in [0, 1] (2 of its 4 do not). That is 'Bo'."),
        ("return 1 / 0", "mine.py, line 3: laplace(successes, trials) raised ZeroDivisionError"),
        ("raise SystemExit(0)", "raised SystemExit"),
        ("return (", "loading it raised SyntaxError"),
    ],
)
def test_a_wrong_result_gets_a_message(shrinkage, body, message):
    done = shrinkage("predict", "data.csv", "--also", define(body))
    assert (done.status, done.out) == (1, "")
    assert message in done.err


@pytest.mark.parametrize(
    ("name", "entry", "message"),
    [
        ("mean", "mine.py:mean", "already the name of a built-in estimator"),
        ("raw", "mine.py:raw", "already the name of a column"),
        ("laplace", "mine.py:laplace,./mine.py:laplace", "already the name of another function"),
        ("laplace", "mine.py:laplase", "Did you mean 'laplace'?"),
        ("laplace", "mien.py:laplace", "Did you mean 'mine.py'?"),
        ("laplace", "mine.py", "FILE.py:FUNCTION"),
        ("laplace", "shure", "Did you mean 'sure'?"),
    ],
)
def test_a_wrong_name_gets_a_message(shrinkage, name, entry, message):
    define("return successes / trials", name)
    done = shrinkage("evaluate", "data.csv", "--also", entry)
    assert (done.status, message in done.err) == (1, True), done.err


def league_with(*also):
    settings = load_settings({"data": "data.csv", "also": also})
    league = League(read_input(settings), settings)
    return league, league.latest()


def test_a_second_edit_within_a_second_changes_the_fit():
    for rate in (0.1, 0.2):
        league, season = league_with(define(f"return [{rate}] * 4"))
        assert league.fit(season, "laplace").estimate[0] == rate


def test_a_report_with_a_users_function_is_never_known_to_be_up_to_date():
    def stamps(entry):
        leagues = [league_with(entry) for _ in range(2)]
        return {repr(league.depends_on(season)) for league, season in leagues for _ in range(2)}

    assert len(stamps(define("return np.loadtxt('rates.txt')"))) == 2
    assert len(stamps("sure")) == 1


def test_a_program_may_pass_the_function_itself_and_gets_labelled_fits():
    def halved(successes, trials):
        return successes / trials / 2

    league, season = league_with("sure", halved, lambda made, tried: made / tried)
    assert league.extra == ("sure", "halved", "lambda")
    assert league.fit(season, "halved").tidy().estimate["Bo"] == 0.25
    fit = league.fit(season, "auto")
    assert fit.difference("Bo", "Di") == fit.difference(1, 3)


def test_a_path_may_hold_a_comma_and_a_drive():
    settings = load_settings({"also": ["sure, C:/Davis, CA/mine.py:f", "npeb"]})
    assert settings.also == ["sure", "C:/Davis, CA/mine.py:f", "npeb"]
    assert settings.also_files == [Path("C:/Davis, CA/mine.py")]
