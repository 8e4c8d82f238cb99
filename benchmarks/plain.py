"""A checkpoint's weights in plain PyTorch: eager, float32 and batched, with Captum's defaults.

It is spared what a careless version would do: it pads a batch only to its longest text, and runs no encoder
on an empty slot.
"""

import copy
import io
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import torch
from captum.attr import IntegratedGradients
from PIL import Image
from torch import Tensor, nn

from mmcore.models.detector import Detector
from mmcore.models.image_encoder import SIDE, squeezed
from mmcore.models.slots import SlotVectors
from mmcore.readers.spool import batched
from mmcore.records import Photo, Record, Slot

RECORDS_A_BATCH, PHOTOS_A_BATCH = 32, 32
GREY = 128.0


def pixels(photos: Sequence[Photo]) -> Tensor:
    """Photos x colours x rows x columns."""
    squares = [np.asarray(squeezed(Image.open(io.BytesIO(photo.read())).convert("RGB"))) for photo in photos]
    return torch.from_numpy(np.stack(squares)).permute(0, 3, 1, 2).contiguous().float()


class Plain:
    def __init__(self, detector: Detector) -> None:
        self.detector, self.slots = detector, {slot.name: slot for slot in detector.config.read_slots}
        photo_slot = next(slot for slot in self.slots.values() if not slot.is_text)
        self._vision = copy.deepcopy(detector.image_encoder(photo_slot))
        self._vision.model.to(memory_format=torch.contiguous_format)

    def _seen(self, batch: Tensor) -> Tensor:
        return self._vision.pool(self._vision.maps(batch.permute(0, 2, 3, 1)))

    def _text(self, slot: Slot, texts: Sequence[str], gates: Tensor | None = None) -> SlotVectors:
        detector = self.detector
        readings = [detector.read(text) for text in texts]
        vectors = detector.text_encoder(readings, gates)[:, None]
        words = vectors.new_zeros(len(texts))
        for shortcut in detector.shortcuts:
            by_word = [vectors.new_tensor(shortcut.word_log_odds(reading)) for reading in readings]
            padded = nn.utils.rnn.pad_sequence(by_word, batch_first=True)
            words = words + (padded if gates is None else padded * gates).sum(1)
        return detector.slot_vectors(slot, vectors, vectors.new_ones(len(texts), 1).bool(), words)

    def _photos(self, slot: Slot, vectors: Tensor) -> SlotVectors:
        """`vectors` is records x photos x width."""
        present = (torch.arange(slot.max_photos) < vectors.shape[1]).expand(len(vectors), -1)
        padded = nn.functional.pad(vectors, (0, 0, 0, slot.max_photos - vectors.shape[1]))
        return self.detector.slot_vectors(
            slot, padded, present.to(vectors.device), padded.new_zeros(len(padded))
        )

    @torch.no_grad()
    def scores(self, records: Sequence[Record]) -> np.ndarray:
        """The records must all have the same slots, and as many photos in each."""
        found = []
        for batch in batched(records, RECORDS_A_BATCH):
            slots = {n: self._text(self.slots[n], [r.texts[n] for r in batch]) for n in batch[0].texts}
            for name in batch[0].photos:
                photos = batched(chain(*(record.photos[name] for record in batch)), PHOTOS_A_BATCH)
                vectors = torch.cat([self._seen(pixels(each)) for each in photos])
                slots[name] = self._photos(self.slots[name], vectors.unflatten(0, (len(batch), -1)))
            found.append(self.detector.calibrated(self.detector(slots)).sigmoid().cpu().numpy())
        return np.concatenate(found)

    def attributions(self, record: Record, counted: Sequence[str]) -> Mapping[str, Tensor]:
        """50-step Integrated Gradients on words and pixels: by word, and by photo, row and column."""
        inputs = {
            name: torch.ones(1, len(self.detector.read(text).words)) for name, text in record.texts.items()
        } | {name: pixels(photos)[None] for name, photos in record.photos.items()}
        inputs = {name: inputs[name].to(self.detector.device) for name in counted}

        def log_odds(*given: Tensor) -> Tensor:
            slots = {
                name: self._text(self.slots[name], [record.texts[name]] * len(each), each)
                if name in record.texts
                else self._photos(
                    self.slots[name], self._seen(each.flatten(0, 1)).unflatten(0, each.shape[:2])
                )
                for name, each in zip(inputs, given, strict=True)
            }
            return self.detector.calibrated(self.detector.joint_log_odds(slots))

        blank = tuple(0.0 if name in record.texts else GREY for name in inputs)
        steps_a_batch = max(1, 10 // max(1, sum(map(len, record.photos.values()))))
        found = IntegratedGradients(log_odds).attribute(
            tuple(inputs.values()), blank, n_steps=50, internal_batch_size=steps_a_batch
        )
        return {
            name: each[0] if name in record.texts else each[0].sum(1).view(-1, SIDE, SIDE)
            for name, each in zip(inputs, found, strict=True)
        }
