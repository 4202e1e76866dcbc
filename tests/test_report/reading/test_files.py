"""A file as people save it gives the same season as a clean one."""

import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import write_csv

from report.errors import UserError
from report.reading import read_input
from report.reading.season import Failure, Reason
from report.reading.table import LIMITS
from report.settings.load import load_settings

NAMES = ["Núñez", "Øst", "Park", "Quill", "Roy"]
MADE, TRIED = [30, 550, 1020, 9, 0], [120, 1100, 2400, 20, 8]
CLEAN = "player,successes,trials\nNúñez,30,120\nØst,550,1100\nPark,1020,2400\nQuill,9,20\nRoy,0,8\n"


def table(header, row, end="\n"):
    """The five players, each through a format string."""
    counts = enumerate(zip(NAMES, MADE, TRIED, strict=True), 1)
    lines = [row.format(i=i, p=p, h=h, n=n, x=h / n, pct=100 * h / n) for i, (p, h, n) in counts]
    return end.join([header, *lines]) + end


def german(text):
    return text.translate(str.maketrans(",.", ".,"))


def assert_clean(seasons):
    (season,) = seasons
    assert not isinstance(season, Failure), season
    assert list(season.names) == NAMES
    assert (list(season.successes), list(season.trials)) == (MADE, TRIED)
    return season


SAME = {
    "clean": CLEAN,
    "no last line end": CLEAN.strip(),
    "Windows": CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "single spaces": CLEAN.replace(",", " "),
    "padded": CLEAN.replace(",", " , "),
    "trailing separators": table("player,made,att", "{p},{h},{n},,"),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Attempts, by player; 2024\n\n" + CLEAN,
    "footnote": CLEAN + "\nSource: a, b, c, d and e\n",
    "R": table('"","Player","N","X"', '"{i}","{p}",{n},{x}'),
    "R read back": table("X,Player,made,N", "{i},{p},{h},{n}"),
    "R in Europe": german(table('"Player";"N";"X"', '"{p}";{n};{x}')),
    "German thousands": german(table("Name;Made;Att", "{p};{h:,};{n:,}")),
    "French thousands": table("Name;Made;Att", "{p};{h:,};{n:,}").replace(",", "\u202f"),
    "quoted thousands": table("GOLFER,MADE,ATTEMPTS", '{p},"{h:,}","{n:,}"'),
    "floats": table("player,successes,trials", "{p},{h:.3f},{n:.3f}"),
    "per cent signs": table("Golfer,Putts,Rate", "{p},{n},{pct:.1f}%"),
    "bare percentages": table("Player,FTA,FT%", "{p},{n},{pct:.1f}"),
    "fractions under a % header": table("Player,FTA,FT%", "{p},{n},{x:.3f}"),
    "counts beat the rate": table("RANK,PLAYER NAME,ROUNDS,%,MADE,ATTEMPTS", "{i},{p},9,1,{h},{n}"),
    "baseball": table("playerID,Name,G,PA,AB,H,HR,AVG", "x{i},{p},9,9999,{n},{h},0,.300"),
    "one whole statistic": table("Player,FG%,FT,FTA", "{p},.5,{h},{n}"),
    "total": CLEAN + "Total,1609,3648\n",
    "total in any language": CLEAN + "Gesamt,1609,3648\n",
    "average": CLEAN + "League Average,321.8,729.6\n",
    "average with a unit": CLEAN + "LgAvg per 600 PA,130,540\nTotal (5 players),1609,3648\n",
    "repeated header": CLEAN.replace("Park", "player,successes,trials\n,,\n\nPark"),
    "traded": table("Player,Tm,FT,FTA", "{p},AAA,{h},{n}").replace(
        "Park,AAA,1020,2400", "Park,BBB,20,400\nPark,2TM,1020,2400\nPark,CCC,1000,2000"
    ),
    "stints with an id": table("playerID,name,teamID,H,AB", "x{i},{p},AAA,{h},{n}").replace(
        "1020,2400", "20,400\nx3,Park,BBB,1000,2000"
    ),
}


