"""A list for millions of rows or records, which keeps most of them out of memory."""

import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

Item = TypeVar("Item")

_ITEMS_A_BLOCK = 4096
_BYTES_IN_MEMORY = 32_000_000


class Spool(Sequence[Item]):
    """For reading from the start. What does not fit goes to a temporary file that has no name."""

    def __init__(self, items: Iterable[Item] = (), stays: Callable[[Item], object] = lambda _: False) -> None:
        """An item for which `stays` is true cannot be pickled, and keeps its block in memory."""
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._stays = stays
        self._blocks: list[list[Item] | int] = []
        self._latest: list[Item] = []
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        if len(self._latest) == _ITEMS_A_BLOCK:
            if any(map(self._stays, self._latest)):
                self._blocks.append(self._latest)
            else:
                self._blocks.append(self._file.seek(0, 2))
                pickle.dump(self._latest, self._file, pickle.HIGHEST_PROTOCOL)
            self._latest = []
        self._latest.append(item)

    def __len__(self) -> int:
        return len(self._blocks) * _ITEMS_A_BLOCK + len(self._latest)

    def __iter__(self) -> Iterator[Item]:
        for block in (*self._blocks, self._latest):
            if isinstance(block, int):
                self._file.seek(block)
                yield from pickle.load(self._file)
            else:
                yield from block

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return list(islice(self, *at.indices(len(self))))
        return next(islice(self, range(len(self))[at], None))


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
