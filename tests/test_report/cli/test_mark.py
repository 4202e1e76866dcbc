"""`shrinkage mark`, and the verdicts that it shares with a student's tests."""

import shutil
from pathlib import Path

import pytest
from students import HANDOUT, SOLUTION, instead, submission
from support import FIELD_GOALS, PUTTS, real_files

import report
from estimators import LAB

LAST_LINE = len(instead(mle="pass").splitlines())


def verdicts(row):
    return [row[method] for method in LAB]


@pytest.mark.parametrize(
    ("code", "formulas", "column"), [(SOLUTION, "typeset", 0), (HANDOUT, "handout", 1)]
)
def test_the_lab_to_the_letter_has_the_published_losses(code, formulas, column):
    real_files("putts")
    folder = submission("ann", code, dataset="putts", formulas=formulas)
    for method, expected in PUTTS.items():
        mark = report.check_answer(method, folder)
        assert (mark.verdict, mark.loss) == ("agrees", pytest.approx(expected[column], abs=1e-7))
        assert ("floor" in mark.hint) == (method not in ("mle", "mean"))


def test_the_other_editions_constants_are_named():
    mark = report.check_answer("em1", submission("ann", HANDOUT))
    assert mark.verdict == "differs" and "K + 1 (right for formulas='handout')" in mark.message


def test_a_floor_that_acts_on_her_data_explains_her_other_loss():
    real_files("field-goals")
    folder = submission("ann", SOLUTION, dataset="field-goals", season="2011")
    mark = report.check_answer("eb2", folder)
    assert mark.verdict == "agrees" and not mark.matches_key
    assert mark.loss != pytest.approx(FIELD_GOALS["2011"][2][5], abs=1e-3)
    assert "τ² comes out negative" in mark.message and "reverses their order" in mark.message
    assert "a shrunken angle falls outside" in report.check_answer("em2", folder).hint


@pytest.mark.parametrize(
    ("body", "verdict", "words"),
    [
        ("raise NotImplementedError", "unwritten", "mle is not written yet."),
        ("pass", "fails", "mle returned nothing"),
        ("return hits / trials", "fails", f"answers.py, line {LAST_LINE}: mle raised NameError"),
        ("return successes * np.nan", "fails", "NaN or infinity for 197 of 197"),
        ("return successes / trials * np.ones(197)", "fails", "for any successes and trials"),
        ("return 100 * successes / trials", "differs", "none of the usual slips"),
        ("return successes / np.minimum(trials, 300)", "differs", "but on the lab's data"),
    ],
)
def test_each_way_to_go_wrong(body, verdict, words):
    mark = report.check_answer("mle", submission("ann", instead(mle=body)))
    assert (mark.verdict, words in mark.message) == (verdict, True), mark.message


def test_her_file_may_import_another_of_hers():
    folder = submission("ann", "from anns_helpers import *")
    (folder / "anns_helpers.py").write_text(SOLUTION)
    assert report.check_answer("eb2", folder).verdict == "agrees"


@pytest.mark.slow
def test_a_class_is_marked_each_against_her_own_key(shrinkage):
    submission("class/ann", SOLUTION, answered=range(1, 8), variant="007")
    Path("class/ann/report.pdf").touch()
    slips = instead(eb2="return bayes(angle(successes, trials), 0.25 / trials)", em1="1 / 0")
    submission("class/bo/lab", "print('hello')\n" + slips, answered=[1, 2, 3, 5, 6], variant="bo")
    Path("class/cy").mkdir()
    Path("class/__MACOSX").mkdir()
    broken = submission("class/di") / "_quarto.yml"
    broken.write_text(broken.read_text().replace("putts-test", "putts-gone"))
    before = sorted(Path("class").rglob("*"))

    ann, bo, cy, di = shrinkage("mark", "class", "--format", "csv").rows
    assert sorted(Path("class").rglob("*")) == before
    assert verdicts(ann) == ["agrees"] * 6
    assert [ann[name] for name in ("variant", "unanswered", "notes")] == ["007", "", ""]
    assert verdicts(bo) == ["agrees", "agrees", "fails", "agrees", "agrees", "differs"]
    assert (bo["agreeing"], bo["unanswered"], bo["em1_loss"]) == ("4", "4, 7", "")
    assert "ZeroDivisionError" in bo["notes"] and "returns angles" in bo["notes"]
    assert float(bo["eb2_loss"]) > 10 * float(bo["eb2_key"])
    for row in (ann, bo):
        key = shrinkage("evaluate", "--variant", row["variant"], "--format", "csv").rows
        losses = {each["estimator"]: float(each["sse"]) for each in key}
        assert [float(row[f"{m}_key"]) for m in LAB] == pytest.approx([losses[m] for m in LAB])
    assert verdicts(cy) == verdicts(di) == ["unmarked"] * 6
    assert "no _quarto.yml" in cy["notes"] and "putts-gone" in di["notes"]


