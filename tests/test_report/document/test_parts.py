from markupsafe import Markup

from report.document import parts
from report.document.parts import Part


def part(name, text, **flags):
    return Part((name,), text, **flags).marked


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


def test_the_users_words_get_a_place_in_an_outline_that_lacks_their_part():
    catalogue = ["## One\n", part("a", "A"), part("b", "B", is_own=True), part("c", "C")]
    catalogue += ["\n## Two\n", part("d", "D"), part("e", "E", is_own=True)]
    catalogue += ["\n## Three\n", part("f", "F")]
    texts, ending = parts.for_outline(parts.divide("".join(catalogue)), ["a", "f"])
    assert texts == {"a": "A\n\nB", "f": "F", "b": "", "e": ""}
    assert ending == "## Two\n\nE"


def test_a_section_of_the_users_keeps_its_loose_text_as_written():
    section = Markup("## <A>\n") + part("a", "$X'_i$") + Markup("'End'")
    assert parts.divide(parts.as_own(section))[1] == Part(
        ("a",), "## <A>\n$X'_i$'End'", is_own=True
    )
