"""Long work in a child process. A job is a few files in its case, so it outlives the page and the app."""

import os
import pkgutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel

from mmcore.errors import LeadlightError
from mmcore.outputs import replacing
from mmcore.settings import collect_garbage_rarely
from mmcore.store import faults
from mmcore.store.case import Case
from mmcore.workbench.tasks import TASKS

_STARTUP_SECONDS = 30
_SECONDS_TO_STOP = 40
_REPORT_SECONDS = 0.25


class Job(BaseModel):
    id: str
    title: str
    task: str
    arguments: dict[str, Any]
    state: Literal["starting", "running", "done", "failed", "cancelled", "interrupted"] = "starting"
    stage: str = "Starting"
    fraction: float = 0.0
    message: str = ""
    """The task's closing sentence, or why it failed."""

    @property
    def active(self) -> bool:
        return self.state in ("starting", "running")


class _Cancelled(BaseException):
    """Not an Exception, so that no task mistakes it for a fault of its own."""


def start(case: Case, task: str, title: str, **arguments: Any) -> Job:
    """Run one of TASKS, unless it is running with these arguments already."""
    for job in listed(case):
        if job.active and (job.task, job.arguments) == (task, arguments):
            return job
    job = Job(id=str(time.time_ns()), title=title, task=task, arguments=arguments)
    _save(case, job)
    launch(case.folder, job.id)
    return job


def start_once(case: Case, task: str, title: str, **arguments: str) -> None:
    """Not while the task is at work, nor after it failed or was cancelled: then the user resumes it."""
    earlier = [job for job in listed(case) if job.task == task and job.state != "done"]
    if not any(job.active or job.arguments == arguments for job in earlier):
        start(case, task, title, **arguments)


def launch(folder: Path, job_id: str) -> None:
    subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(folder), job_id],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )


def listed(case: Case) -> Iterator[Job]:
    for file in sorted((case.folder / "jobs").glob("*.json")):
        alive = _is_locked(file.with_suffix(".lock"))
        try:
            job = Job.model_validate_json(file.read_bytes())
        except FileNotFoundError:  # dismissed in another tab
            continue
        starting = job.state == "starting" and time.time() - int(job.id) / 1e9 < _STARTUP_SECONDS
        if job.active and not (starting or alive or _is_locked(file.with_suffix(".lock"))):
            job.state = "interrupted"
        yield job


def is_active(case: Case, *tasks: str) -> bool:
    return any(job.active and job.task in tasks for job in listed(case))


def cancel(case: Case, job: Job) -> None:
    _file(case, job.id, ".cancel").touch()


def stop_all(case: Case) -> None:
    deadline = time.monotonic() + _SECONDS_TO_STOP
    while running := [job for job in listed(case) if job.active]:
        if time.monotonic() > deadline:
            raise LeadlightError(f"{running[0].title} is still stopping; try again in a minute.")
        for job in running:
            cancel(case, job)
        time.sleep(_REPORT_SECONDS)


def dismiss(case: Case, job: Job) -> None:
    for file in (case.folder / "jobs").glob(f"*{int(job.id)}.*"):
        file.unlink(missing_ok=True)


def resume(case: Case, job: Job) -> Job:
    """Tasks skip what is stored already, so to resume is to start again."""
    dismiss(case, job)
    return start(case, job.task, job.title, **job.arguments)


def _file(case: Case, job_id: str, suffix: str) -> Path:
    return case.folder / "jobs" / f"{int(job_id)}{suffix}"


def _save(case: Case, job: Job) -> None:
    (case.folder / "jobs").mkdir(exist_ok=True)
    with replacing(_file(case, job.id, ".json")) as partial:
        partial.write_text(job.model_dump_json(), encoding="utf-8")


def _is_locked(file: Path) -> bool:
    try:
        with FileLock(file, timeout=0):
            return False
    except Timeout:
        return True


def _carry_out(case: Case, job_id: str) -> None:
    job = Job.model_validate_json(_file(case, job_id, ".json").read_bytes())
    reported = 0.0

    def progress(stage: str, fraction: float) -> None:
        nonlocal reported
        if _file(case, job_id, ".cancel").exists():
            raise _Cancelled
        if stage != job.stage or time.monotonic() - reported > _REPORT_SECONDS:
            job.state, job.stage, job.fraction, reported = "running", stage, fraction, time.monotonic()
            _save(case, job)

    try:
        progress("Getting ready", 0.0)
        job.message = pkgutil.resolve_name(TASKS[job.task])(case, progress=progress, **job.arguments)
        job.state = "done"
    except _Cancelled:
        job.state = "cancelled"
    except Exception as error:
        job.state, job.message = "failed", faults.report(error)
    with suppress(OSError):  # on a full disk it then shows as interrupted
        _save(case, job)


def run(folder: Path, job_id: str) -> None:
    """All that the child process does."""
    collect_garbage_rarely()
    if hasattr(os, "nice"):
        os.nice(10)  # clicks come first
    with Case(folder) as case, FileLock(_file(case, job_id, ".lock")):
        _carry_out(case, job_id)


if __name__ == "__main__":
    run(Path(sys.argv[1]), sys.argv[2])
