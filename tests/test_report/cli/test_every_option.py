"""Every option, with every kind of value, runs through each command that accepts it."""

import re
import shlex
from functools import cache
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Literal, get_args, get_origin
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from support import real_files

from report.settings import Settings
from report.settings.content import Appendix
from report.settings.reading import DatasetName

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lüc"]
COMMANDS = "predict", "evaluate", "compare", "report"
LOG = "log.csv --season 2024"
COUNTS = "odd.csv --column player=p --column period=t"
PAIR = f"{COUNTS} --column successes=k --column trials=m"
RATE = f"{COUNTS} --column events=k --column exposure=m"
YARDS = f"{LOG} --column value=yards"
WIDE = "wide.csv --column player=p --kind season"
WIDE_PAIR = f"{WIDE} --column successes=k --column trials=m"
LIMITS = "--column value=r --column lower=a --column upper=b --column test_value=r2"
INNINGS = "innings.csv --column events=k --column exposure=work"
# Only a document of the user's own places these appendices, so the default report refuses them.
REFUSED = {f"--without {name}" for name in ("stein", "formulas", "provenance")}
OPEN_DATES = "01/02/03", "02/01/03"
ONE_SEASON = {
    "field-goals": "--season 2010",
    "simulated-seasons": "--season 1",
    "simulated-attempts": "--season 2021",
    "simulated-goals": "--season 2022",
}

