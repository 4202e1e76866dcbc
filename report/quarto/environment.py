"""The text of `_environment.local`, which tells Quarto which Python to use."""

from pathlib import PurePath

from report.errors import UserError


def environment_file(python: PurePath) -> str:
    """Save this as UTF-8."""
    path = python.as_posix()
    # Quarto has no escapes here: a value ends at the next quote of the kind that opened it.
    quote = '"' if "'" in path else "'"
    if quote in path:
        raise UserError(
            f"Quarto cannot be told of the Python at {python}, whose path has both kinds of "
            "quotation mark. Install shrinkage-report in an environment somewhere else."
        )
    return f"QUARTO_PYTHON={quote}{path}{quote}\n"
