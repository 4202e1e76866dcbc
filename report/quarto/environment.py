"""What Quarto must be told in order to run our Python."""

from pathlib import PurePath

from report.errors import UserError


def python_variables(python: PurePath) -> dict[str, str]:
    # Quarto asks Python for its own path and reads the answer as UTF-8. On Windows, Python would
    # answer in the local code page, and a user called José would have no Python.
    return {"QUARTO_PYTHON": python.as_posix(), "PYTHONIOENCODING": "utf-8"}


def environment_file(python: PurePath) -> str:
    """The text of `_environment.local`, to be saved as UTF-8."""
    return "".join(f"{key}={_quoted(value)}\n" for key, value in python_variables(python).items())


def _quoted(path: str) -> str:
    # Quarto has no escapes here: a value ends at the next quote of the kind that opened it.
    quote = '"' if "'" in path else "'"
    if quote in path:
        raise UserError(
            f"Quarto cannot be told of the Python at {path}, whose path has both kinds of "
            "quotation mark. Install shrinkage-report in an environment somewhere else."
        )
    return quote + path + quote
