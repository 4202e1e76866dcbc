"""Make every report that is out of date, in scratch projects. One failure spares the rest."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, pairwise

from report.document import parts
from report.document.fill import Writer
from report.errors import UserError, quoted
from report.fitting import League
from report.kinds import KINDS, Report, last_reports
from report.reading.season import Failure
from report.rendering import bypass, freshness, in_place, options, sources
from report.rendering.ledger import Ledger
from report.rendering.record import Stamp
from report.rendering.request import REPORT_FORMATS, Request
from report.rendering.stage import WORKERS, Draft, Stage
from report.settings.layers import merged
from report.terminal import note, progress

# Starting Quarto costs as much as two documents. With more to a start, progress would jump.
_MOST_PER_START = 10
_SUFFIXES = REPORT_FORMATS | {"revealjs": "html", "pptx": "pptx"}
_ONE_FILE_EACH = {"output-file": None, "output-ext": None, "embed-resources": True}
_ONE_FILE_EACH |= {"keep-typ": False, "keep-md": False}


@dataclass
class Batch:
    request: Request
    """Its document, if it has one, is made for every report that takes a document."""
    league: League
    quarto_version: str
    ledger: Ledger
    stage: Stage
    stamp_of_analysis: Callable[[Report], Stamp]
    reports: list[Report]
    """Those that have not failed."""
    failures: list[Failure]
    is_main: bool
    """Whether these are the seasons' own pages, which an overview links."""
    made: set[str] = field(default_factory=set)
    """The reports that are now up to date."""
    is_final: bool = True
    """Whether the same run again would make nothing."""
    _advance: Callable[[str], None] = note

    def run(self) -> None:
        _check_one_file_each(self.request)
        self.is_final = freshness.is_knowable(self.request)
        stale, last = self._out_of_date(self.reports), self._out_of_date(self._last())
        if self.made:
            note(self.summary)
        if stale or last:
            self._render(stale, last)

    @property
    def summary(self) -> str:
        count = "1 report is" if len(self.made) == 1 else f"{len(self.made)} reports are"
        return f"{count} up to date in {self.request.settings.out}."

    def _last(self) -> list[Report]:
        return last_reports(self.league, self.reports, self.failures) if self.is_main else []

    def _request_for(self, report: Report) -> Request:
        return self.request if KINDS[report.kind].takes_document else self._default_request

    @cached_property
    def _default_request(self) -> Request:
        """The overview has the document's settings and formats, but not its title."""
        formats = [name for name in self.request.formats if name in REPORT_FORMATS]
        return replace(self.request, document=None, formats=formats or ["html"])

    @cached_property
    def _writing(self) -> dict[bool, freshness.Writing]:
        """By whether the report is from the document."""
        requests = self._default_request, self.request
        return {bool(each.document): freshness.of_writing(each) for each in requests}

    def _stamp(self, report: Report, request: Request) -> Stamp:
        return self._writing[bool(request.document)].over(self.stamp_of_analysis(report))

    def _out_of_date(self, reports: Sequence[Report]) -> list[Report]:
        stale, is_knowable = [], freshness.is_knowable(self.request)
        for report in list(reports):
            request = self._request_for(report)
            stem, stamp = report.stem, str(self._stamp(report, request))
            names = [f"{stem}.{_SUFFIXES[format]}" for format in request.formats]
            try:
                self.ledger.check_free([*names, f"{stem}.csv"])
                names += [name for name in self.ledger.files_of(stem) if name.endswith(".csv")]
                if is_knowable and all(self.ledger.is_current(name, stamp) for name in names):
                    self._settle(stem, stamp)
                else:
                    stale.append(report)
            except UserError as error:
                self._fail(stem, str(error))
        return stale

    def _render(self, first: list[Report], last: list[Report]) -> None:
        self.stage.warm_up(len(self.request.formats))
        writer = Writer(self.league, self.request.folder)
        placed: set[str] = set()
        numbers = count()

        def send(reports: Sequence[Report], spread: bool) -> None:
            drafts = []
            for report in reports:
                try:
                    drafts.append(self._draft(report, writer, next(numbers), placed))
                except UserError as error:
                    self._fail(report.stem, str(error))
            self.stage.submit(drafts, spread)

        with progress(len(first) + len(last)) as self._advance:
            # The last reports link to the others. They are made in the hope that none will fail,
            # and held back until that is known.
            failed_before, last_stems = len(self.failures), {report.stem for report in last}
            waiting: list[Draft] = []
            groups = _groups([*first, *last], WORKERS)
            for group in groups:
                send(group, spread=len(groups) == 1)
                for draft in self.stage.finished(0 if group is groups[-1] else WORKERS):
                    (waiting.append if draft.stem in last_stems else self._publish)(draft)
            if any(failure.name for failure in self.failures[failed_before:]):
                self.made -= {report.stem for report in self._last()}
                send(self._out_of_date(self._last()), spread=True)
                waiting = list(self.stage.finished(0))
            for draft in waiting:
                self._publish(draft)
        for warning in dict.fromkeys(self.stage.warnings):
            note(f"Quarto warns: {warning}")
        if first and placed and self.is_main:
            tell_unused(writer, self.request, placed | ({"overview"} if self._last() else set()))

    def _draft(self, report: Report, writer: Writer, number: int, placed: set[str]) -> Draft:
        request = self._request_for(report)
        request = replace(request, usual_formats=request.formats)
        folder = self.stage.scratch / f"shrinkage-{number}"
        stamp, version = self._stamp(report, request), self.quarto_version
        filled, texts, tables = sources.write(
            request, report, stamp, writer, folder, folder.name, version
        )
        runs_code = request.document and request.document.languages
        if runs_code:
            name = report.season and report.season.name
            in_place.save_settings(request, folder, **({"season": [name]} if name else {}))
        documents: dict[str, str] = {}
        bypassed: list[str] = []
        for format in request.formats:
            flavour = options.flavour(request, format)
            placed.update(filled.parts[flavour])
            text, front = texts[flavour], filled.front_matter[flavour]
            if format == "revealjs" and request.document:
                # On slides, slides.css sets the parts apart from the user's own words.
                boxed = {
                    n: t and f":::::: shrinkage-part\n{t}\n::::::"
                    for n, t in filled.parts[flavour].items()
                }
                text = parts.place(request.document.body, boxed, {})
            given = options.merge_options(request, format, front, text, filled.font_folders)
            # Checking LaTeX is slow, and only the user's words need it.
            first = {} if self.stage.is_all_ours else {"filters": options.filters("latex")}
            front = {
                **merged([first, given.ours, given.theirs]),
                **{key: value for key, value in given.identity.items() if value},
                **({} if runs_code else {"engine": "markdown"}),
                "_quarto-vars": in_place.variables(request, filled.values),
                "validate-yaml": bool(given.theirs),
                "format": "typst" if flavour == "pdf" else format,
                "shrinkage-report": {"cites": options.has_bibliography(given.theirs)},
            }
            if format == "html":
                look = self.stage.extension if self.stage.is_all_ours else None
                text, front, bypassed = bypass.take_out(text, front, folder, look)
            lines = (
                f"{json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in front.items()
            )
            documents[_SUFFIXES[format]] = "\n".join(["---", *lines, "---", text])
        return Draft(
            report.stem, filled.stamp, folder, documents, tables, filled.font_warning, bypassed
        )

    def _publish(self, draft: Draft) -> None:
        try:
            if draft.error:
                raise UserError(draft.error)
            self.ledger.publish(draft.stem, {**draft.files, **draft.tables}, draft.stamp)
        except UserError as error:
            self._fail(draft.stem, str(error))
            return
        self._advance("Wrote " + ", ".join(str(self.request.settings.out / n) for n in draft.files))
        self._settle(draft.stem, draft.stamp)
        if draft.font_warning:
            self.is_final = False
            note(draft.font_warning)

    def _settle(self, stem: str, stamp: str) -> None:
        """A format that was not asked for this time may be left over from before."""
        self.made.add(stem)
        self.ledger.set_aside_others(stem, stamp)

    def _fail(self, stem: str, message: str) -> None:
        names = [each.season.name for each in self.reports if each.stem == stem and each.season]
        self.failures.append(Failure(names[0] if names else None, message))
        self.reports = [each for each in self.reports if each.stem != stem]


