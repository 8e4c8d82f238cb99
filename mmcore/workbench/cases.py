"""The cases that the app knows, the demo case of a first launch, and deleting a case."""

import json
import re
import shutil
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from filelock import FileLock

from mmcore.errors import LeadlightError
from mmcore.outputs import replacing
from mmcore.settings import ASSETS, home
from mmcore.store import memory
from mmcore.store.case import Case, is_case
from mmcore.workbench import checkpoints, importing, jobs

DEMO = "Demo case"
_NAME = re.compile(r"\w([\w ,()&'.-]{0,78}[\w)])?")
_CONTENTS = (
    *("blobs/[0-9a-f][0-9a-f]", "checkpoints/*", "experiments/a*s-[0-9]*", "caches/*", "collection.jsonl"),
    *("exports/records*", "exports/report-*", "exports/bundle-*", "exports/.*.partial"),
    *("jobs/[.0-9]*", "uploads/tmp*", "vectors.sqlite*", "links.sqlite*", "links.lock", "case.sqlite*"),
)
"""The database comes last, so that a deletion that is cut short can be done again."""


def known() -> list[Path]:
    """The case opened last comes first. Cases in the home folder are known even if never opened."""
    at_home = sorted(folder.resolve() for folder in (home() / "cases").glob("*"))
    return list(filter(is_case, dict.fromkeys([*_recent(), *at_home])))


def open_folder(folder: Path, *, create: bool = False) -> Path:
    """Check that it opens, and make it the one that the app starts with."""
    _make_home()
    with Case(folder, create=create) as case:
        _remember(case.folder)
        return case.folder


def create(name: str) -> Path:
    if not _NAME.fullmatch(name := name.strip()):
        raise LeadlightError("Give the case a name of up to 80 letters, digits and spaces.")
    if (home() / "cases" / name).exists():
        raise LeadlightError(f"There is a case called {name} already.")
    return open_folder(home() / "cases" / name, create=True)


def first() -> Path:
    """The case to show on launch: the last one opened, else a fresh demo."""
    _remember()
    with _lock("demo"):
        if not known():
            _make_demo()
    return known()[0]


def delete(case: Case) -> None:
    """Only what Leadlight put into the folder, in case the user keeps other files there."""
    jobs.stop_all(case)
    case.db.close()
    for own in list(chain.from_iterable(map(case.folder.glob, _CONTENTS))):
        if own.is_dir() and not own.is_symlink():
            shutil.rmtree(own)
        else:
            own.unlink(missing_ok=True)
    for folder in (*(case.folder / pattern.partition("/")[0] for pattern in _CONTENTS), case.folder):
        with suppress(OSError):
            folder.rmdir()
    memory.forget()
    checkpoints.unload(case)
    _remember()


def _make_demo() -> None:
    """It is built elsewhere, so that a launch that is cut short leaves no half demo."""
    with Case(home() / "demo.partial", create=True) as case, case.transaction():
        case.change_setting("demo", True)
        case.change_setting("show_photos", True)  # drawings, so nothing needs hiding
        importing.import_sources(case, [ASSETS / "demo" / "ads.csv", ASSETS / "demo" / "accounts.csv"])
    places = (home() / "cases" / name for name in chain([DEMO], (f"{DEMO} {n}" for n in count(2))))
    case.folder.rename(next(place for place in places if not place.exists()))


def _recent() -> list[Path]:
    file = home() / "recent.json"
    return list(map(Path, json.loads(file.read_text("utf-8")))) if file.is_file() else []


def _remember(*first: Path) -> None:
    """Also forgets the names of the cases that are gone."""
    with _lock("recent"):
        folders = list(filter(is_case, dict.fromkeys([*first, *_recent()])))
        if folders != _recent():
            with replacing(home() / "recent.json") as partial:
                partial.touch(0o600)
                partial.write_text(json.dumps(list(map(str, folders))), "utf-8")


def _make_home() -> None:
    for private in (home(), home() / "cases"):
        private.mkdir(mode=0o700, parents=True, exist_ok=True)


def _lock(name: str) -> FileLock:
    _make_home()
    return FileLock(home() / f"{name}.lock")
