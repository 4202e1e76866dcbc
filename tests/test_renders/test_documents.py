"""Real Quarto, and the numbers read back from what it made."""

import base64
import getpass
import re
import sys
import tempfile
import zipfile
from pathlib import Path

import pypdf
import pytest
from support import (
    BOTH_HALVES,
    PUTTS,
    ROOT,
    docx_text,
    html_text,
    make_report,
    pdf_pages,
    pdf_text,
    read_csv,
    real_files,
    require_repeatable_pdf,
    season_rows,
    tidy_text,
    write_csv,
)

import estimators
from report.document import fonts
from report.rendering.look import extension_files

HOSTILE = [
    "{{< env SECRET >}}",
    "<script>alert(1)</script>",
    '#read("x") $a$ @fig-combined',
    "a|b *c* _d_ `e` [f](g) \\h",
    "x -- y ... z // w ::: {.v}",
    "=1+1 &amp; {{ 7*7 }} O'Q",
    "Åberg 松山 英樹 김주형",
    "1. ~a~ ^b^ %c; + -",
]


def test_the_putts(tmp_path):
    train, test = real_files("putts")
    make_report(tmp_path, train, "--test", test, "--author", "A Student", "--course", "STAT 1")
    pages = pdf_pages("reports/report.pdf")
    for text in (html_text("reports/report.html"), " ".join(pages)):
        for (method, (loss, _, _)), rank in zip(PUTTS.items(), "634521", strict=True):
            row = f"{loss:.5f} {loss / 197:.6f} {rank} {loss / PUTTS['mle'][0]:.3f}"
            assert f"{estimators.METHODS[method].label} {row}" in text
        facts = ["0.000444", "0.000307", "0.000137", "0.000143", "784 attempts", "7 have that many"]
        facts += [
            "p = 0.17",
            "closer for 90",
            "1,079",
            "1,343",
            "0.854",
            "0.939",
            "0.418",
            "0.12354",
        ]
        facts += ["0.087", "Empirical Bayes 1 has a loss of 0.12244", "A Student", "STAT 1"]
        assert [fact for fact in facts if fact not in text] == []
        assert "simulated" not in text
    assert next(at for at, page in enumerate(pages) if "Appendix:" in page) <= 6
    assert float(read_csv("reports/report.csv")[0]["eb2"]) == pytest.approx(0.3907314, abs=1e-7)


def test_the_sample_says_on_its_first_page_that_it_is_simulated(sample):
    assert "This data is simulated" in pdf_pages(sample / "report.pdf")[0]
    assert "This data is simulated" in html_text(sample / "report.html")


def test_every_format_has_the_losses_and_no_broken_reference(sample):
    losses = [f"{float(row['sse']):.4f}" for row in read_csv(sample / "report.losses.csv")]
    for read, suffix in ((html_text, "html"), (pdf_text, "pdf"), (docx_text, "docx")):
        text = read(sample / f"report.{suffix}")
        assert [loss for loss in losses if loss not in text] == []
        assert not re.search(r"\?@|@(fig|tbl|eq)-|\{#|&#\d", text)
        assert "Figure 2" in text and "def empirical_bayes" in text


def minified(text):
    """Pandoc drops a stylesheet's comments, its spaces and the last semicolon of each rule."""
    return re.sub(r"(?s)/\*.*?\*/|[\s;]", "", text)


def test_the_page_holds_its_whole_look_and_needs_no_other_file(sample):
    page, look = (sample / "report.html").read_text(encoding="utf-8"), extension_files(sample)
    assert minified(look["report.css"]) in minified(page) and look["scripts.html"] in page
    assert len(re.findall(r'<img [^>]*src="data:image/svg\+xml;base64,', page)) == 2
    assert not re.search(r"<script src|<link |shrinkage-\d", page)


def test_figures_are_vector_and_pages_are_numbered(sample):
    assert not any(page.images for page in pypdf.PdfReader(sample / "report.pdf").pages)
    assert all(page.endswith(str(n)) for n, page in enumerate(pdf_pages(sample / "report.pdf"), 1))


def test_the_combined_plot_has_every_point_in_sorted_order(sample):
    page = (sample / "report.html").read_text(encoding="utf-8")
    svg = base64.b64decode(re.findall(r"image/svg\+xml;base64,([^\"]+)", page)[0]).decode()
    series = {}
    for x, marker in re.findall(r'<use x="([\d.]+)"[^>]* xlink:href="#(\w+)"', svg):
        series.setdefault(marker, []).append(float(x))
    points = [xs for xs in series.values() if len(xs) > 100]
    assert [len(xs) for xs in points] == [197] * 6
    assert all(xs == sorted(xs) for xs in points)


def test_the_same_input_gives_the_same_bytes(sample, tmp_path):
    require_repeatable_pdf()
    make_report(tmp_path, "--to", "html,pdf,docx", SOURCE_DATE_EPOCH=1700000000)
    for path in sample.glob("report.*"):
        assert path.read_bytes() == (tmp_path / "reports" / path.name).read_bytes(), path.name


