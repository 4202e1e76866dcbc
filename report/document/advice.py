"""What a render tells the author about her document, such as the questions that she has left.

This reads only the document's text, so it costs nothing when no data is read.
"""

import re
from collections.abc import Iterator

from report.paths import TEMPLATES
from report.settings.documents import COMMENT, PART, Document

_FENCED_CODE = re.compile(r"(?ms)^(`{3,}|~{3,}).*?^\1")
_HEADING = re.compile(r"(?m)^(?P<level>#+) +(?P<title>.*?) *(?:\{(?P<attributes>[^{}]*)\})? *$")
_QUESTION_ID = re.compile(r"#question-([\w-]+)")
_QUOTATION = re.compile(r"(?m)(?:^>.*\n?)+")
_PAGE_BREAK = re.compile(r"\{\{< *pagebreak *>\}\}|\\newpage")


def about(document: Document, kind: str | None, is_main: bool) -> list[str]:
    """The notes to print when this document is rendered as a report of this kind."""
    notes = []
    if kind == "exercise" and is_main and (left := unanswered(document)):
        titles = "".join(f"\n  {title}" for title in left.values())
        notes.append(f"{document.name} has no written answer yet under:{titles}")
    if "scatterplot" in document.parts and "combined-plot" not in document.parts:
        notes.append(
            f"{document.name}: the part `scatterplot` is only the paragraph about the plot. "
            "For the plot itself, add {{< shrinkage combined-plot >}}."
        )
    return notes


def unanswered(document: Document) -> dict[str, str]:
    """The titles of a blank lab's questions that have no answer, by their numbers.

    A question is a heading with an id such as `{#question-3}`. Its answer is whatever stands
    under it besides parts, comments and the first quotation, which is the question itself.
    One of the lab's questions that the document has lost counts as unanswered.
    """
    outline = (TEMPLATES / "outlines" / "exercise.qmd").read_text(encoding="utf-8")
    left = {
        number: f"{title} (no heading has the id {{#question-{number}}})"
        for number, title, _ in _questions(outline)
    }
    for number, title, text in _questions(document.body):
        if _has_answer(text):
            left.pop(number, None)
        else:
            left[number] = title
    return left


def question_numbers(document: Document) -> list[str]:
    """The numbers of the questions that the document has, answered or not."""
    return [number for number, _, _ in _questions(document.body)]


def _questions(markdown: str) -> Iterator[tuple[str, str, str]]:
    """Each question's number and title, with the text up to the next heading of its level."""
    # A comment in Python looks like a heading.
    text = _FENCED_CODE.sub("code", COMMENT.sub("", markdown))
    headings = list(_HEADING.finditer(text))
    for at, heading in enumerate(headings):
        if question := _QUESTION_ID.search(heading["attributes"] or ""):
            level = len(heading["level"])
            ends = (each.start() for each in headings[at + 1 :] if len(each["level"]) <= level)
            yield question[1], heading["title"], text[heading.end() : next(ends, len(text))]


def _has_answer(text: str) -> bool:
    text = _QUOTATION.sub("", text, count=1)
    for not_hers in (PART, _HEADING, _PAGE_BREAK):
        text = not_hers.sub("", text)
    return bool(text.strip())
