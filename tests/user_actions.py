"""A user at work in a project, and the rule that her output folder must keep whatever she does.

Each input carries a version, which every report prints. So the checks read the reports themselves,
and know nothing of the manifest.
"""

import re
from itertools import count
from pathlib import Path

from support import write_csv

from report.cli.init import create_project

OUT = Path("reports")
CONFIG = """\
project:
  pre-render: _shrinkage.py
  post-render: _shrinkage.py after
  render: ["/*.qmd"]
  output-dir: reports
  type: {type}
metadata-files: [.shrinkage/report.yml]
shrinkage:
  kind: season
  data: data.csv
  history: "off"
  {setting}: Course{course}x
"""
FIRST_SEASON = "2021"


class User:
    """Her actions are the public methods. `quarto` runs the commands, for real or not."""

    EDITS = (
        *("edit_document", "rename_document", "break_document", "add_talk"),
        *("change_data", "add_season", "drop_season", "correct_season", "break_data"),
        *("change_setting", "misspell_setting", "change_type", "mend"),
        *("annotate_output", "rename_output", "delete_output", "put_file_in_folder"),
    )
    RUNS = ("report", "report_html", "report_one_season", "render", "interrupt", "run_twice")

    def __init__(self, quarto, random):
        self._quarto, self._random, self._versions = quarto, random, count(1)
        create_project(Path(), blank=False, kind="season")
        for name in ("report.qmd", "index.qmd"):
            Path(name).unlink()
        self._main, self._words = "report", {"report": 0}
        self._seasons = {FIRST_SEASON: 0}
        self._course, self._type = 0, "default"
        self._faults = set()
        self._hers = []
        """The contents of each file that she has written or edited in the output folder."""
        self._save()

    def do(self, action):
        getattr(self, action)()
        kept = [path.read_bytes() for path in Path().rglob("*.*") if path.is_file()]
        assert [content[-30:] for content in self._hers if content not in kept] == []

    def edit_document(self):
        self._words[self._random.choice(sorted(self._words))] = next(self._versions)
        self._save()

    def rename_document(self):
        Path(f"{self._main}.qmd").unlink()
        old, self._main = self._main, f"lab{next(self._versions)}"
        self._words[self._main] = self._words.pop(old)
        self._save()

    def add_talk(self):
        """A second document, with a setting of its own."""
        self._words["talk"] = next(self._versions)
        self._save()

    def break_document(self):
        self._words[self._main] = next(self._versions)
        self._break("document")

    def change_data(self):
        self._seasons[self._random.choice(sorted(self._seasons))] = next(self._versions)
        self._save()

    def add_season(self):
        if len(self._seasons) < 3:
            self._seasons[str(int(max(self._seasons)) + 1)] = next(self._versions)
        self._save()

    def drop_season(self):
        if len(self._seasons) > 1:
            del self._seasons[max(self._seasons)]
        self._save()

    def correct_season(self):
        latest = max(self._seasons)
        self._seasons[str(int(latest) + 9)] = self._seasons.pop(latest)
        self._save()

    def break_data(self):
        self._break("data")

    def change_setting(self):
        self._course = next(self._versions)
        self._save()

    def misspell_setting(self):
        self._break("setting")

    def change_type(self):
        self._type = "website" if self._type == "default" else "default"
        self._save()

    def mend(self):
        self._faults.clear()
        self._save()

    def annotate_output(self):
        for path in self._some_output():
            self._annotate(path)

    def rename_output(self):
        for path in self._some_output():
            self._annotate(path)
            path.rename(path.with_stem(f"handed in {next(self._versions)}"))

    def delete_output(self):
        for path in self._some_output():
            self._hers = [content for content in self._hers if content != path.read_bytes()]
            path.unlink()

    def put_file_in_folder(self):
        OUT.mkdir(exist_ok=True)
        self._write(OUT / f"notes {next(self._versions)}.txt", b"")

    def report(self):
        self._check_whole_run(self._quarto.report())

    def report_html(self):
        self._check_whole_run(self._quarto.report("--to", "html"), ["html"])

    def report_one_season(self):
        self._quarto.report("--season", max(self._seasons))
        self._check_nothing_is_stale()

    def render(self):
        # Quarto empties a site's output folder before any script runs: see docs/documents.md.
        if self._type == "default":
            self._check_whole_run(self._quarto.render())

    def interrupt(self):
        self._quarto.interrupted_report()
        self._check_nothing_is_stale()

    def run_twice(self):
        folders = {f"ann{next(self._versions)}": "Ann", f"bob{next(self._versions)}": "Bob"}
        runs = [["--out", out, "--author", f"{name}Author"] for out, name in folders.items()]
        assert self._quarto.reports_at_once(*runs) == [int(not self._should_work())] * 2
        for out, name in folders.items():
            pages = [path for path in Path(out).glob("*.*") if path.suffix in (".html", ".pdf")]
            assert pages or not self._should_work()
            for path in pages:
                assert set(re.findall(r"(\w{3})Author", self._quarto.text_of(path))) == {name}

    def _should_work(self):
        return not self._faults and (self._type == "default" or len(self._seasons) == 1)

    def _check_whole_run(self, status, suffixes=("html", "pdf")):
        assert (status == 0) == self._should_work()
        self._check_nothing_is_stale()
        if status == 0:
            stems = self._seasons if len(self._seasons) > 1 else [self._main]
            suffixes = suffixes if self._type == "default" else ["html"]
            names = [f"{stem}.{suffix}" for stem in stems for suffix in suffixes]
            assert [name for name in names if not (OUT / name).is_file()] == []
            assert [name for name in names if (OUT / name).read_bytes() in self._hers] == []

    def _check_nothing_is_stale(self):
        for path in self._outputs():
            text = self._quarto.text_of(path)
            assert not self._faults & {"data", "setting"}, path
            for season, version in re.findall(r"S(\d{4})v(\d+)x", text):
                assert self._seasons.get(season) == int(version), path
            if path.suffix != ".csv" and path.stem != "overview":
                is_talk = path.stem.startswith("talk")
                assert path.stem in self._words or path.stem[-4:] in self._seasons, path
                assert f"Words{self._words['talk' if is_talk else self._main]}x" in text, path
                assert f"Course{self._course}x" in text, path
        beside = [path.name for path in Path().glob("*.*")]
        assert [name for name in beside if re.search(r"copy|\.(html|pdf|typ)$", name)] == []

    def _outputs(self):
        """The files that have a report's name."""
        named = re.compile(r"[\w-]+\.(html|pdf|csv)")
        return sorted(path for path in OUT.glob("*") if named.fullmatch(path.name))

    def _some_output(self):
        outputs = self._outputs()
        return self._random.sample(outputs, min(len(outputs), 1))

    def _annotate(self, path):
        """Her note also tells the file from an identical report that is made later."""
        before = path.read_bytes()
        self._hers = [content for content in self._hers if content != before]
        self._write(path, before + b"\n")

    def _write(self, path, start):
        self._hers.append(start + f"Her note {next(self._versions)}.".encode())
        path.write_bytes(self._hers[-1])

    def _break(self, what):
        self._faults.add(what)
        self._save()

    def _save(self):
        setting = "cuorse" if "setting" in self._faults else "course"
        config = CONFIG.format(type=self._type, setting=setting, course=self._course)
        Path("_quarto.yml").write_text(config)
        for name, version in self._words.items():
            front = "---\nshrinkage: {min-trials: 2}\n---\n" if name == "talk" else ""
            text = f"{front}Words{version}x\n\n{{{{< shrinkage top-table >}}}}\n"
            if name == self._main and "document" in self._faults:
                text += "\nBROKEN @fig-missing\n"
            Path(f"{name}.qmd").write_text(text)
        rows = [
            [season, f"S{season}v{version}x{letter}", 10 + 9 * at + version % 5, 80]
            for season, version in self._seasons.items()
            for at, letter in enumerate("abcdef")
        ]
        write_csv("data.csv", "season,player,successes,trials", rows)
        if "data" in self._faults:
            Path("data.csv").write_text("nothing of use\n")
