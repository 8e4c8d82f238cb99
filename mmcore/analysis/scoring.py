"""Review priorities for records, each with a note on what the model could not read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mmcore.analysis.score import RECORDS_A_CHUNK, Score
from mmcore.content.language import language_name, language_of
from mmcore.models.checkpoint import Checkpoint
from mmcore.models.encoding import Encoded, VectorCache, encode, lay_out, probabilities
from mmcore.models.inference import Encode, encode_here
from mmcore.progress import Progress, part_of, silent
from mmcore.records import Record


def with_picture_text(record: Record) -> Record | None:
    """The record with the words in its pictures standing in for the typed ones; None if there are none."""
    texts = {
        slot.text_slot: text
        for slot in record.kind.photo_slots
        if (text := "\n".join(photo.text for photo in record.photos.get(slot.name, ()) if photo.text))
    }
    return replace(record, texts={**record.texts, **texts}) if texts else None


def score_records(
    checkpoint: Checkpoint,
    records: Sequence[Record],
    cache: VectorCache | None = None,
    progress: Progress = silent,
    run: Encode | None = None,
) -> Iterator[Score]:
    for start in range(0, len(records), RECORDS_A_CHUNK):
        chunk = records[start : start + RECORDS_A_CHUNK]
        report = part_of(progress, start, len(chunk), len(records))
        yield from _score_chunk(checkpoint, chunk, cache, report, run or encode_here)


def by_single_words(checkpoint: Checkpoint, records: Sequence[Record]) -> list[float | None]:
    """A first ranking that runs no encoder: the linear branch's, as if each text were otherwise average."""
    detector = checkpoint.detector
    encoded = lay_out(detector, [replace(record, photos={}) for record in records], None, silent)
    average = detector.text_scale.centre.cpu().expand(len(encoded.texts), -1)
    return [value or None for value in probabilities(detector, replace(encoded, texts=average)).tolist()]


def _score_chunk(
    checkpoint: Checkpoint,
    records: Sequence[Record],
    cache: VectorCache | None,
    progress: Progress,
    run: Encode,
) -> list[Score]:
    pictured = {at: other for at, record in enumerate(records) if (other := with_picture_text(record))}
    versions = [*records, *pictured.values()]
    encoded = encode(checkpoint.detector, versions, cache, progress, run)
    values = probabilities(checkpoint.detector, encoded)
    rows = {slot: table[:, 0].tolist() for slot, table in encoded.rows.items()}
    scores = [
        _judged(checkpoint, record, float(values[at]), {slot: rows[slot][at] for slot in rows}, encoded)
        for at, record in enumerate(versions)
    ]
    for at, seen in zip(pictured, scores[len(records) :], strict=True):
        typed = scores[at]
        # A low score for the pictures' words must not paper over typed text that could not be read.
        to_beat = typed.value or (checkpoint.card.threshold if records[at].texts else 0.0)
        if seen.value is not None and seen.value > to_beat:
            scores[at] = Score(seen.value, f"Scored on text read from a picture. {seen.note}".strip(), True)
    return scores[: len(records)]


def _judged(
    checkpoint: Checkpoint, record: Record, value: float, rows: dict[str, int], encoded: Encoded
) -> Score:
    card = checkpoint.card
    notes, foreign = list(record.notes), False
    for slot in record.kind.slots:
        photos = record.photos.get(slot.name, ())
        if slot.name not in rows:
            if photos or slot.name in record.texts:
                notes.append(f"{slot.title}: given no weight by this model.")
        elif slot.is_text and rows[slot.name]:
            reading = encoded.readings[rows[slot.name] - 1]
            if reading.unread_from is not None:
                notes.append(f"{slot.title}: only the first {len(reading.words)} words were read.")
            if (language := language_of(reading)) and language not in card.languages:
                foreign = True
                notes.append(
                    f"{slot.title}: seems to be in {language_name(language)}, "
                    "a language that this model does not read."
                )
        else:
            notes += [
                f"The photo {p.name} is damaged or missing, and was left out."
                for p in photos
                if p.sha256 in encoded.unreadable
            ]
            if len(photos) > slot.max_photos:
                notes.append(f"{slot.title}: only the first {slot.max_photos} of {len(photos)} were read.")
    if not any(rows.values()):
        return Score(None, " ".join(["No score: it has no words or photos that this model reads.", *notes]))
    if foreign and value < card.threshold:
        return Score(None, " ".join(["No score: it needs a human reader.", *notes]))
    return Score(value, " ".join(notes))
