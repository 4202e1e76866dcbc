"""What becomes of the templates that users copied from earlier releases."""

import re
import shutil
from pathlib import Path

import pytest
import yaml
from support import ROOT, markdown_of

from report import kinds
from report.document import parts
from report.document.fill import Writer
from report.document.own_templates import check_own_templates
from report.errors import UserError
from report.fitting import League
from report.paths import TEMPLATES, own_template, released_templates
from report.reading import read_input
from report.settings.documents import PART
from report.settings.load import load_settings

STORED = ROOT / "tests" / "stored"
VERSIONS = ["version-1", "version-2", "version-3"]
KICKERS = {"dataset": "simulated-attempts", "difficulty": "distance"}
RUNS = [
    {"dataset": "simulated"},
    {"dataset": "efron-morris", "kind": "stein"},
    KICKERS,
    {**KICKERS, "next": True},
    {**KICKERS, "team": "Elm"},
]


def templates_of(version, pattern="*.*"):
    folder = STORED / version / "templates"
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob(pattern))


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """One report of each kind, with its league and its contents."""
    made = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("empty"))
        for flags in RUNS:
            settings = kinds.with_defaults(load_settings(flags))
            league = League(read_input(settings), settings)
            first = kinds.first_reports(league)
            for report in [first[-1], *kinds.last_reports(league, first, [])]:
                made[report.kind] = league, report, report.contents()
    assert list(made) == ["coursework", "stein", "season", "overview", "projection", "sheet"]
    return made


def write_template(name, text):
    path = Path("templates", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def filled(made):
    league, report, contents = made
    context = {**contents.context, "stem": report.stem, "tables": list(contents.tables)}
    context["versions"] = lambda: {"Quarto": "1.9.0"}
    return markdown_of(Writer(league).fill(report.kind, context, "pdf"))


@pytest.mark.parametrize("version", VERSIONS)
def test_unedited_copies_are_ignored_with_one_note(reports, version, capsys):
    ours = {kind: filled(made) for kind, made in reports.items()}
    shutil.copytree(STORED / version / "templates", "templates")
    assert [name for name in templates_of(version) if own_template(Path(), name)] == []
    assert {kind: filled(made) for kind, made in reports.items()} == ours
    capsys.readouterr()
    check_own_templates(Path())
    assert capsys.readouterr().err.count("unedited copies from an earlier release") == 1


def test_other_line_ends_are_no_edit_but_one_more_letter_is():
    name = "sections/finding.md.j2"
    released = (STORED / "version-2" / "templates" / name).read_bytes()
    copy = write_template(name, "")
    copy.write_bytes(released.replace(b"\n", b"\r\n"))
    assert own_template(Path(), name) is None
    copy.write_bytes(released + b"x")
    assert own_template(Path(), name) == copy


def test_a_fresh_copy_gets_no_note(capsys):
    shutil.copytree(TEMPLATES, "templates")
    check_own_templates(Path())
    assert capsys.readouterr().err == ""


def test_a_removed_name_gets_its_file_line_and_replacement(reports):
    text = "The first line.\n\nThe mean rate is {{ rate_format(0.4) }}.\n"
    copy = write_template("sections/data.md.j2", text)
    with pytest.raises(UserError, match=r"data\.md\.j2, line 3: `rate_format` .* Use `rate`"):
        filled(reports["coursework"])
    assert copy.read_text(encoding="utf-8") == text


@pytest.mark.parametrize(("old", "new"), [("shrinkage", "funnel"), ("track-record", "backtest")])
def test_an_edited_copy_of_a_renamed_template_is_told_the_new_name(old, new):
    write_template(f"sections/{old}.md.j2", "My own words.\n")
    with pytest.raises(UserError, match=rf"{old}\.md\.j2, line 1: .* sections/{new}\.md\.j2"):
        check_own_templates(Path())


@pytest.mark.parametrize("kind", ["coursework", "season", "overview", "projection", "sheet"])
def test_a_template_knows_its_kind_of_report(reports, kind):
    write_template("sections/variant.md.j2", "This is the {{ kind }}.")
    assert f"This is the {kind}." in filled(reports[kind])


def test_a_name_that_never_existed_is_not_called_removed(reports):
    write_template("sections/data.md.j2", "{{ no_such_name }}")
    with pytest.raises(
        UserError, match=r"data\.md\.j2, line 1: 'no_such_name' is undefined\. For ex"
    ):
        filled(reports["coursework"])


@pytest.mark.slow
@pytest.mark.parametrize("version", VERSIONS)
def test_an_edited_copy_is_used_or_is_told_what_to_change(reports, version):
    ours = {kind: filled(made) for kind, made in reports.items()}
    unexplained = []
    for name in templates_of(version, "*.j2"):
        released = (STORED / version / "templates" / name).read_text(encoding="utf-8")
        edit = "\nAN EDIT\n" if name.endswith(".md.j2") else "{## An edit. ##}"
        copy = write_template(name, released + edit)
        try:
            check_own_templates(Path())
            texts = {kind: filled(made) for kind, made in reports.items()}
        except UserError as error:
            says_where = copy.name in str(error) and re.search(r"line \d+", str(error))
            if not (says_where and "repeat your edits" in str(error)):
                unexplained.append(f"{name}: {error}")
        else:
            if name.endswith(".md.j2") and texts != ours:
                assert "AN EDIT" in "".join(texts.values()), name
        copy.unlink()
    assert not unexplained, "\n".join(unexplained)


def test_an_outline_names_only_parts_that_exist():
    texts = (path.read_text(encoding="utf-8") for path in TEMPLATES.rglob("*.j2"))
    declared = {name for text in texts for name in parts.declared_in(text)}
    outlines = {p.name: p.read_text(encoding="utf-8") for p in TEMPLATES.glob("outlines/*.qmd")}
    assert "coursework.qmd" in outlines
    for name, text in outlines.items():
        assert set(PART.findall(text)) - declared == set(), name


def test_every_template_that_is_gone_has_a_replacement():
    removed = yaml.safe_load((TEMPLATES / "released" / "removed.yml").read_bytes())["templates"]
    gone = {name for name in released_templates() if not (TEMPLATES / name).is_file()}
    assert gone == set(removed)
