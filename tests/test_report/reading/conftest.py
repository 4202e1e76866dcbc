import re
import shlex
from pathlib import Path

import pytest

from report.errors import UserError
from report.reading import read_input
from report.reading.season import Failure
from report.settings import Settings


class Files:
    """Writes tables, with | for a line end, and reads them with options as they are typed."""

    def __init__(self, text, test=None, name="data.csv"):
        self.flags, self.refusals = {"data": name}, {}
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
        if options not in self.refusals:
            with pytest.raises(UserError) as error:
                self.read(options)
            self.refusals[options] = str(error.value)
        return self.refusals[options]

    def ways_out(self, options=""):
        """The options that the refusal names, as a user would paste them."""
        return re.findall(r"(?m)^  (--.*?)(?:  \(.*)?$", self.refusal(options))


@pytest.fixture
def files():
    return Files


@pytest.fixture
def follow_hints(shrinkage):
    """The first way out of the refusal gives the expected records, and every way out works."""

    def follow(text, test, cause, expected):
        given = Files(text, test)
        assert cause in given.refusal()
        ways = given.ways_out()
        assert given.records(ways[0]) == expected
        for way in ways:
            arguments = ["data.csv", *(["--test", "test.csv"] if test else []), *shlex.split(way)]
            done = shrinkage("predict", *arguments, "--estimator", "mle")
            # Adding up the only two rows of a file leaves nobody to compare with.
            assert done.status == 0 or "too few players" in done.err, (way, done.err)

    return follow
