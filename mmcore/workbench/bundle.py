"""The evidence bundle: a report with its originals and the event log, in a ZIP sealed by hashes."""

import hashlib
import json
import re
import zipfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path, PurePosixPath

from mmcore.errors import LeadlightError
from mmcore.progress import Progress, silent
from mmcore.records import Record
from mmcore.store import blobs, custody
from mmcore.store.case import Case
from mmcore.workbench.dossier import Dossier

SUMS, EVENTS = "SHA256SUMS", "events.jsonl"
SEAL_LENGTH = 64
"""The ZIP's comment, and so its last bytes, is the SHA-256 of every byte before it."""
_PLAIN_TEXT = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson")
_HASH = re.compile(r"\b[0-9a-f]{32}(?:[0-9a-f]{32})?\b")
_README = """\
Leadlight evidence bundle

report.html     The report. Open it in a browser.
records.jsonl   The records, one on each line (not in a redacted bundle).
originals/      The imported files, byte for byte, named by their SHA-256 (not in a redacted bundle).
originals.json  Each original's name and hash, and why it is left out if it is.
events.jsonl    The case's event log. An event that is redacted, or about other records, is only a hash.
SHA256SUMS      The hash of each file above.

Check it with `leadlight verify BUNDLE.zip`, or unpack it and run `sha256sum -c SHA256SUMS`.
An event's hash is the SHA-256 of Python's json.dumps([previous hash, at, actor, action, detail]).

Hashes show that nothing has changed since they were made. They are not signed: compare the SHA-256 of this
ZIP with one that reached you by another way. No claim is made that this is admissible in any court.
"""


def write(case: Case, dossier: Dossier, report: str, out: Path, progress: Progress = silent) -> None:
    if fault := next(custody.database_faults(case), None):
        raise LeadlightError(f"{fault} No bundle is made of a changed case.")
    sums, listing, redacted = {}, [], dossier.redacted
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def add(name: str, data: bytes) -> None:
            archive.writestr(name, data)
            sums[name] = hashlib.sha256(data).hexdigest()

        wanted = list(_originals(case, dossier))
        for done, (name, sha256, withheld) in enumerate(wanted):
            progress("Packing the originals", done / len(wanted))
            if redacted or withheld:
                about = {"left_out": "Redacted."} if redacted else {"name": name, "left_out": withheld}
                listing.append({"sha256": sha256, **about})
                continue
            ending = PurePosixPath(name).suffix.lower()
            file = f"originals/{sha256}{ending if re.fullmatch(r'[.][a-z0-9]{1,8}', ending) else ''}"
            if file not in sums:
                add(file, blobs.read(case, sha256))
            if sums[file] != sha256:
                raise LeadlightError(
                    f"The original {name} has been changed. No bundle is made of a changed case."
                )
            listing.append({"sha256": sha256, "name": name, "file": file})
        add("README.txt", _README.encode())
        add("report.html", report.encode())
        add("originals.json", json.dumps(listing, indent=1).encode())
        add(EVENTS, _lines(_events(dossier)))
        if not redacted:
            add("records.jsonl", _lines(_row(record, dossier) for record in dossier.records))
        archive.writestr(SUMS, "".join(f"{sha256}  {name}\n" for name, sha256 in sums.items()))
        archive.comment = b"0" * SEAL_LENGTH
    with out.open("r+b") as stream:
        stream.seek(-SEAL_LENGTH, 2)
        stream.write(seal_of(out))


def seal_of(file: Path) -> bytes:
    digest, left = hashlib.sha256(), file.stat().st_size - SEAL_LENGTH
    with file.open("rb") as stream:
        while left > 0 and (block := stream.read(min(left, 1 << 20))):
            digest.update(block)
            left -= len(block)
    return digest.hexdigest().encode()


def _originals(case: Case, dossier: Dossier) -> Iterator[tuple[str, str, str]]:
    """Name, hash, and the reason for leaving it out if there is one."""
    photos = {(p.name, p.sha256): None for record in dossier.records for p in chain(*record.photos.values())}
    for name, sha256 in photos:
        unasked = "" if dossier.with_photos else "Photos were not asked for."
        yield name, sha256, "It is in quarantine." if sha256 in dossier.quarantined else unasked
    keys = {record.key for record in dossier.records}
    holds_quarantined = any(sha256 in dossier.quarantined for _, sha256 in photos)
    for file, sha256, _, rows in dossier.originals:
        if not keys.issuperset(rows):
            yield file, sha256, "It also holds records that this report is not about."
        elif sha256 in dossier.quarantined or (holds_quarantined and _may_embed_photos(case, file, sha256)):
            yield file, sha256, "It may contain a quarantined photo."
        else:
            yield file, sha256, ""


def _may_embed_photos(case: Case, file: str, sha256: str) -> bool:
    encoded_picture = re.compile(rb"base64,|[A-Za-z0-9+/\\]{400}")
    return not file.lower().endswith(_PLAIN_TEXT) or bool(encoded_picture.search(blobs.read(case, sha256)))


def _events(dossier: Dossier) -> Iterator[custody.Event]:
    about = {record.key for record in dossier.records}
    about.update(photo.sha256 for record in dossier.records for photo in chain(*record.photos.values()))
    for event in dossier.events:
        concerns = event["action"] in ("import", "undo") or about.intersection(_HASH.findall(event["detail"]))
        is_open = not dossier.redacted and (dossier.scope.is_whole_case or concerns)
        yield event if is_open else {"seq": event["seq"], "hash": event["hash"]}


def _row(record: Record, dossier: Dossier) -> dict[str, object]:
    names = ("id", "texts", "account", "posted_at", "location", "label", "group", "extra")
    row = {name: getattr(record, name) for name in names}
    photos = {
        slot: [
            {"name": p.name, "sha256": p.sha256, "text": "" if p.sha256 in dossier.quarantined else p.text}
            for p in shown
        ]
        for slot, shown in record.photos.items()
    }
    return {"key": record.key, "kind": record.kind.name, **row, "photos": photos}


def _lines(rows: Iterator[object]) -> bytes:
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()
