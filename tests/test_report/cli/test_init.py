"""The settings that `shrinkage init` writes, and those that it refuses."""

from contextlib import chdir
from pathlib import Path

import pytest
from support import real_files

from report.settings.load import load_settings


def settings_of(folder):
    with chdir(folder):
        return load_settings({})


@pytest.mark.parametrize("variant", ["007", "no", 'Zoë "Z" O\'Neil: #1 \\n', "data/x"])
def test_one_command_sets_up_a_student(shrinkage, variant):
    options = "--dataset", "putts", "--variant", variant, "--formulas", "handout"
    assert shrinkage("init", "lab", "--blank", *options).status == 0
    found = settings_of("lab")
    assert (found.kind, found.dataset, found.data) == ("exercise", "putts", None)
    assert (found.variant, found.formulas) == (variant, "handout")
    assert {"answers.py", "test_answers.py"} < {path.name for path in Path("lab").iterdir()}
    assert not Path("lab/data").exists()


@pytest.mark.parametrize("kind", ["coursework", "exercise", "season", "stein"])
def test_every_kind_takes_a_variant_and_a_dataset(shrinkage, kind):
    shrinkage("init", "samples", "--kind", kind, "--variant", "ann")
    found = settings_of("samples")
    assert found.variant == "ann" and (found.dataset or Path("samples", found.data).is_file())
    shrinkage("init", "named", "--kind", kind, "--dataset", "simulated")
    found = settings_of("named")
    assert (found.kind, found.dataset, found.data) == (kind, "simulated", None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--dataset puts", "Did you mean 'putts'?"),
        ("--formulas typed", "'typeset' or 'handout'"),
        ("--kind stein --formulas handout", "--formulas has no effect"),
        ("--season 2019", "needs --dataset"),
        ("--blank --dataset simulated-seasons", "takes one season"),
        ("--blank --dataset simulated-carries", "successes in trials"),
    ],
)
def test_what_could_not_render_is_refused_before_anything_is_written(shrinkage, options, message):
    done = shrinkage("init", "lab", *options.split())
    assert (done.status, message in done.err) == (1, True), done.err
    assert not Path("lab").exists()


def test_a_blank_report_of_another_kind_keeps_its_figures_and_drops_its_prose(shrinkage):
    shrinkage("init", "stein", "--kind", "stein", "--blank")
    document = Path("stein/report.qmd").read_text(encoding="utf-8")
    assert "shrinkage pull-plot" in document and "stein-proof" not in document


def test_data_on_which_the_formulas_break_down_gets_a_warning(shrinkage):
    real_files("brown-2005")
    options = "--blank", "--dataset", "brown-2005", "--variant", "ann"
    assert "eb1, eb2 give a negative" in shrinkage("init", "all", *options).err
    assert "negative" not in shrinkage("init", "some", *options, "--min-trials", "11").err
    assert settings_of("some").min_trials == 11
