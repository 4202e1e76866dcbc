import html
import io
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure
from support import BOTH_HALVES, PUTTS, real_files, season_rows, write_csv

import estimators
import report


def test_the_putts():
    train, test = real_files("putts")
    results = report.load(data=train, test=test, also="sure")
    losses = results.table("losses").set_index("estimator").sse
    assert losses[list(PUTTS)].tolist() == pytest.approx([v[0] for v in PUTTS.values()], abs=1e-7)
    assert losses["sure"] == pytest.approx(0.12222, abs=1e-5)
    assert len(results.table("players")) == len(results.fits["eb2"].estimate) == 197
    assert (results.values["loss.mle"], results.values["best"]) == ("0.17537", "SURE")
    figure = results.figure("combined-plot")
    assert isinstance(figure, Figure) and figure is not results.figure("combined-plot")
    figure.savefig(io.BytesIO(), format="png")
    with pytest.raises(report.UserError, match="Did you mean 'combined-plot'"):
        results.figure("combined")


def test_one_season_must_be_chosen():
    with pytest.raises(report.UserError, match=r"'1', '2', '3'. Choose one"):
        report.load(dataset="simulated-seasons")
    assert set(report.load(dataset="simulated-seasons", season=2).table("players").season) == {"2"}


def test_a_season_report_has_its_fits():
    results = report.load(dataset="simulated-seasons", season=2, kind="season")
    assert {"auto", "mle", "mean"} <= set(results.fits)
    losses = results.table("losses")
    assert list(results.fits) == losses["estimator"].tolist()


def test_the_project_is_found_from_a_subfolder(monkeypatch, capfd):
    write_csv("league.csv", BOTH_HALVES, season_rows(estimators.simulate_season(9)))
    Path("_quarto.yml").write_text("shrinkage: {data: league.csv}")
    Path("notebooks").mkdir()
    monkeypatch.chdir("notebooks")
    results = report.load()
    assert (len(results.table("players")), results.simulated) == (9, False)
    write_csv("mine.csv", BOTH_HALVES, season_rows(estimators.simulate_season(7)))
    assert len(report.load(data="mine.csv").table("players")) == 7
    assert Path.cwd().name == "notebooks" and "simulated" not in capfd.readouterr().err


def test_simulated_data_says_so(capfd):
    results = report.load()
    assert "This data is simulated" in capfd.readouterr().err and "simulated" in repr(results)
    assert results.simulated and results.table("players").attrs["simulated"]


def test_frames_and_functions_go_in_and_labels_and_numbers_come_out():
    def laplace(successes, trials):
        return (successes + 1) / (trials + 2)

    names = ["Ann", "Bo", "Cy", "Di", "Ed"]
    first = pd.DataFrame({"player": names, "successes": [1, 3, 5, 6, 8], "trials": 8})
    second = pd.DataFrame({"player": names[::-1], "rate": [0.9, 0.7, 0.6, 0.4, 0.5]})
    results = report.load(data=first, test=second, also=laplace)
    assert results.fits["laplace"].augment().estimate["Cy"] == pytest.approx(0.6)
    assert results.numbers["loss.laplace"] == pytest.approx(0.3**2)
    value = results.values["loss.laplace"]
    assert float(value) == pytest.approx(0.09) and html.unescape(value._repr_markdown_()) == value


def test_a_p_value_is_plain_as_text_and_italic_inline():
    value = report.load(dataset="efron-morris", kind="coursework").values["p_mle_vs_mean"]
    assert value.startswith("p\u00a0") and value._repr_markdown_().startswith("*p*\u00a0")


def test_a_table_leaves_out_what_is_empty_or_repeated_unless_asked():
    # Talent is floored here, so eb1 equals the mean. That is a result, and stays.
    rows = [[name, 50 + at, 100, 48, 100] for at, name in enumerate("ABCDE")]
    results = report.load(data=write_csv("alike.csv", BOTH_HALVES, rows))
    shown, whole = results.table("players"), results.table("players", every_column=True)
    assert set(whole) - set(shown) == {"season", "name", "raw"}
    assert shown["eb1"].equals(shown["mean"])
    assert results.table("losses").columns[0] == "estimator"