# The arguments under test, and then the rest. Some result must differ from that of the rest alone.
CASES = [
    ("halves.csv", ""),
    ("--test second.csv", "first.csv --test other.csv"),
    *[(f"--dataset {name}", ONE_SEASON.get(name, "")) for name in get_args(DatasetName)
      if name != "simulated"],
    ("--dataset simulated", "--dataset efron-morris"),
    ("--column player=p --column period=t --column successes=k --column trials=m", "odd.csv"),
    ("--column name=nickname", PAIR),
    ("--column season=era", f"{PAIR} --where era=2001"),
    ("--column team=side", PAIR),
    ("--column draws=d", PAIR),
    ("--column failures=f", f"{COUNTS} --column successes=k"),
    ("--column rate=r", f"{COUNTS} --column trials=m"),
    ("--column frequency=times", "tally.csv"),
    ("--column events=k --column exposure=m", COUNTS),
    ("--column events=k --column expected=e", COUNTS),
    ("--column total=k --column trials=m", COUNTS),
    ("--column value=yards", LOG),
    ("--column value=r --column trials=m", COUNTS),
    ("--column test_successes=k2 --column test_trials=m2", WIDE_PAIR),
    ("--column test_failures=f2 --column test_trials=m2", WIDE_PAIR),
    ("--column test_rate=r2", WIDE_PAIR),
    ("--column test_events=k2 --column test_exposure=m2",
     f"{WIDE} --column events=k --column exposure=m"),
    ("--column test_events=k2 --column test_expected=e2",
     f"{WIDE} --column events=k --column expected=e"),
    ("--column test_total=k2 --column test_trials=m2",
     f"{WIDE} --column total=k --column trials=m"),
    ("--column test_value=r2 --column test_se=s2", f"{WIDE} --column value=r --column se=s"),
    ("--column value=r --column se=s --column test_value=r2", WIDE),
    ("--column value=r --column trials=m --column sd=s", COUNTS),
    ("--column value=r --column variance=s --column test_value=r2 --column test_variance=s2", WIDE),
    *[(f"--scale {scale}", "odds.csv --column value=OR --column se=SE --column test_value=again")
      for scale in ("log", "linear")],
    ("--column trials=k+f+d", PAIR.replace(" --column trials=m", "")),
    ("--column age=years", "aged.csv --next --also marcel"),
    ("--column lower=a --column upper=b --column test_lower=a2 --column test_upper=b2",
     "limits.csv --column value=r --column test_value=r2"),
    ("--confidence 90", f"limits.csv {LIMITS}"),
    *[(f"--notation {notation}", f"{INNINGS} --notation decimal")
      for notation in ("thirds", "overs")],
    ("--notation decimal", f"{INNINGS} --notation thirds"),
    ("--split 2", LOG),
    ("--split 2024-04-14", "dated.csv"),
    ("--through 4", LOG),
    ("--through 2024-05-01", "dated.csv"),
    ("--season 2023", "log.csv"),
    ("--min-trials 22", "halves.csv"),
    ("--per 90", RATE),
    ("--per 0.5", RATE),
    *[(f"--{option} {column}", rest)
      for option in ("group", "covariate")
      for column, rest in [("position", LOG), ("age", LOG), ("starter", LOG), ("position", YARDS)]],
    ("--group side", RATE),
    ("--covariate side", RATE),
    ("--covariate position --covariate age", "log.csv --next"),
    ("--group position", "log.csv --next"),
    *[(f"--difficulty {column}", rest) for column in ("distance", "wind") for rest in (LOG, YARDS)],
    ("--difficulty distance --difficulty wind", "log.csv --next"),
    ("--success wide --success short", f"{LOG} --column successes=verdict"),
    *[(f"--where {shlex.quote(condition)}", LOG)
      for condition in ("wind=calm", "wind!=calm", "distance<40", "distance>=30", "week<=4")],
    ("--where 'date>2024-04-08'", "dated.csv"),
    ("--variant s1", ""),
    ("--sheet later.csv", "book.zip --sheet earlier.csv"),
    ("--table 2", "tables.csv"),
    ("--encoding cp1251", "cyrillic.csv"),
    *[(f"--decimal {mark}", "open-mark.csv --column total=k --column trials=m")
      for mark in ("point", "comma")],
    *[(f"--dates {order}", "open-dates.csv") for order in ("dmy", "mdy", "ymd")],
    *[(f"--scale {scale}", "open-scale.csv") for scale in ("fraction", "percent")],
    ("--order blue,red", "colours.csv --column period=colour"),
    *[(f"--repeats {rule}", "twice.csv") for rule in ("add", "separate")],
    ("--per-game games", "per-game.csv"),
    *[(f"--running-totals {answer}", "running.csv") for answer in ("yes", "no")],
    ("--blanks zero", "blank.csv"),
    ("--bad-rows drop", "impossible.csv"),
    ("--keep-player Total", "total.csv"),
    ("--formulas handout", "halves.csv --estimator eb2"),
    ("--formulas typeset", "halves.csv --estimator eb2 --formulas handout"),
    ("--estimator eb-ml", "halves.csv"),
    ("--estimator james-stein", RATE),
    ("--also sure", RATE),
    *[("--also mine.py:padded", rest) for rest in ("halves.csv", RATE, YARDS)],
    ("--estimator reml", YARDS),
    ("--size-trend on", LOG),
    *[(f"--size-trend {choice}", f"{LOG} --size-trend on") for choice in ("off", "auto")],
    ("--dispersion 2", RATE),
    ("--level 0.8", LOG),
    ("--since 2", LOG),
    ("--history off", LOG),
    ("--history on", f"{LOG} --history off"),
    ("--next", "log.csv"),
    ("--next", "log.csv --column value=yards"),
    ("--next", "log.csv --column events=made --column exposure=distance --repeats add"),
    *[("--attempts 20", rest) for rest in (LOG, RATE, YARDS)],
    ("--better lower", RATE),
    ("--better higher", RATE),
    ("--qualify 22", "halves.csv --kind season"),
    ("--qualify 60.5", RATE),
    ("--team Oak", LOG),
    ("--player Bo --player cy", LOG),
    *[(f"--format {name}", "halves.csv") for name in ("table", "json")],
    ("--format csv", "halves.csv --format json"),
    *[(f"--kind {kind}", "halves.csv") for kind in ("season", "stein", "exercise")],
    ("--kind coursework", LOG),
    ("--words player=kicker", LOG),
    ("--words distance=range", f"{LOG} --difficulty distance"),
    ("--words estimate=Form", LOG),
    ("--listed 4", "--kind season"),
    ("--listed all", "--kind season --listed 4"),
    *[(f"--rates {style}", LOG) for style in ("decimal", "batting")],
    ("--rates percent", f"{LOG} --rates batting"),
    *[(f"--without {name}", "halves.csv") for name in get_args(Appendix)],
    ("--out elsewhere", "halves.csv"),
    *[(f"--to {name}", "halves.csv") for name in ("html", "docx")],
    ("--to pdf", "halves.csv --to html"),
    *[(f"--{name} 'Some text'", "halves.csv") for name in ("title", "author", "course", "date")],
    ("--date today", "halves.csv"),
    ("--paper a4", "halves.csv"),
    ("--paper letter", "halves.csv --paper a4"),
]  # fmt: skip


