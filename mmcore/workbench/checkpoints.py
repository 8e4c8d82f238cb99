"""Which checkpoints there are, and which one a case uses. Only `Choice.load` needs torch."""

import shutil
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mmcore.errors import LeadlightError
from mmcore.models.card import CARD_FILE, WEIGHTS_FILE, Card, is_free, read_card, write_folder
from mmcore.models.config import SKIP_GRAM, preset
from mmcore.outputs import replacing
from mmcore.progress import Progress, silent
from mmcore.records import KINDS, Kind
from mmcore.settings import ASSETS
from mmcore.store import scores
from mmcore.store.case import Case

if TYPE_CHECKING:
    from mmcore.models.checkpoint import Checkpoint

STARTERS = ASSETS / "checkpoints"
_KEPT_LOADED = 3
_loaded: dict[tuple[Path, str], "Checkpoint"] = {}
_loading = threading.Lock()


@dataclass(frozen=True)
class Choice:
    folder: Path
    card: Card
    threshold: float
    """The case's own for this checkpoint, else the card's."""

    @property
    def name(self) -> str:
        return self.card.name

    @cached_property
    def credit(self) -> str:
        return self.card.credit

    @cached_property
    def hash(self) -> str:
        return self.card.hash

    @property
    def caveat(self) -> str:
        return self.card.caveat

    @property
    def kind(self) -> Kind:
        return KINDS[self.card.config.kind]

    @property
    def is_starter(self) -> bool:
        return self.folder.parent == STARTERS

    @property
    def model_card(self) -> str:
        """A starter's test results as Markdown, with headings to go under a card's own; else empty."""
        text = (self.folder / "MODEL_CARD.md").read_text("utf-8") if self.is_starter else ""
        return text.partition("\n")[2].replace("\n## ", "\n#### ")

    def load(self, progress: Progress = silent) -> "Checkpoint":
        key = (self.folder, self.hash)
        with _loading:
            if key not in _loaded:
                progress(f"Loading {self.name}", 0.0)
                from mmcore.models.checkpoint import load_checkpoint

                _loaded[key] = load_checkpoint(self.folder, progress=progress)
                if len(_loaded) > _KEPT_LOADED:
                    del _loaded[next(iter(_loaded))]
            return _loaded[key]


def unload(case: Case) -> None:
    with _loading:
        for key in [key for key in _loaded if key[0].is_relative_to(case.folder)]:
            del _loaded[key]


def _at(folder: Path, case: Case | None) -> Choice:
    card = read_card(folder)
    return Choice(
        folder, card, case.setting(f"threshold.{card.hash}", card.threshold) if case else card.threshold
    )


def starter(kind: Kind, case: Case | None = None) -> Choice:
    return _at(STARTERS / f"{kind.name}s-starter", case)


def available(case: Case, kind: Kind) -> list[Choice]:
    """The starter, then the case's own from old to new."""
    own = [_at(file.parent, case) for file in (case.folder / "checkpoints").glob(f"*/{CARD_FILE}")]
    own.sort(key=lambda choice: (choice.card.created_at, choice.name))
    return [starter(kind, case), *(choice for choice in own if choice.kind == kind)]


def active(case: Case | None, kind: Kind) -> Choice:
    name = case.setting(f"checkpoint.{kind.name}") if case else None
    return _at(case.folder / "checkpoints" / name, case) if case and name else starter(kind, case)


def _named(model: str | Path, case: Case | None) -> Choice:
    homes = [STARTERS, *([case.folder / "checkpoints"] if case else [])]
    folder = next(filter(Path.exists, [Path(model).expanduser(), *(home / model for home in homes)]), None)
    if folder is None:
        raise LeadlightError(
            f"There is no checkpoint {model}; give its folder, or a name such as ads-starter."
        )
    return _at(folder.resolve(), case)


def choose(model: str | Path | None, kinds: Sequence[Kind], case: Case | None = None) -> dict[Kind, Choice]:
    """One for each kind. `model`, a folder or a name, must suit one of them; the others get the default."""
    if model is None:
        return {kind: active(case, kind) for kind in kinds}
    choice = _named(model, case)
    if kinds and choice.kind not in kinds:
        raise LeadlightError(
            f"The checkpoint {choice.name} is for {choice.kind.name}s, and these are {kinds[0].name}s."
        )
    return {kind: choice if kind == choice.kind else active(case, kind) for kind in kinds}


def activate(case: Case, choice: Choice) -> None:
    case.change_setting(f"checkpoint.{choice.kind.name}", None if choice.is_starter else choice.folder.name)


def use(case: Case, model: str | Path) -> Choice:
    choice = _named(model, case)
    if choice.folder.parent not in (STARTERS, case.folder / "checkpoints"):
        copies = (own for own in available(case, choice.kind) if own.card == choice.card)
        choice = next(copies, None) or bring_in(case, choice.folder)
    activate(case, choice)
    return choice


def new_folder(case: Case, stem: str) -> Path:
    """A free folder in the case, so that what was learned from a case is deleted with it."""
    number = 1
    while not is_free(folder := case.folder / "checkpoints" / f"{stem}-{number}"):
        number += 1
    return folder


def bring_in(case: Case, folder: Path) -> Choice:
    """Copy a checkpoint into the case, once it has proved to load."""
    outside = _at(folder.expanduser(), case)
    outside.load()
    copy = new_folder(case, "loaded")
    write_folder(copy, outside.card, (outside.folder / WEIGHTS_FILE).read_bytes())
    return _at(copy, case)


def copy_encoders(presets: Sequence[str], out: Path, progress: Progress = silent) -> None:
    """Laid out as LEADLIGHT_ENCODERS expects."""
    from mmcore.models import pretrained

    configs = [preset(name, kind) for name in presets for kind in KINDS.values()]
    wanted = {c.text_encoder: pretrained.TEXT_FILES for c in configs if c.text_encoder != SKIP_GRAM}
    wanted |= {c.image_encoder: pretrained.IMAGE_FILES for c in configs}
    for name, files in wanted.items():
        source, target = pretrained.locate(name, files, progress), out / name.partition("@")[0]
        target.mkdir(parents=True, exist_ok=True)
        for file in files:
            with replacing(target / file) as partial:
                shutil.copyfile(source / file, partial)


def set_review_budget(case: Case, choice: Choice, records: int | None) -> None:
    """Move the threshold so that the top `records` are flagged; None brings back the checkpoint's own."""
    top = (
        [row.score for row in scores.ranked(case, choice.hash, records) if row.score is not None]
        if records
        else []
    )
    set_threshold(case, choice, top[-1] if top else choice.card.threshold)


def set_threshold(case: Case, choice: Choice, threshold: float) -> None:
    case.change_setting(f"threshold.{choice.hash}", threshold)
