"""Exports of real sites and programs are read as they come."""

import gzip
import zipfile
from pathlib import Path

import openpyxl
import pytest
from support import write_csv

from report.errors import UserError
from report.files import read_text
from report.reading.table import LIMITS

PLAIN = "player,made,n\nIvy Kerr,31,90\nJo Li,8,40\n"
READ = "Ivy Kerr 31/90, Jo Li 8/40"
GROUPED = ",Near,,Overall,|Player,FGA,FGM,FGA,FGM|Ivy Kerr,9,3,90,31|Jo Li,4,1,40,8"
HTML = (
    "<html><body><table><thead><tr><th rowspan=2>Player</th><th colspan=2>Batting</th></tr>"
    "<tr><th>AB</th><th>H</th></tr></thead><tr><td><a href=x>Ivy&nbsp;Kerr</a>*</td><td>90</td>"
    "<td>31</td></tr><tr><th>Jo Li</th><td>40</td><td>8</td></tr></table></body></html>"
)

EXPORTS = {
    "a line break in a heading": ('player,"Free|throws made",FTA|Ivy Kerr,31,90|Jo Li,8,40', ""),
    "first and last names": ("nameLast,nameFirst,AB,H|Kerr,Ivy,90,31|Li,Jo,40,8", ""),
    "names joined": ("a,b,AB,H|Ivy,Kerr,90,31|Jo,Li,40,8", "--column player=a+b"),
    "made-attempted": ("Player,FT|Ivy Kerr,31-90|Jo Li,8/40", ""),
    "made of attempted": (
        "Player,Kicks|Ivy Kerr,31 of 90|Jo Li,8 of 40",
        "--column successes=Kicks",
    ),
    "wins and losses": ("Player,W-L|Ivy Kerr,31-59|Jo Li,8-32", "--column successes=W-L"),
    "two header rows": (GROUPED, '--column "successes=Overall FGM" --column "trials=Overall FGA"'),
    "one of a group is enough": (GROUPED, '--column "successes=Overall FGM"'),
    "failures": (
        "goalie,let,faced|Ivy Kerr,59,90|Jo Li,32,40",
        "--column failures=let --column trials=faced",
    ),
    "makes and misses": ("Players,Makes,Misses|Ivy Kerr,31,59|Jo Li,8,32", ""),
    "a sum of counts": (
        "player,SB,CS|Ivy Kerr,31,59|Jo Li,8,32",
        "--column successes=SB --column trials=SB+CS",
    ),
    "saves and shots": ("Goalie,Saves,Shots|Ivy Kerr,31,90|Jo Li,8,40", ""),
    "a goal and a shot": ("Name,Goal,Shot|Ivy Kerr,31,90|Jo Li,8,40", ""),
    "G beside GP": ("Player,GP,G,A,S|Ivy Kerr,80,31,5,90|Jo Li,70,8,5,40", ""),
    "marks and id suffixes": ("Name,AB,H|Ivy Kerr*\\kerriv01,90,31|Jo Li#\\lijo01,40,8", ""),
    "any noun for the players": ("clinic,cases,patients|Ivy Kerr,31,90|Jo Li,8,40", ""),
    "a year in the header": (
        "Club, report, draft|Player,2024,H,AB|Ivy Kerr,1,31,90|Jo Li,1,8,40",
        "",
    ),
    "R's row names": ('"","H","AB"|"Ivy Kerr",31,90|"Jo Li",8,40', ""),
    "write.table": ('"Player" "H" "AB"|"1" "Ivy Kerr" 31 90|"2" "Jo Li" 8 40', ""),
    "a rate per thousand": (
        "player,per 1000,n|Ivy Kerr,344,90|Jo Li,200,40",
        '--column "rate=per 1000"',
    ),
    "a game not played": (
        "Player,G,FT,FTA|Ivy Kerr,1,31,90|Al,,Did Not Play,Did Not Play|Jo Li,1,8,40",
        "",
    ),
    "only some rows": (
        "player,pos,H,AB|Ivy Kerr,C,31,90|Al,P,1,9|Jo Li,1B,8,40",
        "--where pos=c --where pos=1B",
    ),
    "all but some rows": (
        "player,pos,H,AB|Ivy Kerr,C,31,90|Al,P,1,9|Jo Li,1B,8,40",
        "--where pos!=P",
    ),
    "one year of several": (
        "player,H_2030,H_2031,AB_2031,AB_2030|Ivy Kerr,31,1,2,90|Jo Li,8,1,2,40",
        "--column successes=H_2030",
    ),
}