@cache
def files():
    rng = np.random.default_rng(0)
    who = np.tile(np.arange(12), 2 * 6 * 5)
    log = pd.DataFrame(
        {
            "season": np.repeat([2023, 2024], 360),
            "week": np.tile(np.repeat(np.arange(1, 7), 60), 2),
            "player": np.take(NAMES, who),
            "team": np.where(who % 2, "Oak", "Elm"),
            "position": np.take(["back", "wing", "centre"], who % 3),
            "age": 20 + who // 3,
            "starter": who < 6,
            "distance": rng.integers(20, 55, 720),
            "wind": rng.choice(["calm", "gusty"], 720),
        }
    )
    log["made"] = 1 * (rng.random(720) < 1.1 - log.distance / 90 - who / 30)
    log["verdict"] = np.where(log.made, "in", rng.choice(["wide", "short"], 720))
    log["yards"] = rng.normal(who / 2 - log.distance / 10, 3).round(1)

    m = np.tile(np.arange(40, 16, -2), 2) + rng.integers(0, 2, 24)
    k = rng.binomial(m - 2, np.tile(np.linspace(0.2, 0.7, 12), 2))
    odd = pd.DataFrame({"p": NAMES * 2, "t": np.repeat([1, 2], 12), "k": k, "m": m})
    odd = odd.assign(f=m - k, r=k / m, d=1, e=m / 2.1, s=m**-0.5, era=2001, side=["X", "Y"] * 12)
    counts = odd[["k", "m", "f", "r", "e", "s"]]
    wide = counts[:12].join(counts[12:].reset_index(drop=True).add_suffix("2")).assign(p=NAMES)
    halves = pd.DataFrame(
        {"player": NAMES, "made": k[:12], "attempts": m[:12], "test_rate": (k / m)[12:]}
    )
    long = pd.DataFrame({"player": odd.p, "week": odd.t, "made": k, "attempts": m})
    latest = log.loc[log.season == 2024, ["player", "week", "made"]]
    days = pd.Timestamp("2024-04-01") + pd.to_timedelta(7 * latest.week, "D")
    tally = latest.groupby(["player", "week", "made"]).size().rename("times").reset_index()
    running = latest.groupby(["player", "week"]).made.agg(made="sum", attempts="size")

    def with_row(*row):
        return pd.concat([halves, pd.DataFrame([row], columns=halves.columns)])

    tables = {
        "log": log,
        "odd": odd.assign(nickname=odd.p + " Junior"),
        "wide": wide,
        "halves": halves,
        "first": halves.drop(columns="test_rate"),
        "second": long[12:].drop(columns="week"),
        "other": long[12:].drop(columns="week").assign(made=k[12:] + 1),
        "tally": tally,
        "dated": latest.drop(columns="week").assign(date=days),
        "running": running.groupby("player").cumsum().reset_index(),
        "colours": long.drop(columns="week").assign(colour=np.where(odd.t == 1, "red", "blue")),
        "open-dates": long.drop(columns="week").assign(date=np.repeat(OPEN_DATES, 12)),
        "open-mark": long[["player", "week"]].assign(k=[f"{n}.250" for n in k + 1], m=m),
        "open-scale": long.drop(columns="made").assign(attempts=m * 1000, percent=(k / m).round(1)),
        "per-game": long.assign(made=k / 8, attempts=m / 8, games=8),
        "odds": pd.DataFrame({"study": NAMES, "OR": wide.r, "SE": wide.s, "again": wide.r2}),
        "aged": log.rename(columns={"age": "years"}),
        "limits": wide[["r", "r2"]].assign(study=NAMES, a=wide.r - wide.s, b=wide.r + wide.s,
                                           a2=wide.r2 - wide.s2, b2=wide.r2 + wide.s2),
        "innings": long[["player", "week"]].assign(k=k, work=m + (k % 3) / 10),
        "twice": pd.concat([long, long[2:3].assign(made=3)]),
        "blank": long.assign(made=long.made.astype("Int64").mask(long.index == 3)),
        "impossible": with_row("Max", 30, 9, 0.5),
        "total": with_row("Total", 3, 9, 0.5),
    }  # fmt: skip
    found = {f"{name}.csv": table.to_csv(index=False).encode() for name, table in tables.items()}
    found["open-mark.csv"] = found["open-mark.csv"].replace(b",", b"\t")
    found["tables.csv"] = found["first.csv"] + b"\n" + found["halves.csv"]
    found["cyrillic.csv"] = found["halves.csv"].decode().replace("Lüc", "Юля").encode("cp1251")
    found["mine.py"] = b"def padded(total, size):\n    return total / (size + 2)\n"
    with ZipFile(book := BytesIO(), "w") as archive:
        archive.writestr("earlier.csv", found["first.csv"])
        archive.writestr("later.csv", found["halves.csv"])
    return found | {"book.zip": book.getvalue()}


