"""Why a record has its score: each slot's share, each word's weight and a heat map for each photo.

Every word, and every cell of a photo's last feature map, gets a gate from blank (0) to itself (1).
Integrated Gradients over the gates equals Integrated Gradients over the embeddings, summed by word.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol

import numpy as np
import torch
from captum.attr import IntegratedGradients, ShapleyValues
from torch import Tensor

from mmcore.analysis.score import Score
from mmcore.analysis.scoring import score_records, with_picture_text
from mmcore.models.checkpoint import Checkpoint
from mmcore.models.detector import Detector
from mmcore.models.encoding import PassingCache, VectorCache, encode, gather, word_log_odds
from mmcore.models.inference import KeptMaps, encode_here, feature_maps
from mmcore.models.slots import SlotVectors
from mmcore.progress import Progress, silent
from mmcore.records import Record, Slot

_STEPS = (8, 16, 64)
_TOLERANCE = 0.1
"""More steps are taken while the weights miss their sum by this share of their combined size."""
_STEEPEST_AT, _STEEP_WIDTH = 0.4, 0.1
"""An encoder starts to recognise a word about here between blank and itself, so the steps crowd there."""
_STEPS_A_BATCH = 8


@dataclass(frozen=True)
class WordWeight:
    slot: str
    text: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class ImageWeight:
    slot: str
    index: int
    weight: float
    heatmap: list[list[float]]
    """Rows from top to bottom over the whole upright photo. It adds up to `weight`."""
    read: bool = True


@dataclass(frozen=True)
class Explanation:
    score: Score
    texts: Mapping[str, str]
    """What the offsets point into: the typed texts, or those read from pictures if they gave the score."""
    baseline: float | None = None
    """The score with every word and photo blanked. The counted slots' weights add up to score - baseline."""
    slots: dict[str, float] = field(default_factory=dict)
    """Each slot's Shapley value, as a share of the score."""
    counted: tuple[str, ...] = ()
    """The slots that the score rests on. The others would only have lowered it, which no slot may."""
    words: list[WordWeight] = field(default_factory=list)
    images: list[ImageWeight] = field(default_factory=list)
    unread_from: dict[str, int] = field(default_factory=dict)


class _Gated(Protocol):
    open_gates: Tensor

    def __call__(self, gates: Tensor) -> SlotVectors: ...


class _GatedText:
    def __init__(self, detector: Detector, slot: Slot, text: str) -> None:
        self._detector, self._slot = detector, slot
        self.reading = detector.read(text)
        self.open_gates = torch.ones(1, len(self.reading.words), device=detector.device)

    def __call__(self, gates: Tensor) -> SlotVectors:
        encoded = self._detector.text_encoder_of(self._slot)([self.reading] * len(gates), gates)[:, None]
        by_word = sum(
            (s.word_log_odds(self.reading) for s in self._detector.shortcuts), np.zeros(gates.shape[1])
        )
        present = gates.new_ones(len(gates), 1, dtype=torch.bool)
        return self._detector.slot_vectors(self._slot, encoded, present, gates @ gates.new_tensor(by_word))


class _GatedPhotos:
    def __init__(self, detector: Detector, slot: Slot, blank: Tensor, maps: Mapping[int, Tensor]) -> None:
        self._detector, self._slot, self.indices = detector, slot, list(maps)
        self._encoder = detector.image_encoder(slot)
        self._blank, self._change = blank, torch.stack(list(maps.values())) - blank
        self.open_gates = torch.ones_like(self._change[None, :, 0])

    def __call__(self, gates: Tensor) -> SlotVectors:
        maps = self._blank + gates[:, :, None] * self._change
        encoded = self._encoder.pool(maps.flatten(0, 1)).unflatten(0, maps.shape[:2])
        padded = torch.nn.functional.pad(encoded, (0, 0, 0, self._slot.max_photos - len(self.indices)))
        present = (torch.arange(self._slot.max_photos, device=gates.device) < len(self.indices)).expand(
            len(gates), -1
        )
        return self._detector.slot_vectors(self._slot, padded, present, gates.new_zeros(len(gates)))


def explain(
    checkpoint: Checkpoint,
    record: Record,
    cache: VectorCache | None = None,
    progress: Progress = silent,
    on_score: Callable[[Score], None] | None = None,
) -> Explanation:
    """`cache` is only read. `on_score` gets the score early, while the reasons are still being worked out."""
    detector, cache = checkpoint.detector, PassingCache(cache)
    kept: KeptMaps = {}
    score = next(score_records(checkpoint, [record], cache, progress, partial(encode_here, kept=kept)))
    if on_score:
        on_score(score)
    record = (with_picture_text(record) if score.from_pictures else None) or record
    with torch.no_grad():
        if score.value is None or not (parts := _gated_slots(detector, record, kept)):
            return Explanation(score, record.texts, images=_unread_photos(record, []))
        whole = _whole_slots(detector, record, parts, cache)
        by_subset = {
            names: detector.calibrated(z).item() for names, z in detector.log_odds_by_subset(whole).items()
        }
    counted = max(by_subset, key=by_subset.__getitem__)
    weights, blank = _integrate(detector, {name: parts[name] for name in counted}, whole, ())
    if others := {name: part for name, part in parts.items() if name not in counted}:
        weights |= _integrate(detector, others, whole, counted)[0]

    # The integral is in log-odds, where nothing saturates; one factor turns it into points of the score.
    baseline, span = _sigmoid(blank), by_subset[counted] - blank
    points = (score.value - baseline) / span if abs(span) > 1e-4 else baseline * (1 - baseline)
    words, images, unread_from = [], [], {}
    for name, part in parts.items():
        values = (points * weights[name].double()).cpu()
        if isinstance(part, _GatedText):
            words += _word_weights(name, record.texts[name], part, values.tolist())
            if part.reading.unread_from is not None:
                unread_from[name] = part.reading.unread_from
        elif isinstance(part, _GatedPhotos):
            images += [
                ImageWeight(name, index, heat.sum().item(), heat.tolist())
                for index, heat in zip(part.indices, values, strict=True)
            ]
    shares = dict.fromkeys([*record.texts, *record.photos], 0.0) | _shares(list(parts), by_subset)
    images += _unread_photos(record, images)
    return Explanation(score, record.texts, baseline, shares, counted, words, images, unread_from)


