import re
import shlex
from pathlib import Path

import pytest

from report.errors import UserError
from report.reading import read_input
from report.season import Failure
from report.settings import Settings


class Files:
    """Writes tables, with | for a line end, and reads them with options as they are typed."""

    def __init__(self, text, test=None, name="data.csv"):
        self.flags = {"data": name}
        if text is not None:
            Path(name).write_text(text.replace("|", "\n") + "\n", encoding="utf-8")
        if test:
            Path("test.csv").write_text(test.replace("|", "\n") + "\n", encoding="utf-8")
            self.flags["test"] = "test.csv"

    def read(self, options=""):
        flags, words = dict(self.flags), shlex.split(options)
        for option, value in zip(words[::2], words[1::2], strict=True):
            key = option.removeprefix("--")
            flags[key] = [*flags.get(key, []), value] if words.count(option) > 1 else value
        read = read_input(Settings.model_validate(flags))
        for season in read.seasons:
            if isinstance(season, Failure):
                raise UserError(season.message)
        return read

    def season(self, options=""):
        (season,) = self.read(options).seasons
        return season

    def records(self, options=""):
        """Such as "Ann 3/5, Bo 1/4", from every row."""
        return " | ".join(self.text(each.current()) for each in self.read(options).seasons)

    @staticmethod
    def text(season):
        counts = zip(season.names, season.successes, season.trials, strict=True)
        return ", ".join(f"{name} {made:.0f}/{tried:.0f}" for name, made, tried in counts)

    def refusal(self, options=""):
        with pytest.raises(UserError) as error:
            self.read(options)
        return str(error.value)

    def ways_out(self, options=""):
        """The options that the refusal names, as a user would paste them."""
        (ways,) = re.findall(r"Settle it with (--.*?)\.(?: |$)", self.refusal(options))
        return re.split(" or (?=--)", ways)


@pytest.fixture
def files():
    return Files
