"""Records, and the kinds that say which slots a record can have."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path


@dataclass(frozen=True)
class Slot:
    name: str
    title: str
    max_photos: int = 0
    """How many photos a network reads from this slot; 0 marks a text slot."""
    text_slot: str = ""
    """For a photo slot, the text slot in whose place words read from its pictures are scored."""

    @property
    def is_text(self) -> bool:
        return self.max_photos == 0


@dataclass(frozen=True)
class Kind:
    name: str
    slots: tuple[Slot, ...]
    concern: str
    """What its review priority is about."""

    @property
    def text_slots(self) -> tuple[Slot, ...]:
        return tuple(slot for slot in self.slots if slot.is_text)

    @property
    def photo_slots(self) -> tuple[Slot, ...]:
        return tuple(slot for slot in self.slots if not slot.is_text)


AD = Kind("ad", (Slot("text", "Text"), Slot("images", "Photos", 5, "text")), "signs of trafficking")
ACCOUNT = Kind(
    "account",
    (
        Slot("comment", "Comment or caption"),
        Slot("post_image", "Post photo", 1, "comment"),
        Slot("bio", "Bio"),
        Slot("home_images", "Home page photos", 10, "bio"),
    ),
    "signs of drug dealing",
)
KINDS = {kind.name: kind for kind in (AD, ACCOUNT)}


class Label(StrEnum):
    """A plain yes or no, or one of the seven levels. The value is how tables spell it."""

    NO = "0"
    YES = "1"
    CERTAINLY_NO = "certainly no"
    LIKELY_NO = "likely no"
    WEAKLY_NO = "weakly no"
    UNSURE = "unsure"
    WEAKLY_YES = "weakly yes"
    LIKELY_YES = "likely yes"
    CERTAINLY_YES = "certainly yes"

    @property
    def positive(self) -> bool | None:
        return None if self is Label.UNSURE else self.name.endswith("YES")


LEVELS = tuple(label for label in Label if label not in (Label.NO, Label.YES))
"""From "certainly no" to "certainly yes"."""


@dataclass(frozen=True)
class Photo:
    name: str
    sha256: str
    source: Path | bytes = field(compare=False, repr=False)
    text: str = ""
    """Words read from the picture, or the user's correction of them."""

    @classmethod
    def from_bytes(cls, name: str, data: bytes) -> "Photo":
        return cls(name, hashlib.sha256(data).hexdigest(), data)

    def read(self) -> bytes:
        return self.source if isinstance(self.source, bytes) else self.source.read_bytes()


@dataclass(frozen=True)
class Record:
    """One ad, or one (post, author) pair. An absent slot has no entry in `texts` or `photos`."""

    id: str
    kind: Kind
    texts: Mapping[str, str] = field(default_factory=dict)
    photos: Mapping[str, tuple[Photo, ...]] = field(default_factory=dict)
    account: str = ""
    posted_at: str = ""
    """ISO 8601."""
    location: str = ""
    label: Label | None = None
    group: str = ""
    extra: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """What went missing on the way in, such as a photo; shown beside the score."""

    @cached_property
    def key(self) -> str:
        """Identity by content: ids can repeat or be blank, and a verdict must not change it."""
        hashes = {slot: [photo.sha256 for photo in photos] for slot, photos in self.photos.items()}
        content = [self.id, self.kind.name, self.account, self.posted_at, self.location, self.group]
        encoded = json.dumps([content, dict(self.texts), hashes, dict(self.extra)], sort_keys=True)
        return hashlib.sha256(encoded.encode()).hexdigest()[:32]

    @property
    def positive(self) -> bool | None:
        """The label as a training target; None without a label, or for "unsure"."""
        return self.label.positive if self.label else None
