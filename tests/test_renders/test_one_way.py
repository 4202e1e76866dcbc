"""A document gives the same page alone and in a batch, and runs keep out of each other's way."""

import base64
import random
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from PIL import Image
from support import COMMAND, html_text, make_report, pdf_text, plain_quarto
from user_actions import User

from report.cli.init import create_project
from report.quarto.find import find_quarto

AWKWARD = """\
---
title: Season {{< var season >}} for {{< var club.name >}}
filters: [mine.lua]
format:
  html: {include-before-body: foot.html}
  pdf: {margin: {x: 2in}}
---

A comment starts with `<!--` and KEPT-BETWEEN

{{< shrinkage top-table >}}

ends with `-->`. See @tbl-top and @tango.

```html
<!-- KEPT-IN-CODE -->
# Not a heading
```

<!-- PRIVATE {{< shrinkage method >}} -->

## Nothing to say

{{< shrinkage discussion >}}

## More

{{< include _more.qmd >}}

![A picture](<my pictures/one (1).png>)

With $n = {{< var players >}}$ and \\textbf{bold}.
"""
BESIDE_IT = {
    "_more.qmd": "Included. {{< shrinkage finding >}} After.\n",
    "_variables.yml": "club: {name: Rovers}\n",
    "_language.yml": "crossref-tbl-title: Tafel\n",
    "foot.html": '<img src="logo.png" alt="Logo">\n',
    "mine.lua": 'function Str(s) if s.text == "the" then return pandoc.Str("THE") end end\n',
    "../club.bib": "@book{tango, author={Tango, T.}, title={The Book}, year=2007}\n",
}


def start(kind):
    create_project(Path("project"), blank=False, kind=kind)
    return Path("project").resolve()


def picture(path, colour):
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", (8, 4), colour).save(path)
    return base64.b64encode(path.read_bytes()).decode()


def body_of(page):
    """The page's markup, less the bar of links, which only a batch has."""
    body = page.read_text(encoding="utf-8").partition("<body")[2]
    body = re.sub(r'(?s)<nav class="site-links".*?</nav>|<script.*?</script>', "", body)
    # In a batch, a name leads to the player's career in the overview.
    body = re.sub(r'<a href="overview[^>]*>(.*?)</a>', r"\1", body)
    return body.split()


def test_an_awkward_document_gives_the_same_page_alone_and_in_a_batch():
    project = start("season")
    for name, text in {"report.qmd": AWKWARD, **BESIDE_IT}.items():
        (project / name).write_text(text, encoding="utf-8")
    with (project / "_quarto.yml").open("a", encoding="utf-8") as config:
        config.write("bibliography: ../club.bib\nnumber-sections: true\n")
    picture(project / "my pictures/one (1).png", "green")
    red = picture(project / "logo.png", "red")
    header, *rows = (project / "data/simulated-kicks.csv").read_text().splitlines()
    at = header.split(",").index("season")
    first = [row for row in rows if row.split(",")[at] == "1"]
    (project / "first.csv").write_text("\n".join([header, *first]))

    plain_quarto(project, "render", "-M", "data:first.csv", "--output-dir", "alone")
    make_report(project, "--season", 1)
    alone, batch = project / "alone/report", project / "reports/1"
    for page in (alone, batch):
        text = html_text(page.with_suffix(".html"))
        expected = ["Season 1 for Rovers", "KEPT-BETWEEN", "<!-- KEPT-IN-CODE -->", "Tafel 1"]
        expected += ["Tango (2007)", "Included.", " THE ", "and bold"]
        assert [each for each in expected if each not in text] == []
        markup = page.with_suffix(".html").read_text("utf-8")
        assert red in markup and "Nothing to say" not in text and "PRIVATE" not in markup
    assert body_of(alone.with_suffix(".html")) == body_of(batch.with_suffix(".html"))
    assert pdf_text(alone.with_suffix(".pdf")) == pdf_text(batch.with_suffix(".pdf"))

    blue = picture(project / "logo.png", "blue")
    make_report(project, "--season", 1, "--to", "html")
    assert blue in batch.with_suffix(".html").read_text("utf-8")
    assert "KEPT-IN-CODE" in pdf_text(batch.with_suffix(".pdf"))


