"""Pretrained image networks without their classifiers, in two halves so that regions can be weighed."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from mmcore.content.images import UnreadablePhoto, decode
from mmcore.errors import LeadlightError
from mmcore.models.pretrained import silence_transformers
from mmcore.records import Photo

SIDE = 224
_DECODED_SIDE = 2 * SIDE
"""A JPEG that is decoded any smaller comes out blurred enough to move scores."""


def squeezed(image: Image.Image) -> Image.Image:
    """A crop would leave the photo's edges unread."""
    return image.resize((SIDE, SIDE), Image.Resampling.BILINEAR)


def readable_square(
    photo: Photo, square: Callable[[Image.Image], Image.Image] = squeezed
) -> np.ndarray | None:
    with suppress(UnreadablePhoto, FileNotFoundError):
        return np.asarray(square(decode(photo.read(), at_least=_DECODED_SIDE)))
    return None


def readable_squares(
    photos: Sequence[Photo], square: Callable[[Image.Image], Image.Image] = squeezed
) -> dict[int, np.ndarray]:
    """The photos that decode, by position."""
    squares = (readable_square(photo, square) for photo in photos)
    return {at: found for at, found in enumerate(squares) if found is not None}


class ImageEncoder(nn.Module, ABC):
    _mean: Tensor
    _deviation: Tensor

    def __init__(self, model: Any, width: int, mean: Sequence[float], deviation: Sequence[float]) -> None:
        super().__init__()
        self.model: Any = model.requires_grad_(False).to(memory_format=torch.channels_last)
        self.width = width
        for name, values in (("_mean", mean), ("_deviation", deviation)):
            self.register_buffer(name, 255 * torch.tensor(values)[:, None, None], persistent=False)
        self.eval()

    def train(self, mode: bool = True) -> Self:
        """Batch statistics stay the pretrained ones: a photo's vector must not depend on its batch."""
        return super().train(False)

    def maps(self, squares: Tensor) -> Tensor:
        """The last feature maps, with channels before rows and columns, of pixels with colours last."""
        batch = squares.to(self._mean.device).permute(0, 3, 1, 2).float()
        return self._maps((batch - self._mean) / self._deviation)

    @abstractmethod
    def _maps(self, pixels: Tensor) -> Tensor: ...

    @abstractmethod
    def pool(self, maps: Tensor) -> Tensor: ...

    def forward(self, squares: Sequence[np.ndarray]) -> Tensor:
        return self.pool(self.maps(torch.from_numpy(np.stack(squares))))


class _Convolutional(ImageEncoder):
    def __init__(self, folder: Path) -> None:
        import timm

        model = timm.create_model(f"local-dir:{folder}", pretrained=True)
        model.reset_classifier(0)
        super().__init__(
            model, model.head_hidden_size, model.pretrained_cfg["mean"], model.pretrained_cfg["std"]
        )

    def _maps(self, pixels: Tensor) -> Tensor:
        return self.model.forward_features(pixels)

    def pool(self, maps: Tensor) -> Tensor:
        return self.model.forward_head(maps, pre_logits=True)


class _Siglip(ImageEncoder):
    def __init__(self, folder: Path) -> None:
        from transformers import SiglipVisionModel

        silence_transformers()
        model = SiglipVisionModel.from_pretrained(folder, use_safetensors=True, dtype=torch.float32)
        super().__init__(model, model.config.hidden_size, [0.5] * 3, [0.5] * 3)

    def _maps(self, pixels: Tensor) -> Tensor:
        patches = self.model.encoder(self.model.embeddings(pixels)).last_hidden_state
        side = SIDE // self.model.config.patch_size
        return self.model.post_layernorm(patches).reshape(len(pixels), side, side, -1).permute(0, 3, 1, 2)

    def pool(self, maps: Tensor) -> Tensor:
        return self.model.head(maps.flatten(2).transpose(1, 2))


def load_image_encoder(folder: Path) -> ImageEncoder:
    try:
        is_siglip = "siglip" in json.loads((folder / "config.json").read_bytes()).get("model_type", "")
        encoder = (_Siglip if is_siglip else _Convolutional)(folder)
        _, _, _, _ = encoder.maps(torch.zeros(1, SIDE, SIDE, 3)).shape
    except Exception as error:  # the libraries raise built-in errors of many kinds for a foreign folder
        raise LeadlightError(
            f"{folder} holds neither a convolutional timm model nor a SigLIP model for {SIDE} pixels."
        ) from error
    return encoder
