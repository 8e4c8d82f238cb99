"""Frozen encoders as ONNX Runtime graphs: the same float32 arithmetic as torch's, sooner and faster."""

import io
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
import torch
from huggingface_hub import constants
from torch import Tensor, nn

from mmcore.outputs import replacing

Graph = Callable[[np.ndarray], np.ndarray]
"""Runs on the calling thread alone, so that several threads can each run a batch."""

_REVISION = 2
"""Part of a stored graph's name; raise it when what is traced changes."""
_KEPT_LOADED = 8
_TOLERANCE = 1e-3
_loaded: dict[str, Graph | None] = {}
_building = threading.Lock()


class Trace(NamedTuple):
    owner: nn.Module
    function: Callable[[Tensor], Tensor]
    example: Tensor
    other_example: Tensor
    """The graph is tried on this one, and takes any size along the axes where the two differ."""


class _Traced(nn.Module):
    def __init__(self, trace: Trace) -> None:
        super().__init__()
        self.owner, self.forward = trace.owner, trace.function


def graph(name: str, trace: Callable[[], Trace], *, is_public: bool) -> Graph | None:
    """None for a network that cannot be exported faithfully, which then stays with torch.

    `name` stands for the weights. Only public ones are stored: what a case has taught must stay in the case.
    """
    with _building:
        if name not in _loaded:
            file = Path(constants.HF_ASSETS_CACHE) / "leadlight" / f"{name}-{_REVISION}.onnx"
            _loaded[name] = _stored(file) or _exported(trace(), file if is_public else None)
        _loaded[name] = found = _loaded.pop(name)
        if len(_loaded) > _KEPT_LOADED:
            del _loaded[next(iter(_loaded))]
        return found


def _stored(file: Path) -> Graph | None:
    with suppress(Exception):  # missing or damaged; ONNX Runtime's errors share no narrower class
        return _open(file)
    return None


def _open(model: Path | bytes) -> Graph:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return lambda batch: session.run(None, {"input": batch})[0]


@torch.no_grad()
def _exported(trace: Trace, file: Path | None) -> Graph | None:
    sizes = zip(trace.example.shape, trace.other_example.shape, strict=True)
    free: Any = {"input": [axis for axis, (one, other) in enumerate(sizes) if one != other]}
    stream: Any = io.BytesIO()
    try:
        torch._C._jit_set_onnx_log_output_stream("stderr")  # it reports a failure there, not among the scores
        with warnings.catch_warnings(action="ignore"):
            # The tracing exporter needs only seconds, and no onnxscript.
            torch.onnx.export(
                _Traced(trace).eval(),
                (trace.example,),
                stream,
                input_names=["input"],
                dynamic_axes=free,
                dynamo=False,
            )
        run = _open(stream.getvalue())
        expected = trace.function(trace.other_example).numpy()
        error = np.linalg.norm(run(trace.other_example.numpy()) - expected) / np.linalg.norm(expected)
    except MemoryError:
        raise
    except Exception:  # users bring encoders of any architecture
        return None
    if not error < _TOLERANCE:
        return None
    if file:
        with suppress(OSError):  # on a full or read-only disk it is exported again next time
            file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(file, shared=True) as partial:
                partial.write_bytes(stream.getbuffer())
    return run
