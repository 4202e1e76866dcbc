from pathlib import Path

import pytest
from wording import check, says, season

from report.document.commentary import Commentary
from report.errors import UserError

SEASON = season([20, 40, 60, 80], 100, [0.2, 0.4, 0.6, 0.9])


def write(name, text, encoding="utf-8"):
    Path("commentary").mkdir(exist_ok=True)
    Path("commentary", name).write_text(text, encoding=encoding)


def test_own_words_add_replace_and_quote():
    assert "better predictor" in says(SEASON)
    write("mle-vs-mean.replace.md", r"Mine: {{ mean_rate }}, $\frac{{a}}{b}$.")
    write("finding.md", "Best is {{best}}, or {{< var best >}}.")
    write("discussion.md", "Last words.")
    expected = [r"Mine: 0.500, $\frac{{a}}{b}$.", "Best is MLE, or MLE.", "lowest loss"]
    check(says(SEASON), [*expected, "## Discussion Last words."], ["better predictor"])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_words_as_windows_saves_them(encoding):
    write("finding.md", "Muñoz agrees.\r\n", encoding)
    assert "Muñoz agrees." in says(SEASON)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("findng.md", "", "Did you mean 'finding'"),
        ("finding.md", "\n{{ loss.mel }}", "finding.md, line 2.*Did you mean 'loss.mle'"),
    ],
)
def test_mistakes_are_located(name, text, message):
    write(name, text)
    with pytest.raises(UserError, match=message):
        says(SEASON)


def test_every_file_that_reaches_no_report_is_named(capsys):
    write("finding.md", "![](shown.png)")
    for name in ("README.md", "luck.md", "finding.txt", "shown.png", "spare.png", "hers.png"):
        write(name, "")
    Commentary(Path()).tell_unused(["finding"], "![](hers.png)")
    named = [line.split()[0] for line in capsys.readouterr().err.splitlines()]
    assert named == ["commentary/finding.txt", "commentary/luck.md", "commentary/spare.png"]
