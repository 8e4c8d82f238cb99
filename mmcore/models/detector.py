"""The one contract for every network: encode each slot, fuse what is present, decide."""

import copy
import hashlib
import itertools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mmcore.content.folding import Reading, fold
from mmcore.errors import LeadlightError
from mmcore.models import pretrained
from mmcore.models.card import Shape
from mmcore.models.config import SKIP_GRAM, Config
from mmcore.models.fusions import Concatenation, DecisionLevel, Pooled
from mmcore.models.htdn import BareBranches, Htdn
from mmcore.models.image_encoder import ImageEncoder, load_image_encoder
from mmcore.models.pooling import Bilinear, CompactBilinear, FactorisedBilinear
from mmcore.models.shortcut import Shortcut
from mmcore.models.slots import SlotVectors
from mmcore.models.text_encoders import TextEncoder, Transformer
from mmcore.models.word_networks import WORD_NETWORKS, SkipGramEncoder
from mmcore.models.word_vectors import WordVectors
from mmcore.progress import Progress, silent
from mmcore.records import KINDS, Slot

_TEXT = "text_encoder."
_POOLINGS = {
    "bilinear": Bilinear,
    "compact-bilinear": CompactBilinear,
    "factorised-bilinear": FactorisedBilinear,
}


def choose_device(name: str | None = None) -> torch.device:
    name = name or os.environ.get("LEADLIGHT_DEVICE") or "auto"
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [device for device, there in present.items() if there]
    if name != "auto" and name.partition(":")[0] not in usable:
        raise LeadlightError(f"This machine has no device {name!r}; it has {' and '.join(usable)}.")
    return torch.device(usable[0] if name == "auto" else name)


class Standardiser(nn.Module):
    """Brings vectors to one scale, on which the zeros of a missing slot mean "nothing special"."""

    centre: Tensor
    spread: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(1))

    def fit(self, vectors: Tensor) -> None:
        self.centre.copy_(vectors.mean(0))
        self.spread.copy_((vectors - vectors.mean(0)).square().mean().sqrt().clamp(min=1e-3))

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors - self.centre) / self.spread


def _network(config: Config, widths: Mapping[str, int], text_width: int, image_width: int) -> Any:
    match config.network:
        case "htdn":
            return Htdn(text_width, image_width, config.htdn)
        case "htdn-branches":
            return BareBranches(text_width, image_width, config.htdn)
        case "concatenation":
            return Concatenation(widths)
        case "decision-level":
            return DecisionLevel(widths)
    pairs = [(slot.text_slot, slot.name) for slot in KINDS[config.kind].photo_slots]
    return Pooled(widths, pairs, _POOLINGS[config.network])