def test_two_variants_at_once_each_get_their_own_report():
    project = start("coursework")
    (project / "report.qmd").write_text("The loss is {{< var loss.mle >}}.")
    with ThreadPoolExecutor() as pool:
        pool.submit(make_report, project, "--variant", "ann", "--out", "a", "--to", "pdf")
        options = "--output-dir", "b", "--to", "pdf"
        by_quarto = pool.submit(plain_quarto, project, "render", "-M", "variant:bob", *options)
        last = pool.submit(make_report, project, "--variant", "cy", "--out", "c", "--to", "pdf")
    assert by_quarto.result().status == last.result().status == 0
    texts = {name: pdf_text(project / name[0] / "report.pdf") for name in ("ann", "bob", "cy")}
    for name, text in texts.items():
        assert [each for each in texts if re.search(rf"\b{each}\b", text)] == [name]
    assert len({re.search(r"The loss is (\S+)", text)[1] for text in texts.values()}) == 3


def test_a_project_that_becomes_a_website_loses_no_file():
    project = start("coursework")
    (project / "report.qmd").write_text("The loss is {{< var loss.mle >}}.")
    make_report(project, "--to", "html")
    hers = {"notes.txt": "her notes", "report.edited-1.html": "her edits"}
    for name, text in hers.items():
        (project / "reports" / name).write_text(text)
    config = project / "_quarto.yml"
    config.write_text(config.read_text().replace("project:\n", "project:\n  type: website\n"))

    if not find_quarto().version.startswith(("1.7.", "1.8.")):
        assert "Run `shrinkage report` once" in plain_quarto(project, "render", check=False).err
    make_report(project, "--out", "elsewhere")
    assert "The loss is" in html_text(project / "elsewhere/report.html")
    assert {name: (project / "reports" / name).read_text() for name in hers} == hers
    make_report(project)
    plain_quarto(project, "render")
    assert {name: (project / "_out-of-date" / name).read_text() for name in hers} == hers
    assert "these are now in" not in make_report(project).err


def test_an_image_that_quarto_copies_costs_the_user_no_file():
    project = start("coursework")
    (project / "report.qmd").write_text("{{< var loss.mle >}} ![A chart](chart.png)")
    picture(project / "reports/chart.png", "blue")
    hers = (project / "reports/chart.png").read_bytes()
    for colour in ("red", "green"):
        picture(project / "chart.png", colour)
        plain_quarto(project, "render", "--to", "html")
    images = {path.name: path.read_bytes() for path in project.glob("reports/*.png")}
    assert images == {"chart.kept-1.png": hers, "chart.png": (project / "chart.png").read_bytes()}


def test_a_latex_engine_is_refused_by_name():
    done = plain_quarto(start("coursework"), "render", "--pdf-engine", "xelatex", check=False)
    assert "`pdf-engine` is for LaTeX, and Typst makes this PDF" in done.err
    assert "numbering.typ" not in done.err


class WithQuarto:
    """Runs a user's commands as she would."""

    def report(self, *arguments):
        return make_report(Path(), *arguments, check=False).status

    def render(self):
        return plain_quarto(Path(), "render", check=False).status

    def interrupted_report(self):
        """Press Ctrl-C once Quarto has written something beside the source."""
        with psutil.Popen([*COMMAND, "report"], stderr=subprocess.PIPE) as process:
            while not any(Path().glob("*.html")):
                assert process.poll() is None
                time.sleep(0.02)
            # The command takes SIGTERM as it does Ctrl-C.
            process.terminate()
            assert b"Interrupted" in process.stderr.read()

    def reports_at_once(self, *runs):
        with ThreadPoolExecutor() as pool:
            return list(pool.map(lambda arguments: self.report(*arguments), runs))

    def text_of(self, path):
        read = {".html": html_text, ".pdf": pdf_text}.get(path.suffix, Path.read_text)
        return read(path)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.parametrize(
    "actions",
    [
        "render annotate_output edit_document interrupt break_document render mend report_html",
        "add_season render correct_season interrupt report_html misspell_setting render",
    ],
)
def test_the_rule_for_the_output_folder_holds(actions):
    she = User(WithQuarto(), random.Random(0))
    for action in actions.split():
        she.do(action)
