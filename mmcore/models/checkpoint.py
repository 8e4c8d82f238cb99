"""A checkpoint: one folder of JSON and safetensors. Nothing in it can run code."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from mmcore.errors import LeadlightError
from mmcore.models.card import CARD_FILE, WEIGHTS_FILE, Card, read_card, write_folder
from mmcore.models.detector import Detector, choose_device
from mmcore.models.seen import SEEN, fingerprints
from mmcore.progress import Progress, silent
from mmcore.records import Record

_HALVED_FROM = 100_000
"""Tensors this large are stored in half precision."""


@dataclass(frozen=True)
class Checkpoint:
    card: Card
    detector: Detector
    seen: np.ndarray
    """Fingerprints of the records that shaped it, which must never count as its test."""

    def has_seen(self, records: Sequence[Record]) -> np.ndarray:
        return np.isin(fingerprints(records), self.seen)


def _as_stored(tensor: Tensor) -> Tensor:
    return tensor.half() if tensor.numel() >= _HALVED_FROM and tensor.is_floating_point() else tensor


def round_as_stored(detector: Detector) -> None:
    """Done before calibrating and measuring, so that both are of the weights that will be loaded."""
    for tensor in detector.stored_state().values():
        tensor.copy_(_as_stored(tensor))


def assemble(detector: Detector, seen: np.ndarray, **facts: object) -> Checkpoint:
    """A checkpoint in memory; `facts` are the fields of its card that the detector does not settle."""
    seen = np.unique(seen)
    weights = hashlib.sha256(_weights(detector, seen)).hexdigest()
    card = Card.model_validate(
        {**facts, "config": detector.config, "shape": detector.shape, "weights_sha256": weights}
    )
    return Checkpoint(card, detector, seen)


def _weights(detector: Detector, seen: np.ndarray) -> bytes:
    tensors = {
        name: _as_stored(tensor).cpu().contiguous() for name, tensor in detector.stored_state().items()
    }
    return save(tensors | {SEEN: torch.from_numpy(seen)})


def save_checkpoint(checkpoint: Checkpoint, folder: Path) -> None:
    write_folder(folder, checkpoint.card, _weights(checkpoint.detector, checkpoint.seen))


def load_checkpoint(folder: Path, device: str | None = None, progress: Progress = silent) -> Checkpoint:
    card = read_card(folder)
    weights = (folder / WEIGHTS_FILE).read_bytes() if (folder / WEIGHTS_FILE).is_file() else b""
    return unpack(card, weights, str(folder), device, progress)


def unpack(
    card: Card, weights: bytes, name: str, device: str | None = None, progress: Progress = silent
) -> Checkpoint:
    damaged = LeadlightError(f"The checkpoint {name} is damaged: {WEIGHTS_FILE} does not match {CARD_FILE}.")
    if hashlib.sha256(weights).hexdigest() != card.weights_sha256:
        raise damaged
    try:
        tensors = load(weights)
        seen = tensors.pop(SEEN).numpy()
        detector = Detector(card.config, card.shape, progress, tensors)
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise damaged from error
    return Checkpoint(card, detector.requires_grad_(False).to(choose_device(device)), seen)
