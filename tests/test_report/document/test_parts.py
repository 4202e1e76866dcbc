import pytest
from markupsafe import Markup

from report.document import parts
from report.document.parts import Part


def part(name, text, **flags):
    return Part((name,), text, **flags).marked


def call(name):
    return f"{{{{< shrinkage {name} >}}}}"


BODY = "".join(
    [
        "## One\n",
        part("words", "See " + parts.reference("tbl-a", "the table") + ".", is_answer=True),
        part("more", "More.", is_answer=True),
        part("table", "| a |\n{#tbl-a}"),
        "\nLoose text.\n## Two\n",
        part("empty", "\n"),
    ]
)


def test_the_whole_document_has_no_mark():
    expected = "## One\nSee @tbl-a.More.| a |\n{#tbl-a}\nLoose text.\n## Two\n\n"
    assert parts.whole(parts.divide(BODY)) == expected


def test_a_reference_to_a_dropped_part_becomes_words():
    pieces = parts.divide(BODY)
    assert parts.chosen(pieces, ["words", "empty"]) == {"words": "See the table.", "empty": ""}
    assert parts.chosen(pieces, ["words", "table"])["words"] == "See @tbl-a."


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["## A", call("none"), "<!-- a hint -->", "## B", call("some")], "## B Some."),
        (["## A", call("none"), "Words."], "## A Words."),
        (["## A", "### B", call("none"), "## C"], "## C"),
        (["## A", call("none"), "### B", call("some")], "## A ### B Some."),
        (["## A", call("none"), "```\n# code\n```"], "## A ``` # code ```"),
        (["## All {{< var n >}} {{< var own >}}"], "## All 3 {{< var own >}}"),
        (["## Ours", call("headed")], "## Own Text."),
    ],
)
def test_a_heading_needs_something_under_it(lines, expected):
    texts = {"none": "", "some": "Some.", "headed": "## Own\n\nText."}
    assert " ".join(parts.place("\n\n".join(lines), texts, {"n": "3"}).split()) == expected


def test_the_users_words_get_a_place_in_an_outline_that_lacks_their_part():
    catalogue = ["## One\n", part("a", "A"), part("b", "B", is_own=True), part("c", "C")]
    catalogue += ["\n## Two\n", part("d", "D"), part("e", "E", is_own=True)]
    catalogue += ["\n## Three\n", part("f", "F")]
    outline = f"## First\n\n{call('a')}\n\n## Last\n\n{call('f')}\n"
    given = parts.with_own_parts(outline, parts.divide("".join(catalogue)))
    expected = ["## First", call("a"), call("b"), "## Last", call("f"), "## Two", call("e")]
    assert [line for line in given.splitlines() if line] == expected


def test_a_section_of_the_users_keeps_its_loose_text_as_written():
    section = Markup("## <A>\n") + part("a", "$X'_i$") + Markup("'End'")
    assert parts.divide(parts.as_own(section))[1] == Part(
        ("a",), "## <A>\n$X'_i$'End'", is_own=True
    )
