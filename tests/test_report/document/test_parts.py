from report.document import parts

BODY = "".join(
    [
        "## One\n",
        parts.mark("words", "See " + parts.reference("tbl-a", "the table") + ".", is_answer=True),
        parts.mark("more", "More.", is_answer=True),
        parts.mark("table", "| a |\n{#tbl-a}"),
        "\nLoose text.\n## Two\n",
        parts.mark("empty", "\n"),
    ]
)


def test_the_whole_document_has_no_mark():
    expected = "## One\nSee @tbl-a.More.| a |\n{#tbl-a}\nLoose text.\n## Two\n\n"
    assert parts.whole(parts.divide(BODY)) == expected


def test_a_reference_to_a_dropped_part_becomes_words():
    pieces = parts.divide(BODY)
    assert parts.chosen(pieces, ["words", "empty"]) == {"words": "See the table.", "empty": ""}
    assert parts.chosen(pieces, ["words", "table"])["words"] == "See @tbl-a."


def test_the_outline_and_the_blank_one():
    def lines(blank):
        return parts.outline(parts.divide(BODY), blank).strip().split("\n\n")

    calls = [f"{{{{< shrinkage {name} >}}}}" for name in ("words", "more", "table", "empty")]
    assert lines(None) == ["## One", *calls[:3], "## Two", calls[3]]
    assert lines("Yours.") == ["## One", "Yours.", calls[2], "## Two", calls[3]]
