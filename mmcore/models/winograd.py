"""3 x 3 convolutions with a quarter of the multiplications: Winograd's F(4, 3) (Lavin and Gray, 2016).

Neither ONNX Runtime nor OpenVINO does this on AVX2 processors, and it nearly halves VGG's time.
"""

import copy
from collections.abc import Iterator
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

_TILE, _PATCH = 4, 6
_MIN_CHANNELS, _MIN_SIDE = 64, 14
"""Below these, moving the numbers about costs more than is saved."""
_CHANNELS_A_BAND = 14_000
"""Summed over its tiles. A large map goes in bands of rows that stay in the processor's cache."""
_PATCHES = np.array(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
_FILTERS = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
_TILES = np.array([[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]])

Network = TypeVar("Network", bound=nn.Module)


def _in_both_directions(transform: np.ndarray) -> Tensor:
    return torch.from_numpy(np.kron(transform, transform).astype(np.float32))


class _Winograd(nn.Module):
    """For one square picture at a time."""

    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        self.direct = convolution
        filters = _in_both_directions(_FILTERS) @ convolution.weight.flatten(2).permute(2, 1, 0).flatten(1)
        self._stacked = filters.reshape(_PATCH**2, convolution.in_channels, -1)
        self._separate = [each.clone() for each in self._stacked]

    def forward(self, maps: Tensor) -> Tensor:
        side, inputs = int(maps.shape[-1]), self.direct.in_channels
        if side < _MIN_SIDE:
            return self.direct(maps)
        pixels = nn.functional.pad(maps.permute(0, 2, 3, 1).reshape(-1, inputs), (0, 0, 0, 1))
        result = torch.cat([self._band(pixels, *places) for places in _bands(side, inputs)])
        result = result.reshape(1, side, side, -1)
        return (result if self.direct.bias is None else result + self.direct.bias).permute(0, 3, 1, 2)

    def _band(self, pixels: Tensor, gather: np.ndarray, scatter: np.ndarray) -> Tensor:
        count, inputs = len(gather) // _PATCH**2, self.direct.in_channels
        patches = pixels.index_select(0, torch.from_numpy(gather)).reshape(_PATCH**2, -1)
        patches = _in_both_directions(_PATCHES) @ patches
        # ONNX Runtime packs only separate matrices ahead of time, which pays where the tiles are few.
        if count < inputs / 2:
            parts = patches.reshape(-1, inputs).split(count)
            products = torch.cat([part @ each for part, each in zip(parts, self._separate, strict=True)])
        else:
            products = patches.reshape(_PATCH**2, count, inputs) @ self._stacked
        tiles = _in_both_directions(_TILES) @ products.reshape(_PATCH**2, -1)
        return tiles.reshape(-1, self.direct.out_channels).index_select(0, torch.from_numpy(scatter))


def _bands(side: int, channels: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The pixel for each place in each patch (one past the last for padding), and each pixel's tile place."""
    across = -(-side // _TILE)
    padded = np.pad(
        np.arange(side**2).reshape(side, side), (1, _TILE * across + 1 - side), constant_values=side**2
    )
    patches = np.lib.stride_tricks.sliding_window_view(padded, (_PATCH, _PATCH))[::_TILE, ::_TILE]
    bands = int(np.clip(across**2 * channels // _CHANNELS_A_BAND, 1, across))
    for rows in np.array_split(np.arange(across), bands):
        tiles = np.arange(_TILE**2 * len(rows) * across).reshape(_TILE, _TILE, -1, across)
        pixels = tiles.transpose(2, 0, 3, 1).reshape(-1, _TILE * across)
        yield patches[rows].transpose(2, 3, 0, 1).flatten(), pixels[: side - _TILE * rows[0], :side].flatten()


def _suits(layer: nn.Module) -> bool:
    return (
        type(layer) is nn.Conv2d
        and (layer.kernel_size, layer.stride, layer.padding, layer.dilation) == ((3, 3), *[(1, 1)] * 3)
        and (layer.groups, layer.padding_mode) == (1, "zeros")
        and layer.in_channels >= _MIN_CHANNELS
    )


@torch.no_grad()
def with_winograd(network: Network) -> Network:
    """A copy that shares the weights."""
    twin = copy.deepcopy(network, {id(weight): weight for weight in network.parameters()})
    for name, layer in list(twin.named_modules()):
        if _suits(layer):
            twin.set_submodule(name, _Winograd(layer))
    return twin
