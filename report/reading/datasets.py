"""Data that is known by name: shipped samples, and public files fetched once and checked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from report.errors import UserError
from report.files import sha256
from report.paths import SAMPLES, data_folder
from report.settings import Settings
from report.settings.headings import words_for_statistic
from report.terminal import note

_WSABI = (
    "https://raw.githubusercontent.com/WhartonSABI/lab-materials/"
    "37dfdd195945f546a3ae420c1a0b12c976ec66a9/2025/labs/data/"
)
_WSABI_CREDIT = (
    "Ryan Brill and the Wharton Sports Analytics & Business Initiative (© 2025, MIT licence)"
)
_GROUPLINEAR = (
    "https://raw.githubusercontent.com/MaZhuang/grouplinear/"
    "ac21179b2bc6e797d76b5d8d6a11dab685f5fe24/"
)
_GOLF = {"player": "golfer", "attempt": "first putt", "statistic": "first-putt success rate"}
_KICKING = {"player": "kicker", "attempt": "kick"}
_BATTING = {"player": "batter", **words_for_statistic("H", "AB")}


@dataclass(frozen=True)
class Remote:
    """A public file, and the checksum that it must have."""

    url: str
    sha256: str

    @property
    def path(self) -> Path:
        return data_folder() / self.url.rpartition("/")[2]


def fetch(remote: Remote) -> Path:
    """Download a public file once, and trust it only with the right checksum."""
    path = remote.path
    if path.exists():
        # The folder may be the user's own, so a file that differs is not ours to replace.
        if sha256(path) != remote.sha256:
            raise UserError(
                f"{path} is not the published file: its SHA-256 differs. "
                "Move it away, and it will be downloaded again."
            )
        return path

    import pooch

    note(f"Downloading {remote.url} to {path.parent}, once.")
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(remote.url, f"sha256:{remote.sha256}", path.name, path.parent)
    except OSError as error:
        raise UserError(
            f"Could not download {remote.url} ({type(error).__name__}). "
            f"Check the connection, or save that file as {path}."
        ) from error
    except ValueError as error:
        raise UserError(
            f"{remote.url} arrived with the wrong SHA-256, and was discarded."
        ) from error
    return path


@dataclass(frozen=True)
class Dataset:
    """Data that `--dataset` names: its files, and what to call the things in them."""

    files: Sequence[Remote | Path]
    words: Mapping[str, str]
    credit: str | None = None
    split: str | None = None
    """Where its back-test is cut, in place of the middle."""
    options: Mapping[str, object] = field(default_factory=dict)
    """The settings that read it, where the user gives no others."""
    groups: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By heading, names for the values of a column that may be the group."""
    reshape: Callable[[Path], pd.DataFrame] | None = None

    def in_place_of_files(self, settings: Settings) -> Settings:
        """Return the settings that read it. Those about the user's own file do not apply."""
        paths = [fetch(file) if isinstance(file, Remote) else file for file in self.files]
        given = settings.model_fields_set - {"column"}
        own = {name: value for name, value in self.options.items() if name not in given}
        files = dict(zip_longest(("data", "test"), paths), encoding=None, sheet=None)
        return settings.model_copy(update={**files, "column": {}, **own})


def _brown(path: Path) -> pd.DataFrame:
    """Brown's table has a column per month. April to June make the first half."""
    batters = pd.read_csv(path, keep_default_na=False)
    names = batters["First Name"] + " " + batters["Last Name"]
    # Two pairs of batters share a name.
    numbered = names + " (" + (names.groupby(names).cumcount() + 1).astype(str) + ")"
    halves = {"": ("4", "5", "6"), "test_": ("7", "8", "9-10")}
    counts = {
        half + role: batters[[f"{heading}({month})" for month in months]].sum(axis="columns")
        for half, months in halves.items()
        for role, heading in (("successes", "H"), ("trials", "AB"))
    }
    ids = numbered.where(names.duplicated(keep=False), names)
    return pd.DataFrame({"player_id": ids, "name": names, "pitcher": batters["Pitcher?"], **counts})


DATASETS = {
    "putts": Dataset(
        [
            Remote(
                _WSABI + "13_putts-train.csv",
                "040cd85d119cc4f26a389ed03ea6c1ecf3898526ab9ab1c3f22b9b02d67eb75f",
            ),
            Remote(
                _WSABI + "13_putts-test.csv",
                "a83fab0c205b56958b4ebaaef15501020e07e2ed120fc86d8918651d3c53c731",
            ),
        ],
        _GOLF,
        _WSABI_CREDIT,
    ),
    "field-goals": Dataset(
        [
            Remote(
                _WSABI + "12_field-goals.csv",
                "201c248cbbc53cc348843e0ef338164a7b114518fb8d5a345be8efce4d83cff8",
            )
        ],
        {**_KICKING, "statistic": "field-goal rate", "success": "field goal", "ydl": "yard line"},
        _WSABI_CREDIT,
        split="9",
    ),
    "brown-2005": Dataset(
        [
            Remote(
                _GROUPLINEAR + "Brown_batting_data.txt",
                "74d3fe43d342d30e04a60927fa88b1dae9e67e84631ae51790bc4db653d35a89",
            )
        ],
        _BATTING,
        "L. D. Brown (2008), Annals of Applied Statistics",
        groups={"pitcher": {"0": "Non-pitchers", "1": "Pitchers"}},
        reshape=_brown,
    ),
    "efron-morris": Dataset(
        [SAMPLES / "efron-morris-1970.csv"],
        {**_BATTING, "first": "opening stretch", "second": "rest of the season"},
        "B. Efron and C. Morris (1975), Journal of the American Statistical Association",
    ),
    "simulated": Dataset(
        [SAMPLES / "simulated-putts-train.csv", SAMPLES / "simulated-putts-test.csv"], _GOLF
    ),
    "simulated-seasons": Dataset([SAMPLES / "simulated-kicks.csv"], _KICKING),
    "simulated-attempts": Dataset([SAMPLES / "simulated-attempts.csv"], _KICKING),
    "simulated-goals": Dataset(
        [SAMPLES / "simulated-goals.csv"],
        {},
        options={"column": {"events": "goals", "exposure": "minutes"}, "per": 90.0},
    ),
    "simulated-carries": Dataset(
        [SAMPLES / "simulated-carries.csv"],
        {"attempt": "carry", "success": "yard", "statistic": "yards per carry"},
        options={"column": {"value": "yards"}},
    ),
}
