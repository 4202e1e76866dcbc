"""The output folder and its manifest, one step at a time."""

import hashlib
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from support import ROOT, held_open

from report.errors import UserError
from report.rendering import checksums, look
from report.rendering.checksums import staleness_test
from report.rendering.manifest import Manifest, Provenance
from report.rendering.output_folder import FileInUse, OutputFolder

OUT = Path("out")
MANIFEST = OUT / ".shrinkage/manifest.json"


def made_from(recipe, document=""):
    return Provenance("a", document, recipe)


def publish(text, names=("a.pdf",), document=""):
    Path("made").write_text(text)
    folder = OutputFolder(OUT)
    folder.publish(dict.fromkeys(names, Path("made")), made_from(text, document))
    folder.tell_set_aside()


def set_all_aside():
    OutputFolder(OUT).set_aside_stale(lambda _: True)


def is_current(recipe):
    return OutputFolder(OUT).is_current(["a.pdf"], made_from(recipe))


def everything():
    """Each file that the user can see, by its path under the output folder."""
    files = (path for path in OUT.rglob("*") if path.is_file() and ".shrinkage" not in path.parts)
    return {path.relative_to(OUT).as_posix(): path.read_text() for path in files}


def test_current_means_the_same_recipe_and_the_same_file():
    publish("one")
    assert (is_current("one"), is_current("two")) == (True, False)
    (OUT / "a.pdf").unlink()
    assert not is_current("one")


def test_a_file_that_we_did_not_write_is_never_touched():
    OUT.mkdir()
    (OUT / "a.csv").write_text("mine")
    with pytest.raises(UserError, match="did not write it"):
        publish("one", ["a.pdf", "a.csv"])
    publish("one")
    assert everything() == {"a.csv": "mine", "a.pdf": "one"}


def test_a_folder_that_has_taken_a_reports_name_is_left_alone():
    publish("one")
    (OUT / "a.pdf").unlink()
    (OUT / "a.pdf").mkdir()
    with pytest.raises(UserError, match="did not write it"):
        publish("two")


def test_an_edited_file_is_kept_and_an_untouched_one_is_replaced():
    publish("one", ["a.pdf", "a.csv"])
    (OUT / "a.pdf").write_text("annotated")
    publish("two", ["a.pdf", "a.csv"])
    assert everything() == {"a.edited-1.pdf": "annotated", "a.pdf": "two", "a.csv": "two"}


def test_other_formats_of_an_older_version_are_moved_and_named_in_one_line(capfd):
    publish("one", ["a.pdf", "a.docx", "a.html"])
    (OUT / "a.docx").write_text("annotated")
    publish("two", ["a.html"])
    assert everything() == {
        "a.html": "two",
        "out-of-date/a.pdf": "one",
        "out-of-date/a.edited-1.docx": "annotated",
    }
    (line,) = capfd.readouterr().err.splitlines()
    assert "a.pdf" in line and "a.edited-1.docx" in line and "a.html" not in line


def test_an_out_of_date_copy_is_replaced_only_if_untouched():
    for text in ("one", "two"):
        publish(text)
        set_all_aside()
    assert everything() == {"out-of-date/a.pdf": "two"}
    (OUT / "out-of-date/a.pdf").write_text("annotated")
    publish("three")
    set_all_aside()
    assert sorted(everything().values()) == ["annotated", "three"]


def test_older_copies_do_not_pile_up_beside_a_file_of_the_users():
    (OUT / "out-of-date").mkdir(parents=True)
    (OUT / "out-of-date/a.pdf").write_text("mine")
    for text in ("one", "two", "three"):
        publish(text)
    assert everything() == {"a.pdf": "three", "out-of-date/a.pdf": "mine"}


def test_a_namesake_of_a_project_file_is_left_alone_unless_quarto_replaces_it():
    OUT.mkdir()
    for name in ("a.png", "b.png"):
        Path(name).write_text("the project's")
        (OUT / name).write_text("mine")
    OutputFolder(OUT).back_up_namesakes()
    shutil.copyfile("a.png", OUT / "a.png")
    # That render was killed, so it is the next one that finds out.
    OutputFolder(OUT).back_up_namesakes()
    OutputFolder(OUT).keep_replaced()
    assert everything() == {"a.png": "the project's", "a.kept-1.png": "mine", "b.png": "mine"}


def test_what_came_from_one_document_is_not_replaced_by_anothers():
    publish("one", document="report.qmd")
    publish("two")
    assert everything() == {"out-of-date/a.pdf": "one", "a.pdf": "two"}


