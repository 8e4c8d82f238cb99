"""Running an encoder that is not being trained, as fast as this machine can.

On a CPU each core takes its own small batch through a graph. On a GPU the cores decode photos, and large
batches run in half precision.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from mmcore.content.folding import Reading
from mmcore.models.detector import Detector
from mmcore.models.graphs import Graph, Trace, graph
from mmcore.models.image_encoder import SIDE, ImageEncoder, readable_square, readable_squares
from mmcore.models.text_encoders import Transformer
from mmcore.models.winograd import with_winograd
from mmcore.progress import Progress, silent
from mmcore.readers.spool import batched
from mmcore.records import Photo, Slot

_TOKENS_A_BATCH, _TOKENS_A_GPU_BATCH = 1536, 32_768
_PHOTOS_A_BATCH, _PHOTOS_A_GPU_BATCH = 16, 128
_TOKENS_A_GRAPH_RUN = 512
_GREY = np.full((SIDE, SIDE, 3), 128, dtype=np.uint8)

Batches = Iterator[tuple[Sequence[int], np.ndarray]]
"""Places among the items, with their vectors. A photo that cannot be decoded is in no batch."""
KeptMaps = dict[tuple[Graph, str], np.ndarray | None]
"""Feature maps by graph and photo, which scoring leaves for the explanation that follows."""


class Encode(Protocol):
    """Encodes a slot's readings or photos: here, or on a cluster."""

    def __call__(
        self, detector: Detector, slot: Slot, items: Sequence[Any], progress: Progress
    ) -> Batches: ...


def stage_of(slot: Slot) -> str:
    return "Reading text" if slot.is_text else "Looking at photos"


def encode_here(
    detector: Detector, slot: Slot, items: Sequence[Any], progress: Progress, kept: KeptMaps | None = None
) -> Batches:
    done = 0
    with _cores() as cores:
        if slot.is_text:
            batches = _texts(detector, slot, items, cores)
        else:
            batches = _photos(detector, slot, items, cores, progress, kept)
        for places, vectors in batches:
            progress(stage_of(slot), done / len(items))
            done += len(places)
            yield places, vectors


def feature_maps(
    detector: Detector, slot: Slot, photos: Sequence[Photo], kept: KeptMaps
) -> tuple[Tensor, dict[int, Tensor]]:
    """Channels x rows x columns: of a grey picture, and by position of each photo that decodes."""
    if not (graphs := _photo_graphs(detector, slot, silent)):
        squares = readable_squares(photos)
        grey, *maps = detector.image_encoder(slot).maps(
            torch.from_numpy(np.stack([_GREY, *squares.values()]))
        )
        return grey, dict(zip(squares, maps, strict=True))
    with _cores() as cores:
        found = enumerate(cores.map(partial(_maps_of, graphs[0], kept), photos))
        by_place = {at: torch.from_numpy(each[0]) for at, each in found if each is not None}
    return torch.from_numpy(_grey_maps(graphs[0])[0]), by_place


@lru_cache(maxsize=2)
def _grey_maps(maps: Graph) -> np.ndarray:
    return maps(_GREY[None])


def _maps_of(maps: Graph, kept: KeptMaps, photo: Photo) -> np.ndarray | None:
    if (maps, photo.sha256) not in kept:
        square = readable_square(photo)
        kept[maps, photo.sha256] = None if square is None else maps(square[None])
    return kept[maps, photo.sha256]


@contextmanager
def _cores() -> Iterator[ThreadPoolExecutor]:
    cores = ThreadPoolExecutor(torch.get_num_threads())
    try:
        yield cores
    finally:
        cores.shutdown(cancel_futures=True)


def _with_torch(detector: Detector, encoder: Callable[[Any], Tensor], batch: Sequence[Any]) -> np.ndarray:
    for half in (detector.device.type == "cuda", False):
        with torch.no_grad(), torch.autocast("cuda", torch.float16, enabled=half):
            vectors = encoder(batch).float().cpu().numpy()
        if np.isfinite(vectors).all():  # half precision overflows at 65,504
            break
    return vectors


