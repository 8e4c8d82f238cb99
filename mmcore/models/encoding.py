"""Running the encoders over records: once for each distinct text or photo, and never for a cached one."""

import functools
import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from mmcore.content.folding import Reading
from mmcore.models.detector import Detector
from mmcore.models.inference import Encode, encode_here
from mmcore.models.shortcut import BUCKETS, term_matrix
from mmcore.models.slots import SlotVectors
from mmcore.progress import Progress, silent
from mmcore.records import Photo, Record, Slot

_SAVED_AT_ONCE = 128
_RECORDS_A_BATCH = 128


class VectorCache(Protocol):
    def get(self, encoder: str, keys: Sequence[str]) -> Mapping[str, bytes]: ...

    def put(self, encoder: str, vectors: Mapping[str, bytes]) -> None: ...


class PassingCache:
    """Reads another cache, but keeps new vectors to itself: their record may be no part of that case."""

    def __init__(self, behind: VectorCache | None) -> None:
        self._behind = behind
        self._own: dict[str, dict[str, bytes]] = defaultdict(dict)

    def get(self, encoder: str, keys: Sequence[str]) -> Mapping[str, bytes]:
        return {**(self._behind.get(encoder, keys) if self._behind else {}), **self._own[encoder]}

    def put(self, encoder: str, vectors: Mapping[str, bytes]) -> None:
        self._own[encoder].update(vectors)


@dataclass(frozen=True)
class Encoded:
    """Records as rows of two tables of vectors. Row 0 of each is zeros, and stands for an absent item."""

    rows: dict[str, Tensor]
    """For each slot, records x items."""
    readings: list[Reading]
    """Those of the text rows from 1 on."""
    pictures: list[Photo]
    """Likewise, of the photo rows."""
    texts: Tensor
    photos: Tensor
    unreadable: frozenset[str] = frozenset()
    """The hashes of photos that could not be decoded, and so count as absent."""

    @functools.cached_property
    def terms(self) -> sparse.csr_array:
        """The term matrix of the text rows, row 0 included."""
        return sparse.vstack(
            [sparse.csr_array((1, BUCKETS), dtype=np.float32), term_matrix(self.readings)], "csr"
        )

    @property
    def has_input(self) -> Tensor:
        return torch.cat(list(self.rows.values()), dim=1).any(1)

    def used_rows(self, slots: Iterable[Slot], records: Tensor | slice) -> Tensor:
        """The rows that these slots of these records use."""
        tables = (self.rows[slot.name][records].flatten() for slot in slots)
        return torch.cat([torch.zeros(1, dtype=torch.long), *tables]).unique()[1:]


def encode(
    detector: Detector,
    records: Sequence[Record],
    cache: VectorCache | None = None,
    progress: Progress = silent,
    run: Encode = encode_here,
) -> Encoded:
    laid_out = lay_out(detector, records, cache, progress, run)
    return with_text_vectors(detector, laid_out, cache, progress, run=run)


def lay_out(
    detector: Detector,
    records: Sequence[Record],
    cache: VectorCache | None,
    progress: Progress,
    run: Encode = encode_here,
) -> Encoded:
    """All of `encode` but the text vectors, which change while a text encoder is being trained."""
    readings: list[Reading] = []
    pictures: list[Photo] = []
    rows: dict[str, Tensor] = {}
    vectors, unreadable = [torch.zeros(1, detector.image_width)], set()
    for slots in detector.config.slots_by_encoder:
        if slots[0].is_text:
            rows |= _text_rows(detector, slots, records, readings)
            continue
        shown = {s: [record.photos.get(s.name, ())[: s.max_photos] for record in records] for s in slots}
        photos = {photo.sha256: photo for each in shown.values() for photo in itertools.chain(*each)}
        vectors.append(_vectors(detector, slots[0], list(photos.values()), cache, progress, run))
        damaged = set(itertools.compress(photos, vectors[-1][:, 0].isnan().tolist()))
        row_of = {
            sha256: row for row, sha256 in enumerate(photos, len(pictures) + 1) if sha256 not in damaged
        }
        pictures += photos.values()
        unreadable |= damaged
        rows |= {slot.name: _photo_rows(slot, each, row_of) for slot, each in shown.items()}
    in_order = {slot.name: rows[slot.name] for slot in detector.config.read_slots}
    no_texts = torch.zeros(len(readings) + 1, 0)
    return Encoded(in_order, readings, pictures, no_texts, torch.cat(vectors), frozenset(unreadable))


