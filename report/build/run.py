"""One run: `shrinkage report` and `quarto render` both end here."""

from collections.abc import Sequence
from dataclasses import dataclass

from report.build import fingerprints
from report.build.metadata import Parts
from report.build.outputs import Ledger, recall_run, remember_run, up_to_date
from report.build.own_document import recall_parts, render_document, why_not_used
from report.build.request import Request
from report.quarto.find import Quarto, find_quarto
from report.terminal import note, recording


@dataclass(frozen=True)
class Outcome:
    status: int
    """The exit status: 1 if any report failed."""
    parts: Parts | None = None
    """Where the report is the user's own document, what Quarto has yet to render it from."""


def make_reports(request: Request) -> int:
    quarto = find_quarto()
    outcome = prepare(request, quarto)
    if outcome.parts:
        render_document(request, outcome.parts, quarto)
    return outcome.status


def prepare(request: Request, quarto: Quarto) -> Outcome:
    """Make every report but the user's own document, and for that one make the parts.

    If nothing has changed but her prose, this reads no data and imports no NumPy.
    """
    wording = fingerprints.of_wording(request, quarto.version)
    inputs = fingerprints.fingerprint(wording, fingerprints.of_input(request))
    if parts := recall_parts(request, inputs):
        return Outcome(0, parts)
    options = fingerprints.of_options(request, request.options)
    key = fingerprints.fingerprint(
        inputs, options, request.settings.to, bool(request.project.document)
    )
    if (notes := recall_run(request.settings.out, key)) is not None:
        for message in notes:
            note(message)
        return Outcome(0)
    return _read_and_make(request, quarto, wording, inputs, options, key)


def _read_and_make(
    request: Request, quarto: Quarto, wording: str, inputs: str, options: str, key: str
) -> Outcome:
    from report.build.batch import Batch
    from report.build.staleness import Stamps
    from report.fitting import League
    from report.kinds import Report, first_reports
    from report.reading import read_input
    from report.reading.messages import tell_about_input
    from report.season import Failure

    settings = request.settings
    with recording() as notes:
        read = read_input(settings)
        tell_about_input(read, settings.min_trials)
    if not settings.out.exists() and all(isinstance(each, Failure) for each in read.seasons):
        return _outcome(read.seasons)
    league = League(read, settings)
    stamps = Stamps(league, fingerprints.fingerprint(wording, options, sorted(read.words.items())))
    with Ledger(settings.out).locked() as ledger:
        stamps.sweep_unshown(ledger)
        with recording() as more:
            planned = first_reports(league)
            reports = [each for each in planned if isinstance(each, Report)]
            has_document = bool(reports) and request.project.document is not None
            kinds = [each.kind if isinstance(each, Report) else "failed" for each in planned]
            if reason := has_document and why_not_used(request.folder, kinds):
                note(reason)
        notes += more
        if has_document and not reason:
            from report.build.own_parts import write_parts

            stamps = Stamps(league, wording)
            parts = write_parts(request, league, reports[0], stamps, ledger, quarto, inputs, notes)
            return Outcome(0, parts)
        failures = [each for each in planned if isinstance(each, Failure)]
        batch = Batch(request, league, quarto, ledger, stamps, reports, failures)
        batch.run()
        if not (failures or batch.has_boxes):
            files = [name for stem in ledger.stems() for name in ledger.files_of(stem)]
            remember_run(
                settings.out, key, files, [*notes, up_to_date(len(batch.made), settings.out)]
            )
    return _outcome(failures)


def _outcome(failures: Sequence[object]) -> Outcome:
    for failure in failures:
        note(f"Error: {failure}")
    return Outcome(int(bool(failures)))