def test_an_input_is_not_moved():
    publish("one", ["a.pdf", "a.csv"])
    folder = OutputFolder(OUT)
    folder.inputs = [OUT / "../out/a.csv"]
    folder.set_aside_stale(lambda _: True)
    assert everything() == {"a.csv": "one", "out-of-date/a.pdf": "one"}


@pytest.mark.parametrize("steps", range(12))
def test_a_run_that_is_killed_at_any_step_loses_nothing_and_the_next_run_works(steps, monkeypatch):
    names = ["a.pdf", "a.html"]
    publish("one", names)
    (OUT / "a.html").write_text("annotated")
    left = iter(range(steps))

    def counting(step):
        def counted(*arguments, **options):
            if next(left, None) is None:
                raise SystemExit
            return step(*arguments, **options)

        return counted

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Manifest, "save", counting(Manifest.save))
        patch.setattr(shutil, "move", counting(shutil.move))
        publish("two", names)
        raise SystemExit
    assert not is_current("two") or everything()["a.pdf"] == "two"
    publish("two", names)
    assert {"a.pdf": "two", "a.html": "two", "a.edited-1.html": "annotated"}.items() <= (
        everything().items()
    )


def render(text, is_finished=True):
    """As Quarto writes a document's output."""
    OutputFolder(OUT).expect(["a.pdf"], made_from(text))
    (OUT / "a.pdf").write_text(text)
    if is_finished:
        OutputFolder(OUT).record(["a.pdf"])


def test_what_quarto_writes_is_ours_and_an_edit_to_it_is_kept():
    render("one")
    render("two")
    assert (everything(), is_current("two")) == ({"a.pdf": "two"}, True)
    (OUT / "a.pdf").write_text("annotated")
    render("three")
    assert everything() == {"a.pdf": "three", "a.edited-1.pdf": "annotated"}


def test_quarto_is_not_let_at_a_file_that_we_did_not_write():
    OUT.mkdir()
    (OUT / "a.pdf").write_text("mine")
    with pytest.raises(UserError, match="did not write it"):
        render("one")


def test_a_file_that_we_never_saw_finished_is_kept_since_it_may_have_been_edited():
    render("one", is_finished=False)
    render("two")
    assert everything() == {"a.pdf": "two", "out-of-date/a.kept-1.pdf": "one"}


@pytest.mark.parametrize("fingerprint", ["bare", '["", "2001", "", ""]', '["", 0, "", "", "", ""]'])
def test_the_ledger_of_each_earlier_release_says_which_files_are_ours(fingerprint, capfd):
    def entry(text):
        checksum = hashlib.sha256(text.encode()).hexdigest()
        return {"fingerprint": fingerprint, "sha256": checksum, "replaces": None}

    MANIFEST.parent.mkdir(parents=True)
    ledger = {"a.pdf": entry("older"), "a.html": entry("old"), "a.csv": entry("old")}
    MANIFEST.with_name("ledger.json").write_text(json.dumps(ledger))
    journal = {"a.pdf": entry("old"), "a.csv": None}
    MANIFEST.with_name("journal.jsonl").write_text(json.dumps(journal) + "\n")
    for name, text in {"a.pdf": "old", "a.html": "annotated", "a.csv": "mine"}.items():
        (OUT / name).write_text(text)
    OutputFolder(OUT).set_aside_stale(staleness_test(OUT))
    publish("new")
    assert everything() == {
        "a.pdf": "new",
        "a.csv": "mine",
        "out-of-date/a.edited-1.html": "annotated",
    }
    assert "damaged" not in capfd.readouterr().err


def test_the_stored_output_folder_of_version_3_opens(capfd):
    shutil.copytree(ROOT / "tests/stored/version-3/reports", OUT)
    folder = OutputFolder(OUT)
    assert "report.losses.csv" in set(folder.contents()) - set(folder.not_ours())
    assert capfd.readouterr().err == ""


def listing(name):
    entry = {"checksum": hashlib.sha256(b"mine").hexdigest(), "is_pending": False}
    files = {name: entry | {"provenance": {"recipe": None}}}
    return json.dumps({"files": files, "set_aside": {}}).encode()


