"""The one image decoder. It goes by content, never by a file's ending."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from PIL import Image, ImageOps

from mmcore.errors import LeadlightError
from mmcore.settings import MAX_PHOTO_PIXELS

# Pillow's other formats include some that it hands to outside programs.
_FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF"]
with suppress(ImportError):
    from pillow_heif import register_heif_opener

    register_heif_opener()
    _FORMATS.append("HEIF")

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".heic", ".heif"}
)
_HEIC_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif1", b"ftypmsf1")
_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*")
_ENDINGS = {"JPEG": b"\xff\xd9", "MPO": b"\xff\xd9", "PNG": b"IEND\xaeB`\x82", "GIF": b"\0;"}
_JPEG_FRAMES = (0xC0, 0xC1, 0xC2)
_TOO_LARGE = f"has more than {MAX_PHOTO_PIXELS:,} pixels"

# Our own limit is checked before any pixel is decoded.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


class UnreadablePhoto(LeadlightError):
    """The message completes the sentence "The photo NAME ..."."""


def looks_like_picture(head: bytes) -> bool:
    return (
        head.startswith(_SIGNATURES)
        or head.startswith((*_HEIC_BRANDS, b"ftypavi"), 4)
        or head.startswith(b"WEBPVP8", 8)
    )


def decode(data: bytes, at_least: int | None = None) -> Image.Image:
    """Upright RGB pixels of the first frame, on white.

    With `at_least`, a JPEG may come reduced to about that many pixels a side.
    """
    with _opened(data) as image:
        if at_least:
            image.draft("RGB", (at_least, at_least))
        ImageOps.exif_transpose(image, in_place=True)
        return _as_rgb(image)


def check(data: bytes) -> None:
    """Refuse what is no picture, too large or cut short. A file that ends properly is not decoded."""
    if data.endswith(_ENDINGS["JPEG"]) and 0 < _jpeg_pixels(data) <= MAX_PHOTO_PIXELS:
        return
    with _opened(data) as image:
        ending = _ENDINGS.get(image.format or "")
        # Opening a WebP file already compares its length with its header.
        if image.format != "WEBP" and not (ending and data.endswith(ending)):
            image.draft(None, (1, 1))
            image.load()


def _jpeg_pixels(data: bytes) -> int:
    """0 for anything but an ordinary JPEG. Pillow's look at the header costs as much as copying the file."""
    at = 2 if data.startswith(b"\xff\xd8") else len(data)
    while at + 9 <= len(data) and data[at] == 0xFF:
        marker, length, _, height, width = struct.unpack_from(">BHBHH", data, at + 1)
        if marker in _JPEG_FRAMES:
            return height * width
        at += 2 + length
    return 0


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if image.width * image.height > MAX_PHOTO_PIXELS:
            raise UnreadablePhoto(_TOO_LARGE)
        yield image
    except UnreadablePhoto:
        raise
    except Image.DecompressionBombError as error:
        raise UnreadablePhoto(_TOO_LARGE) from error
    except Exception as error:  # Pillow's decoders raise many types for damaged data.
        if "HEIF" not in _FORMATS and data.startswith(_HEIC_BRANDS, 4):
            raise UnreadablePhoto("is a HEIC file; to read these, run: pip install pillow-heif") from error
        raise UnreadablePhoto("is damaged or is not a picture") from error


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Converting 16-bit grey directly would clip nearly all of it to white.
        image = image.convert("I").point(lambda value: value / 257).convert("L")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
