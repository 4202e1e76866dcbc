"""A student's way through the blank lab, with the real pytest and the real Quarto."""

import sys

import pytest
from students import instead, submission
from support import html_text, pdf_text, plain_quarto, run
from wording import check

pytestmark = pytest.mark.slow
# None of this may run, close the listing, or be taken for a part.
AWKWARD = '"""\n```\n{{< env PATH >}} {{< shrinkage code >}} <!-- @nobody\n"""\n'


def test_pytest_shows_where_she_stands():
    code = instead(em2="raise NotImplementedError", eb2="return angle(successes, trials)[1:]")
    folder = submission("lab", code.replace("ddof=1", "ddof=0"))
    done = run([sys.executable, "-m", "pytest", "-q"], folder, check=False)
    said = ["em2 is not written yet", "population variance", "length is wrong", "floor it at 0"]
    check(done.out, [*said, "3 failed, 3 passed"], ["Traceback"])


def test_a_render_shows_her_work_so_far_and_follows_her_edits():
    code = instead(em2="raise NotImplementedError", eb1="return tau2") + AWKWARD
    folder = submission("lab", code, answered=[1, 2, 3, 4, 6])
    with (folder / "report.qmd").open("a", encoding="utf-8") as document:
        document.write("\nMy losses are {{< var loss.mle >}} and {{< var loss.em2 >}}.\n")
    done = plain_quarto(folder, "render")
    missing = ["still lacks em2", "5. Empirical Bayes, version 2", "7. Estimates against outcomes"]
    check(done.out + done.err, missing, ["6. The six losses"])
    for text in pdf_text(folder / "reports/report.pdf"), html_text(folder / "reports/report.html"):
        shown = ["not written", "eb1 raised NameError", "{{< env PATH >}} {{< shrinkage code >}}"]
        check(text, [*shown, "My losses are 0.216", "and [em2 is not written]."])

    (folder / "answers.py").write_text(instead(mle="return 0 * trials"), encoding="utf-8")
    plain_quarto(folder, "render", "--to", "html")
    check(html_text(folder / "reports/report.html"), ["0 * trials"], ["are 0.216", "not written"])
    assert not (folder / "reports/report.pdf").exists(), "it shows her earlier code"
