"""How far a training has come, kept on disk so that an interrupted one goes on from there."""

import math
import time
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor

from mmcore.outputs import replacing

SECONDS_BETWEEN_SAVES = 30.0
WORK_PER_SAVE = 20
"""Large networks are saved less often, so that saving takes a twentieth of the time at most."""


def save_tensors(tensors: Mapping[str, Tensor], file: Path) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(file) as partial:
        partial.write_bytes(save({name: each.detach().cpu().contiguous() for name, each in tensors.items()}))


class Journal:
    """Without a file it only remembers the best epoch."""

    def __init__(self, optimizer: torch.optim.Optimizer, file: Path | None) -> None:
        self._optimizer, self._file = optimizer, file
        self._weights = [weight.data for group in optimizer.param_groups for weight in group["params"]]
        self._best: list[Tensor] = []
        self.steps, self.epochs, self.best_epoch, self.best_loss = 0, 0, 0, math.inf
        self._due = time.monotonic() + SECONDS_BETWEEN_SAVES
        if file and file.is_file():
            self._restore(load_file(file))

    def end_step(self) -> None:
        self.steps += 1
        if self._file and (started := time.monotonic()) >= self._due:
            save_tensors(self._state(), self._file)
            took = time.monotonic() - started
            self._due = time.monotonic() + max(SECONDS_BETWEEN_SAVES, WORK_PER_SAVE * took)

    def end_epoch(self, loss: float) -> None:
        self.epochs += 1
        if loss < self.best_loss:
            self.best_loss, self.best_epoch = loss, self.epochs
            self._best = [weight.clone() for weight in self._weights]

    def return_to_best(self) -> None:
        for weight, best in zip(self._weights, self._best, strict=False):
            weight.copy_(best)

    def _state(self) -> dict[str, Tensor]:
        moments = self._optimizer.state_dict()["state"]
        counts = self.steps, self.epochs, self.best_epoch, self.best_loss
        return {
            "counts": torch.tensor(counts, dtype=torch.float64),
            "chance": torch.get_rng_state(),
            **{f"now.{at}": weight for at, weight in enumerate(self._weights)},
            **{f"best.{at}": weight for at, weight in enumerate(self._best)},
            **{f"adam.{at}.{name}": value for at, of in moments.items() for name, value in of.items()},
        }

    def _restore(self, state: Mapping[str, Tensor]) -> None:
        *counts, self.best_loss = state["counts"].tolist()
        self.steps, self.epochs, self.best_epoch = map(int, counts)
        torch.set_rng_state(state["chance"])
        for at, weight in enumerate(self._weights):
            weight.copy_(state[f"now.{at}"])
        self._best = [state[f"best.{at}"] for at in range(len(self._weights)) if self.best_epoch]
        moments: dict[int, dict[str, Tensor]] = {}
        for key, value in state.items():
            if key.startswith("adam."):
                _, place, name = key.split(".")
                moments.setdefault(int(place), {})[name] = value
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