def flags_in(arguments):
    return {word[2:] for word in shlex.split(arguments) if word.startswith("--")} or {"data"}


def accepted(command, arguments):
    """Less the options that this command lacks, and those that a later one is meant to replace."""
    words, offered = shlex.split(arguments), Settings.flags_of(command)
    dropped = set()
    for at, word in enumerate(words):
        if word.startswith("--"):
            field = offered.get(word[2:])
            is_single = field and get_origin(field.annotation) not in (list, dict)
            if not field or (is_single and word in words[at + 1 :]):
                dropped |= {at, at + 1}
    return [word for at, word in enumerate(words) if at not in dropped]


@pytest.fixture
def result(shrinkage, no_quarto, monkeypatch, tmp_path):
    """What a command prints, or the files that it writes with Quarto's stand-in."""
    folders = count()

    def run(command, arguments):
        (folder := tmp_path / str(next(folders))).mkdir()
        monkeypatch.chdir(folder)
        for name in files().keys() & set(re.split("[ :]", arguments)):
            Path(name).write_bytes(files()[name])
        # Unless the case says otherwise: one format, every digit, and few estimators.
        usual = {"--to": "pdf", "--format": "csv"}
        if command == "evaluate":
            usual["--estimator"] = "auto"
        usual = " ".join(
            f"{flag} {value}" for flag, value in usual.items() if flag not in arguments
        )
        done = shrinkage(command, *accepted(command, f"{usual} {arguments}"))
        written = {path: path.read_bytes() for path in Path().glob("[!.]*/[!.]*") if path.is_file()}
        return done, (done.status, done.out, written)

    return run


@pytest.mark.slow
@pytest.mark.parametrize(("tested", "rest"), CASES)
def test_it_runs_in_every_command_and_takes_effect(result, tested, rest):
    if (dataset := tested.removeprefix("--dataset ")) in ("putts", "field-goals", "brown-2005"):
        real_files(dataset)
    pair, takes_effect = "Ann Bo", False
    for command in COMMANDS:
        if flags_in(tested) <= Settings.flags_of(command).keys():
            players = pair if command == "compare" else ""
            done, with_it = result(command, f"{rest} {tested} {players}")
            if tested in REFUSED:
                assert "has no effect" in done.err
                return
            assert done.status == 0, f"{command}: {done.err}"
            takes_effect = takes_effect or with_it != result(command, f"{rest} {players}")[1]
            if command == "predict" and "--format" not in tested:
                pair = shlex.join(row["player"] for row in done.rows[-2:])
    assert takes_effect


@pytest.mark.parametrize("command", ["predict", "evaluate", "report"])
def test_the_same_arguments_give_the_same_result(result, command):
    done, first = result(command, "halves.csv")
    assert done.status == 0 and any(first) and first == result(command, "halves.csv")[1]


def choices(annotation):
    if get_origin(annotation) is Literal:
        return set(get_args(annotation))
    return {choice for part in get_args(annotation) for choice in choices(part)}


@pytest.mark.parametrize("field", Settings.model_fields.values(), ids=lambda field: field.alias)
def test_each_option_and_each_of_its_choices_has_a_case(field):
    tested = [shlex.split(case) for case, _ in CASES if field.alias in flags_in(case)]
    values = {word.partition("=")[0] for words in tested for word in words}
    assert tested and choices(field.annotation) <= values
