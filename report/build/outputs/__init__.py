"""The output folder: which files we wrote, from what, and replacing them safely."""

from report.build.outputs.last_run import recall_run, remember_run, up_to_date
from report.build.outputs.ledger import Ledger
from report.build.outputs.moves import FileInUse

__all__ = ["FileInUse", "Ledger", "recall_run", "remember_run", "up_to_date"]
