"""A checkpoint's JSON half: what it is, how it decides, where it came from. Reading it needs no torch."""

import hashlib
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from mmcore.errors import LeadlightError
from mmcore.models.config import Config, Frozen

FORMAT_VERSION = 1
CARD_FILE = "checkpoint.json"
WEIGHTS_FILE = "weights.safetensors"
_PARTIAL_CARD = f"{CARD_FILE}.partial"


class Estimate(Frozen):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float


class OperatingPoint(Frozen):
    """How held-out records fared at one threshold."""

    threshold: float
    recall: float
    false_alarm_rate: float


class Shape(Frozen):
    """What training settled, beyond the configuration, that the weights need in order to load."""

    image_width: int = 0
    shortcuts: int = 0
    vocabulary: tuple[str, ...] = ()
    encoder_hashes: dict[str, str] = Field(default_factory=dict)


class Card(Frozen):
    format_version: int = FORMAT_VERSION
    name: str
    created_at: str = Field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    trained_on: str
    validated_on: str
    threshold: float = Field(ge=0, le=1)
    languages: tuple[str, ...]
    metrics: dict[str, Estimate] = Field(default_factory=dict)
    comparison: dict[str, dict[str, Estimate]] = Field(default_factory=dict)
    """After retraining: the metrics of the old checkpoints, this one and a baseline, by name."""
    compared_on: int = 0
    operating_points: tuple[OperatingPoint, ...] = ()
    seed: int = 0
    config: Config
    shape: Shape = Shape()
    weights_sha256: str = ""

    @property
    def hash(self) -> str:
        """Changes with anything that can change a score or a note."""
        settled = self.model_dump_json(
            include={"config", "shape", "languages", "threshold", "weights_sha256"}
        )
        return hashlib.sha256(settled.encode()).hexdigest()

    @property
    def reads_photos(self) -> bool:
        return any(not slot.is_text for slot in self.config.read_slots)

    @property
    def caveat(self) -> str:
        """Goes wherever one of this checkpoint's scores goes."""
        photos = "" if self.reads_photos else " It gives photos no weight."
        return f"Trained on {self.trained_on}; {self.validated_on}.{photos}"

    @property
    def credit(self) -> str:
        return f"{self.name}: {self.caveat}"


class _Versioned(BaseModel):
    format_version: int


def read_card(folder: Path) -> Card:
    if not (folder / CARD_FILE).is_file():
        raise LeadlightError(f"{folder} is not a Leadlight checkpoint: it holds no {CARD_FILE}.")
    text = (folder / CARD_FILE).read_bytes()
    try:
        if _Versioned.model_validate_json(text).format_version > FORMAT_VERSION:
            raise LeadlightError(f"The checkpoint {folder} was made by a newer Leadlight; update to use it.")
        return Card.model_validate_json(text)
    except ValidationError as error:
        raise LeadlightError(f"The checkpoint {folder} is damaged: {CARD_FILE} cannot be read.") from error


def write_folder(folder: Path, card: Card, weights: bytes) -> None:
    """The card gets its name last, so that a folder is either a whole checkpoint or can be written again."""
    require_free(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _PARTIAL_CARD).write_text(card.model_dump_json(indent=1) + "\n", encoding="utf-8")
    (folder / WEIGHTS_FILE).write_bytes(weights)
    (folder / _PARTIAL_CARD).replace(folder / CARD_FILE)


def is_free(folder: Path) -> bool:
    if not folder.is_dir():
        return not folder.exists()
    return {file.name for file in folder.iterdir()} in (set(), {_PARTIAL_CARD}, {_PARTIAL_CARD, WEIGHTS_FILE})


def require_free(folder: Path, what: str = "the checkpoint") -> None:
    if not is_free(folder):
        raise LeadlightError(f"{folder} exists already; choose a new or empty folder for {what}.")
