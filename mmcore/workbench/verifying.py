"""Checking that a case or an evidence bundle has not changed."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mmcore.errors import LeadlightError
from mmcore.models.card import CARD_FILE, WEIGHTS_FILE, read_card
from mmcore.phrases import counted
from mmcore.progress import Progress, silent
from mmcore.store import blobs, custody
from mmcore.store.case import Case, is_case
from mmcore.workbench import bundle

_Member = Path | zipfile.Path


@dataclass(frozen=True)
class Verification:
    faults: list[str]
    summary: str

    @property
    def is_intact(self) -> bool:
        return not self.faults


def verify(target: Path, progress: Progress = silent) -> Verification:
    """`target` is a case, a bundle, or the folder into which a bundle was unpacked."""
    target = target.expanduser()
    if is_case(target):
        with Case(target) as case:
            return verify_case(case, progress)
    if (target / bundle.SUMS).is_file():
        return _verify_bundle(target, progress)
    if not target.is_file():
        raise LeadlightError(f"{target} is neither a Leadlight case nor an evidence bundle.")
    with target.open("rb") as stream:
        stream.seek(max(0, target.stat().st_size - bundle.SEAL_LENGTH))
        is_sealed = stream.read() == bundle.seal_of(target)
    unsealed = (
        [] if is_sealed else ["The file has been changed since it was written, or is no evidence bundle."]
    )
    try:
        with zipfile.ZipFile(target) as archive:
            inside = _verify_bundle(zipfile.Path(archive), progress)
    except (zipfile.BadZipFile, zlib.error, OSError, ValueError, EOFError, RuntimeError):
        return _result(unsealed or ["The file cannot be read as a ZIP."], "")
    return _result(inside.faults + unsealed, f"{inside.summary} SHA-256 of the bundle: {sha256_of(target)}")


def verify_case(case: Case, progress: Progress = silent) -> Verification:
    progress("Checking the records and the log", 0.0)
    faults = list(custody.database_faults(case))
    if any(fault.startswith(custody.DAMAGED) for fault in faults):
        return _result(faults, "")
    names = custody.blob_names(case)
    for done, (sha256, name) in enumerate(names.items()):
        progress("Checking the originals", done / len(names))
        faults += _file_faults(blobs.path(case, sha256), sha256, name)
    for card in (case.folder / "checkpoints").glob(f"*/{CARD_FILE}"):
        weights = read_card(card.parent).weights_sha256
        faults += _file_faults(card.with_name(WEIGHTS_FILE), weights, f"The checkpoint {card.parent.name}")
    return _result(faults, f"Intact. Checked: every record, {_checked(len(names), custody.events(case))}")


def verify_task(case: Case, progress: Progress) -> str:
    if not (found := verify_case(case, progress)).is_intact:
        raise LeadlightError(" ".join([found.summary, *found.faults[:5]]))
    return found.summary


def _verify_bundle(root: _Member, progress: Progress) -> Verification:
    try:
        lines = (root / bundle.SUMS).read_bytes().decode().removesuffix("\n").split("\n")
        sums = {name: sha256 for sha256, name in (line.split("  ", 1) for line in lines)}
        log = list(map(json.loads, (root / bundle.EVENTS).read_bytes().splitlines()))
        faults = list(custody.chain_faults(log))
    except (FileNotFoundError, ValueError, KeyError, AttributeError):
        return _result([f"{bundle.SUMS} or {bundle.EVENTS} is missing or damaged."], "")
    present = dict(_files(root))
    for done, (name, sha256) in enumerate(sums.items()):
        progress("Checking the files", done / len(sums))
        faults += _file_faults(present[name], sha256, name) if name in present else [f"{name} is missing."]
    faults += [f"{name} has been added." for name in present if name not in sums and name != bundle.SUMS]
    return _result(faults, f"Intact. Checked: {_checked(len(sums), log)}")


def _files(folder: _Member, prefix: str = "") -> Iterator[tuple[str, _Member]]:
    for member in folder.iterdir():
        if member.is_dir():
            yield from _files(member, f"{prefix}{member.name}/")
        else:
            yield prefix + member.name, member


def sha256_of(file: _Member) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]


def _file_faults(file: _Member, sha256: str, name: str) -> list[str]:
    if not file.exists():
        return [f"{name} is missing."]
    return [] if sha256_of(file) == sha256 else [f"{name} has been changed."]


def _checked(files: int, log: list[custody.Event]) -> str:
    last = f" Hash of the last event: {log[-1]['hash']}." if log else ""
    return f"{counted(files, 'file')} and {counted(len(log), 'event')}.{last}"


def _result(faults: list[str], if_intact: str) -> Verification:
    failed = f"Verification failed, with {counted(len(faults), 'fault')}."
    return Verification(faults, failed if faults else if_intact)
