"""A template that a user copied from an earlier release still fits among today's."""

import re
import shutil
from pathlib import Path

import pytest
from support import ROOT

from report import kinds
from report.build.sources import fill
from report.document import parts
from report.document.fill import Writer
from report.fitting import League
from report.reading import read_input
from report.settings.load import load_settings

STORED = ROOT / "tests" / "stored" / "version-1" / "templates"
NAMES = sorted(path.relative_to(STORED).as_posix() for path in STORED.rglob("*.j2"))


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    made = []
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("empty"))
        for dataset in ("simulated", "simulated-seasons"):
            settings = load_settings({"dataset": dataset})
            league = League(read_input(settings), settings)
            first = kinds.first_reports(league)
            last = kinds.last_reports(league, first, [])
            made += [(league, each, each.contents()) for each in [first[-1], *last]]
    assert [report.kind for _, report, _ in made] == ["coursework", "season", "overview"]
    return made


def store(names):
    for name in names:
        Path("templates", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(STORED / name, Path("templates", name))


@pytest.mark.parametrize("names", [*([name] for name in NAMES), NAMES], ids=[*NAMES, "all"])
def test_every_reference_has_exactly_one_target(reports, names):
    store(names)
    for league, report, contents in reports:
        for source in fill(report, contents, ["html", "pdf"], Writer(league), ".", "1.9.0"):
            labels = re.findall(r"\{#((?:fig|tbl|eq)-[\w-]+)", source.text)
            assert len(labels) == len(set(labels)) > 0, report.kind
            cited = re.findall(r"@((?:fig|tbl|eq)-[\w-]*\w)", source.text)
            assert set(cited) - set(labels) == set(), report.kind


def test_a_stored_section_stands_for_all_its_parts_in_the_users_document(reports):
    store(["sections/scatterplot.md.j2"])
    league, report, contents = reports[0]
    [source] = fill(report, contents, ["pdf"], Writer(league), ".", "1.9.0")
    texts = parts.chosen(source.pieces, ["combined-plot", "small-multiples"])
    assert texts["small-multiples"] == ""
    assert texts["combined-plot"].startswith("@fig-combined plots each golfer six times")
    assert "{#fig-small-multiples" in texts["combined-plot"]
