"""Text encoders: folded words in, one vector a text out."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from mmcore.content.folding import Reading
from mmcore.errors import LeadlightError
from mmcore.models.pretrained import LOADING, silence_transformers


class TextEncoder(nn.Module, ABC):
    width: int

    @abstractmethod
    def forward(self, readings: Sequence[Reading], gates: Tensor | None = None) -> Tensor:
        """`gates[i, j]` fades word j of text i from blank (0) to itself (1), for explanations."""

    def trim(self, reading: Reading) -> Reading:
        """The part of a reading that fits the encoder."""
        return reading

    def length(self, reading: Reading) -> int:
        """What a reading costs, for batching like with like."""
        return len(reading.words)

    def stored_state(self) -> dict[str, Tensor]:
        """The tensors that belong in a checkpoint; any others come with the pretrained encoder."""
        return self.state_dict()

    def restore(self, stored: Mapping[str, Tensor]) -> None:
        self.load_state_dict(stored)


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


class Transformer(TextEncoder):
    """A pretrained BERT-style encoder, mean-pooled.

    Importing `transformers` takes seconds that scoring can do without, so `model` waits for `loaded()`.
    """

    model: Any
    _place: Tensor

    def __init__(self, folder: Path, tuned_layers: int) -> None:
        from tokenizers import Tokenizer

        super().__init__()
        self._folder, self._tuned_layers = folder, tuned_layers
        self._stored: dict[str, Tensor] = {}
        self.register_module("model", None)
        self.register_buffer("_place", torch.zeros(0), persistent=False)
        with self._readable():
            settings = json.loads((folder / "config.json").read_bytes())
            self.width, positions = (
                settings.get(name) or getattr(self.loaded().model.config, name)
                for name in ("hidden_size", "max_position_embeddings")
            )
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            tokenizer.no_padding()
            tokenizer.no_truncation()
            self._first, self._last = tokenizer.encode("").ids
        self._room = min(positions, 512) - 4
        self._tokens = lru_cache(maxsize=200_000)(
            lambda word: tokenizer.encode(" " + word, add_special_tokens=False).ids[:32]
        )

    @contextmanager
    def _readable(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each of the libraries has its own errors, some of them bare
            raise LeadlightError(
                f"{self._folder} does not hold a BERT-style text encoder that can be read."
            ) from error

    def loaded(self) -> Self:
        with LOADING:
            if self.model is not None:
                return self
            from transformers import AutoModel

            silence_transformers()
            with self._readable(), torch.random.fork_rng([]):  # when it loads must not change a training
                model = AutoModel.from_pretrained(self._folder, use_safetensors=True, dtype=torch.float32)
                model.pooler = None
                tuned = model.encoder.layer[-self._tuned_layers :] if self._tuned_layers else nn.Module()
            model.requires_grad_(False)
            tuned.requires_grad_(True)
            weights = {f"model.{n}": w.data for n, w in model.named_parameters() if w.requires_grad}
            self._tuned = list(weights)
            if self._stored:
                if {n: w.shape for n, w in weights.items()} != {n: t.shape for n, t in self._stored.items()}:
                    raise LeadlightError(f"The checkpoint does not fit the encoder in {self._folder}.")
                for name, tensor in self._stored.items():
                    weights[name].copy_(tensor)
                model.requires_grad_(False)
            self.model = model.to(self._place.device)
            return self

    def train(self, mode: bool = True) -> Self:
        """Dropout stays off: on a CPU it takes half of the time of fine-tuning."""
        return super().train(False)

    def stored_state(self) -> dict[str, Tensor]:
        if self.model is None:
            return self._stored
        return {name: self.get_parameter(name).detach() for name in self._tuned}

    def restore(self, stored: Mapping[str, Tensor]) -> None:
        if bool(stored) != bool(self._tuned_layers):
            raise KeyError("the tuned layers")
        self._stored = {name: tensor.float() for name, tensor in stored.items()}
        self.load_state_dict(stored, strict=False)

    def length(self, reading: Reading) -> int:
        return sum(len(self._tokens(word.text)) for word in reading.words)

    def trim(self, reading: Reading) -> Reading:
        used = 0
        for count, word in enumerate(reading.words):
            used += len(self._tokens(word.text))
            if used > self._room:
                return Reading(reading.words[:count], max(word.start, reading.words[count - 1].end))
        return reading

    def token_ids(self, reading: Reading) -> list[int]:
        return [self._first, *(t for word in reading.words for t in self._tokens(word.text)), self._last]

    def unpadded(self, ids: Tensor) -> Tensor:
        """`forward` for texts that all have the same number of tokens."""
        states = self.model(inputs_embeds=self.model.get_input_embeddings()(ids)).last_hidden_state
        return states.double().mean(1).float()  # in single precision, the sum's order depends on the batch

    def forward(self, readings: Sequence[Reading], gates: Tensor | None = None) -> Tensor:
        model, device = self.loaded().model, self._place.device
        rows = [torch.tensor(self.token_ids(reading)) for reading in readings]
        ids = pad_sequence(rows, batch_first=True, padding_value=model.config.pad_token_id).to(device)
        lengths = torch.tensor([len(row) for row in rows], device=device)
        mask = (torch.arange(ids.shape[1], device=device) < lengths[:, None]).float()
        table = model.get_input_embeddings()
        embeddings = table(ids)
        if gates is not None:
            # Owner 0 is a gate that stays open, for the tokens that belong to no word.
            owners = [
                torch.tensor([0, *(at for at, w in enumerate(r.words, 1) for _ in self._tokens(w.text)), 0])
                for r in readings
            ]
            opened = nn.functional.pad(gates, (1, 0), value=1.0)
            token_gates = opened.gather(1, pad_sequence(owners, batch_first=True).to(device))
            blank = table.weight[model.config.pad_token_id]
            embeddings = blank + token_gates[..., None] * (embeddings - blank)
        return masked_mean(model(inputs_embeds=embeddings, attention_mask=mask).last_hidden_state, mask)
