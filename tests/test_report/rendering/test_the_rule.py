"""Whatever a user does, nothing of hers is lost, and nothing stale keeps its name."""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import stand_in
from user_actions import OUT, User

from report.cli import main
from report.errors import UserError
from report.quarto import hook
from report.rendering.command_line import Command
from report.rendering.pre_render import before_quarto
from report.settings.project import open_project
from report.terminal import guarded


class WithStandIn:
    """Runs a user's commands in this process."""

    def __init__(self, patch):
        self._patch = patch

    def report(self, *arguments):
        return guarded(lambda: main.run(["report", *arguments]))

    def render(self):
        return guarded(self._as_quarto_does)

    def interrupted_report(self):
        def press_control_c(output):
            output.write_text("Half of a page.")
            raise KeyboardInterrupt

        with self._patch.context() as patch:
            patch.setattr(stand_in, "before_each_output", press_control_c)
            self.report()

    def reports_at_once(self, *runs):
        with self._patch.context() as patch, ThreadPoolExecutor(len(runs)) as pool:
            # Each run pauses between being given its parts and reading them.
            patch.setattr(stand_in, "before_each_output", lambda _: time.sleep(0.05))
            return list(pool.map(lambda arguments: self.report(*arguments), runs))

    def text_of(self, path):
        return path.read_text(encoding="utf-8")

    def _as_quarto_does(self):
        inputs = sorted(path.name for path in Path().glob("*.qmd"))
        if status := before_quarto(Command({}), inputs, True, OUT.resolve(), os.getppid()):
            return status
        generated = Path(".shrinkage/report.yml").read_text()
        left = [each.name for each in open_project().documents if f"!/{each.name}" not in generated]
        try:
            written = stand_in.render_in_project(left, None, OUT) if left else []
        except UserError:
            # Here the real Quarto would end, and so let go of the project.
            return 1
        self._patch.setenv("QUARTO_PROJECT_OUTPUT_DIR", str(OUT))
        self._patch.setenv("QUARTO_PROJECT_OUTPUT_FILES", "\n".join(map(str, written)))
        return hook._after()


@pytest.fixture
def user(no_quarto, monkeypatch):
    return lambda seed: User(WithStandIn(monkeypatch), random.Random(seed))


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 12))]
)
def test_the_rule_holds_through_random_actions(user, seed):
    she, choose = user(seed), random.Random(seed)
    she.do("report")
    for _ in range(10):
        edits = choose.choices(User.EDITS, k=choose.randint(1, 3))
        # Most mistakes are soon mended, or few runs would get as far as Quarto.
        mending = ["mend"] if choose.random() < 0.5 else []
        for action in [*mending, *edits, choose.choice(User.RUNS)]:
            print(action)
            she.do(action)


@pytest.mark.parametrize(
    "actions",
    [
        "run_twice",
        "report annotate_output report put_file_in_folder change_type report change_type report",
        "add_season report correct_season report",
        "add_season report break_data report",
        "add_season report misspell_setting report",
        "add_talk render render edit_document report_html",
        "report edit_document interrupt render",
    ],
)
def test_the_rule_holds_where_it_once_failed(user, actions):
    she = user(0)
    for action in actions.split():
        she.do(action)