@pytest.mark.slow
def test_code_that_stops_python_costs_only_its_own_marks(shrinkage):
    submission("ann", instead(em1="import os; os._exit(3)"))
    shutil.copytree(submission("bo", "import os; os._exit(4)"), "cy")
    Path("cy/answers.py").unlink()
    done = shrinkage("mark", "ann", "bo", "cy")
    rows = [line.split()[1:7] for line in done.out.splitlines()[1:4]]
    assert rows == [["agrees"] * 2 + ["crashes"] + ["agrees"] * 3, ["crashes"] * 6, ["fails"] * 6]
    assert "em1 ended Python, with exit status 3." in done.out
    assert done.out.count("Loading answers.py ended Python") == 1 and done.status == 0


@pytest.mark.slow
def test_code_that_hangs_is_stopped(shrinkage):
    submission("ann", "import time; time.sleep(600)")
    submission("bo", instead(mean="import time; time.sleep(600)"))
    ann, bo = shrinkage("mark", "ann", "bo", "--timeout", "2", "--format", "csv").rows
    assert verdicts(ann) == ["hangs"] * 6 and "stopped after 2 seconds" in ann["notes"]
    assert verdicts(bo) == ["agrees", "hangs", *["agrees"] * 4]


def test_what_is_no_blank_lab_is_not_marked(shrinkage):
    shrinkage("init", "finished")
    assert "not a blank lab" in shrinkage("mark", "finished").out
    done = shrinkage("mark", "finished", "nobody")
    assert (done.status, done.out) == (1, "") and "no folder 'nobody'" in done.err


def test_work_is_found_where_students_leave_it(shrinkage, monkeypatch):
    monkeypatch.setattr("report.cli.mark.mark_apart", lambda *_: {})
    submission("class/ann")
    done = submission("class/ann/returned", answered=range(1, 8)) / "report.qmd"
    own_question = "\n## 8. Why? {#question-8}\n\n> Why?\n"
    saved_as = submission("class/bo") / "report-bo.qmd"
    saved_as.write_text(done.read_text("utf-8") + own_question, "utf-8")
    blank, returned, bo = shrinkage("mark", "class", "--format", "csv").rows
    assert Path(returned["submission"]) == Path("class/ann/returned")
    assert (blank["unanswered"][-1], returned["unanswered"], bo["unanswered"]) == ("8", "8", "8")
    assert "lacks question 8" in returned["notes"] and "in report-bo.qmd" in bo["notes"]


def test_each_pdf_is_found_or_missed(shrinkage, monkeypatch):
    monkeypatch.setattr("report.cli.mark.mark_apart", lambda *_: {})
    places = {"ann": "reports/report.pdf", "bo": "reports/out-of-date/report.pdf", "cy": "lab.pdf"}
    for name, place in places.items():
        pdf = submission(f"class/{name}") / place
        pdf.parent.mkdir(parents=True, exist_ok=True)
        pdf.touch()
    with (submission("class/di") / "_quarto.yml").open("a") as settings:
        settings.write("  to: html\n")
    ann, bo, cy, di = shrinkage("mark", "class", "--format", "csv").rows
    assert (Path(ann["pdf"]), ann["notes"]) == (Path("class/ann/reports/report.pdf"), "")
    assert bo["notes"] == cy["notes"] == "It has no report.pdf, so read her answers in report.qmd."
    assert (bo["pdf"], di["pdf"], di["notes"]) == ("", "", "")