@pytest.mark.parametrize("kind", SAME)
def test_same_season(read, kind):
    assert_clean(read(SAME[kind]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_usual_encodings(read, encoding):
    assert_clean(read(CLEAN, saved_as=encoding))


def test_a_named_encoding(read):
    (season,) = read("player,made,n\n松山,1,5\n石川,2,5\n", saved_as="cp932", encoding="cp932")
    assert list(season.names) == ["松山", "石川"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1))
def test_any_name_is_read_as_written(name):
    write_csv("any.csv", "player,made,attempts", [[f"<{name}>", 1, 4], ["other", 2, 4]])
    (season,) = read_input(load_settings({"data": "any.csv"})).seasons
    assert season.names[0] == f"<{name}>"


def test_ids_are_text(read):
    ids = ["007", "7", "7.0", "NA", "1e3", "a1", "A1"]
    (season,) = read("player,made,n\n" + "".join(f"{each},1,3\n" for each in ids))
    assert list(season.players) == ids


def test_rare_percentages_are_not_fractions(read):
    text = "player,n,pct\na,1000,0.8\nb,250,0.4\nc,143,0.7\nd,333,0.9\n"
    with pytest.raises(UserError, match=r"could mean 0\.8% or 80%"):
        read(text)
    (season,) = read(text.replace("333,0.9", "333,1.2"))
    assert list(season.successes) == [8, 1, 1, 4]


def test_a_rate_that_fits_no_count_is_reported(read):
    (season,) = read("player,n,rate\na,10,0.4300\nb,10,0.5000\n")
    assert (list(season.successes), season.rounded) == ([4, 5], 1)


def test_every_dropped_row_is_accounted_for(read):
    season = assert_clean(
        read("Title\n" + CLEAN + "\nplayer,successes,trials\nTotal,9,9\nZed,,\n,1,2\n")
    )
    assert {each.reason: each.items for each in season.omissions} == {
        Reason.ABOVE_HEADER: ["1"],
        Reason.EMPTY: ["8"],
        Reason.REPEATED_HEADER: ["9"],
        Reason.TOTAL: ["10 (Total)"],
        Reason.NO_COUNTS: ["11 (Zed)"],
        Reason.NO_PLAYER: ["12"],
    }


def save_workbook(sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("data.xlsx")


def test_excel():
    rows = [
        [None, i, p, n, h / n] for i, (p, h, n) in enumerate(zip(NAMES, MADE, TRIED, strict=True))
    ]
    data = [["Putting"], [], [None, "Player ID", "Golfer", "Putts", "%"], *rows]
    save_workbook({"Notes": [["Read me"]], "Data": data})
    season = assert_clean(read_input(load_settings({"data": "data.xlsx"})).seasons)
    assert list(season.players) == ["0", "1", "2", "3", "4"]
    save_workbook({"2023": data[:5], "2024": data})
    with pytest.raises(UserError, match="--sheet"):
        read_input(load_settings({"data": "data.xlsx"}))
    assert_clean(read_input(load_settings({"data": "data.xlsx", "sheet": "2024"})).seasons)


def test_parquet_with_types():
    days = [datetime.datetime(2024, month, 3, 12) for month in (1, 2, 3, 4)]
    frame = pd.DataFrame(
        {"player": [1, 2] * 4, "date": sorted(days * 2), "made": [True, False] * 4}
    )
    frame.astype({"player": "category"}).to_parquet("data.parquet")
    (season,) = read_input(load_settings({"data": "data.parquet"})).seasons
    assert (list(season.players), list(season.successes)) == (["1", "2"], [2, 0])
    assert season.cut.first == ("2024-01-03", "2024-02-03")


REFUSED = {
    "": ["is empty"],
    "\n\n": ["is empty."],
    "player,made,n\n": ["no rows"],
    "player\nA\nB\n": ["only one column"],
    "player,made,n\nA,1,5\n": ["too few players"],
    CLEAN.replace("9,20", "21,20"): ["line 5", "21 successes in 20 trials"],
    CLEAN.replace("9,20", "-9,20"): ["line 5", "negative"],
    CLEAN.replace("9,20", "nine,20"): ["line 5", "'nine'", "not a number"],
    CLEAN.replace("9,20", ",20"): ["line 5", "successes is missing"],
    CLEAN.replace("9,20", "9"): ["line 5", "trials is missing"],
    CLEAN.replace("9,20", "45%,20"): ["line 5", "'45%'"],
    CLEAN.replace("9,20", "1.1,2.9"): ["line 5", "per-game"],
    CLEAN.replace("9,20", "9,1,020"): ["line 5", "4 cells", "quotes"],
    CLEAN.replace("Quill", '"Quill'): ["line 5", "quote"],
    CLEAN.replace("Øst", '"Ø\nst"').replace("9,20", "21,20"): ["line 6"],
    CLEAN.replace("Roy", "Øst"): ["lines 3 and 6", "'Øst'", "--repeats separate"],
    CLEAN.replace("trials", "trails"): ["'trails'", "--column trials=trails"],
    SAME["traded"].replace("2TM,1020,2400", "2TM,1020,2500"): ["lines 4 and 5", "'Park'"],
    table("Player,Rounds,Pct", "{p},9,{pct}"): ["no column holds trials"],
    table("Player,FG,FGA,FT,FTA", "{p},1,2,3,4"): [
        "--column successes=FG",
        "--column successes=FT",
    ],
    table("Player,FG,FTA", "{p},1,2"): ["no column holds trials"],
    table("player,made,n,n", "{p},1,2,3"): ["--column trials=n ", "n (2)"],
    table("player,x,n", "{p},{h},{n}"): ["--column successes=x --column trials=n"],
    table("player,week,month,made,n", "{p},1,1,{h},{n}"): ["--column period=week"],
    table("player;made;n", "{p};1.{i}00;2.{i}00"): ["--decimal"],
    table("Player,N,X", "{p},{n},{x}").replace("0.45", "1.45"): ["line 5", "'1.45'"],
}


@pytest.mark.parametrize("text", REFUSED, ids=[" ".join(parts) for parts in REFUSED.values()])
def test_refusals_name_the_file_the_line_and_the_cause(shrinkage, text):
    Path("data.csv").write_text(text, encoding="utf-8")
    done = shrinkage("predict", "data.csv")
    assert (done.status, done.out, done.err.count("Error: ")) == (1, "", 1)
    assert all(line.startswith(("data.csv", "  --")) for line in done.err.splitlines()[1:])
    assert [part for part in ["data.csv", *REFUSED[text]] if part not in done.err] == []


def test_options_settle_what_was_ambiguous(read):
    assert_clean(read(table("Player,FG,FGA,FT,FTA", "{p},1,2,{h},{n}"), column="successes=FT"))
    assert_clean(read(table("player,x,n", "{p},{h},{n}"), column="successes=x"))
    (season,) = read(table("player;made;n", "{p};1.{i}00;2.{i}00"), decimal="comma")
    assert season.trials[0] == 2100


def test_near_names_are_suggested(read, shrinkage):
    with pytest.raises(UserError, match="Did you mean 'trials'"):
        read(CLEAN, column="trials=trails")
    assert "Did you mean 'data.csv'" in shrinkage("predict", "date.csv").err


@pytest.mark.parametrize("name", ["data.xlsx", "data.parquet"])
def test_a_damaged_file(read, name):
    with pytest.raises(UserError, match=f"{name} cannot be read"):
        read(CLEAN, name)


@pytest.mark.parametrize("what", ["rows", "players in a season"])
def test_limits(shrinkage, monkeypatch, what):
    Path("data.csv").write_text(CLEAN, encoding="utf-8")
    monkeypatch.setitem(LIMITS, what, 5)
    assert shrinkage("predict", "data.csv").status == 0
    monkeypatch.setitem(LIMITS, what, 4)
    assert f"5 {what}, and the limit is 4" in shrinkage("predict", "data.csv").err


def test_the_season_limit(read):
    def seasons(count):
        return "season,player,made,n\n" + "".join(
            f"{s},{p},1,3\n" for s in range(count) for p in "ab"
        )

    assert [season.name for season in read(seasons(500))] == [str(s) for s in range(500)]
    with pytest.raises(UserError, match="501 seasons, and the limit is 500"):
        read(seasons(501))
