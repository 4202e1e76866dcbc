import os
import socket
from pathlib import Path

# As in the command, and before NumPy loads. Idle threads would spin on the other worker's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pandas as pd
import pytest
import stand_in
from hypothesis import settings
from support import real_files, run_in_process

from report.reading import read_input
from report.settings.load import load_settings

collect_ignore = ["stored"]
PROXIES = [
    name
    for kind in ("http", "https", "all", "no")
    for name in (f"{kind}_proxy", f"{kind.upper()}_PROXY")
]
MACHINES_OWN = {name: os.environ[name] for name in PROXIES if name in os.environ}

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def offline(tmp_path_factory):
    """No test, and no program that it starts, gets past this machine without the `network` fixture.

    Every client is sent through a proxy that refuses it. Real data is out of sight too, until a
    test asks for it with `real_file`, so a test that would download fails where the data is at
    hand as well.
    """
    with socket.socket() as nobody_listens, pytest.MonkeyPatch.context() as patch:
        nobody_listens.bind(("127.0.0.1", 0))
        proxy = "http://{}:{}".format(*nobody_listens.getsockname())
        for name in PROXIES:
            patch.setenv(name, "127.0.0.1,localhost" if name.lower() == "no_proxy" else proxy)
        patch.setenv("SHRINKAGE_DATA_DIR", str(no_data := tmp_path_factory.mktemp("no-data")))
        yield no_data


@pytest.fixture
def network(monkeypatch):
    """For a test that has to download."""
    for name in PROXIES:
        monkeypatch.delenv(name, raising=False)
    for name, value in MACHINES_OWN.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(autouse=True)
def real_data_is_lent_for_one_test(offline):
    yield
    os.environ["SHRINKAGE_DATA_DIR"] = str(offline)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """No test sees the checkout's _quarto.yml, or writes into the checkout."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shrinkage(capfd):
    return lambda *arguments: run_in_process(arguments, capfd)


@pytest.fixture
def no_quarto(monkeypatch):
    """Render with Quarto's stand-in."""
    stand_in.install(monkeypatch)


@pytest.fixture
def read():
    """The seasons in a file with this text."""

    def read_text(text, name="data.csv", saved_as="utf-8", **flags):
        Path(name).write_bytes(text.encode(saved_as))
        flags = {key.replace("_", "-"): value for key, value in flags.items()}
        return read_input(load_settings({"data": name, **flags})).seasons

    return read_text


@pytest.fixture(scope="session")
def putts():
    """The lab's data, read without the product's reader."""
    train, test = (pd.read_csv(path) for path in real_files("putts"))
    both = train.merge(test, on="Player", suffixes=("", "_test"))
    return both.assign(H=np.rint(both.N * both.X))


@pytest.fixture(scope="session")
def brown():
    table = pd.read_csv(real_files("brown-2005")[0])
    halves = {"": ["4", "5", "6"], "2": ["7", "8", "9-10"]}
    for half, months in halves.items():
        table["H" + half] = sum(table[f"H({month})"] for month in months)
        table["N" + half] = sum(table[f"AB({month})"] for month in months)
    table["R2"] = (table.H2 / table.N2).where(table.N2 >= 11)
    return table[table.N >= 11].rename(columns={"Pitcher?": "pitcher"})