@pytest.mark.parametrize("kind", EXPORTS)
def test_export(files, kind):
    text, options = EXPORTS[kind]
    assert files(text).records(options) == READ


@pytest.mark.parametrize("text", [HTML, PLAIN.replace(",", "\t")])
def test_what_sites_call_excel(files, text):
    assert files(text, name="site.xls").records().replace("\xa0", " ") == READ


def test_rows_with_no_player_are_numbered(files):
    assert files("y n|0 20|3 19|4 14").records() == "1 0/20, 2 3/19, 3 4/14"
    assert "which column holds the players" in files("made,n|1,4|2,5", "rate,n|.1,9|.2,9").refusal()


def test_attempts_with_no_usual_player_column_are_asked_about(files):
    given = files("taker,remark,result|Ivy,low,Goal|Ivy,high,Wide|Jo,left,Goal")
    assert (
        given.records("--success Goal " + given.ways_out("--success Goal")[0]) == "Ivy 1/2, Jo 1/1"
    )


@pytest.mark.parametrize("minutes", [",,,", ",4,,9", ",3,5,8"])
def test_cells_that_look_like_headings_are_data(files, minutes):
    rows = ["player,kind,outcome", "Ivy,Shot,Goal", "Ivy,Shot,Miss", "Jo,Shot,Goal"]
    pairs = zip(rows, ("minute" + minutes).split(","), strict=True)
    assert files("|".join(map(",".join, pairs))).records("--success Goal") == "Ivy 1/2, Jo 1/1"


def test_marks_that_are_part_of_a_name_stay(files):
    assert files("name,made,n|C#,1,4|C++,1,4|A+,1,4|C,1,4").season().names.tolist() == [
        "C#",
        "C++",
        "A+",
        "C",
    ]


def test_several_outcomes_can_be_successes(files):
    given = files("batter,events|Ivy,single|Ivy,|Ivy,field_out|Jo,Double|Jo,single")
    assert given.records("--success single --success double") == "Ivy 1/2, Jo 2/2"
    assert "Did you mean 'single'" in given.refusal("--success singel")


@pytest.mark.parametrize(
    "header",
    [
        "player,AB_2031,H_2030,AB_2030,H_2031",
        "player,2031 AB,2030 H,2030 AB,2031 H",
        ",2031,2030,2030,2031|player,AB,H,AB,H",
    ],
)
def test_seasons_side_by_side(files, header):
    given = files(header + "|Ivy,20,1,10,2|Jo,40,3,30,4|Kit,9,,,5")
    assert given.read().names == ["2030", "2031"]
    assert given.records() == "Ivy 1/10, Jo 3/30 | Ivy 2/20, Jo 4/40, Kit 5/9"


def test_one_years_successes_never_meet_anothers_trials(files):
    given = files("player,H_2030,AB_2031|Ivy,1,10|Jo,3,30")
    assert "AB is missing" in given.refusal()
    assert "do not go together" in given.refusal(
        "--column successes=H_2030 --column trials=AB_2031"
    )


