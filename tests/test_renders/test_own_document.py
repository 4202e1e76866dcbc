"""report.qmd with real Quarto, used as a student who knows Quarto would use it."""

import datetime
import re
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import psutil
import pypdf
import pypdfium2
import pytest
from PIL import Image
from support import (
    ROOT,
    docx_text,
    html_text,
    pdf_pages,
    pdf_text,
    plain_quarto,
    read_csv,
    real_files,
)

from report.cli.init import starter_document
from report.quarto.find import find_quarto

FRONT = """---
title: Putting
author: [First Student, Second Student]
date: today
abstract: The MLE loses {{< var loss.mle >}}.
toc: true
number-sections: true
bibliography: mine.bib
papersize: a4
margin: {x: 2in}
mainfont: DejaVu Sans
---
"""
OWN_SECTION = """
## My section
My answer is {{< var loss.mean >}}, from @tbl-losses and @laplace1814.

::: {.callout-note}
A callout of mine.
:::

```{python}
#| echo: false
#| label: fig-mine
#| fig-cap: A figure of mine.
import report
results = report.load()
print("Chunk loss", round(results.table("losses").set_index("estimator").sse["laplace"], 5))
results.figure("differences-plot")
```
"""
SHORT = """## Losses
{{< shrinkage losses >}}
My words.

## Discussion

{{< shrinkage discussion >}}
"""


@pytest.fixture
def project(shrinkage, tmp_path, monkeypatch):
    folder = tmp_path / "mön projet"
    assert shrinkage("init", folder).status == 0
    monkeypatch.chdir(folder)
    return folder


def append(name, text):
    with Path(name).open("a", encoding="utf-8") as file:
        file.write(text)


def test_the_checkouts_document_is_the_starter():
    assert (ROOT / "report.qmd").read_text(encoding="utf-8") == starter_document(blank=False)
    assert (ROOT / "index.qmd").read_bytes() == (ROOT / "templates/project/index.qmd").read_bytes()


def test_the_untouched_starter_says_just_what_the_default_report_says(project, shrinkage):
    assert shrinkage("report", "--to", "html,pdf,docx").status == 0
    Path("report.qmd").unlink()
    assert shrinkage("report", "--to", "html,pdf,docx", "--out", "default").status == 0
    for read, name in ((pdf_text, "report.pdf"), (docx_text, "report.docx")):
        assert read(Path("reports", name)) == read(Path("default", name))
    ours, default = (html_text(f"{folder}/report.html") for folder in ("reports", "default"))
    assert ours == re.sub(r"Also as ?PDF ?Word ?CSV ", "", default) and "@" not in ours


def test_the_pdf_that_is_handed_in(project):
    train, test = real_files("putts")
    Path("_quarto-real.yml").write_text(f"shrinkage: {{data: '{train}', test: '{test}'}}")
    Path("_quarto.yml.local").write_text("shrinkage: {also: 'mine.py:laplace', without: stein}")
    Path("mine.py").write_text("def laplace(made, tried):\n    return (made + 1) / (tried + 2)\n")
    Path("mine.bib").write_text(
        "@book{laplace1814, author={Laplace, P.}, title={Essai}, year=1814}"
    )
    Image.new("RGB", (8, 4), "red").save("logo.png")
    Path("_brand.yml").write_text("logo: {images: {crest: logo.png}, medium: crest}")
    body = Path("report.qmd").read_text(encoding="utf-8").split("---\n", 2)[2]
    body = body.replace("## References", OWN_SECTION + "\n## References")
    Path("report.qmd").write_text(FRONT + body, encoding="utf-8")
    plain_quarto(
        project, "render", "report.qmd", "--profile", "real", "--to", "pdf", "-o", "in.pdf"
    )

    pages = pdf_pages("reports/in.pdf")
    first = ["Putting", "First Student", "Second Student", datetime.date.today().isoformat()]
    first += ["The MLE loses 0.17537.", "Table of contents", "1 Introduction"]
    assert [each for each in first if each not in pages[0]] == []
    text = " ".join(pages)
    assert re.search(r"My answer is 0.14716, from Table \d and Laplace \(1814\)", text)
    assert "A callout of mine" in text and re.search(r"Figure \d: A figure of mine", text)
    assert "laplace 0.17440" in text and "Chunk loss 0.1744" in text
    assert re.search(r"References Anscombe.*Brown, .* Laplace, P. 1814", text)
    assert "Stein's theorem" not in text and "imulated" not in text
    page = pypdf.PdfReader("reports/in.pdf").pages[0]
    assert len(page.images) == 1
    fonts = {font.get_object()["/BaseFont"] for font in page["/Resources"]["/Font"].values()}
    assert round(page.mediabox.width) == 595 and not any("Libertinus" in name for name in fonts)
    assert left_margin("reports/in.pdf") == pytest.approx(144, abs=3)


def left_margin(path):
    text = pypdfium2.PdfDocument(Path(path).read_bytes())[0].get_textpage()
    return text.get_charbox(0)[0]


