"""docs/templates.md lists exactly the parts, values and names that there are."""

import re
from pathlib import Path

import jinja2.defaults
from lab_seasons import SEASONS
from support import ROOT
from wording import league_of, source_of

from estimators import LAB
from report import kinds
from report.document.parts import Part
from report.settings.documents import PART

MANUAL = (ROOT / "docs" / "templates.md").read_text(encoding="utf-8")


def rows(heading):
    """The cells of the manual's table whose first column has this heading."""
    table = re.search(rf"(?m)^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", MANUAL)[1]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]


def quoted(cells):
    return re.findall(r"`([^`]+)`", " ".join(cells))


def listed(*headings):
    return set(quoted(row[0] for heading in headings for row in rows(heading)))


def fill(data, kind="coursework"):
    league = league_of(data, kind=kind)
    (report,) = kinds.first_reports(league)
    return source_of(league, format="pdf", everything=True), report.contents().context


def test_the_parts_in_order_with_their_labels():
    parts = [piece for piece in fill(SEASONS["draw"])[0].pieces if isinstance(piece, Part)]
    found = [(p.names[0], p.is_answer, re.findall(r"\{#(\w+-[\w-]+)", p.text)) for p in parts]
    documented = [
        (quoted(row[:1])[0], row[0][0] == "*", [] if "`brown" in row[0] else quoted(row[2:]))
        for row in rows("Part") + rows("Part of the theory")
    ]
    assert found == documented


def test_the_outlines_place_the_parts_that_the_manual_says():
    def placed(kind):
        return set(PART.findall((ROOT / "templates/outlines" / f"{kind}.qmd").read_text("utf-8")))

    unmarked = {quoted(row[:1])[0] for row in rows("Part") if "†" not in row[0]}
    assert placed("coursework") == unmarked - {"notice"}
    assert placed("stein") == listed("Part of the theory") | {
        "left-out",
        "credit",
        "discussion",
        "references",
    }


def test_the_values():
    documented = {name.replace("METHOD", method) for name in listed("Value") for method in LAB}
    assert set(fill(SEASONS["draw"])[1]["values"]) == documented - {"words.KEY"}
    shared = set(quoted(row[0] for row in rows("Value")[:3])) - {"words.KEY"}
    assert set(fill(SEASONS["draw"], "stein")[1]["values"]) == shared


def test_the_names_and_filters(monkeypatch):
    seen, render = {}, jinja2.Template.render

    def spy(template, context):
        seen.update(names={*context, *template.globals}, filters={*template.environment.filters})
        return render(template, context)

    monkeypatch.setattr(jinja2.Template, "render", spy)
    fill(SEASONS["draw"])
    assert listed("Name") <= seen["names"]
    assert seen["filters"] - set(jinja2.defaults.DEFAULT_FILTERS) == {
        *listed("Filter"),
        "_add",
        "_literal",
    }


def test_the_citations():
    keys = re.findall(
        r"(?m)^@\w+\{(\w+),", Path(ROOT, "templates/references.bib").read_text("utf-8")
    )
    assert re.findall(r"`@([a-z]+\d{4})`", MANUAL) == keys


def test_the_example_template_words_the_introduction():
    own = Path("templates/sections/introduction.md.j2")
    own.parent.mkdir(parents=True)
    own.write_text(re.search(r"(?s)```jinja\n(.*?)```", MANUAL)[1], encoding="utf-8")
    introduction = fill(SEASONS["draw"])[0].parts["introduction"]
    assert re.fullmatch(r"We predict the second half for \d+ \w+\.", introduction)
