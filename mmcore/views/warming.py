"""Loading the other pages, the models and a large case while the user reads the first page."""

import heapq
import importlib
import pkgutil
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mmcore.errors import LeadlightError
from mmcore.models.config import SKIP_GRAM
from mmcore.records import KINDS, Photo, Record
from mmcore.settings import ASSETS
from mmcore.store import faults, records
from mmcore.store.case import Case
from mmcore.store.memory import remembered
from mmcore.workbench import checkpoints, score_job, scoring
from mmcore.workbench.checkpoints import Choice

_SECONDS_FOR_THE_PAGE = 2.0
_LARGE = 10_000

_loading, _reading = threading.Lock(), threading.Lock()
_warmed: set[str] = set()


def load_first_page() -> None:
    """Begun at launch, while the browser is busy. A page waits for it: imports on two threads can clash."""
    with _loading:
        for name in ("case_overview", "report_panel"):
            importlib.import_module(f"{__package__}.{name}")


def start(case: Case) -> None:
    active = (checkpoints.active(case, kind) for kind in KINDS.values())
    if cold := [choice for choice in active if choice.hash not in _warmed]:
        _warmed.update(choice.hash for choice in cold)
        _soon(_warm_models, cold)
    counts = records.counts(case)
    if sum(counts.values()) >= _LARGE and not any(score_job.waiting(case, KINDS[name]) for name in counts):
        remembered(case, "warmed", counts, lambda: _soon(_warm_case, case.folder))


@contextmanager
def paused() -> Iterator[None]:
    """Reading a case can write its caches, which must not outlive its deletion."""
    with _reading:
        yield


def _soon(work: Callable[[Any], None], argument: object) -> None:
    def after_the_pages() -> None:
        for module in pkgutil.iter_modules([str(Path(__file__).parent)], f"{__package__}."):
            with _loading:
                importlib.import_module(module.name)
        work(argument)

    timer = threading.Timer(_SECONDS_FOR_THE_PAGE, after_the_pages)
    timer.daemon = True
    timer.start()


def _warm_case(folder: Path) -> None:
    """Starts no job. A fault is reported when a page meets it."""
    from mmcore.views import case_overview
    from mmcore.workbench import communities, group_overview, linking, maps, standing

    with _reading, suppress(LeadlightError), faults.in_plain_words(), Case(folder) as case:
        for choice in group_overview.choices(case):
            case_overview.figures(case, choice.kind)
            standing.of(case, choice)
            communities.kept(case, choice.kind)
            maps.kept(case, choice.kind, maps.FUSED, "umap")
        for largest in heapq.nlargest(1, group_overview.summaries(case), key=lambda group: group.size):
            linking.group_numbered(case, largest.number)


def _warm_models(choices: Sequence[Choice]) -> None:
    for choice in filter(_needs_no_download, choices):
        with suppress(LeadlightError, OSError):  # it is reported when the model is really needed
            scoring.explain_record(choice, _example(choice))


def _needs_no_download(choice: Choice) -> bool:
    """A download is announced and shows its progress, so it never starts here."""
    from mmcore.models import pretrained

    config = choice.card.config
    names = {config.text_encoder, *[config.image_encoder] * choice.card.reads_photos} - {SKIP_GRAM}
    if not (is_here := all(map(pretrained.is_here, names))):
        _warmed.discard(choice.hash)
    return is_here


def _example(choice: Choice) -> Record:
    text, photos = choice.kind.slots[:2]
    photo = Photo.from_bytes("logo.png", (ASSETS / "demo" / "pictures" / "logo.png").read_bytes())
    return Record("", choice.kind, {text.name: "Bicicleta usada en venta, #bike 🚲"}, {photos.name: (photo,)})
