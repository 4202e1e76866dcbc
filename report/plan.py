"""Which reports to make, what to call their files, and what each depends on."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import estimators
from report import commentary
from report.digest import sha256
from report.findings.analysis import Kind
from report.places import TEMPLATES
from report.season import Input, Season
from report.settings import Settings
from report.terminal import note

OVERVIEW = "overview"
CSV_SUFFIXES = ("csv", "losses.csv", "left-out.csv")
# These choose the data or the output, which a fingerprint covers in other ways.
_NOT_CONTENT = {"data", "test", "dataset", "season", "out", "to", "kind", "estimator", "format"}
_TEMPLATE_SUFFIXES = (".j2", ".css", ".html", ".typ", ".md", ".qmd")
_RESERVED = {OVERVIEW, "con", "prn", "aux", "nul"} | {
    f"{device}{number}" for device in ("com", "lpt") for number in range(10)
}


@dataclass(frozen=True)
class Job:
    season: Season
    kind: Kind
    stem: str
    fingerprint: str

    @property
    def csv_suffixes(self) -> list[str]:
        wanted = True, self.season.scored, self.season.omissions
        return [suffix for suffix, keep in zip(CSV_SUFFIXES, wanted, strict=True) if keep]


def plan_jobs(read: Input, settings: Settings, shared: str) -> list[Job]:
    jobs = []
    for season, stem in zip(read.seasons, file_stems([s.name for s in read.seasons]), strict=True):
        if isinstance(season, Season):
            kind: Kind = settings.kind or ("coursework" if len(read.seasons) == 1 else "season")
            if kind == "coursework" and not season.scored:
                kind = "season"
                which = f"Season {season.name} has" if season.name else "There is"
                note(f"{which} no second half to score against, so the report is a forecast.")
            facts = season.name, season.omissions, season.rounded, season.cut, season.origin
            jobs.append(
                Job(season, kind, stem, fingerprint(shared, kind, season.checksum(), facts))
            )
    return jobs


def file_stems(names: Sequence[str | None]) -> list[str]:
    """Names that are safe and distinct on every file system, including those blind to case."""
    stems, taken = [], set(_RESERVED)
    for name in names:
        base = re.sub(r"\W+", "-", unicodedata.normalize("NFC", name or "report"))
        base = base[:50].strip("-") or "season"
        stem, number = base, 1
        while stem.casefold() in taken:
            number += 1
            stem = f"{base}-{number}"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems


def shared_fingerprint(settings: Settings, read: Input, project: Path, quarto_version: str) -> str:
    """Everything but the data that can change a report."""
    own_templates = _files(project / "templates", _TEMPLATE_SUFFIXES)
    code = [_files(Path(file).parent, (".py",)) for file in (__file__, estimators.__file__)]
    return fingerprint(
        settings.model_dump_json(exclude=_NOT_CONTENT),
        sorted(read.words.items()),
        commentary.read_commentary(project),
        [(path.name, sha256(path)) for path in commentary.images(project)],
        own_templates,
        _files(TEMPLATES, _TEMPLATE_SUFFIXES),
        code,
        quarto_version,
        os.environ.get("SOURCE_DATE_EPOCH"),
    )


def _files(folder: Path, suffixes: Iterable[str]) -> list[tuple[str, str]]:
    paths = sorted(p for p in folder.rglob("*") if p.suffix in suffixes and p.is_file())
    return [(path.relative_to(folder).as_posix(), sha256(path)) for path in paths]


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
