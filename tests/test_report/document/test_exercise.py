"""A blank lab shows the student's own results, and nothing that is hers to find."""

import re
from contextlib import chdir
from pathlib import Path

import pytest
from students import SOLUTION, instead, submission
from support import PUTTS, real_files
from wording import check, filled_from_files

import report
from report.document import advice
from report.settings.documents import Document, read_document


def text_of(folder):
    with chdir(folder):
        return " ".join(filled_from_files().split())


def test_a_new_lab_gives_nothing_away():
    real_files("putts")
    folder = submission("lab", dataset="putts")
    text = text_of(folder)
    assert text.count("*not written*") == 6
    # No loss, mean or variance; and no way back from an angle.
    assert not re.search(r"\d\.\d|\\sin|sin²|np\.(?:sin|var|mean)", text)
    with chdir(folder):
        results = report.load()
    assert all(number != number for name, number in results.numbers.items() if "." in name)
    assert results.values["loss.em1"] == "[em1 is not written]"
    assert [line.get_label() for line in results.figure("combined-plot").axes[0].lines] == ["y = x"]
    assert results.table("losses").empty and not results.fits
    assert not set(PUTTS) & set(results.table("players"))


def test_the_table_the_plot_and_the_values_are_hers_even_where_she_is_wrong(putts):
    real_files("putts")
    code = instead(eb1="return 0 * trials + 2", em1="return hits", em2="raise NotImplementedError")
    folder = submission("lab", code, dataset="putts")
    wrong = ((2 - putts.X_test) ** 2).sum()
    rows = ["`mle` | 0.1754 |", "`em1` | *fails*", "`em2` | *not written*", f"| {wrong:.4f} |"]
    check(text_of(folder), [*rows, "em1 raised NameError", "no estimates yet from em1 and em2"])
    with chdir(folder):
        results = report.load()
    assert results.numbers["loss.eb1"] == pytest.approx(wrong)
    assert results.numbers["relative.mean"] == pytest.approx(PUTTS["mean"][0] / PUTTS["mle"][0])
    assert (results.values["rank.eb1"], results.values["best"]) == ("4", "Empirical Bayes 2")
    lines = {line.get_label(): line for line in results.figure("combined-plot").axes[0].lines}
    assert list(lines) == ["MLE", "Overall mean", "Empirical Bayes 1", "Empirical Bayes 2", "y = x"]
    assert set(lines["Empirical Bayes 1"].get_xdata()) == {2}


def test_estimates_that_make_no_sense_are_pointed_out():
    real_files("field-goals")
    text = text_of(
        submission("kicks", SOLUTION, dataset="field-goals", season="2016", variant="k4471")
    )
    check(text, ["of eb1 and eb2 run backwards", "For 1 kicker, em1 predicts a rate"], ["of 114"])
    assert "Note." not in text_of(submission("putts", SOLUTION))


def test_a_syntax_error_is_shown_once_and_the_rest_is_filled():
    text = text_of(submission("lab", SOLUTION + "def broken(:\n"))
    assert text.count("*fails*") == 6 and text.count("SyntaxError") == 1
    assert "def broken(:" in text


@pytest.mark.parametrize(
    ("formulas", "present", "absent"),
    [
        ("typeset", [r"\frac{K - 1}{S^2}", "H_i + 3/8"], ["K + 1", "1/2"]),
        ("handout", [r"\frac{K + 1}{S^2}", "H_i + 1/2"], ["3/8"]),
    ],
)
def test_the_given_formulas_are_those_that_she_is_marked_against(formulas, present, absent):
    check(text_of(submission("lab", formulas=formulas)), present, [*absent, "edition"])


@pytest.mark.parametrize(
    ("written", "is_answer"),
    [
        ("The mean.", True),
        ("<!-- Your answer. -->\nThe mean.", True),
        ("### A heading of my own\n\n$x = 1$", True),
        ("```python\n## 2. A comment {#question-2}\n```", True),
        ("> The mean, in a quotation of my own.", True),
        ("<!-- Your answer. The mean. -->", False),
        ("### A heading of my own", False),
        ("{{< pagebreak >}}", False),
        ("## Another section\n\nThe mean.", False),
    ],
)
def test_what_counts_as_an_answer(written, is_answer):
    path = submission("lab", answered=range(2, 8)) / "report.qmd"
    path.write_text(path.read_text("utf-8").replace("<!-- Your answer. -->", written), "utf-8")
    left = advice.unanswered(read_document(Path("lab"), "report.qmd"))
    assert left == ({} if is_answer else {"1": "1. MLE or mean?"})


def test_a_deleted_question_is_unanswered_and_an_added_one_counts():
    text = (submission("lab", answered=range(1, 8)) / "report.qmd").read_text("utf-8")
    document = Document("report.qmd", text.replace("{#question-4}", "") + "## Why? {#question-8}\n")
    assert list(advice.unanswered(document)) == ["4", "8"]
    (message,) = advice.about(document, "exercise", is_main=True)
    assert "no heading has the id {#question-4}" in message and message.endswith("Why?")
    assert advice.about(document, "exercise", is_main=False) == []


def test_the_paragraph_on_the_plot_is_not_mistaken_for_the_plot():
    prose, plot = "{{< shrinkage scatterplot >}}\n", "{{< shrinkage combined-plot >}}\n"
    (message,) = advice.about(Document("talk.qmd", prose), None, is_main=False)
    assert plot.strip() in message
    assert advice.about(Document("talk.qmd", prose + plot), None, is_main=False) == []
