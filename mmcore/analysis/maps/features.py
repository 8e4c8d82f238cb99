"""The vectors that a map is drawn from. A record that lacks what is mapped gets zeros."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import torch
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer

from mmcore.analysis.score import RECORDS_A_CHUNK
from mmcore.analysis.scoring import with_picture_text
from mmcore.content.drugs import Vocabulary
from mmcore.content.folding import Reading
from mmcore.content.indicators import find_indicators, find_keywords
from mmcore.models.detector import Detector
from mmcore.models.encoding import VectorCache, encode, gather
from mmcore.models.htdn import Branches
from mmcore.models.slots import SlotVectors
from mmcore.models.word_networks import SkipGramEncoder
from mmcore.models.word_vectors import train_word_vectors
from mmcore.progress import Progress, part_of, silent
from mmcore.records import AD, KINDS, Record, Slot

WIDEST = 512
_RECORDS_A_BATCH = 64
_WORD_VECTOR_WIDTH = 100


def fused(
    detector: Detector,
    records: Sequence[Record],
    cache: VectorCache | None = None,
    progress: Progress = silent,
) -> np.ndarray:
    """Words read from pictures stand in where nothing was typed, as for a screenshot."""
    records = [record if record.texts else with_picture_text(record) or record for record in records]

    def fuse(slots: Mapping[str, SlotVectors]) -> torch.Tensor:
        if not isinstance(detector.network, Branches):
            # In a concatenation, a photo's many numbers would drown a text's few.
            slots = {n: s._replace(vectors=s.vectors / detector.widths[n] ** 0.5) for n, s in slots.items()}
        return detector.network.fuse(slots)

    return _through(detector, records, fuse, cache, progress)


def of_slot(
    detector: Detector, records: Sequence[Record], slot: Slot, cache: VectorCache | None, progress: Progress
) -> np.ndarray:
    """The slot's content goes through a like slot that the detector reads, so any with one will do."""
    like = max(
        (s for s in detector.config.read_slots if s.is_text == slot.is_text),
        key=lambda s: (s == slot, s.max_photos),
    )
    alone = [
        replace(
            record,
            texts={like.name: record.texts[slot.name]} if slot.name in record.texts else {},
            photos={like.name: record.photos[slot.name]} if slot.name in record.photos else {},
        )
        for record in records
    ]
    return _through(detector, alone, lambda slots: slots[like.name].mean(), cache, progress)


def visual(
    detector: Detector, records: Sequence[Record], cache: VectorCache | None, progress: Progress
) -> np.ndarray:
    """HTDN's vision network, averaged over the photos. Other networks have none, and give their encoder's."""
    slot = KINDS[detector.config.kind].photo_slots[-1]
    alone = [
        replace(record, texts={}, photos={slot.name: sum(record.photos.values(), ())}) for record in records
    ]
    if not isinstance(network := detector.network, Branches):
        return of_slot(detector, alone, slot, cache, progress)

    def seen(slots: Mapping[str, SlotVectors]) -> torch.Tensor:
        photos = slots[slot.name]
        return photos._replace(
            vectors=network.vision(photos.vectors) * photos.vectors.any(2, keepdim=True)
        ).mean()

    return _through(detector, alone, seen, cache, progress)


@torch.no_grad()
def _through(
    detector: Detector,
    records: Sequence[Record],
    output: Callable[[Mapping[str, SlotVectors]], torch.Tensor],
    cache: VectorCache | None,
    progress: Progress,
) -> np.ndarray:
    vectors = np.zeros((len(records), 1), np.float32)
    for start in range(0, len(records), RECORDS_A_CHUNK):
        chunk = records[start : start + RECORDS_A_CHUNK]
        encoded = encode(detector, chunk, cache, part_of(progress, start, len(chunk), len(records)))
        for batch in filter(len, encoded.has_input.nonzero()[:, 0].split(_RECORDS_A_BATCH)):
            rows = {name: table[batch] for name, table in encoded.rows.items()}
            found = output(gather(detector, rows, encoded.texts, encoded.photos)).flatten(1).cpu().numpy()
            found = found @ _folding(found.shape[1]) if found.shape[1] > WIDEST else found
            if vectors.shape[1] != found.shape[1]:
                vectors = np.zeros((len(records), found.shape[1]), np.float32)
            vectors[start + batch.numpy()] = found
    return vectors


@lru_cache(maxsize=2)
def _folding(width: int) -> sparse.csr_array:
    """Adds columns up in WIDEST groups with random signs, which keeps angles. HTDN can have 300,000."""
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), width)
    return sparse.csr_array((signs, (np.arange(width), np.arange(width) % WIDEST)), shape=(width, WIDEST))


def average_word_vectors(detector: Detector, readings: Sequence[Reading]) -> np.ndarray:
    """The checkpoint's own skip-gram vectors if it has them; else they are learned from these texts."""
    encoder = detector.text_encoder
    if isinstance(encoder, SkipGramEncoder):
        return encoder.vectors.means(readings)
    return train_word_vectors(sorted(readings), _WORD_VECTOR_WIDTH, seed=0).means(readings)


def expert_keywords(
    records: Sequence[Record], readings: Sequence[Reading], drugs: Vocabulary, keywords: Sequence[str]
) -> np.ndarray:
    """One column for each of the user's keywords, and each published indicator (ads) or drug (accounts)."""
    rows = []
    for record, reading in zip(records, readings, strict=True):
        text = "\n".join(record.texts.values())
        names = [found.name for found in find_keywords(text, keywords)] if keywords else []
        if record.kind == AD:
            names += [found.name for found in find_indicators(text)]
        else:
            names += [found.drug for found in drugs.in_sentence(reading.text.split()) if found.is_sure]
        rows.append({"": 0} | dict.fromkeys(names, 1))
    return DictVectorizer(dtype=np.float32, sparse=False).fit_transform(rows)
