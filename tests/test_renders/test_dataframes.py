"""DataFrames that a student's own chunks show."""

import re
from itertools import pairwise

import pypdfium2
import pytest
from support import COMMAND, html_text, pdf_text, plain_quarto, run

HEADINGS = [f"a_long_heading_{number}" for number in range(14)]
DOCUMENT = f"""---
execute: {{echo: false}}
---

As @brown2008 did:

```{{python}}
import pandas as pd
import report

report.load().table("losses")
```

```{{python}}
#| label: tbl-wide
#| tbl-cap: Wide.
wide = pd.DataFrame({{name: [at + 0.123456] for at, name in enumerate({HEADINGS})}})
wide.insert(0, "who", "Ann")
wide
```

```{{python}}
wide.groupby("who").agg(["min", "max"]).iloc[:, :18]
```

```{{python}}
wide.style.format(precision=3)
```

```{{python}}
print(wide.iloc[:, :7].to_string())
```
"""


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataframes")
    run([*COMMAND, "init", "."], folder)
    (folder / "report.qmd").write_text(DOCUMENT, encoding="utf-8")
    plain_quarto(folder, "render")
    return folder / "reports"


def test_no_letter_in_the_pdf_is_printed_over_another(shown):
    for page in pypdfium2.PdfDocument(shown / "report.pdf"):
        text = page.get_textpage()
        letters = [at for at in range(text.count_chars()) if text.get_text_range(at, 1).isalnum()]
        boxes = [text.get_charbox(at) for at in letters]
        assert max(right for _, _, right, _ in boxes) < page.get_width() - 60
        for (left, bottom, _, top), (next_left, next_bottom, _, next_top) in pairwise(boxes):
            is_same_line = max(bottom, next_bottom) < min(top, next_top)
            assert not is_same_line or next_left >= left


@pytest.mark.parametrize(("suffix", "read"), [("pdf", pdf_text), ("html", html_text)])
def test_a_wide_frame_keeps_every_column_and_names_its_rows_in_each_piece(shown, suffix, read):
    pieces = re.findall(
        r"who((?: a_long_heading_\d+)+) 0 Ann((?: \d+\.\d+)+)", read(shown / f"report.{suffix}")
    )
    headings = " ".join(piece[0] for piece in pieces).split()
    numbers = " ".join(piece[1] for piece in pieces).split()
    # The frame itself, its Styler, and the columns that were printed.
    assert headings == HEADINGS + HEADINGS + HEADINGS[:6]
    assert [int(float(number)) for number in numbers] == [*range(14), *range(14), *range(6)]
    assert len(pieces) >= 5


def test_the_page_asks_the_network_for_nothing(shown):
    assert not re.search(r"<script[^>]* src=", (shown / "report.html").read_text("utf-8"))


def test_a_citation_is_a_link_in_the_pdf(shown):
    [page, *_] = document = pypdfium2.PdfDocument(shown / "report.pdf")
    text = page.get_textpage()
    at, _ = text.search("2008").get_next()
    left, bottom, right, top = text.get_charbox(at)
    link = pypdfium2.raw.FPDFLink_GetLinkAtPoint(page, (left + right) / 2, (bottom + top) / 2)
    assert link and pypdfium2.raw.FPDFLink_GetDest(document, link)
