"""A PyTorch state dict, made into a detector without running anything that the file holds."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor

from mmcore.errors import LeadlightError
from mmcore.models.card import Shape
from mmcore.models.checkpoint import round_as_stored
from mmcore.models.config import SKIP_GRAM, Config
from mmcore.models.detector import Detector
from mmcore.models.text_encoders import Transformer
from mmcore.progress import Progress, silent

_OPTIONAL = ("calibration", "network_weight", "absence_cost", "text_scale.", "photo_scale.")
"""These start out as changing nothing."""


def read_state_dict(file: Path) -> dict[str, Tensor]:
    with file.open("rb") as stream:
        try:
            state = torch.load(stream, map_location="cpu", weights_only=True)
        except Exception as error:  # never tried again without `weights_only`, which could run its code
            raise LeadlightError(
                f"{file} is not a plain state dict; save one with torch.save(model.state_dict(), file)."
            ) from error
    if isinstance(state, Mapping):
        state = state.get("state_dict", state)
    if not isinstance(state, Mapping) or not all(isinstance(value, Tensor) for value in state.values()):
        raise LeadlightError(f"{file} is not a plain state dict: it must hold only names and tensors.")
    return {str(name).removeprefix("module."): tensor for name, tensor in state.items()}


def to_detector(
    state: Mapping[str, Tensor], config: Config, vocabulary: Sequence[str], progress: Progress = silent
) -> Detector:
    """The names say which slots have a fine-tuned encoder, and how many shortcuts there are."""

    def parts(prefix: str) -> set[str]:
        return {name.split(".")[1] for name in state if name.startswith(prefix)}

    if config.text_encoder == SKIP_GRAM and not vocabulary and any(s.is_text for s in config.read_slots):
        raise LeadlightError("Word vectors need their words: give --vocabulary, a file with one a line.")
    tuned = [name for name in config.tunable_slots if name in parts("fine_tuned.")]
    shape = Shape(vocabulary=tuple(vocabulary), shortcuts=len(parts("shortcuts.")))
    detector = Detector(config.but(fine_tuned=tuned), shape, progress).requires_grad_(False)
    if isinstance(detector.text_encoder, Transformer):
        detector.text_encoder.loaded()
    whole, stored = detector.state_dict(), detector.stored_state()
    for name, tensor in state.items():
        if name not in whole:
            raise LeadlightError(f"This configuration has no tensor {name}.")
        if tensor.shape != whole[name].shape:
            raise LeadlightError(f"{name} has the shape {list(tensor.shape)}, not {list(whole[name].shape)}.")
        if tensor.layout != torch.strided or tensor.is_meta or not tensor.isfinite().all():
            raise LeadlightError(f"{name} must be a dense tensor of finite numbers.")
        if name not in stored and not torch.allclose(tensor.float(), whole[name].float(), 1e-3, 1e-5):
            raise LeadlightError(
                f"{name} is not the pretrained one; a tuned encoder goes under fine_tuned.SLOT."
            )
    if missing := [name for name in stored if name not in state and not name.startswith(_OPTIONAL)]:
        first = f"{missing[0]} {list(stored[missing[0]].shape)}"
        raise LeadlightError(f"The state dict lacks {len(missing)} of the tensors, first {first}.")
    detector.load_state_dict({name: state[name] for name in stored if name in state}, strict=False)
    round_as_stored(detector)
    return detector
