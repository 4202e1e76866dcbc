import io

import pytest
from matplotlib.figure import Figure
from support import PUTTS, real_files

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
