"""The values that the analyst's documents can quote, and the manual's lists of parts and values."""

import re

import pytest
from analyst_seasons import LAST_YEAR, THIS_YEAR, plain_auto, source  # noqa: F401
from support import ROOT

from report.document import markup, parts

YEARS = [LAST_YEAR, THIS_YEAR]
KINDS = [{"stem": "2024"}, {"stem": "overview"}, {"next": True}, {"team": "Oak"}]


def values(**flags):
    return {name: markup.plain(text) for name, text in source(YEARS, **flags).values.items()}


def test_a_seasons_values():
    # P0 has 85 of 100, half of last year's 60 of 100, and 50 attempts at the average of 60.75%.
    expected = {
        "season": "2024", "through": "week 4", "ranked": "8", "qualified": "8",
        "leader": "P0", "leader_estimate": "72.7%", "last": "P7", "last_estimate": "44.7%",
        "above_average": "2", "below_average": "1", "league_rate": "60.8%", "half_signal": "50",
    }  # fmt: skip
    assert expected.items() <= values(stem="2024").items()


def test_a_sheets_values_name_nobody_else():
    assert not re.findall(r"\bP[0-5]\b", str(values(team="Oak")))


@pytest.mark.parametrize("flags", KINDS)
def test_the_manual_lists_every_part_and_value(flags):
    pages = (ROOT / "docs" / page for page in ("seasons.md", "templates.md"))
    listed = set(re.findall(r"`([\w-]+)[`.]", "".join(p.read_text("utf-8") for p in pages)))
    filled = source(YEARS, everything=True, format="html", **flags)
    names = {*parts.names_in(filled.pieces), *(name.split(".")[0] for name in filled.values)}
    assert names - listed == set()
