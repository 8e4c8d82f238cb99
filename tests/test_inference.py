"""The quick ways to run an encoder give what plain torch gives."""

import numpy as np
import pytest
import torch
from huggingface_hub import constants
from torch import nn

from mmcore.models import graphs
from mmcore.models.graphs import Trace, graph
from mmcore.models.image_encoder import readable_squares
from mmcore.models.inference import encode_here
from mmcore.models.winograd import with_winograd
from mmcore.progress import silent
from mmcore.records import KINDS, Photo
from tests.support.networks import picture, toy_records


def by_place(batches):
    return {at: vector for places, vectors in batches for at, vector in zip(places, vectors, strict=True)}


def test_vectors_are_those_of_plain_torch(trained):
    detector, kind = trained.detector, KINDS[trained.card.config.kind]
    text, photo = kind.slots[:2]
    readings = [detector.read(record.texts[text.name]) for record in toy_records(kind, 40, seed=6)]
    found = by_place(encode_here(detector, text, readings, silent))
    assert np.array([found[at] for at in range(40)]) == pytest.approx(
        detector.text_encoder(readings), abs=1e-4
    )

    photos = [picture(at, at % 2) for at in range(40)]
    photos[7] = Photo.from_bytes("torn.png", b"\x89PNG")
    found, squares = by_place(encode_here(detector, photo, photos, silent)), readable_squares(photos)
    expected = detector.image_encoder(photo)(list(squares.values()))
    assert len(found) == 39 and np.array([found[at] for at in squares]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("side", [7, 14, 15, 16, 28, 75])
@pytest.mark.parametrize("bias", [True, False])
def test_winograd_is_the_same_convolution(side, bias):
    torch.manual_seed(side)
    network, maps = nn.Sequential(nn.Conv2d(128, 6, 3, padding=1, bias=bias)), torch.randn(1, 128, side, side)
    quick = with_winograd(network)
    assert not isinstance(quick[0], nn.Conv2d) and isinstance(network[0], nn.Conv2d)
    torch.testing.assert_close(quick(maps), network(maps), atol=1e-4, rtol=0)


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path))
    monkeypatch.setattr(graphs, "_loaded", {})
    return lambda: list(tmp_path.rglob("*.onnx"))


def doubling():
    return Trace(nn.Module(), lambda x: 2 * x, torch.ones(2, 3), torch.ones(4, 3))


def test_a_public_graph_is_stored_and_a_damaged_one_made_again(stored):
    graph("doubling", doubling, is_public=True)
    (file,), ones = stored(), np.ones((5, 3), np.float32)
    graphs._loaded.clear()
    assert graph("doubling", None, is_public=True)(ones).sum() == 30
    graphs._loaded.clear()
    file.write_bytes(b"rubbish")
    assert graph("doubling", doubling, is_public=True)(ones).sum() == 30


def test_what_a_case_taught_is_not_stored(stored):
    assert graph("doubling", doubling, is_public=False) and stored() == []


@pytest.mark.parametrize("function", [lambda x: x * int(x.shape[0]), lambda x: x.mT.special_unknown()])
def test_a_network_that_does_not_export_faithfully_gets_no_graph(stored, function, capfd):
    assert graph("odd", lambda: doubling()._replace(function=function), is_public=True) is None
    assert stored() == [] and capfd.readouterr().out == ""
