"""However long a document is, the last page of its PDF holds more than a stray line."""

import re

import pypdfium2
import pytest
from support import COMMAND, plain_quarto, run

ENDINGS = {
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


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_last_line_is_never_alone(typst_source, ending):
    # One file holds the document at each of many lengths, since starting Quarto is slow.
    preamble, opening = typst_source.read_text("utf-8").split("#show: report.with(")
    arguments = opening[: opening.index("\n)")]
    filler = "\n\n".join(["Filler."] * 8)
    documents = [
        f"#report({arguments})[#block(height: {height}pt)\n\n{filler}{ENDINGS[ending]}]"
        for height in range(380, 520, 5)
    ]
    source = typst_source.with_name(f"{ending}.typ")
    source.write_text(preamble + "\n#pagebreak(weak: true)\n".join(documents), encoding="utf-8")
    plain_quarto(source.parent, "typst", "compile", source.name)
    pdf = pypdfium2.PdfDocument(source.with_suffix(".pdf"))
    pages = [page.get_textpage().get_text_range() for page in pdf]
    assert len(documents) < len(pages) < 2 * len(documents)
    assert [page for page in pages if re.match(r"\s*The last line", page)] == []