def tell_unused(writer: Writer, request: Request, placed: set[str]) -> None:
    """Name the commentary that reaches neither these reports nor any document of the project."""
    documents = request.project.documents if request.document else []
    everywhere = placed.union(*(each.parts for each in documents))
    writer.commentary.tell_unused(everywhere, "".join(each.text for each in documents))


def _check_one_file_each(request: Request) -> None:
    what = "each of these reports is one file, named after its season"
    if request.document and "/" in request.document.name:
        raise UserError(
            f"{request.document.name} is made for every season. Move it beside _quarto.yml."
        )
    if unknown := [format for format in request.formats if format not in _SUFFIXES]:
        raise UserError(f"{quoted(unknown)} cannot be made: {what}, in one of {quoted(_SUFFIXES)}.")
    for format in request.formats:
        theirs = options.for_format(request.options, format)
        for key, usual in _ONE_FILE_EACH.items():
            if theirs.get(key, usual) != usual:
                raise UserError(
                    f"`{key}` cannot apply: {what}. "
                    "Set it in the front matter of the document that needs it."
                )


def _groups(reports: Sequence[Report], workers: int) -> list[Sequence[Report]]:
    """A short group first, so that no core waits for drafts, and then even shares of the rest."""
    if len(reports) <= 1 + workers:
        return [reports]
    first, rest = reports[:2], reports[2:]
    starts = workers * math.ceil(len(rest) / (workers * _MOST_PER_START))
    ends = [math.ceil(len(rest) * at / starts) for at in range(starts + 1)]
    return [first, *(rest[start:end] for start, end in pairwise(ends))]
