import time

import pytest

from mmcore.errors import LeadlightError
from mmcore.store import case as case_module
from mmcore.store import records
from mmcore.store.case import Case
from mmcore.workbench import cases, jobs


def finished(case):
    for _ in range(1200):
        (job,) = jobs.listed(case)
        if not job.active:
            return job
        time.sleep(0.1)
    pytest.fail("the job never ended")


def test_a_job_runs_once_and_reports_its_result(case):
    first = jobs.start(case, "score", "Scoring")
    assert jobs.start(case, "score", "Scoring").id == first.id
    job = finished(case)
    assert (job.state, job.message) == ("done", "Scored 0 records.")


def test_a_failed_job_says_why(case):
    jobs.start(case, "retrain", "Retraining", kind="ad")
    job = finished(case)
    assert (job.state, job.message) == ("failed", "The source holds no such records.")


def test_a_cancelled_job_resumes(case):
    jobs.cancel(case, jobs.start(case, "score", "Scoring"))
    assert finished(case).state == "cancelled"
    jobs.resume(case, finished(case))
    assert finished(case).state == "done"


def test_a_job_whose_process_is_gone_is_interrupted(case):
    (case.folder / "jobs").mkdir()
    job = jobs.Job(id="1", title="Scoring", task="score", arguments={}, state="running")
    (case.folder / "jobs" / "1.json").write_text(job.model_dump_json())
    assert finished(case).state == "interrupted"


def test_the_first_launch_opens_the_demo_and_later_ones_the_last_case():
    with Case(cases.first()) as demo:
        assert demo.setting("demo") and sum(records.counts(demo).values()) > 300
    mine = cases.create("Operation Larch")
    assert cases.first() == mine and len(cases.known()) == 2
    private = mine, mine.parent, mine.parents[1] / "recent.json"
    assert [path.stat().st_mode & 0o077 for path in private] == [0, 0, 0]


@pytest.mark.parametrize("name", ["", "..", "../outside", "a/b", "x" * 81])
def test_a_case_name_is_one_plain_folder_name(name):
    with pytest.raises(LeadlightError, match="Give the case a name"):
        cases.create(name)


def test_an_older_case_is_migrated_and_a_failed_migration_changes_nothing(case, tmp_path, monkeypatch):
    case.change_setting("kept", 1)
    version, migration = case.format_version, tmp_path / "next.sql"
    monkeypatch.setattr(case_module, "MIGRATIONS", [*case_module.MIGRATIONS, migration])
    migration.write_text("CREATE TABLE novelty (x);\nNONSENSE;\n")
    with pytest.raises(LeadlightError):
        Case(case.folder)
    assert case.format_version == version
    migration.write_text("CREATE TABLE novelty (x);\n")
    with Case(case.folder) as migrated:
        assert (migrated.format_version, migrated.setting("kept")) == (version + 1, 1)


def test_a_newer_case_is_refused(case):
    case.db.execute("PRAGMA user_version = 999")
    with pytest.raises(LeadlightError, match="newer Leadlight"):
        Case(case.folder)
