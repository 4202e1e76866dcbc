"""What a run takes from Quarto's command line, the project and the document."""

from pathlib import Path

import pytest

from report.errors import UserError
from report.rendering import metadata
from report.rendering.command_line import Command, read_command_line
from report.rendering.plan import why_not_used
from report.rendering.request import make_request
from report.settings.project import open_project

SET_UP = "metadata-files: [.shrinkage/report.yml]\n"
PART = "{{< shrinkage finding >}}"


def request(line="render", **flags):
    project = open_project()
    command = Command(flags) if flags else read_command_line(line.split(), ["report.qmd"])
    return make_request(command, project, project.main_document)


def write(files, config=""):
    for name, text in {"_quarto.yml": SET_UP + config, **files}.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def check_document(values):
    project = open_project()
    metadata.check_document(project.main_document, project.variables, values)


def test_flags_are_divided_between_us_and_quarto():
    made = request(
        "render . --quiet --to=typst,html -M title:A:b -P min-trials:3 -M toc:true "
        "-M date:today --profile x --toc-depth 2 -M author:[A,B] --output-dir out"
    )
    settings = made.settings
    assert (settings.to, settings.out) == (["pdf", "html"], Path("out"))
    assert (settings.title, settings.min_trials, settings.author) == ("A:b", 3, "A and B")
    assert made.command.metadata == {"toc": True, "date": "today"}
    assert made.command.arguments == ["--toc-depth", "2"]


def test_a_file_of_parameters_acts_as_the_flags_do():
    Path("p.yml").write_text("formulas: handout\nmin-trials: 3\nseason: 007")
    settings = request("render --execute-params p.yml -P min-trials:4").settings
    assert (settings.formulas, settings.min_trials, settings.season) == ("handout", 4, ["007"])
    Path("p.yml").write_text("seson: 1")
    with pytest.raises(UserError, match="Did you mean 'season'"):
        request("render --execute-params p.yml")


def test_a_preview_makes_one_format_and_is_ready_for_the_others():
    made = request("preview report.qmd --port 1")
    assert (made.command.names_files, made.command.arguments) == (True, [])
    assert (made.formats, made.possible_formats) == (["html"], ["html", "typst"])


@pytest.mark.parametrize(
    ("line", "message"),
    [("render --to epub", "but not 'epub'"), ("render -P seson:1", "Did you mean 'season'")],
)
def test_a_flag_that_cannot_work_is_an_error(line, message):
    with pytest.raises(UserError, match=message):
        request(line)


def test_quartos_format_chooses_the_formats():
    write({}, "format: {html: default, gfm: default}")
    assert request().formats == ["html"]
    write({"report.qmd": "---\nformat: typst\n---\n"}, "format: {html: default, gfm: default}")
    assert request().settings.to == ["pdf"]
    assert request(to="docx").settings.to == ["docx"]
    write({}, "shrinkage: {to: docx}")
    with pytest.raises(UserError, match="different formats"):
        request()
    write({"report.qmd": "---\nformat: revealjs\n---\n"}, "shrinkage: {to: docx}")
    assert request().formats == ["revealjs"]


@pytest.mark.parametrize(
    ("argument", "title"),
    [
        ('title:"A b"', "A b"),
        ("title:'It''s'", "It's"),
        ('title:"A" and "B"', '"A" and "B"'),
        ("title:A: b", "A: b"),
    ],
)
def test_quotation_marks_around_a_value_are_yamls(argument, title):
    assert read_command_line(["render", "-M", argument], []).flags == {"title": title}


def test_a_setting_that_is_given_twice_is_refused():
    with pytest.raises(UserError, match="variant is given twice, as 'ann' and 'bob'"):
        request("render -M variant:ann -M variant:bob")


def test_a_document_is_any_input_that_uses_the_report():
    files = {
        "a talk.qmd": f"---\nformat: revealjs\n---\n{PART}",
        "lab13.qmd": "{{< var loss.mle >}}",
        "more/code.qmd": "```{python}\nreport.load()\n```",
        "notes.qmd": "{{< var tutor >}}",
        "_variables.yml": "tutor: x",
        **dict.fromkeys(["_draft.qmd", "old/a.qmd", "reports/a.qmd", "README.md"], PART),
    }
    write(files, "project: {render: ['*.qmd', '!old/'], output-dir: reports}")
    names = [each.name for each in open_project().documents]
    assert names == ["lab13.qmd", "more/code.qmd", "a talk.qmd"]


def test_parts_in_includes_count_and_those_in_comments_do_not():
    text = "{{<shrinkage a>}} <!-- {{< shrinkage c >}} --> {{{< shrinkage d >}}}"
    write({"_more.qmd": "{{< shrinkage 'b' >}}", "report.qmd": text + "{{< include _more.qmd >}}"})
    assert request().document.parts == ["a", "b"]
    write({"report.qmd": PART * 2})
    with pytest.raises(UserError, match="'finding' more than once"):
        why_not_used(open_project(), request().document, "coursework")


@pytest.mark.parametrize(
    "text",
    [
        "`<!--` {} `-->`",
        "``a ` <!--`` {} -->",
        "```html\n<!--\n```\n\n{}\n\n~~~\n-->\n~~~",
        "A stray ` tick.\n\n<!-- {{{{< shrinkage hidden >}}}} --> {} and ` another.",
    ],
)
def test_what_looks_like_a_comment_in_code_hides_no_part(text):
    write({"report.qmd": text.format(PART)})
    assert request().document.parts == ["finding"]


def test_a_value_is_ours_or_the_users():
    write({"_variables.yml": "tutor: {name: x}"})
    write({"report.qmd": "{{< var loss.mle >}} {{< var tutor.name >}}"})
    check_document(["loss.mle"])
    write({"report.qmd": "{{< var loss.mel >}}"})
    with pytest.raises(UserError, match=r"no value 'loss.mel'. Did you mean 'loss.mle'"):
        check_document(["loss.mle"])


def test_a_chunk_without_jupyter_is_explained_in_a_line(monkeypatch):
    monkeypatch.setattr(metadata, "find_spec", lambda name: None)
    write({"report.qmd": "```python\n1\n```"})
    check_document([])
    write({"report.qmd": "```{python}\n1\n```"})
    with pytest.raises(UserError, match=r"^[^\n]*needs Jupyter[^\n]*pip install[^\n]*$"):
        check_document([])
