"""docs/templates.md lists exactly the parts, values and names that there are."""

import re
from pathlib import Path

import jinja2.defaults
import pytest
from lab_seasons import SEASONS
from support import ROOT, real_files
from wording import league_from_files, league_of, season, source_of

from estimators import LAB
from report import kinds
from report.document import markup
from report.document.fill import Writer
from report.document.parts import Part
from report.rendering import sources
from report.settings.documents import PART

MANUAL = (ROOT / "docs" / "templates.md").read_text(encoding="utf-8")


def rows(heading):
    """The cells of the manual's table whose first column has this heading."""
    table = re.search(rf"(?m)^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", MANUAL)[1]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]


def quoted(cells):
    return re.findall(r"`([^`]+)`", " ".join(cells))


def listed(*headings):
    return set(quoted(row[0] for heading in headings for row in rows(heading)))


def fill(data, kind="coursework"):
    league = league_of(data, kind=kind)
    (report,) = kinds.first_reports(league)
    contents = report.contents()
    arguments = report, contents, ["pdf"], Writer(league), ".", "1.9.0"
    (source,) = sources.fill(*arguments, everything=True)
    return source, contents.context


def test_the_parts_in_order_with_their_labels():
    parts = [piece for piece in fill(SEASONS["draw"])[0].pieces if isinstance(piece, Part)]
    found = [(p.names[0], p.is_answer, re.findall(r"\{#(\w+-[\w-]+)", p.text)) for p in parts]
    documented = [
        (quoted(row[:1])[0], row[0][0] == "*", [] if "`brown" in row[0] else quoted(row[2:]))
        for row in rows("Part") + rows("Piece")
    ]
    assert found == documented


def test_the_outlines_place_the_parts_that_the_manual_says():
    def placed(kind):
        return set(PART.findall((ROOT / "templates/outlines" / f"{kind}.qmd").read_text("utf-8")))

    unmarked = {quoted(row[:1])[0] for row in rows("Part") if "†" not in row[0]}
    assert placed("coursework") == unmarked - {"notice"}
    assert placed("stein") == listed("Piece") | {"left-out", "credit", "discussion", "references"}


def test_the_values():
    documented = {name.replace("METHOD", method) for name in listed("Value") for method in LAB}
    assert set(fill(SEASONS["draw"])[1]["values"]) == documented - {"words.KEY"}
    shared = set(quoted(row[0] for row in rows("Value")[:3])) - {"words.KEY"}
    assert set(fill(SEASONS["draw"], "stein")[1]["values"]) == shared


def test_every_value_but_two_names_is_a_number_too(putts):
    values = fill(season(putts.H, putts.N, putts.X_test))[1]["values"]
    numbers = markup.numbers(values)
    assert set(values) - set(numbers) == {"season", "best"}
    assert numbers["loss.mle"] == pytest.approx(0.1753739, abs=1e-7)


def test_the_names_and_filters(monkeypatch):
    seen, render = {}, jinja2.Template.render

    def spy(template, context):
        seen.update(names={*context, *template.globals}, filters={*template.environment.filters})
        return render(template, context)

    monkeypatch.setattr(jinja2.Template, "render", spy)
    fill(SEASONS["draw"])
    assert seen["names"] - set(jinja2.defaults.DEFAULT_NAMESPACE) == {
        *listed("Name"),
        "own_section",
    }
    assert seen["filters"] - set(jinja2.defaults.DEFAULT_FILTERS) == {
        *listed("Filter"),
        "_add",
        "_literal",
    }


def test_the_citations():
    keys = re.findall(
        r"(?m)^@\w+\{(\w+),", Path(ROOT, "templates/references.bib").read_text("utf-8")
    )
    assert re.findall(r"`@([a-z]+\d{4})`", MANUAL) == keys


def test_the_values_on_the_putts(putts):
    expected = {
        "players": "197",
        "mean_rate": "0.404",
        "total_variance": "0.000751",
        "noise_variance": "0.000444",
        "talent_variance": "0.000307",
        "break_even": "784",
        "predicted_gap": "0.000137",
        "observed_gap": "0.000143",
        "p_mle_vs_mean": "*p* = 0.17",
        "best": "Empirical Bayes 2",
        "unpredictable": "0.087",
        "loss.mle": "0.17537",
        "mse.mean": "0.000747",
        "relative.eb1": "0.698",
        "rank.mean": "3",
        "p_vs_best.eb2": "–",
        "p_vs_best.mle": "*p* &lt; 0.001",
        "p_vs_best.eb1": "*p* = 0.78",
        "weight.em1": "0.854",
        "slope.mle": "0.40",
        "slope.mean": "–",
        "moved_away.em2": "95",
        "closer.mle": "90",
        "james_stein_loss": "0.12354",
    }
    values = fill(season(putts.H, putts.N, putts.X_test))[1]["values"]
    assert {name: values[name].replace("\u00a0", " ") for name in expected} == expected


def test_with_unequal_trials_the_best_weight_is_not_the_slope():
    real_files("brown-2005")
    values = source_of(league_from_files(dataset="brown-2005")).values
    assert (values["slope.mle"], values["best_weight"]) == ("0.24", "0.264")


def test_values_where_a_player_is_not_scored_and_there_is_no_talent():
    values = fill(SEASONS["untidy"])[1]["values"]
    assert [values[name] for name in ("players", "scored", "break_even")] == ["5", "4", "–"]


def test_the_james_stein_loss_never_looks_equal_to_one_that_it_differs_from():
    values = fill(season([4000] * 4, 10_000, [0.3, 0.4, 0.5, 0.44]))[1]["values"]
    assert len({values[name] for name in ("loss.mle", "loss.em2", "james_stein_loss")}) == 3
