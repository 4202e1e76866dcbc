"""Fill a report's template for constructed seasons, and compare the words with a snapshot."""

import html
import os
import re
from pathlib import Path

import numpy as np
from support import markdown_of, tidy_text

import estimators
from report import kinds
from report.document.fill import Writer
from report.findings.analysis import analyse
from report.fitting import League
from report.reading import read_input
from report.reading.season import Input, Season
from report.settings.load import load_settings

SNAPSHOTS = Path(__file__).parent / "snapshots"


def season(successes, trials, test_rate=None, name=None, **fields):
    """Players P0, P1, ... with these records."""
    ids = np.array([f"P{at}" for at in range(len(successes))], dtype=object)
    counts = np.array(np.broadcast_arrays(successes, trials), dtype=float)
    held_out = None if test_rate is None else np.array(test_rate, dtype=float)
    return Season(name, ids, ids, *counts, test_rate=held_out, **fields)


def simulated(**shape):
    drawn = estimators.simulate_season(**shape)
    return season(drawn.successes, drawn.trials, drawn.test_rate)


def league_of(seasons, **flags):
    seasons = seasons if isinstance(seasons, list) else [seasons]
    settings = load_settings(flags)
    return League(Input(seasons, settings.words.over({}), []), settings)


def filled(seasons, stem=None, format="docx", everything=False, **flags):
    """The Markdown of the report with this stem, or of the first, without its front matter."""
    return readable(source_of(league_of(seasons, **flags), stem, format, everything=everything))


def league_from_files(**flags):
    settings = kinds.with_defaults(load_settings(flags))
    return League(read_input(settings), settings)


def filled_from_files(**flags):
    return readable(source_of(league_from_files(**flags)))


def source_of(league, stem=None, format="docx", **which):
    """A filled report: the default, or `everything`, or the `document` given."""
    reports = kinds.first_reports(league)
    reports += kinds.last_reports(league, reports, [])
    report = next(each for each in reports if stem in (None, each.stem))
    extras = {"stem": report.stem, "versions": lambda: {"Quarto": "1.9.0"}}
    return Writer(league).fill(report.kind, report.contents().context | extras, format, **which)


def placing(parts):
    """A document that holds these parts."""
    return "\n\n".join(f"{{{{< shrinkage {part} >}}}}" for part in parts)


def readable(source):
    body = html.unescape(markdown_of(source)).replace("\u2060", "").replace("\u00a0", " ")
    return re.sub(r"\n{3,}", "\n\n", body).strip() + "\n"


def says(seasons, kind="coursework", **flags):
    """A report's words on one line, for looking phrases up."""
    return tidy_text(filled(seasons, kind=kind, **flags)).replace("*", "")


def check(text, present, absent=()):
    assert [phrase for phrase in present if phrase not in text] == []
    assert [phrase for phrase in absent if phrase in text] == []


def matches_snapshot(name, text):
    """After a deliberate change, run with UPDATE_SNAPSHOTS=1 and read the diff."""
    path = SNAPSHOTS / f"{name}.md"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    assert text == path.read_text(encoding="utf-8")


def analysed(data, **flags):
    """The league of one season, and the analysis of the lab's estimators on it."""
    league = league_of(data, **flags)
    return league, analyse(league, data, estimators.LAB)
