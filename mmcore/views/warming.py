"""Loading the other pages and the models while the user reads the first page, so that no click waits."""

import importlib
import pkgutil
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mmcore.errors import LeadlightError
from mmcore.models.config import SKIP_GRAM
from mmcore.records import KINDS, Photo, Record
from mmcore.settings import ASSETS
from mmcore.store.case import Case
from mmcore.workbench import checkpoints, scoring
from mmcore.workbench.checkpoints import Choice

_SECONDS_FOR_THE_PAGE = 2.0
_loading = threading.Lock()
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
        timer = threading.Timer(_SECONDS_FOR_THE_PAGE, _warm, [cold])
        timer.daemon = True
        timer.start()


def _warm(choices: Sequence[Choice]) -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)], f"{__package__}."):
        with _loading:
            importlib.import_module(module.name)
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
