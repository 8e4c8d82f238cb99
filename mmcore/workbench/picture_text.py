"""Reading the words in photos, now or as a job, and correcting them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from mmcore.content import ocr
from mmcore.content.images import UnreadablePhoto
from mmcore.phrases import counted
from mmcore.progress import Progress, silent
from mmcore.records import KINDS, Photo, Record
from mmcore.store import blobs, picture_texts, records
from mmcore.store.case import Case
from mmcore.workbench import checkpoints, jobs, score_job

_PHOTOS_BETWEEN_SCORINGS = 200


def read_pictures(record: Record) -> Record:
    """The record with `Photo.text` filled in wherever it was empty."""

    def read(photo: Photo) -> Photo:
        return photo if photo.text else replace(photo, text=_words(photo.read))

    return replace(record, photos={slot: tuple(map(read, photos)) for slot, photos in record.photos.items()})


def correct(case: Case, photo_sha256: str, text: str) -> None:
    """Every record that shows this photo then waits to be scored again."""
    picture_texts.add_correction(case, photo_sha256, text.strip())


def unread(case: Case) -> list[str]:
    """The photos still to be read, high priorities first."""
    kinds = (KINDS[name] for name in records.counts(case))
    photos = picture_texts.unread(case, [checkpoints.active(case, kind).hash for kind in kinds])
    return [sha256 for sha256 in photos if blobs.path(case, sha256).exists()]


def read_stored(case: Case, photos: Sequence[str], progress: Progress = silent) -> None:
    for done, sha256 in enumerate(photos):
        progress("Reading text in pictures", done / len(photos))
        if picture_texts.latest(case, sha256) is None:
            picture_texts.add_reading(case, sha256, _words(partial(blobs.read, case, sha256)))


def start_job(case: Case) -> None:
    if picture_texts.counts(case)[1]:
        jobs.start(case, "read_pictures", "Reading text in pictures")


def read_pictures_task(case: Case, progress: Progress) -> str:
    """Scores as it goes, and asks again for what is unread, so that later imports join the queue."""
    done = 0
    while waiting := unread(case):
        batch, total = waiting[:_PHOTOS_BETWEEN_SCORINGS], done + len(waiting)
        for sha256 in batch:
            progress("Reading text in pictures", done / total)
            read_stored(case, [sha256])
            done += 1
        score_job.score_task(case, progress)
    return f"Read the text in {counted(done, 'picture')}."


def _words(read: Callable[[], bytes]) -> str:
    try:
        return ocr.read_text(read())
    except (UnreadablePhoto, FileNotFoundError):
        return ""
