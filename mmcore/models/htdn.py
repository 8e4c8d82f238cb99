"""The Human Trafficking Deep Network (Tong et al., 2017), from the encoders' outputs on."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from mmcore.models.config import HtdnSizes
from mmcore.models.slots import SlotVectors
from mmcore.records import AD

_PHOTOS = AD.photo_slots[0].max_photos


def _dense(inputs: int, outputs: int, dropout: float) -> list[nn.Module]:
    return [nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(dropout)]


def _convolution(inputs: int, outputs: int, dropout: float) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.MaxPool2d(2), nn.ReLU(), nn.Dropout(dropout)]


class Branches(nn.Module, ABC):
    """The language and the vision network. Each kind of HTDN decides from them in its own way."""

    def __init__(self, text_width: int, image_width: int, sizes: HtdnSizes, decision: nn.Module) -> None:
        super().__init__()
        self._blank_text, self._blank_photos = (1, 1, text_width), (1, _PHOTOS, max(image_width, 1))
        self.language = nn.Sequential(*_dense(text_width, sizes.language, sizes.dropout))
        self.vision = nn.Sequential(
            *_dense(max(image_width, 1), sizes.vision, sizes.dropout),
            *_dense(sizes.vision, sizes.vision, sizes.dropout),
            *_dense(sizes.vision, sizes.vision, sizes.dropout),
        )
        self.decision = decision
        for layer in self.modules():
            if isinstance(layer, nn.Linear | nn.Conv2d):
                nn.init.xavier_uniform_(layer.weight)
                assert layer.bias is not None
                # A positive bias keeps a zero-filled side from wiping out the other in the outer product.
                nn.init.constant_(layer.bias, 0.3 if layer in (self.language[0], self.vision[-3]) else 0.0)

    def outputs(self, slots: Mapping[str, SlotVectors]) -> tuple[Tensor, Tensor]:
        """Records x photos x vision, and records x 1 x language; a missing side has a single record."""
        any_slot = next(iter(slots.values())).vectors
        text = slots["text"].vectors if "text" in slots else any_slot.new_zeros(self._blank_text)
        photos = slots["images"].vectors if "images" in slots else any_slot.new_zeros(self._blank_photos)
        return self.vision(photos), self.language(text)

    @abstractmethod
    def fuse(self, slots: Mapping[str, SlotVectors]) -> Tensor: ...

    def forward(self, slots: Mapping[str, SlotVectors]) -> Tensor:
        """The sigmoid neuron's input."""
        return self.decision(self.fuse(slots))[:, 0]


class Htdn(Branches):
    def __init__(self, text_width: int, image_width: int, sizes: HtdnSizes) -> None:
        decision = nn.Sequential(
            *_convolution(_PHOTOS, sizes.channels, sizes.dropout),
            *_convolution(sizes.channels, sizes.channels, sizes.dropout),
            nn.Flatten(),
            *_dense(
                sizes.channels * (sizes.vision // 4) * (sizes.language // 4), sizes.decision, sizes.dropout
            ),
            nn.Linear(sizes.decision, 1),
        )
        super().__init__(text_width, image_width, sizes, decision)

    def fuse(self, slots: Mapping[str, SlotVectors]) -> Tensor:
        """The outer product: records x photos x vision x language."""
        vision, language = self.outputs(slots)
        # With the photos last in memory, the convolutions take about half of the time.
        return (vision.mT.contiguous()[:, :, None] * language[..., None]).permute(0, 3, 1, 2)


class BareBranches(Branches):
    """The sigmoid neuron straight on the branches. With one slot, this is the paper's unimodal network."""

    def __init__(self, text_width: int, image_width: int, sizes: HtdnSizes) -> None:
        decision = nn.Linear(_PHOTOS * sizes.vision + sizes.language, 1)
        super().__init__(text_width, image_width, sizes, decision)

    def fuse(self, slots: Mapping[str, SlotVectors]) -> Tensor:
        sides = self.outputs(slots)
        return torch.cat([side.flatten(1).expand(max(map(len, sides)), -1) for side in sides], 1)
