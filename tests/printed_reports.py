"""Seeded leagues of every sort, and their reports read back as a reader would see them."""

import html
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from analyst_seasons import planned
from wording import league_from_files

from report.document.fill import Writer

NAME = r"U\d+x"
MEASURES = ("proportion", "rate", "rare rate", "ratio", "mean", "effect")
DIFFERENCES = ("nobody", "a few", "everybody", "by size", "slightly")
WEEKS = 4


@dataclass(frozen=True)
class Scenario:
    """A simulated league, and the settings that it is reported with."""

    seed: int
    players: int
    measure: str
    who_differs: str
    groups: int
    seasons: int
    settings: dict

    @classmethod
    def of(cls, seed, players=None):
        """Each measure meets each sort of difference once in thirty seeds. The rest is drawn."""
        random = np.random.default_rng(seed)
        settings = {
            "better": random.choice(["higher", "lower", None]),
            "level": float(random.choice([0.95, 0.95, 0.8])),
            "estimator": str(random.choice(["auto", "auto", "auto", "eb-ml"])),
        }
        return cls(
            seed,
            players or int(random.choice([4, 9, 14, 40, 40, 150])),
            MEASURES[seed % len(MEASURES)],
            DIFFERENCES[seed % len(DIFFERENCES)],
            groups=int(random.choice([0, 0, 0, 2, 6])),
            seasons=int(random.choice([1, 1, 3])),
            settings={key: value for key, value in settings.items() if value is not None},
        )

    def save(self):
        """Write the league to data.csv, and return the settings that read it."""
        random = np.random.default_rng(self.seed)
        size = random.lognormal(0, 0.8, self.players)
        talent = self._talent(random, size)
        tables = []
        for season in range(self.seasons):
            for week in range(1 if self.measure == "effect" else WEEKS):
                counts = _COUNTS[self.measure](random, talent, size)
                tables.append(self._labels(season, week).assign(**counts))
        table = pd.concat(tables)
        if self.measure == "effect":
            table = table.drop(columns="week")
        table.to_csv("data.csv", index=False)
        roles = [f"{role}={role}" for role in counts]
        group = {"group": "division"} if self.groups else {}
        return {"data": "data.csv", "column": roles, **group, **self.settings}

    def _talent(self, random, size):
        """The logarithm of each true rate, from the league's."""
        noise = random.normal(size=self.players)
        few = np.arange(self.players) % 13 == 2
        return {
            "nobody": 0 * noise,
            "a few": few * np.where(noise > -0.5, 1.0, -1.0),
            "everybody": 0.5 * noise,
            "by size": 0.3 * np.log(size) + 0.05 * noise,
            "slightly": 0.1 * noise,
        }[self.who_differs]

    def _labels(self, season, week):
        numbers = np.arange(self.players)
        return pd.DataFrame(
            {
                "player": [f"U{number}x" for number in numbers],
                "team": [f"Team{'ABCDEFG'[number % 7]}" for number in numbers],
                "division": [f"Group{number % max(self.groups, 1)}" for number in numbers],
                "season": 2021 + season,
                "week": 1 + week,
            }
        )


def _proportions(random, talent, size):
    trials = 1 + random.poisson(30 * size)
    return {"successes": random.binomial(trials, 1 / (1 + 2 * np.exp(-talent))), "trials": trials}


def _events(role, unit, rate):
    def counts(random, talent, size):
        exposure = (unit * size).round(2) + 0.01
        return {"events": random.poisson(rate * exposure * np.exp(talent)), role: exposure}

    return counts


def _means(random, talent, size):
    trials = 1 + random.poisson(20 * size)
    total = random.normal(trials * 4 * np.exp(talent), 5 * np.sqrt(trials))
    return {"total": total.round(1), "trials": trials}


def _effects(random, talent, size):
    se = (0.15 / np.sqrt(size)).round(3)
    return {"value": random.normal(talent, se).round(3), "se": se}


_COUNTS = {
    "proportion": _proportions,
    "rate": _events("exposure", 12, 0.7),
    "rare rate": _events("exposure", 3e9, 3e-9),
    "ratio": _events("expected", 8, 1.15),
    "mean": _means,
    "effect": _effects,
}


class PrintedReport:
    """One report's parts as text, and its tables with every cell as it is printed.

    `files` has its CSV files by suffix, such as "backtest.csv", and `csv` is the main one.
    """

    def __init__(self, settings, kind):
        self.settings, self.kind = settings, kind
        league = league_from_files(**settings)
        report = [each for each in planned(league).values() if each.kind == kind][-1]
        contents = report.contents()
        self.files = contents.tables
        self.csv = self.files.get("csv")
        context = {**contents.context, "stem": report.stem}
        filled = Writer(league, Path()).fill(kind, context, "docx", everything=True)
        self.parts = {name: _plain(text) for name, text in filled.parts.items()}
        self.text = "\n\n".join(self.parts.values())
        found = re.findall(r"(?s)::: \{#tbl-([\w-]+)\}\s*(\|.*?\|)\n\n", self.text)
        self.tables = {name: _table(text) for name, text in found}

    def sentences(self, part):
        text = " ".join(self.parts.get(part, "").split())
        return [each for each in re.split(r"(?<=\.) (?=[A-Z\d“])", text) if each]

    @property
    def ranked(self):
        """Every ranked player, from the full table or else from page one's."""
        table = self.tables.get("players")
        if table is None or "Rank" not in table:
            table = self.tables.get("top", table)
        return table[table["Rank"] != "–"] if "Rank" in table else table.iloc[:0]


def value(text):
    """The number in a printed cell. A chance of <1% or of over 99% gets 0.5 or 99.5."""
    ends = {"<1%": 0.5, "under 1%": 0.5, ">99%": 99.5, "over 99%": 99.5, "none": 0.0}
    if text in ends:
        return ends[text]
    return float(text.replace("−", "-").replace(",", "").rstrip("%"))


def column(table, start):
    """The column whose heading starts so, as numbers."""
    heading = next(each for each in table if re.match(start, each))
    return table[heading].map(value)


def _plain(text):
    text = html.unescape(text.replace("*", ""))
    return text.replace("\u2060", "").replace("\u00a0", " ")


def _table(text):
    """A pipe table, less its rows of words, indexed by its players or else by its first column."""
    headings, _, *rows = ([c.strip() for c in line.split("|")[1:-1]] for line in text.splitlines())
    table = pd.DataFrame([row for row in rows if sum(map(bool, row)) > 1], columns=headings)
    return table.set_index("Player" if "Player" in headings else headings[0], drop=False)
