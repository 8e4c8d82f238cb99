"""Encoding on a Dask cluster. Only folded words and photos travel; the scores are worked out here."""

import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from mmcore.errors import LeadlightError
from mmcore.models.card import WEIGHTS_FILE, Card
from mmcore.models.checkpoint import unpack
from mmcore.models.detector import Detector
from mmcore.models.inference import Batches, encode_here, stage_of
from mmcore.progress import Progress, silent
from mmcore.readers.spool import batched
from mmcore.records import Photo, Slot
from mmcore.workbench.checkpoints import Choice

_VERSION = version("leadlight")
_TEXTS_A_TASK, _PHOTOS_A_TASK = 64, 32
_TASKS_A_THREAD = 3
_CONNECT_SECONDS, _SECONDS_WITHOUT_WORKERS = 10, 60
_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")

_unpacking = threading.Lock()
_on_worker: dict[str, Detector] = {}


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A Dask client."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        is_whole = parts.hostname and parts.port
    except ValueError:
        is_whole = False
    if not is_whole:
        raise LeadlightError(f"{address} is not a scheduler's address, such as tls://example.com:8786.")
    if parts.scheme != "tls" and parts.hostname not in _THIS_MACHINE:
        raise LeadlightError(
            f"Records would travel to {address} unencrypted; use a tls:// address or an SSH tunnel."
        )
    try:
        from distributed import Client
    except ImportError as error:
        raise LeadlightError('A cluster needs Dask; run: pip install "dask[distributed]"') from error
    try:
        client = Client(parts.geturl(), timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:  # TypeError: a tls:// address without certificates
        raise LeadlightError(
            f"The scheduler at {address} cannot be reached; check the address, and any certificates."
        ) from error
    with client:
        yield client


class OnCluster:
    """An `Encode` for one checkpoint. Dask runs a lost worker's tasks again, and each is answered once."""

    def __init__(self, client: Any, choice: Choice) -> None:
        self._client, self._card = client, choice.card
        # A task and not scattered data, so that it comes back if the workers that hold it die.
        self._weights = self._submit(bytes, (choice.folder / WEIGHTS_FILE).read_bytes())

    def __call__(self, detector: Detector, slot: Slot, items: Sequence[Any], progress: Progress) -> Batches:
        tasks = batched(range(len(items)), _TEXTS_A_TASK if slot.is_text else _PHOTOS_A_TASK)
        running: dict[Any, list[int]] = {}
        done = 0
        while done < len(items):
            progress(stage_of(slot), done / len(items))
            with self._client.as_current(), _faults():
                for places in islice(tasks, max(0, _TASKS_A_THREAD * self._threads() - len(running))):
                    sent = [items[at] if slot.is_text else _bare(items[at]) for at in places]
                    running[self._submit(_encode, _VERSION, self._card, self._weights, slot, sent)] = places
                finished = [(running.pop(task), task.result()) for task in _finished(list(running))]
            for places, batches in finished:
                done += len(places)
                yield from (([places[at] for at in batch], vectors) for batch, vectors in batches)

    def _submit(self, *call: Any) -> Any:
        with warnings.catch_warnings(action="ignore"):  # about the size of the photos
            return self._client.submit(*call, pure=False)

    def _threads(self) -> int:
        deadline = time.monotonic() + _SECONDS_WITHOUT_WORKERS
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > deadline:
                raise LeadlightError(f"The cluster has had no worker for {_SECONDS_WITHOUT_WORKERS} seconds.")
            time.sleep(0.5)
        return threads


@contextmanager
def _faults() -> Iterator[None]:
    try:
        yield
    except LeadlightError as error:
        raise LeadlightError(f"On the cluster: {error}") from error
    except Exception as error:  # whatever a worker, the scheduler or the network raised
        raise LeadlightError(
            f"The cluster failed ({type(error).__name__}); check that the scheduler is running, and that "
            "it and every worker have this version of Leadlight."
        ) from error


def _finished(tasks: list[Any]) -> list[Any]:
    from distributed import wait

    with suppress(TimeoutError):
        wait(tasks, timeout=1, return_when="FIRST_COMPLETED")
    return [task for task in tasks if task.done()]


def _bare(photo: Photo) -> Photo:
    """A worker has none of our files, and needs no names."""
    with suppress(FileNotFoundError):
        return Photo("", photo.sha256, photo.read())
    return Photo("", photo.sha256, b"")


def _encode(our_version: str, card: Card, weights: bytes, slot: Slot, items: Sequence[Any]) -> list[Any]:
    """Runs on a worker."""
    if our_version != _VERSION:
        raise LeadlightError(f"A worker has Leadlight {_VERSION}, not {our_version}.")
    with _unpacking:
        if card.hash not in _on_worker:
            _on_worker.clear()
            _on_worker[card.hash] = unpack(card, weights, card.name).detector
        detector = _on_worker[card.hash]
    return list(encode_here(detector, slot, items, silent))