def _text_rows(
    detector: Detector, slots: Sequence[Slot], records: Sequence[Record], readings: list[Reading]
) -> dict[str, Tensor]:
    """Adds each text that reads differently to `readings`."""
    row_of_folded = {("", True): 0}

    @functools.cache
    def row(text: str) -> int:
        reading = detector.read(text)
        found = row_of_folded.setdefault((reading.text, reading.unread_from is None), len(readings) + 1)
        if found > len(readings):
            readings.append(reading)
        return found

    return {
        slot.name: torch.tensor([row(r.texts.get(slot.name, "")) for r in records], dtype=torch.long)[:, None]
        for slot in slots
    }


def _photo_rows(slot: Slot, shown: Sequence[Sequence[Photo]], row_of: Mapping[str, int]) -> Tensor:
    table = np.zeros((len(shown), slot.max_photos), dtype=np.int64)
    for at, photos in enumerate(shown):
        if found := [row_of[photo.sha256] for photo in photos if photo.sha256 in row_of]:
            table[at, : len(found)] = found
    return torch.from_numpy(table)


def with_text_vectors(
    detector: Detector,
    encoded: Encoded,
    cache: VectorCache | None,
    progress: Progress,
    only: Tensor | None = None,
    run: Encode = encode_here,
) -> Encoded:
    """With the mask `only`, the texts of the other records are left as zeros."""
    texts = torch.zeros(len(encoded.readings) + 1, detector.text_encoder.width)
    for slots in detector.config.slots_by_encoder:
        if slots[0].is_text:
            rows = encoded.used_rows(slots, slice(None) if only is None else only)
            readings = [encoded.readings[row - 1] for row in rows.tolist()]
            texts[rows] = _vectors(detector, slots[0], readings, cache, progress, run)
    return replace(encoded, texts=texts)


def _vectors(
    detector: Detector,
    slot: Slot,
    items: Sequence[Reading] | Sequence[Photo],
    cache: VectorCache | None,
    progress: Progress,
    run: Encode,
) -> Tensor:
    """The row of a photo that cannot be decoded is not a number."""
    table = np.full((len(items), detector.widths[slot.name]), np.nan, dtype=np.float32)
    keys = [
        item.sha256 if isinstance(item, Photo) else hashlib.sha256(item.text.encode()).hexdigest()[:32]
        for item in items
    ]
    encoder = detector.encoder_hash(slot) if cache and items else ""
    cached = cache.get(encoder, keys) if cache and items else {}
    missing = []
    for at, key in enumerate(keys):
        if key in cached:
            table[at] = np.frombuffer(cached[key], dtype="<f4")
        else:
            missing.append(at)
    unsaved: list[int] = []

    def save() -> None:
        if cache and unsaved:
            cache.put(encoder, {keys[at]: table[at].astype("<f4").tobytes() for at in unsaved})
        unsaved.clear()

    for batch, vectors in run(detector, slot, [items[at] for at in missing], progress) if missing else ():
        places = [missing[at] for at in batch]
        table[places] = vectors
        unsaved += places
        if len(unsaved) >= _SAVED_AT_ONCE:
            save()
    save()
    return torch.from_numpy(table)


def word_log_odds(detector: Detector, encoded: Encoded) -> Tensor:
    """What the shortcuts make of the words of each text row."""
    total = torch.zeros(len(encoded.readings) + 1)
    for shortcut in detector.shortcuts:
        total += torch.from_numpy(shortcut.text_log_odds(encoded.terms))
    return total


def gather(
    detector: Detector, rows: Mapping[str, Tensor], texts: Tensor, photos: Tensor, words: Tensor | None = None
) -> dict[str, SlotVectors]:
    """The network's input for the records at these rows. Slots that none of them has are left out."""
    slots = {}
    for slot in detector.config.read_slots:
        if (at := rows.get(slot.name)) is not None and at.any():
            added = words[at[:, 0]] if slot.is_text and words is not None else torch.zeros(len(at))
            parts = (texts if slot.is_text else photos)[at], at > 0, added
            slots[slot.name] = detector.slot_vectors(slot, *(part.to(detector.device) for part in parts))
    return slots


@torch.no_grad()
def raw_log_odds(detector: Detector, encoded: Encoded, records: Tensor | None = None) -> Tensor:
    """For these records, or for all; minus infinity for one with no input."""
    records = torch.arange(len(encoded.has_input)) if records is None else records
    words = word_log_odds(detector, encoded)
    results = []
    for batch in records.split(_RECORDS_A_BATCH):
        rows = {name: table[batch] for name, table in encoded.rows.items()}
        slots = gather(detector, rows, encoded.texts, encoded.photos, words)
        results.append(detector(slots).cpu() if slots else torch.full((len(batch),), -torch.inf))
    return torch.cat(results)


def probabilities(detector: Detector, encoded: Encoded, records: Tensor | None = None) -> np.ndarray:
    return detector.calibrated(raw_log_odds(detector, encoded, records)).double().sigmoid().numpy()
