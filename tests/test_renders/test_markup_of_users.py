"""What students write in a document, and plain Quarto would drop or garble."""

import re

import pytest
from support import docx_text, html_text, pdf_pages, read_csv

WRITTEN = r"""---
author: [{name: First Author, affiliation: Some College}]
---
\newcommand{\loss}{L}

Inline $\loss = {{< var loss.mle >}}$ by ${{< var best >}}$.

\begin{align} a &= 7101 \\ b &= 7102 \end{align}

\noindent A \textbf{weighty} word, as in \cite{brown2008}.

\begin{itemize} \item listed \end{itemize}

\newpage

::: {.panel-tabset}
## One
Shown
## Two
Behind
:::

::: {.callout-tip collapse="true"}
## Hint
Folded
:::
"""


@pytest.fixture
def render(shrinkage, tmp_path):
    assert shrinkage("init", ".").status == 0

    def with_document(text, formats):
        (tmp_path / "report.qmd").write_text(text, encoding="utf-8")
        return shrinkage("report", "--to", formats)

    return with_document


def test_latex_values_in_maths_tabs_and_affiliations_reach_every_format(render, tmp_path):
    done = render(WRITTEN, "html,pdf,docx")
    assert done.status == 0, done.err
    out = tmp_path / "reports"
    loss = f"{float(read_csv(out / 'report.losses.csv')[0]['sse']):.4f}"
    first, second = pdf_pages(out / "report.pdf")
    for text in (first, html_text(out / "report.html"), docx_text(out / "report.docx")):
        for words in (loss, "Empirical Bayes", "7101", "7102", "A weighty word", "listed", "2008"):
            assert words in text
    assert "Behind" in second and "Folded" in second
    assert "First Author (Some College)" in first
    assert "First Author (Some College)" in html_text(out / "report.html")
    page = (out / "report.html").read_text(encoding="utf-8")
    assert re.search(r'(?s)<details class="callout callout-tip">.*Hint.*Folded.*</details>', page)
    assert "new Tabby(" in page and "Tabby = " in page


@pytest.mark.parametrize(
    ("written", "named"),
    [
        (r"\begin{tikzpicture} \draw (0,0); \end{tikzpicture}", "tikzpicture"),
        (r"By \eqref{loss}.", "@eq-name"),
        (r"$\nosuchcommand{x}$", "nosuchcommand"),
    ],
)
def test_latex_that_cannot_be_shown_stops_the_render(render, tmp_path, written, named):
    done = render(written + "\n", "pdf")
    assert done.status == 1 and named in done.err and "cannot be shown" in done.err
    assert not (tmp_path / "reports" / "report.pdf").exists()


@pytest.mark.parametrize("written", [r"\(a*b + c*d\)", "\\[\n a*b + c*d \n\\]"])
def test_maths_between_latexs_own_delimiters_is_maths(render, tmp_path, written):
    assert render(f"So {written} holds.\n", "html").status == 0
    page = (tmp_path / "reports" / "report.html").read_text(encoding="utf-8")
    assert re.search(r"(?s)<math.*a\*b \+ c\*d\s*</annotation>", page)


def test_escaped_brackets_a_label_and_a_large_value_print_as_meant(render, tmp_path):
    text = r"""---
large: "3,102"
---

\(a\) See \[1\], x = 2. $S = {{< meta large >}}$

\begin{equation} y = \sum X_i \label{eq:sum} \end{equation}
"""
    done = render(text, "pdf")
    assert done.status == 0, done.err
    [page] = pdf_pages(tmp_path / "reports" / "report.pdf")
    assert "(a) See [1], x = 2." in page and "S = 3,102" in page