def _sigmoid(log_odds: float) -> float:
    return torch.tensor(log_odds, dtype=torch.float64).sigmoid().item()


def _gated_slots(detector: Detector, record: Record, kept: KeptMaps) -> dict[str, _Gated]:
    parts: dict[str, _Gated] = {}
    for slot in detector.config.read_slots:
        if slot.is_text:
            if (text := _GatedText(detector, slot, record.texts.get(slot.name, ""))).reading.words:
                parts[slot.name] = text
        elif photos := record.photos.get(slot.name, ())[: slot.max_photos]:
            blank, maps = feature_maps(detector, slot, photos, kept)
            if maps:
                parts[slot.name] = _GatedPhotos(detector, slot, blank, maps)
    return parts


def _whole_slots(
    detector: Detector, record: Record, parts: Mapping[str, _Gated], cache: VectorCache
) -> dict[str, SlotVectors]:
    """With all gates open, from the score's own vectors. A photo can have one though its file is lost."""
    photos = {
        name: tuple(record.photos[name][at] for at in part.indices)
        for name, part in parts.items()
        if isinstance(part, _GatedPhotos)
    }
    encoded = encode(detector, [replace(record, photos=photos)], cache)
    return gather(detector, encoded.rows, encoded.texts, encoded.photos, word_log_odds(detector, encoded))


def _integrate(
    detector: Detector, parts: Mapping[str, _Gated], whole: Mapping[str, SlotVectors], fixed: Sequence[str]
) -> tuple[dict[str, Tensor], float]:
    """Each gate's part of the calibrated log-odds, and the log-odds with all of these gates shut."""

    def log_odds(slots: dict[str, SlotVectors]) -> Tensor:
        copies = torch.zeros(len(next(iter(slots.values())).counts), dtype=torch.long)
        return detector.calibrated(detector.joint_log_odds(slots | {n: whole[n].of(copies) for n in fixed}))

    def along_path(*places: Tensor) -> Tensor:
        return log_odds({name: parts[name](_opening(at)) for name, at in zip(parts, places, strict=True)})

    with torch.no_grad():
        blank = log_odds({name: part(0 * part.open_gates) for name, part in parts.items()}).item()
        full = log_odds({name: whole[name] for name in parts}).item()
    method, opened = IntegratedGradients(along_path), tuple(part.open_gates for part in parts.values())
    for steps in _STEPS:
        found = [
            w[0].detach() for w in method.attribute(opened, n_steps=steps, internal_batch_size=_STEPS_A_BATCH)
        ]
        missed, size = (
            full - blank - sum(w.sum().item() for w in found),
            sum(w.abs().sum().item() for w in found),
        )
        if abs(missed) <= _TOLERANCE * size + 1e-4:
            break
    # What is still missed is shared out by size, which changes no sign and no order.
    correction = max(-_TOLERANCE, min(missed / size, _TOLERANCE)) if size else 0.0
    return {name: w + correction * w.abs() for name, w in zip(parts, found, strict=True)}, blank


def _opening(place: Tensor) -> Tensor:
    """From 0 to 1 as `place` goes from 0 to 1, but slowest around _STEEPEST_AT."""
    first, last = (math.asinh((end - _STEEPEST_AT) / _STEEP_WIDTH) for end in (0, 1))
    return _STEEPEST_AT + _STEEP_WIDTH * torch.sinh(first + (last - first) * place)


def _shares(names: Sequence[str], by_subset: Mapping[tuple[str, ...], float]) -> dict[str, float]:
    """Exact Shapley values, in the game whose worth is the score with only those slots, and 0 with none."""

    def worth(present: Tensor) -> Tensor:
        there = {name for name, flag in zip(names, present[0], strict=True) if flag}
        best = max((z for subset, z in by_subset.items() if there.issuperset(subset)), default=-np.inf)
        # Relative to the whole record's score, so that float32 keeps its precision for tiny scores.
        return torch.tensor([_sigmoid(best) / _sigmoid(max(by_subset.values()))])

    values = ShapleyValues(worth).attribute(torch.ones(1, len(names)))[0]
    return dict(zip(names, values.tolist(), strict=True))


def _word_weights(slot: str, text: str, part: _GatedText, weights: Sequence[float]) -> list[WordWeight]:
    """In the order of the text. Pieces that overlap there, such as an emoji inside a word, become one."""
    merged: list[WordWeight] = []
    for start, end, weight in sorted(
        (*word[1:], w) for word, w in zip(part.reading.words, weights, strict=True)
    ):
        if merged and start < merged[-1].end:
            last = merged.pop()
            start, end, weight = last.start, max(last.end, end), last.weight + weight
        merged.append(WordWeight(slot, text[start:end], start, end, weight))
    return merged


def _unread_photos(record: Record, read: Sequence[ImageWeight]) -> list[ImageWeight]:
    done = {(image.slot, image.index) for image in read}
    return [
        ImageWeight(slot, index, 0.0, [[0.0]], read=False)
        for slot, photos in record.photos.items()
        for index in range(len(photos))
        if (slot, index) not in done
    ]