def test_nothing_local_is_in_any_output(sample):
    pdf = pypdf.PdfReader(sample / "report.pdf")
    with zipfile.ZipFile(sample / "report.docx") as docx:
        parts = [
            docx.read(name).decode() for name in docx.namelist() if name.endswith((".xml", ".rels"))
        ]
    parts += [str(pdf.metadata), pdf.xmp_metadata.stream.get_data().decode()]
    parts += [path.read_bytes().decode("latin-1") for path in sample.rglob("*") if path.is_file()]
    local = [tempfile.gettempdir(), ROOT, Path.home(), sys.prefix, f"/{getpass.getuser()}"]
    assert [str(each) for each in local if any(f"{each}/" in part for part in parts)] == []


@pytest.mark.skipif(bool(fonts.fonts_for("松김").missing), reason="needs the font Noto Sans CJK")
@pytest.mark.parametrize("kind", ["coursework", "season"])
def test_users_text_stays_text(tmp_path, kind):
    rows = season_rows(estimators.simulate_season(2 * len(HOSTILE)), [*HOSTILE, *"abcdefgh"])
    if kind == "coursework":
        # This kind names only those who are left out.
        rows = [[*row[:3], 0, 0] if row[0] in HOSTILE else row for row in rows]
    write_csv("data.csv", "season," + BOTH_HALVES, [[HOSTILE[4], *row] for row in rows])
    options = "--title", HOSTILE[0], "--author", HOSTILE[3], "--course", HOSTILE[2]
    options += "--words", 'player=*"p"*', "--words", "second={$s$|}", "--to", "html,pdf,docx"
    done = make_report(tmp_path, "data.csv", "--kind", kind, *options, SECRET="hunter2")
    for read, suffix in ((html_text, "html"), (pdf_text, "pdf"), (docx_text, "docx")):
        (path,) = Path("reports").glob(f"*.{suffix}")
        text = read(path).replace(" ", "")
        expected = [*HOSTILE, '*"p"*', "{$s$|}"]
        assert [name for name in expected if tidy_text(name).replace(" ", "") not in text] == []
        assert "hunter2" not in text and b"hunter2" not in path.read_bytes()
    assert "no font" not in done.err
    assert "<script>alert" not in next(Path("reports").glob("*.html")).read_text(encoding="utf-8")
    assert pypdf.PdfReader(next(Path("reports").glob("*.pdf"))).metadata.author == HOSTILE[3]


def test_the_fonts_that_were_found_reach_typst_in_either_kind_of_document(shrinkage, monkeypatch):
    monkeypatch.setenv("TYPST_IGNORE_SYSTEM_FONTS", "true")
    shrinkage("init", "own")
    for folder in (".", "own"):
        monkeypatch.chdir(folder)
        # Georgian is in the font that matplotlib ships, and not in Typst's own text face.
        assert "warns" not in shrinkage("report", "--author", "გიორგი", "--to", "pdf").err
        faces = pypdf.PdfReader("reports/report.pdf").pages[0]["/Resources"]["/Font"].values()
        assert any(re.search("DejaVuSans($|-)", each.get_object()["/BaseFont"]) for each in faces)


def test_a_missing_font_is_named_and_the_report_is_made_again(shrinkage, monkeypatch):
    monkeypatch.setattr(fonts, "_system_fonts", list)
    for _ in range(2):
        done = shrinkage("report", "--author", "松山", "--to", "pdf")
        assert "Install Noto Sans CJK" in done.err and "Wrote" in done.err
    assert "install Noto Sans CJK" in pdf_text("reports/report.pdf")


def test_a_long_table_repeats_its_header_and_loses_no_row(tmp_path):
    rows = season_rows(estimators.simulate_season(300))
    write_csv("data.csv", "player,successes,trials", [row[:3] for row in rows])
    make_report(tmp_path, "data.csv", "--paper", "a4", "--to", "pdf", "--listed", "all")
    pages = pdf_pages("reports/report.pdf")
    assert "ranks first" in pages[0] and "forecast" not in " ".join(pages)
    text = " ".join(pages)
    assert [row for row in rows if not re.search(f"{row[0]} [^P]*{row[1]} / {row[2]}", text)] == []
    first = next(at for at, page in enumerate(pages) if "The full table" in page)
    later = [page for page in pages[first + 1 :] if re.search(r"P\d+x [\d.]+%", page)]
    assert len(later) > 1 and all(page.startswith("Rank Player Estimate") for page in later)
    assert round(pypdf.PdfReader("reports/report.pdf").pages[0].mediabox.width) == 595


@pytest.mark.parametrize("kind", ["coursework", "season"])
def test_a_hundred_thousand_players_stay_light(tmp_path, kind):
    write_csv("data.csv", BOTH_HALVES, season_rows(estimators.simulate_season(100_000)))
    make_report(tmp_path, "data.csv", "--kind", kind, "--to", "pdf")
    text = pdf_text("reports/report.pdf")
    assert Path("reports/report.pdf").stat().st_size < 5e6
    # A season report draws every player only in its funnel, which needs an outlier.
    has_scatterplot = kind == "coursework" or "99.8% limits" in text
    assert ("shows 2,000 of the 100,000 players" in text) == has_scatterplot
    assert ("Both ends of the" in text) == (kind == "season")
    assert len(read_csv("reports/report.csv")) == 100_000