def _texts(detector: Detector, slot: Slot, readings: Sequence[Reading], cores: ThreadPoolExecutor) -> Batches:
    encoder, on_cpu = detector.text_encoder_of(slot), detector.device.type == "cpu"
    lengths = [encoder.length(reading) + 2 for reading in readings]
    waiting = sorted(range(len(readings)), key=lengths.__getitem__)
    if on_cpu and isinstance(encoder, Transformer) and (run := _text_graph(detector, slot, encoder)):
        # Only texts of one length share a run, so that nothing is padded.
        batches = [
            batch
            for length, alike in itertools.groupby(waiting, lengths.__getitem__)
            for batch in batched(alike, max(1, _TOKENS_A_GRAPH_RUN // length))
        ][::-1]
        ids = (np.array([encoder.token_ids(readings[at]) for at in batch]) for batch in batches)
        yield from zip(batches, cores.map(run, ids), strict=True)
        return
    while waiting:
        size = max(1, (_TOKENS_A_BATCH if on_cpu else _TOKENS_A_GPU_BATCH) // lengths[waiting[-1]])
        batch, waiting[-size:] = waiting[-size:], []
        yield batch, _with_torch(detector, encoder, [readings[at] for at in batch])


def _photos(
    detector: Detector,
    slot: Slot,
    photos: Sequence[Photo],
    cores: ThreadPoolExecutor,
    progress: Progress,
    kept: KeptMaps | None,
) -> Batches:
    def through(maps: Graph, pool: Graph, batch: Sequence[int]) -> tuple[list[int], np.ndarray]:
        # One picture's maps stay in the processor's cache, while a head's large weights serve a whole batch.
        each = {at: _maps_of(maps, {} if kept is None else kept, photos[at]) for at in batch}
        found = {at: one for at, one in each.items() if one is not None}
        return list(found), pool(np.concatenate(list(found.values()))) if found else np.zeros(0)

    if graphs := _photo_graphs(detector, slot, progress):
        batches = _shared_evenly(len(photos), torch.get_num_threads())
        yield from (found for found in cores.map(partial(through, *graphs), batches) if found[0])
    else:
        yield from _photos_with_torch(detector, detector.image_encoder(slot, progress), photos, cores)


def _photos_with_torch(
    detector: Detector, encoder: ImageEncoder, photos: Sequence[Photo], cores: ThreadPoolExecutor
) -> Batches:
    on_cpu = detector.device.type == "cpu"
    size = _PHOTOS_A_BATCH if on_cpu or len(photos) <= _PHOTOS_A_BATCH else _PHOTOS_A_GPU_BATCH
    decoding = (
        zip(batch, cores.map(readable_square, [photos[at] for at in batch]), strict=True)
        for batch in batched(range(len(photos)), size)
    )
    # Looking one batch ahead sets the cores to decode it while this one is encoded.
    for batch, _ in itertools.pairwise(itertools.chain(decoding, [()])):
        if found := {at: square for at, square in batch if square is not None}:
            squares = list(found.values())
            # cuDNN takes seconds to plan for each new size of batch, so a short one is filled up.
            filled = squares if on_cpu else (squares * size)[:size]
            yield list(found), _with_torch(detector, encoder, filled)[: len(found)]


def _shared_evenly(count: int, cores: int) -> list[Sequence[int]]:
    batches = min(count, cores * -(-count // (cores * _PHOTOS_A_BATCH)))
    return [range(start, count, batches) for start in range(batches)]


def _text_graph(detector: Detector, slot: Slot, encoder: Transformer) -> Graph | None:
    def trace() -> Trace:
        one, other = (torch.arange(5, 5 + rows * length).view(rows, -1) for rows, length in ((2, 4), (3, 7)))
        return Trace(encoder.loaded(), encoder.unpadded, one, other)

    if slot.name in detector.fine_tuned:  # it is in torch already, and as fast there
        return None
    return graph(detector.graph_name(slot), trace, is_public=True)


def _photo_graphs(detector: Detector, slot: Slot, progress: Progress) -> tuple[Graph, Graph] | None:
    """From pixels to feature maps, and from those to vectors."""

    def pictures() -> Tensor:
        return torch.from_numpy(np.random.default_rng(0).integers(256, size=(2, SIDE, SIDE, 3), dtype="u1"))

    def trace_maps() -> Trace:
        progress("Preparing the photo encoder", 0.0)
        encoder = with_winograd(detector.image_encoder(slot, progress))
        return Trace(encoder, encoder.maps, *pictures().split(1))

    def trace_pool() -> Trace:
        encoder = detector.image_encoder(slot, progress)
        maps = encoder.maps(pictures()).contiguous()
        return Trace(encoder, encoder.pool, maps, maps[[1, 0, 1]])

    if detector.device.type != "cpu":
        return None
    name, is_public = detector.graph_name(slot, progress), slot.name not in detector.fine_tuned
    maps = graph(f"{name}-maps", trace_maps, is_public=is_public)
    pool = maps and graph(f"{name}-pool", trace_pool, is_public=is_public)
    return (maps, pool) if maps and pool else None
