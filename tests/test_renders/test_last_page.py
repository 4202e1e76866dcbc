"""However long a document is, the last page of its PDF holds more than a stray line."""

import re

import pytest
from support import COMMAND, ROOT, pdf_pages, plain_quarto, run

DATA_TABLE = (ROOT / "templates" / "table.typ").read_text(encoding="utf-8")
ROWS = '(("Heading",),) + (("row",),) * 9 + (("The last line",),)'
ENDINGS = {
    "rows": f"\n\n#{{\n{DATA_TABLE}\ndata-table({ROWS}, alignments: (left,))\n}}",
    "prose": "\n\nOne line.\n\nThe last line.",
    "table": "\n\n#figure(table(columns: 1, [a], [b]))\n\nThe last line.",
}


@pytest.fixture(scope="module")
def typst_source(tmp_path_factory):
    """What Quarto hands to Typst for a short document."""
    folder = tmp_path_factory.mktemp("last-page")
    run([*COMMAND, "init", "."], folder)
    document = "---\nkeep-typ: true\n---\n\n{{< var players >}} BODY\n"
    (folder / "report.qmd").write_text(document, encoding="utf-8")
    plain_quarto(folder, "render", "--to", "typst")
    return folder / "report.typ"


def pages_of(typst_source, bodies):
    """The text of each page of a PDF that holds a document for each of these bodies."""
    # They share one file, since starting Quarto is slow.
    preamble, opening = typst_source.read_text("utf-8").split("#show: report.with(")
    arguments = opening[: opening.index("\n)")]
    documents = [f"#report({arguments})[{body}]" for body in bodies]
    source = typst_source.with_name("many.typ")
    source.write_text(preamble + "\n#pagebreak(weak: true)\n".join(documents), encoding="utf-8")
    plain_quarto(source.parent, "typst", "compile", source.name)
    return pdf_pages(source.with_suffix(".pdf"))


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_last_line_is_never_alone(typst_source, ending):
    text = "\n\nFiller." * 8 + ENDINGS[ending]
    bodies = [f"#block(height: {height}pt){text}" for height in range(300, 520, 6)]
    pages = pages_of(typst_source, bodies)
    assert len(bodies) < len(pages) < 2 * len(bodies)
    assert [page for page in pages if re.match("(Heading )?The last line", page)] == []


def test_keeping_the_end_together_loses_nothing_and_renumbers_nothing(typst_source):
    items = "".join(f"\n\n+ {'Words. ' * 20}" for _ in range(6))
    boxes = "".join(f"\n\n#rect(height: 4in)[Box {number}]" for number in range(5))
    listed, *boxed = pages_of(typst_source, [items, boxes])
    assert re.findall(r"(\d)\. Words", listed) == list("123456")
    assert sum(page.count("Box") for page in boxed) == 5
    assert max(page.count("Box") for page in boxed) == 2
