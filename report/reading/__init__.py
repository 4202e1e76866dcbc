"""Read users' files into seasons. Nothing after this package knows the file's layout.

The steps, which `inputs.py` runs in order:

1. `formats/` opens a file as a `Table` of text.
2. `propose/` works out a `Reading` of the table: its roles, its notation, and the rows to drop.
3. `apply.py` follows the reading, and gives typed `Rows`.
4. `checks/` looks for anything that could make the reading wrong, and puts it as a question.
5. `offers.py` tries each answer that a question would offer, and drops those that do not work.
6. `records.py` adds the rows up to a `Season` for each season.

`roles.py` lists the roles that a column can play, and says how to add one.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from report.reading.inputs import read_input

__all__ = ["read_input"]


def __getattr__(name: str) -> Any:
    """Import pandas only once data is read, so that the command line can import `questions`."""
    if name != "read_input":
        raise AttributeError(name)
    from report.reading.inputs import read_input

    return read_input
