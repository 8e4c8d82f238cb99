"""What goes wrong around Leadlight gives a clear message, and loses nothing."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

import mmcore
from mmcore.errors import LeadlightError
from mmcore.models.card import is_free, write_folder
from mmcore.records import ACCOUNT, AD, Label, Record
from mmcore.store import blobs, faults, records, verdicts
from mmcore.store import case as case_module
from mmcore.store.case import Case
from mmcore.workbench import cases, checkpoints, picture_text
from tests.support import killing
from tests.support.networks import picture
from tests.support.reviewing import button, labels, on_desk, stock

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX permissions")


@pytest.fixture(scope="module")
def trials(tmp_path_factory, encoders):
    return killing.trials(tmp_path_factory.mktemp("killing"), 120, encoders)


@posix
@pytest.mark.parametrize("job", ["import", "score", "train"])
def test_a_killed_job_loses_nothing_and_resumes_to_the_same_result(trials, job):
    trial = trials[job]().kill(2)
    assert len(trial.expected[0]) == 120 and (trial.confirmed > 0) == (job == "score")


def test_a_checkpoint_that_was_cut_short_can_be_written_again(tmp_path, monkeypatch):
    card = checkpoints.starter(AD).card
    with monkeypatch.context() as cut, pytest.raises(TypeError):
        cut.setattr(Path, "replace", None)
        write_folder(tmp_path, card, b"half")
    write_folder(tmp_path, card, b"whole")
    assert (tmp_path / "weights.safetensors").read_bytes() == b"whole" and not is_free(tmp_path)


def test_a_full_disk_refuses_a_verdict_whole(case):
    key = stock(case, {"a": 0.9})["a"]
    verdicts.give(case, [key], Label.LIKELY_NO)
    case.db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(LeadlightError, match="The disk is full"):
        verdicts.give(case, [key], Label.LIKELY_YES, annotation=verdicts.Annotation(note="long " * 9000))
    assert labels(case) == {"a": Label.LIKELY_NO} and mmcore.verify(case.folder) == []


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named_by_a_command(run, case):
    assert run("verdicts", "--case", case.folder, "--out", "/dev/full")[2].startswith("The disk is full.")


def test_a_locked_case_can_be_read_and_says_why_it_takes_no_import(run, case, tmp_path, monkeypatch):
    monkeypatch.setattr(case_module, "SECONDS_FOR_A_LOCK", 0.1)
    (table := tmp_path / "ads.csv").write_text("text\nGreen sofa\n")
    with closing(sqlite3.connect(case.folder / "case.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert run("verify", "--case", case.folder)[0] == 0
        code, _, error = run("import", table, "--case", case.folder)
    assert code == 1 and "Another program has locked the case" in error
    assert run("import", table, "--case", case.folder)[0] == 0


@contextmanager
def bound_by_permissions():
    """Root is not."""
    if os.geteuid():
        yield
        return
    os.setresuid(65534, 65534, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


@posix
def test_a_read_only_case_is_verified_and_refuses_changes():
    with tempfile.TemporaryDirectory() as name:
        with Case(folder := Path(name), create=True) as case:
            key = stock(case, {"a": 0.9})["a"]
        assert mmcore.verify(folder) == []
        before = (folder / "case.sqlite").read_bytes()
        for path in (folder, *folder.iterdir()):
            path.chmod(0o555)
        with bound_by_permissions(), Case(folder) as case:
            assert mmcore.verify(folder) == []
            with pytest.raises(LeadlightError, match="read-only"):
                verdicts.give(case, [key], Label.LIKELY_NO, "Ana")
            with pytest.raises(LeadlightError, match="read-only"):
                mmcore.link(folder)
        assert (folder / "case.sqlite").read_bytes() == before


def test_a_missing_photo_is_named_and_comes_back_with_its_source(run, case, tmp_path):
    (tmp_path / "a.png").write_bytes(picture(1).read())
    (table := tmp_path / "posts.csv").write_text("id,comment,post_image\na,Lunch by the river,a.png\n")
    mmcore.import_records(table, case=case.folder)
    blobs.path(case, picture(1).sha256).unlink()
    assert mmcore.verify(case.folder) == ["A photo of record a is missing."]
    assert "a.png is damaged or missing" in mmcore.score(case.folder)["note"][0]
    assert picture_text.unread(case) == []
    assert run("export", "--case", case.folder, "--out", tmp_path / "report.html")[0] == 0
    for name in ("table.csv", "bundle.zip"):
        assert "An original is missing" in run("export", "--case", case.folder, "--out", tmp_path / name)[2]
    mmcore.import_records(table, case=case.folder)
    assert mmcore.verify(case.folder) == []


def test_a_damaged_cache_is_named(run, case):
    records.add(case, [Record("a", ACCOUNT, {"comment": "Lunch by the river"})])
    (case.folder / "vectors.sqlite").write_bytes(b"rubbish" * 1000)
    assert "delete vectors.sqlite" in run("score", case.folder)[2]


def test_without_network_or_weights_scoring_says_what_to_do(case, tmp_path):
    records.add(case, [Record("a", AD, {"text": "Green sofa"})])
    cut_off = {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "mmcore", "score", case.folder]
    done = subprocess.run(command, env=os.environ | cut_off, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "could not be downloaded" in done.stderr and "leadlight models" in done.stderr


def test_a_fault_of_our_own_is_logged_without_its_message(capsys):
    text = "Call Sam"
    try:
        {}[text]
    except KeyError as error:
        assert "fault of its own (KeyError)" in faults.report(error)
    logged = capsys.readouterr().err
    assert "test_faults.py" in logged and text not in logged


def test_deleting_a_case_spares_the_users_own_files_and_forgets_its_name(tmp_path):
    (folder := tmp_path / "Operation Larch").mkdir(mode=0o755)
    (folder / "experiments").mkdir()
    for name in ("notes.txt", "experiments/mine.txt"):
        (folder / name).write_text("mine")
    with Case(cases.open_folder(folder, create=True)) as case:
        assert folder.stat().st_mode & 0o077 == 0 or os.name != "posix"
        records.add(case, [Record("a", AD, {"text": "Green sofa"}, {"images": (picture(1),)})])
        mmcore.link(folder)
        mmcore.score(folder)
        cases.delete(case)
    assert sorted(path.name for path in folder.rglob("*")) == ["experiments", "mine.txt", "notes.txt"]
    assert "Larch" not in (Path(os.environ["LEADLIGHT_HOME"]) / "recent.json").read_text()


def test_a_case_that_was_deleted_by_hand_is_forgotten_at_the_next_launch():
    kept, gone = cases.create("Kept"), cases.create("Operation Larch")
    shutil.rmtree(gone)
    assert cases.first() == kept and "Larch" not in (kept.parents[1] / "recent.json").read_text()


def test_the_app_says_why_a_verdict_was_not_saved_and_why_a_case_does_not_open(server, page):
    with server.new_case("troubled") as case:
        stock(case, {"a": 0.9})
        page.goto(server.address("review", case))
        on_desk(page, "Ad a")
        case.db.execute("DELETE FROM scores")
        case.db.execute("DELETE FROM records")
        button(page, "Likely yes").click()
        expect(page.get_by_text("That record is not in this case.")).to_be_visible()
        case.db.execute("PRAGMA user_version = 999")
        page.reload()
        expect(page.get_by_text("made by a newer Leadlight")).to_be_visible()
        expect(button(page, "New or other case")).to_be_visible()
    shutil.rmtree(case.folder)
