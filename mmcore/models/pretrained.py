"""Finding a pretrained encoder's files. This is the only place that downloads anything."""

import hashlib
import os
import threading
from functools import cache
from pathlib import Path

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from huggingface_hub.utils import logging as hub_logging
from huggingface_hub.utils import tqdm

from mmcore.errors import LeadlightError
from mmcore.progress import Progress, silent

WEIGHTS = "model.safetensors"
IMAGE_FILES: tuple[str, ...] = ("config.json", WEIGHTS)
TEXT_FILES: tuple[str, ...] = ("tokenizer.json", *IMAGE_FILES)
LOADING = threading.RLock()
"""The app's tabs share one detector, and the libraries that load encoders are not safe for threads."""


def locate(name: str, files: tuple[str, ...], progress: Progress = silent) -> Path:
    """`name` is a folder itself, or `owner/model[@revision]` in LEADLIGHT_ENCODERS or on the hub."""
    repository, _, revision = name.partition("@")
    if folder := _own_folder(name):
        if missing := [file for file in files if not (folder / file).is_file()]:
            raise LeadlightError(f"The encoder folder {folder} lacks {', '.join(missing)}.")
        return folder
    if Path(name).is_absolute():
        raise LeadlightError(
            f"The encoder folder {name} is not there; LEADLIGHT_ENCODERS can name its new parent."
        )
    return [_from_hub(repository, revision or None, file, progress) for file in files][-1].parent


def is_here(name: str) -> bool:
    """Whether `locate` would find its weights without a download."""
    repository, _, revision = name.partition("@")
    if _own_folder(name) or Path(name).is_absolute():
        return True
    return isinstance(try_to_load_from_cache(repository, WEIGHTS, revision=revision or None), str)


def _own_folder(name: str) -> Path | None:
    repository, folders = name.partition("@")[0], [Path(name).expanduser()]
    if chosen := os.environ.get("LEADLIGHT_ENCODERS"):
        folders += [Path(chosen) / repository, Path(chosen) / Path(repository).name]
    return next(filter(Path.is_dir, folders), None)


def _from_hub(repository: str, revision: str | None, file: str, progress: Progress) -> Path:
    stage = f"Downloading the pretrained encoder {repository} from {constants.ENDPOINT} (first use only)"

    class Reporter(tqdm):
        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(stage, min(1.0, self.n / self.total) if self.total else 0.0)

        def display(self, *_: object, **__: object) -> None:
            """The caller draws the bar."""

    try:
        if isinstance(cached := try_to_load_from_cache(repository, file, revision=revision), str):
            return Path(cached)
        progress(stage, 0.0)
        hub_logging.set_verbosity_error()  # it would report each attempt at length
        return Path(hf_hub_download(repository, file, revision=revision, tqdm_class=Reporter))
    except Exception as error:  # the hub client passes on whatever its HTTP library raises
        raise LeadlightError(
            f"The encoder {repository} could not be downloaded; check the network, the free disk space and "
            "its name. For a machine with no network, run `leadlight models --out DIR` on another, and set "
            "LEADLIGHT_ENCODERS to a copy of that folder."
        ) from error


def silence_transformers() -> None:
    """It would report every part of a pretrained model that we leave out."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()


def file_hash(file: Path) -> str:
    return _file_hash(file, file.stat().st_mtime_ns)


@cache
def _file_hash(file: Path, changed_at: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
