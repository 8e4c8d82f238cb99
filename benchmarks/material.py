"""Records of real texts and real photos, all different, for timing."""

import csv
import io
import random
import struct
from functools import cache
from itertools import count
from pathlib import Path

from PIL import Image

from mmcore.records import Kind, Photo, Record

_TEXTS = {
    "text": ("classified_ads.csv", "text"),
    "comment": ("drug_offers/test.csv", "comment"),
    "bio": ("hashtag_posts.csv", "comment"),
}
PHOTO_SIDE = 1080
"""What Instagram serves. The public photos were downsized, so they are enlarged again."""


def column(table: Path, name: str) -> list[str]:
    """Its distinct texts, shuffled."""
    with table.open(encoding="utf-8", newline="") as rows:
        texts = list(dict.fromkeys(row[name] for row in csv.DictReader(rows)))
    random.Random(0).shuffle(texts)
    return texts


@cache
def enlarged(file: Path) -> bytes:
    image, stream = Image.open(file).convert("RGB"), io.BytesIO()
    scale = PHOTO_SIDE / max(image.size)
    image.resize((round(image.width * scale), round(image.height * scale))).save(stream, "JPEG", quality=85)
    return stream.getvalue()


class Material:
    """Hands out no text or photo twice. Once they run out, a number or a JPEG comment tells them apart."""

    def __init__(self, data: Path) -> None:
        self._texts = {slot: column(data / table, name) for slot, (table, name) in _TEXTS.items()}
        self._photos = sorted((data / "mvsa/images").iterdir())
        self._used = {name: count() for name in (*_TEXTS, "photos", "records")}

    def text(self, slot: str) -> str:
        again, at = divmod(next(self._used[slot]), len(self._texts[slot]))
        return f"{again} " * bool(again) + self._texts[slot][at]

    def photo(self) -> Photo:
        number = next(self._used["photos"])
        jpeg = enlarged(self._photos[number % len(self._photos)])
        return Photo.from_bytes(f"{number}.jpg", jpeg[:2] + struct.pack(">HHI", 0xFFFE, 6, number) + jpeg[2:])

    def records(self, kind: Kind, number: int, *, with_photos: bool = True) -> list[Record]:
        """With every slot full."""
        photo_slots = kind.photo_slots * with_photos
        return [
            Record(
                str(next(self._used["records"])),
                kind,
                {slot.name: self.text(slot.name) for slot in kind.text_slots},
                {slot.name: tuple(self.photo() for _ in range(slot.max_photos)) for slot in photo_slots},
            )
            for _ in range(number)
        ]
