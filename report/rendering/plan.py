"""The render plan: which reports a request comes to, once its data has been read."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import cache, cached_property

from report.document.commentary import Commentary
from report.document.fill import Writer, outline_of
from report.document.templates import parts_of
from report.errors import UserError, did_you_mean, quoted
from report.fitting import League
from report.kinds import KINDS, Contents, Report, first_reports, with_defaults
from report.kinds.pages import Pages
from report.kinds.report import data_of
from report.paths import DOCUMENT, own_template
from report.reading import read_input
from report.reading.messages import tell_about_input
from report.reading.season import Failure, Season
from report.rendering.checksums import fingerprint
from report.rendering.manifest import Provenance
from report.rendering.request import Request
from report.settings.documents import Document, parts_in
from report.settings.project import Project
from report.terminal import recording

# The parts that `--without` leaves empty. The list of references is not a part.
_PARTS_OF_APPENDIX = {
    "derivations": {"derivations"},
    "stein": {"stein", "risk-plot"},
    "formulas": {"formulas", "formulas-table"},
    "code": {"code"},
    "provenance": {"provenance"},
}


class RenderPlan:
    """The reports of one request. Making a plan reads the data, and fits nothing.

    Attributes
    ----------
    reports, failures
        The reports to make, and the seasons that can have none. `choose_reports` sets them.
    notes
        What the user has been told about the data.
    """

    def __init__(self, request: Request) -> None:
        self.request = request
        settings = with_defaults(request.settings)
        with recording() as self.notes:
            read = read_input(settings)
            tell_about_input(read, settings.min_trials)
            self.league = League(read, settings)
        self.reports: list[Report] = []
        self.failures: list[Failure] = []
        shown = [each for each in read.seasons if isinstance(each, Season)]
        self._seasons = {season.name: season for season in [*read.known, *shown]}
        self._season_data = cache(self._fingerprint_of_season)

    def choose_reports(self) -> None:
        """Decide on the reports. They link to those in the output folder, so clear that first."""
        with recording() as notes:
            planned = first_reports(self.league)
        self.notes += notes
        self.reports = [each for each in planned if isinstance(each, Report)]
        self.failures = [each for each in planned if isinstance(each, Failure)]
        if self.request.is_main and any(report.kind == "coursework" for report in self.reports):
            _refuse_absent_appendix(self.request)

    @cached_property
    def writer(self) -> Writer:
        return Writer(self.league, self.request.folder)

    def why_document_is_unused(self) -> str | None:
        """Why the request's document cannot be any of these reports, if it cannot."""
        if document := self.request.document:
            for kind in dict.fromkeys(report.kind for report in self.reports):
                if reason := why_not_used(self.request.project, document, kind):
                    return reason
        return None

    @property
    def is_one_document(self) -> bool:
        """Whether there is one report, whose files take the name of the user's document."""
        if not self.request.document or len(self.reports) != 1 or self.failures:
            return False
        is_among_seasons = len(Pages(self.league).stems) > 1
        is_series = KINDS[self.reports[0].kind].is_series
        return not (self.request.is_main and is_among_seasons and is_series)

    def results_fingerprint(self, report: Report, quarto_version: str) -> str:
        """A fingerprint of what a report will find, taken without fitting anything."""
        words = sorted(self.league.read.words.items())
        return fingerprint(report.kind, report.depends_on, words, quarto_version)

    def season_fingerprint(self, report: Report) -> str:
        """A fingerprint of the seasons that a report uses. It is empty if it may use any."""
        if report.season is None or self.league.settings.next:
            return ""
        return self._season_data(report.season.name)

    def with_present_data(self, provenance: Provenance) -> Provenance:
        """An earlier report's provenance, with new checksums if its own seasons have not changed.

        So a row that is added to this season leaves the reports on earlier seasons in place.
        """
        data = self.request.inputs.data
        if provenance.data.keys() != data.keys() or provenance.data == data:
            return provenance
        if provenance.season_data and provenance.season_data == self._season_data(
            provenance.season
        ):
            return replace(provenance, data=data)
        return provenance

    def tell_unused_commentary(self, placed: Collection[str]) -> None:
        """Name the commentary that reaches neither these parts nor any document of the project."""
        documents = self.request.project.documents if self.request.document else []
        everywhere = set(placed).union(*(each.parts for each in documents))
        self.writer.commentary.tell_unused(everywhere, "".join(each.text for each in documents))

    def _fingerprint_of_season(self, name: str | None) -> str:
        if name not in self._seasons:
            return ""
        return fingerprint(data_of(self.league, self._seasons[name], compared=True))


def renamed(report: Report, stem: str) -> Report:
    """The same report under another name, and so not among the linked pages."""

    def contents() -> Contents:
        linked = report.contents()
        return replace(linked, context={**linked.context, "links": None})

    return replace(report, stem=stem, contents=contents)


def why_not_used(project: Project, document: Document, kind: str) -> str | None:
    """Why a document cannot be a report of this kind, or None if it can.

    Raises
    ------
    UserError
        If it places a part twice, or one that no kind has.
    """
    name, used = document.name, Counter(document.parts)
    if twice := [part for part, times in used.items() if times > 1]:
        raise UserError(f"{name} has {quoted(twice)} more than once. A part can stand once.")
    if not KINDS[kind].takes_document:
        return f"{name} is not used: a {kind} is not made from a document."
    if name == DOCUMENT and own_template(project.folder, f"{kind}.qmd.j2"):
        return f"{name} is not used: templates/{kind}.qmd.j2 takes its place."
    known = parts_of(kind, project.folder)
    unknown = [part for part in used if part not in known]
    if not unknown:
        return None
    for other, about in KINDS.items():
        if about.takes_document and set(used) <= set(parts_of(other, project.folder)):
            return f"{name} is not used: it is written for `kind: {other}`, not `kind: {kind}`."
    problems = (f"The report has no part {part!r}.{did_you_mean(part, known)}" for part in unknown)
    raise UserError(f"{name}: {' '.join(problems)} The parts are {quoted(known, 99)}.")


def _refuse_absent_appendix(request: Request) -> None:
    """Refuse `--without` for an appendix that the lab's document does not have anyway."""
    outline = outline_of("coursework", request.folder)
    if "without" not in request.settings.flags or outline is None:
        return
    documents = request.project.documents
    placed = {part for each in documents for part in each.parts} or set(parts_in(outline))
    placed |= Commentary(request.folder).sections
    for appendix in request.settings.without:
        if appendix in _PARTS_OF_APPENDIX and placed.isdisjoint(_PARTS_OF_APPENDIX[appendix]):
            raise UserError(f"--without {appendix} has no effect: the report has no such appendix.")