def test_prose_alone_refits_nothing_and_new_data_leaves_nothing_stale(project):
    Path("report.qmd").write_text(SHORT)
    Path("report.py").write_text("raise SystemExit('not this one')")
    plain_quarto(project, "render", "--to", "pdf,docx", "--toc", "-M", "subtitle:Week 3")
    for text in (pdf_text("reports/report.pdf"), docx_text("reports/report.docx")):
        assert "Week 3 · Simulated data" in text and "This data is simulated" in text
        assert "My words." in text and "Table of contents" in text
        assert "Discussion" not in text and "Summed loss" not in text

    append("report.qmd", "\nMore words.\n")
    done = plain_quarto(project, "render", "--to", "docx", PYTHONPROFILEIMPORTTIME=1)
    assert "report.rendering.run" in done.err and "numpy" not in done.err
    assert "More words." in docx_text("reports/report.docx")

    Path("reports/report.docx").write_bytes(b"her edits")
    before = read_csv("reports/report.csv")
    data = Path("data/simulated-putts-train.csv")
    data.write_text("\n".join(data.read_text().splitlines()[:-1]))
    done = plain_quarto(project, "render", "--to", "html")
    assert len(read_csv("reports/report.csv")) == len(before) - 1
    assert "Out of date, so moved" in done.err
    assert [p.name for p in Path("reports").glob("*.*") if p.suffix in (".pdf", ".docx")] == []
    assert [p.read_bytes() for p in Path("reports/out-of-date").glob("*.docx")] == [b"her edits"]
    assert not Path("reports/index.html").exists()


def test_a_part_that_is_added_after_a_render_is_filled(project, shrinkage):
    for part in ("finding", "loss-table"):
        Path("report.qmd").write_text(f"{{{{< shrinkage {part} >}}}}\n")
        assert shrinkage("report", "--to", "html").status == 0
    assert "Table 1" in html_text("reports/report.html")


def test_shrinkage_report_renders_the_document_and_its_flags_win(project, shrinkage):
    Path("report.qmd").write_text("---\ntitle: Hers\nauthor: Nobody\ndate: today\n---\n" + SHORT)
    Path("commentary/discussion.md").write_text("I count {{ players }}. ![Mine](dot.svg)")
    Path("commentary/dot.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
    )
    Path("_brand.yml").write_text("color: {primary: '#123456'}")
    flags = "report", "--author", "{{< env HOME >}} *A*", "--date", "Spring", "--out", "else"
    assert "Wrote" in shrinkage(*flags).err
    for text in (pdf_text("else/report.pdf"), html_text("else/report.html")):
        assert "Hers" in text and "{{< env HOME >}} *A*" in text and "Spring" in text
        assert "Discussion I count 197." in text
        assert "Nobody" not in text and datetime.date.today().isoformat() not in text
    assert "123456" in Path("else/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{{< shrinkage loss-tabel >}}", "no part 'loss-tabel'. Did you mean 'loss-table'?"),
        ("{{< var los.mle >}}", "no value 'los.mle'. Did you mean 'loss.mle'?"),
        ("@fig-no ![](no.png) [@no]", "label @fig-no. The image no.png is neither"),
    ],
)
def test_a_mistake_stops_the_render(project, shrinkage, line, message):
    Path("report.qmd").write_text(line)
    done = shrinkage("report", "--to", "html")
    assert (done.status, message in done.err) == (1, True), done.err
    assert not Path("reports/report.html").exists()


def test_other_documents_and_other_kinds_of_report(project):
    Path("notes.qmd").write_text("Just notes.")
    plain_quarto(project, "render", "notes.qmd", "--to", "gfm", "-M", "paper:huge")
    assert [path.name for path in Path("reports").glob("[!.]*")] == ["notes.md"]
    Path("notes.qmd").unlink()

    done = plain_quarto(project, "render", "--to", "html", "-M", "kind:season")
    assert "report.qmd is not used" in done.err
    assert "ranked by" in html_text("reports/report.html")
    assert "report.qmd" not in Path(".shrinkage/report.yml").read_text()


def test_a_bare_preview_leads_to_the_report_and_follows_edits(project):
    Path("report.qmd").unlink()
    Path("lab13.qmd").write_text(SHORT)
    # What one render leaves behind must not choose the preview's format.
    plain_quarto(project, "render", "lab13.qmd", "--to", "pdf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def shows(page, words):
        for _ in range(120):
            try:
                with urllib.request.urlopen(f"http://127.0.0.1:{port}/{page}", timeout=60) as reply:
                    if words in reply.read().decode():
                        return True
            except OSError:
                pass
            time.sleep(0.5)
        return False

    quarto = find_quarto()
    command = [*quarto.command, "preview", "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, env=quarto.environment, stdin=subprocess.DEVNULL) as preview:
        try:
            assert shows("", "url=lab13.html") and shows("lab13.html", "My words.")
            append("lab13.qmd", "\nA second thought.\n")
            assert shows("lab13.html", "A second thought.")
            # Between its renders, a preview keeps no other run waiting.
            handover, deadline = Path(".shrinkage/rendering.json"), time.monotonic() + 30
            while handover.exists() and time.monotonic() < deadline:
                time.sleep(0.2)
            assert not handover.exists()
            pdf = Path("reports/lab13.pdf")
            assert not pdf.exists() or "A second thought." in pdf_text(pdf)
        finally:
            for process in [*psutil.Process(preview.pid).children(recursive=True), preview]:
                process.kill()
