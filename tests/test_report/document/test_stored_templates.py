"""A template that a user copied from an earlier release still fits among today's."""

import re
import shutil
from pathlib import Path

import pytest
from support import ROOT

from report import kinds
from report.document import parts
from report.document.fill import Writer
from report.fitting import League
from report.paths import TEMPLATES
from report.reading import read_input
from report.settings.documents import PART
from report.settings.layers import split_front_matter
from report.settings.load import load_settings

STORED = ROOT / "tests" / "stored"
RUNS = [
    {"dataset": "simulated"},
    {"dataset": "simulated-seasons"},
    {"dataset": "simulated-seasons", "next": True},
    {"dataset": "simulated-seasons", "player": "NAME"},
]


def templates_of(version):
    folder = STORED / version / "templates"
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.j2"))


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    made = []
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("empty"))
        for flags in RUNS:
            if "player" in flags:
                flags = {**flags, "player": made[1][1].season.players[0]}
            settings = load_settings(flags)
            league = League(read_input(settings), settings)
            first = kinds.first_reports(league)
            last = kinds.last_reports(league, first, [])
            made += [(league, each, each.contents()) for each in [first[-1], *last]]
    expected = ["coursework", "season", "overview", "projection", "sheet"]
    assert [report.kind for _, report, _ in made] == expected
    return made


def store(version, names):
    """As the user's own, each with a word that says where it was used."""
    for name in names:
        path = Path("templates", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(STORED / version / "templates" / name, path)
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\nOWN({name})\n" if name.endswith(".md.j2") else "{## Edited. ##}")


def fill(made, format, **options):
    league, report, contents = made
    context = {**contents.context, "stem": report.stem, "versions": lambda: {"Quarto": "1.9.0"}}
    return Writer(league).fill(report.kind, context, format, **options)


def check_references(text, kind):
    labels = re.findall(r"\{#((?:fig|tbl|eq)-[\w-]+)", text)
    assert len(labels) == len(set(labels)) > 0, kind
    assert set(re.findall(r"@((?:fig|tbl|eq)-[\w-]*\w)", text)) - set(labels) == set(), kind


CASES = [
    pytest.param(version, names, id=f"{version}-{names[0] if len(names) == 1 else 'all'}")
    for version in ("version-1", "version-2")
    for names in [*([name] for name in templates_of(version)), templates_of(version)]
]


@pytest.mark.parametrize(("version", "names"), CASES)
def test_a_stored_template_is_whole_and_every_reference_has_one_target(reports, version, names):
    store(version, names)
    for made in reports:
        for format in ("pdf", "html"):
            text = fill(made, format).text
            check_references(text, made[1].kind)
        in_catalogue = re.findall(r"OWN\(.*?\)", fill(made, "html", everything=True).text)
        assert [each for each in in_catalogue if each not in text] == []


@pytest.mark.parametrize("version", ["version-1", "version-2"])
def test_stored_sections_that_a_season_report_used_to_share_still_reach_it(reports, version):
    store(version, shared := ["sections/losses.md.j2", "sections/data.md.j2"])
    text = fill(reports[1], "pdf").text
    assert [text.count(f"OWN({name})") for name in shared] == [1, 1]


@pytest.mark.parametrize("version", ["version-1", "version-2"])
def test_and_so_they_do_if_the_season_is_on_counts(version):
    store(version, shared := ["sections/losses.md.j2", "sections/data.md.j2"])
    settings = load_settings({"dataset": "simulated-goals"})
    league = League(read_input(settings), settings)
    report = kinds.first_reports(league)[-1]
    text = fill((league, report, report.contents()), "pdf").text
    assert [text.count(f"OWN({name})") for name in shared] == [1, 1]
    check_references(text, "season")


def test_the_document_of_version_2_has_all_its_parts(reports):
    document = split_front_matter((STORED / "version-2" / "report.qmd").read_text("utf-8"))[1]
    source = fill(reports[0], "pdf", document=document)
    assert set(source.parts) <= set(parts.names_in(source.pieces))
    empty = {name for name, text in source.parts.items() if not text}
    assert empty <= {"left-out", "limits", "discussion"}
    check_references(source.text, "coursework")


def test_an_outline_names_only_parts_that_exist():
    texts = (path.read_text(encoding="utf-8") for path in TEMPLATES.rglob("*.j2"))
    declared = {name for text in texts for name in parts.declared_in(text)}
    outlines = {p.name: p.read_text(encoding="utf-8") for p in TEMPLATES.glob("outlines/*.qmd")}
    assert "coursework.qmd" in outlines
    for name, text in outlines.items():
        assert set(PART.findall(text)) - declared == set(), name


def test_a_stored_section_stands_for_all_its_parts_in_the_users_document(reports):
    store("version-1", ["sections/scatterplot.md.j2"])
    document = "{{< shrinkage combined-plot >}} {{< shrinkage small-multiples >}}"
    texts = fill(reports[0], "pdf", document=document).parts
    assert texts["small-multiples"] == ""
    assert texts["combined-plot"].startswith("@fig-combined plots each golfer six times")
    assert "{#fig-small-multiples" in texts["combined-plot"]