@pytest.mark.parametrize(
    "damage",
    [
        *(b"", b"\xff{", b"[" * 100_000, b"[]", b"null", b'{"files": {"a.pdf": 3}}'),
        *map(listing, ["../mine.csv", "a/../../mine.csv", "", "..", "a.\0", "a." + "x" * 300]),
    ],
    ids=lambda damage: repr(damage[:30]),
)
def test_a_damaged_manifest_loses_nothing_and_the_next_run_works(damage, capfd):
    Path("mine.csv").write_text("mine")
    publish("one", ["a.pdf", "a.html"])
    (OUT / "a.pdf").write_text("annotated")
    MANIFEST.write_bytes(damage)
    OutputFolder(OUT).set_aside_stale(staleness_test(OUT))
    publish("two", ["a.pdf", "a.html"])
    assert everything() == {
        "a.pdf": "two",
        "a.html": "two",
        "out-of-date/a.kept-1.pdf": "annotated",
        "out-of-date/a.kept-1.html": "one",
    }
    assert Path("mine.csv").read_text() == "mine"
    assert capfd.readouterr().err.count("was damaged") == 1


@pytest.mark.parametrize("name", ["a.html", "a.pdf", "a.csv"])
@pytest.mark.parametrize("is_by_quarto", [True, False])
def test_an_open_file_is_named_and_nothing_changes(name, is_by_quarto):
    names = ["a.html", "a.pdf", "a.csv"]
    publish("one", names)
    (OUT / "a.html").write_text("annotated")
    before = everything(), MANIFEST.read_text()
    with held_open(OUT / name), pytest.raises(FileInUse, match=f"{name} is open.*Close"):
        if is_by_quarto:
            OutputFolder(OUT).expect(names, made_from("two"))
        else:
            publish("two", names)
    assert (everything(), MANIFEST.read_text()) == before


def test_a_stale_file_that_is_open_is_named_and_moved_by_the_next_run(capfd):
    publish("one", ["a.pdf", "a.html"])
    with held_open(OUT / "a.pdf"):
        set_all_aside()
    assert "Warning: a.pdf is out of date" in capfd.readouterr().err
    assert list(OUT.glob("a.*")) == [OUT / "a.pdf"]
    set_all_aside()
    assert list(OUT.glob("a.*")) == []


def test_a_project_can_be_moved_or_copied_without_going_stale(monkeypatch):
    Path("here").mkdir()
    Path("here/data.csv").write_text("1")
    data = checksums.of_each([Path("here/data.csv")], checksums.of_contents, Path("here/out"))
    Path("here").rename("there")
    assert not staleness_test(Path("there/out"))(Provenance(data=data))
    Path("there/data.csv").write_text("2")
    assert staleness_test(Path("there/out"))(Provenance(data=data))


def test_an_input_may_be_on_another_drive(monkeypatch):
    def on_another_drive(path, start):
        raise ValueError("path is on mount 'Z:', start on mount 'C:'")

    data = Path("data.csv")
    data.write_text("1")
    if sys.platform == "win32":
        # Windows' own answer, for an output folder on a drive that is not this one.
        out = Path("Q:/out" if data.absolute().drive != "Q:" else "R:/out")
    else:
        out = OUT
        monkeypatch.setattr(os.path, "relpath", on_another_drive)
    provenance = Provenance(data=checksums.of_each([data], checksums.of_contents, out))
    assert not staleness_test(out)(provenance)
    data.write_text("2")
    assert staleness_test(out)(provenance)


@pytest.mark.parametrize(
    ("after", "is_same"),
    [
        ("# A comment.\nshrinkage:\n  words: {player: kicker}", True),
        ("shrinkage: {words: {player: kicker}, season: 2024}", True),
        ("shrinkage: {words: {player: punter}}", False),
        ("shrinkage: {words: {player: kicker}}\ntoc: false", False),
        ("shrinkage: {words: {player: kicker}}\nproject: {type: website}", False),
        ("shrinkage: {words: ", False),
    ],
)
def test_only_a_setting_that_could_change_a_report_makes_it_stale(after, is_same):
    config = Path("_quarto.yml")
    config.write_text("shrinkage: {words: {player: kicker}}")
    before = checksums.of_settings(config)
    config.write_text(after)
    assert (checksums.of_settings(config) == before) == is_same


def test_an_edit_to_the_extension_is_kept(capfd):
    for text in ("one", "two"):
        look.install(Path(), {"a.css": text})
    Path(look.EXTENSION, "a.css").write_text("mine")
    look.install(Path(), {"a.css": "two"})
    assert [path.read_text() for path in sorted(Path().rglob("*.css"))] == ["mine", "two"]
    assert "was edited" in capfd.readouterr().err