class Detector(nn.Module):
    network_weight: Tensor
    absence_cost: Tensor
    """Log-odds taken off for each missing slot. At 0 a slot could never count against a record."""
    calibration: Tensor
    """Slope and intercept, from raw to calibrated log-odds."""

    def __init__(
        self,
        config: Config,
        shape: Shape,
        progress: Progress = silent,
        stored: Mapping[str, Tensor] | None = None,
    ) -> None:
        """Untrained, or with the tensors of `stored_state`; a KeyError or RuntimeError if they do not fit."""
        super().__init__()
        self.config = config
        self._encoder_hashes = dict(shape.encoder_hashes)
        self._pretrained_image_encoder: list[ImageEncoder] = []  # in a list, so that it is not stored
        self.register_buffer("network_weight", torch.ones(1))
        self.register_buffer("absence_cost", torch.zeros(1))
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))
        self.text_encoder: TextEncoder
        if config.text_encoder == SKIP_GRAM:
            vectors = WordVectors(shape.vocabulary, config.htdn.word_vector)
            self.text_encoder = WORD_NETWORKS[config.word_network](vectors, config.htdn.language)
        else:
            folder = self._locate(config.text_encoder, pretrained.TEXT_FILES, progress)
            self.text_encoder = Transformer(folder, config.tuned_layers)
            if config.tuned_layers and stored is None:
                self.text_encoder.loaded()
        self.fine_tuned: Any = nn.ModuleDict()
        for slot in config.read_slots:
            if slot.name in config.fine_tuned:
                own = self._own_text_encoder() if slot.is_text else self._load_image_encoder(progress)
                self.fine_tuned[slot.name] = own
        photo_slots = (slot for slot in config.read_slots if not slot.is_text)
        self.image_width = shape.image_width or next(
            (self.image_encoder(s, progress).width for s in photo_slots), 0
        )
        text_width = self.text_encoder.width
        self.widths = {s.name: text_width if s.is_text else self.image_width for s in config.read_slots}
        self.text_scale, self.photo_scale = Standardiser(text_width), Standardiser(self.image_width)
        self.network = _network(config, self.widths, text_width, self.image_width)
        self.shortcuts: Any = nn.ModuleList(Shortcut(self.widths) for _ in range(shape.shortcuts))
        self.eval()
        if stored is not None:
            self._restore(stored)

    def _restore(self, stored: Mapping[str, Tensor]) -> None:
        self.text_encoder.restore(
            {n.removeprefix(_TEXT): t for n, t in stored.items() if n.startswith(_TEXT)}
        )
        if strays := stored.keys() ^ self.stored_state().keys():
            raise KeyError(min(strays))
        self.load_state_dict(stored, strict=False)

    def _own_text_encoder(self) -> Transformer:
        assert isinstance(self.text_encoder, Transformer)
        return copy.deepcopy(self.text_encoder).loaded()

    def _locate(self, name: str, files: tuple[str, ...], progress: Progress) -> Path:
        folder = pretrained.locate(name, files, progress)
        found = pretrained.file_hash(folder / pretrained.WEIGHTS)
        if self._encoder_hashes.setdefault(name, found) != found:
            raise LeadlightError(
                f"The encoder in {folder} is not the one that this checkpoint was trained with."
            )
        return folder

    def _load_image_encoder(self, progress: Progress) -> ImageEncoder:
        folder = self._locate(self.config.image_encoder, pretrained.IMAGE_FILES, progress)
        with torch.random.fork_rng([]):  # whether a cache saves the loading must not change a seeded training
            return load_image_encoder(folder)

    def image_encoder(self, slot: Slot, progress: Progress = silent) -> ImageEncoder:
        """The pretrained one is loaded with the first photo, so that text alone never waits for it."""
        if slot.name in self.fine_tuned:
            return self.fine_tuned[slot.name]
        with pretrained.LOADING:
            if not self._pretrained_image_encoder:
                self._pretrained_image_encoder.append(self._load_image_encoder(progress))
            return self._pretrained_image_encoder[0].to(self.device)

    def text_encoder_of(self, slot: Slot) -> TextEncoder:
        return getattr(self.fine_tuned, slot.name, self.text_encoder)

    @property
    def device(self) -> torch.device:
        return self.calibration.device

    @property
    def shape(self) -> Shape:
        return Shape(
            image_width=self.image_width,
            shortcuts=len(self.shortcuts),
            vocabulary=self.text_encoder.vectors.vocabulary
            if isinstance(self.text_encoder, SkipGramEncoder)
            else (),
            encoder_hashes=self._encoder_hashes,
        )

    def stored_state(self) -> dict[str, Tensor]:
        """All but the pretrained weights that training left alone."""
        text = {_TEXT + name: tensor for name, tensor in self.text_encoder.stored_state().items()}
        return text | {
            name: tensor for name, tensor in self.state_dict().items() if not name.startswith(_TEXT)
        }

    def encoder_hash(self, slot: Slot) -> str:
        """Names what the slot's encoder computes, for the cache."""
        name = self.config.text_encoder if slot.is_text else self.config.image_encoder
        digest = hashlib.sha256(self._encoder_hashes.get(name, name).encode())
        own = (f"fine_tuned.{slot.name}.", *[_TEXT] * slot.is_text)
        for part, tensor in sorted(self.stored_state().items()):
            if part.startswith(own):
                digest.update(tensor.cpu().contiguous().numpy().data)
        return digest.hexdigest()

    def graph_name(self, slot: Slot, progress: Progress = silent) -> str:
        """Like `encoder_hash`, but also for the encoder's settings, and once its files have been checked."""
        name = self.config.text_encoder if slot.is_text else self.config.image_encoder
        settings = self._locate(name, pretrained.IMAGE_FILES, progress) / "config.json"
        return self.encoder_hash(slot)[:24] + pretrained.file_hash(settings)[:8]

    def encodes_like(self, other: "Detector") -> bool:
        """Whether records encoded for one serve the other."""
        return self.config == other.config and all(
            self.encoder_hash(slot) == other.encoder_hash(slot) for slot in self.config.read_slots
        )

    def twin(self) -> "Detector":
        """A copy that shares the encoders, which are large and frozen."""
        shared = (self.text_encoder, self.fine_tuned, self._pretrained_image_encoder)
        return copy.deepcopy(self, {id(part): part for part in shared})

    def read(self, text: str) -> Reading:
        return self.text_encoder.trim(fold(text, self.config.max_words))

    def slot_vectors(self, slot: Slot, encoded: Tensor, present: Tensor, words: Tensor) -> SlotVectors:
        """`encoded` is records x items x width; `words` are the shortcuts' log-odds for the text."""
        vectors = (self.text_scale if slot.is_text else self.photo_scale)(encoded) * present[..., None]
        plain = SlotVectors(vectors, present.sum(1), words)
        linear = (plain.mean() @ shortcut.vector_weights[slot.name] for shortcut in self.shortcuts)
        return plain._replace(shortcut=sum(linear, words))

    def joint_log_odds(self, slots: Mapping[str, SlotVectors]) -> Tensor:
        """Uncalibrated, for records that all have exactly these slots."""
        shortcuts = sum(slot.shortcut for slot in slots.values())
        absent = len(self.widths) - len(slots)
        return self.network_weight * self.network(slots).float() + shortcuts - self.absence_cost * absent

    def log_odds_by_subset(self, slots: Mapping[str, SlotVectors]) -> dict[tuple[str, ...], Tensor]:
        """`joint_log_odds` for each combination of slots; minus infinity where a record lacks one of them."""
        found = {}
        for size in range(1, len(slots) + 1):
            for names in itertools.combinations(slots, size):
                whole = torch.stack([slots[name].counts > 0 for name in names]).all(0)
                found[names] = torch.full(whole.shape, -torch.inf, device=whole.device)
                if whole.any():
                    found[names][whole] = self.joint_log_odds({name: slots[name].of(whole) for name in names})
        return found

    def forward(self, slots: Mapping[str, SlotVectors]) -> Tensor:
        """Uncalibrated log-odds: the best over all combinations, so that absence can never raise them."""
        return torch.stack(list(self.log_odds_by_subset(slots).values())).amax(0)

    def calibrated(self, log_odds: Tensor) -> Tensor:
        slope, intercept = self.calibration.to(log_odds.device)
        return slope * log_odds + intercept
