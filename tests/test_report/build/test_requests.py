"""What a run takes from Quarto's command line, the project and the document."""

from pathlib import Path

import pytest

from report.build import options, shortcodes
from report.build.command_line import read_command_line
from report.build.named_files import named_files
from report.build.request import make_request
from report.errors import UserError

SET_UP = "metadata-files: [.shrinkage/report.yml]\n"


def request(line):
    return read_command_line(line.split(), ["report.qmd"]).request()


def test_flags_are_divided_between_us_and_quarto():
    made = request(
        "render . --quiet --to=typst,html -M title:A:b -P min-trials:3 -M toc:true "
        "-M date:today --profile x --toc-depth 2 -M author:[A,B] --output-dir out"
    )
    settings = made.settings
    assert (settings.to, settings.out) == (["pdf", "html"], Path("out"))
    assert (settings.title, settings.min_trials, settings.author) == ("A:b", 3, "A and B")
    assert made.metadata == {"toc": True, "date": "today"}
    assert made.arguments == ["--toc-depth", "2"]


def test_a_preview_makes_one_format():
    command = read_command_line(["preview", "report.qmd", "--port", "1"], ["report.qmd"])
    assert (command.files, command.others) == (["report.qmd"], [])
    assert command.request().settings.to == ["html"]


@pytest.mark.parametrize(
    ("line", "message"),
    [("render --to epub", "but not 'epub'"), ("render -P seson:1", "Did you mean 'season'")],
)
def test_a_flag_that_cannot_work_is_an_error(line, message):
    with pytest.raises(UserError, match=message):
        request(line)


def test_quartos_format_chooses_the_formats():
    Path("_quarto.yml").write_text(SET_UP + "format: {html: default, gfm: default}")
    assert make_request({}).settings.to == ["html"]
    Path("report.qmd").write_text("---\nformat: typst\n---\n")
    assert make_request({}).settings.to == ["pdf"]
    assert make_request({"to": "docx"}).settings.to == ["docx"]
    Path("_quarto.yml").write_text(SET_UP + "shrinkage: {to: docx}")
    with pytest.raises(UserError, match="different formats"):
        make_request({})


def test_options_for_latex_are_refused_for_the_pdf_alone():
    theirs = {"geometry": "margin=1in"}
    options.defaults(make_request({}), {}, theirs, "html", [])
    with pytest.raises(UserError, match=r"`geometry` is for LaTeX.*Give margin"):
        options.defaults(make_request({}), {}, theirs, "pdf", [])


def test_the_files_that_options_name_and_that_those_name():
    Path("look").mkdir()
    for name, text in {
        "a b.bib": "",
        "look/a.css": "url(b.png)",
        "look/b.png": "",
        "c": "",
    }.items():
        Path(name).write_text(text)
    named = named_files(Path(), {"bibliography": "a b.bib", "css": ["look/a.css"], "t": "."})
    assert [path.as_posix() for path in named] == ["a b.bib", "look/a.css", "look/b.png"]


def test_parts_in_includes_count_and_those_in_comments_do_not():
    Path("_quarto.yml").write_text(SET_UP)
    Path("_more.qmd").write_text("{{< shrinkage 'b' >}}")
    Path("report.qmd").write_text(
        "{{<shrinkage a>}} <!-- {{< shrinkage c >}} --> {{{< shrinkage d >}}}"
        "{{< include _more.qmd >}}"
    )
    assert shortcodes.parts_used(shortcodes.with_includes(make_request({}))) == ["a", "b"]
    with pytest.raises(UserError, match="'a' more than once"):
        shortcodes.parts_used("{{< shrinkage a >}}{{< shrinkage a >}}")


def test_a_value_is_ours_or_hers():
    Path("_variables.yml").write_text("tutor: {name: x}")
    shortcodes.check_can_run("{{< var loss.mle >}} {{< var tutor.name >}}", ["loss.mle"], Path())
    with pytest.raises(UserError, match=r"no value 'loss.mel'. Did you mean 'loss.mle'"):
        shortcodes.check_can_run("{{< var loss.mel >}}", ["loss.mle"], Path())


def test_a_chunk_without_jupyter_is_explained_in_a_line(monkeypatch):
    monkeypatch.setattr(shortcodes, "find_spec", lambda name: None)
    shortcodes.check_can_run("```python\n1\n```", [], Path())
    with pytest.raises(UserError, match=r"^[^\n]*needs Jupyter[^\n]*pip install[^\n]*$"):
        shortcodes.check_can_run("```{python}\n1\n```", [], Path())