def save_zip(members):
    with zipfile.ZipFile("data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)


def test_archives(files):
    save_zip({"logs/a.csv": PLAIN, "README.txt": "Hello", "__MACOSX/._a.csv": "x"})
    given = files(None, name="data.zip")
    assert given.records() == READ
    save_zip({"a.csv": PLAIN, "b.csv": PLAIN.replace("31", "30")})
    assert given.records(given.ways_out()[0]) == READ
    Path("data.csv.gz").write_bytes(gzip.compress(PLAIN.encode()))
    assert files(None, name="data.csv.gz").records() == READ
    assert "cannot be read as an archive" in files(PLAIN, name="data.zip").refusal()


@pytest.mark.parametrize("name", ["data.zip", "data.csv.gz"])
@pytest.mark.parametrize(("what", "limit"), [("bytes", 2000), ("rows", 500)])
def test_limits_apply_to_what_an_archive_holds(files, monkeypatch, name, what, limit):
    text = PLAIN + "Al,1,2\n" * 1000
    save_zip({"a.csv": text})
    Path("data.csv.gz").write_bytes(gzip.compress(text.encode()))
    monkeypatch.setitem(LIMITS, what, limit)
    assert f"{what}, and the limit is" in files(None, name=name).refusal()


def workbook(rows, *merged):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save("data.xlsx")


def test_merged_cells_belong_to_each_of_their_rows(files):
    rows = [["Ivy Kerr", "Apr", 30, 80], [None, "May", 1, 10], ["Jo Li", "Apr", 8, 40]]
    workbook([["Player", "Month", "Made", "Att"], *rows], "A2:A3")
    assert files(None, name="data.xlsx").records() == READ


def test_a_workbook_keeps_the_words_for_true_and_false(files):
    rows = [[name, n % 3 == 0] for n in range(1500) for name in ("Ivy", "Jo")]
    workbook([["Player", "Won"], *rows])
    given = files(None, name="data.xlsx")
    assert given.records("--column successes=Won --success TRUE") == "Ivy 500/1500, Jo 500/1500"


def test_a_merged_count_is_not_counted_twice(files):
    rows = [["Ivy", "Apr", 3, 9], ["Ivy", "May", 1, None], ["Jo", "Apr", 8, 40]]
    workbook([["Player", "Month", "Made", "Att"], *rows], "D2:D3")
    assert "line 3: Att is missing" in files(None, name="data.xlsx").refusal()


def test_an_error_in_a_workbook_is_no_blank(files):
    workbook([["Player", "Made", "Att"], ["Ivy", 1, 4], ["Jo", "#REF!", "#REF!"], ["Kit", 1, 4]])
    assert "line 3: Att is '#REF!'" in files(None, name="data.xlsx").refusal()


def test_a_named_encoding_decodes_strictly(files):
    Path("data.csv").write_bytes(PLAIN.replace("Jo", "Zoë").encode("cp1252"))
    assert "is not utf-8 text" in files(None).refusal("--encoding utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_prose_is_decoded_as_data_is(encoding):
    Path("note.md").write_bytes("Muñoz’s year\r\nwas good.\r\n".encode(encoding))
    assert read_text(Path("note.md")) == "Muñoz’s year\nwas good.\n"
    Path("note.md").write_bytes(b"\x89PNG\0\0")
    with pytest.raises(UserError, match="not text"):
        read_text(Path("note.md"))


@pytest.mark.parametrize(
    "command",
    [["predict", "--estimator", "mle,auto"], ["predict", "--season", "2021"]],
    ids=["two estimators", "one season"],
)
def test_predictions_are_read_back(files, shrinkage, command):
    people = [("=a", "=Ivy"), ("007", "Li"), ("7", "Li"), ("x", "-Kit")]
    rows = [[y, *who, "A", n + y % 2, 9] for y in (2020, 2021) for n, who in enumerate(people)]
    write_csv("data.csv", "season,player_id,name,team,made,n", rows)
    expected = files(None).records(" ".join(command[1:]) if "--season" in command else "")
    assert files(shrinkage(*command, "data.csv", "--format", "csv").out).records() == expected
