"""Bringing sources into a case, with a receipt. Each batch is stored whole, so an import can be killed."""

import hashlib
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from mmcore.errors import LeadlightError
from mmcore.progress import Progress, silent
from mmcore.readers.entries import ColumnMap, DateOrder, Entry, Options, Question, place
from mmcore.readers.reading import Keeper
from mmcore.records import KINDS, Record
from mmcore.store import blobs, receipts, records
from mmcore.store.case import Case
from mmcore.store.receipts import Line, Outcome, Receipt
from mmcore.workbench import jobs, picture_text, score_job
from mmcore.workbench.sources import Source, entries, name_of

_SMALLEST_BATCH, _LARGEST_BATCH = 2000, 20_000
_SCREENSHOTS_READ_AT_ONCE = 20
_EMPTY = "It has no text and no photo."
ALREADY_THERE = "It is in the case already."


def import_sources(
    case: Case,
    sources: Sequence[Source],
    *,
    kind: str | None = None,
    columns: Mapping[str, ColumnMap] | None = None,
    dates: str | None = None,
    progress: Progress = silent,
) -> Receipt:
    """`columns` and `dates` answer the questions of an earlier receipt; see `Options`."""
    names = _names(sources)
    options = Options(KINDS[kind] if kind else None, columns or {}, DateOrder(dates) if dates else None)
    run = Import(
        case, receipts.begin(case, {"sources": names, "kind": kind, "columns": columns, "dates": dates})
    )
    for source in sources:
        for entry in entries(source, options, run, progress):
            run.take(entry)
    run.store_batch()
    if len(run.screenshots) <= _SCREENSHOTS_READ_AT_ONCE:
        picture_text.read_stored(case, run.screenshots, progress)
    return receipts.finish(case, run.number, run.questions)


def import_task(case: Case, progress: Progress, sources: Sequence[str], **options: Any) -> str:
    receipt = import_sources(case, sources, progress=progress, **options)
    if receipt.kept + receipt.duplicate:
        score_job.score_task(case, progress)
        picture_text.start_job(case)
    if receipt.questions:
        return f"{receipt.summary} A table needs your answer."
    _discard_uploads(case, sources)
    return receipt.summary if receipt.kept + receipt.duplicate else why_nothing(case, receipt)


def start_job(case: Case, sources: Sequence[str | Path], **options: Any) -> None:
    jobs.start(case, "import", "Import", sources=_names(sources), **options)


def answer(case: Case, receipt: Receipt, table: str, columns: ColumnMap | None, dates: str | None) -> None:
    """Run an import again with one of its questions settled, and the earlier answers kept."""
    request = receipt.request.copy()
    if dates:
        request["dates"] = dates
    if columns:
        request["columns"] = (request["columns"] or {}) | {table: columns}
    for job in jobs.listed(case):
        if job.task == "import" and job.state == "done":
            jobs.dismiss(case, job)
    start_job(case, **request)


def leave_unanswered(case: Case, receipt: Receipt) -> None:
    receipts.drop_questions(case, receipt.number)
    _discard_uploads(case, receipt.request["sources"])


def why_nothing(case: Case, receipt: Receipt) -> str:
    first = next(receipts.lines(case, receipt.number), None)
    cause = f"{place(first.file, first.row)}: {first.reason}" if first else "there are no records."
    return f"Nothing was imported; {cause}"


def add_record(case: Case, record: Record) -> Record:
    """Store one record that was typed in, and give it back as stored: a blank id comes from its content."""
    if not record.texts and not record.photos:
        raise LeadlightError("A record needs some text or a photo.")
    record = record if record.id else replace(record, id=record.key[:12])
    with case.transaction():
        if records.add(case, [record])[0]:
            case.log("add", record=record.key)
    return records.with_keys(case, [record.key])[0]


def save_uploads(case: Case, files: Iterable[tuple[str, bytes]]) -> Path:
    """Uploaded files as one source inside the case, where they wait until they are imported."""
    (case.folder / "uploads").mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=case.folder / "uploads")) / "upload"
    saved = []
    for name, data in files:
        target = (folder / PurePosixPath(name.replace("\\", "/"))).resolve()
        if not target.is_relative_to(folder):
            raise LeadlightError(f"The upload {name} names a place outside the import.")
        while target.exists():
            target = target.with_stem(f"{target.stem}+")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
        saved.append(target)
    return saved[0] if len(saved) == 1 else folder


def _discard_uploads(case: Case, sources: Sequence[str]) -> None:
    for upload in (case.folder / "uploads").glob("*"):
        if any(Path(source).is_relative_to(upload) for source in sources):
            shutil.rmtree(upload)


def _names(sources: Sequence[Source]) -> list[str]:
    """Refuses a mistyped path before anything is imported."""
    for source in sources:
        if isinstance(source, str | Path) and not Path(source).expanduser().exists():
            raise LeadlightError(f"There is no file or folder {source}.")
    return [name_of(source) for source in sources]


class Import(Keeper):
    """Takes entries into a case, under the receipt with this number."""

    def __init__(self, case: Case, number: int) -> None:
        self.case, self.number = case, number
        self.questions: list[Question] = []
        self.screenshots: list[str] = []
        self._counts: Counter[Outcome] = Counter()
        self._batch: list[Entry] = []
        self._originals: list[tuple[str, str]] = []

    def keep_original(self, name: str, data: bytes) -> None:
        sha256 = hashlib.sha256(data).hexdigest()
        self.keep_photo(sha256, data)
        self._originals.append((name, sha256))

    def keep_photo(self, sha256: str, data: bytes) -> None:
        blobs.keep(self.case, sha256, lambda: data)

    def known_photo(self, sha256: str) -> Path | None:
        path = blobs.path(self.case, sha256)
        return path if path.exists() else None

    def take(self, entry: Entry) -> None:
        self._batch.append(entry)
        if entry.question:
            self.questions.append(entry.question)
        if entry.record and entry.is_screenshot:
            self.screenshots += [photo.sha256 for photos in entry.record.photos.values() for photo in photos]
        # A commit rewrites more of the index the larger it is, so batches grow with it.
        if len(self._batch) >= min(max(_SMALLEST_BATCH, self._counts.total() // 10), _LARGEST_BATCH):
            self.store_batch()

    def store_batch(self) -> None:
        lines = []
        with self.case.transaction():
            for entry in self._batch:
                outcome, reasons = self._store(entry)
                self._counts[outcome] += 1
                if reasons:
                    record_id = entry.record.id if entry.record else ""
                    lines.append(Line(entry.file, entry.row, record_id, outcome, " ".join(reasons)))
            receipts.extend(self.case, self.number, self._counts, lines)
            receipts.add_originals(self.case, self.number, self._originals)
        self._batch, self._originals = [], []

    def _store(self, entry: Entry) -> tuple[Outcome, list[str]]:
        if not (record := entry.record):
            return Outcome.SKIPPED if entry.skipped else Outcome.REJECTED, [*entry.remarks]
        if not record.texts and not record.photos:
            return Outcome.REJECTED, [*record.notes, _EMPTY]
        earlier = entry.identity and receipts.key_of_identity(self.case, entry.identity)
        if not earlier and records.add(self.case, [record])[0]:
            receipts.add_origin(self.case, self.number, record.key, entry)
            return Outcome.KEPT, [*record.notes, *entry.remarks]
        reasons = [ALREADY_THERE]
        if record.label and not records.offer_label(self.case, earlier or record.key, record.label):
            reasons.append("Its label differs; the one in the case stays.")
        return Outcome.DUPLICATE, reasons
