from dataclasses import replace

import pytest
import torch

from mmcore.analysis.explanation import explain
from mmcore.analysis.scoring import score_records
from mmcore.learning import journal
from mmcore.learning.loop import Run
from mmcore.learning.training import train
from mmcore.models.checkpoint import load_checkpoint, save_checkpoint
from mmcore.models.config import SKIP_GRAM, Schedule
from mmcore.records import ACCOUNT, LEVELS, Label
from mmcore.store.vectors import VectorStore
from tests.support.networks import tiny_config, toy_records

SHORT = Schedule(epochs=2, batch_size=2, encoder_learning_rate=1e-3, learning_rate=1e-2)


def fine_tuned(encoders, slots, **run):
    config = tiny_config("quadruple-fast", encoders).but(slots=slots, schedule=SHORT, fine_tuning=SHORT)
    return train(
        toy_records(ACCOUNT, 42), config.but(fine_tuned=slots), Run(device="cpu", **run), name="x", origin="x"
    )


def test_each_slot_gets_an_encoder_of_its_own_that_the_checkpoint_keeps(encoders, tmp_path):
    checkpoint = fine_tuned(encoders, [slot.name for slot in ACCOUNT.slots])
    detector, records = checkpoint.detector, toy_records(ACCOUNT, 20, seed=1)
    assert len({detector.encoder_hash(slot) for slot in ACCOUNT.slots}) == 4
    first_layers = [
        e.loaded().model.embeddings.word_embeddings.weight
        for e in (detector.text_encoder, detector.fine_tuned["bio"])
    ]
    assert not torch.allclose(*first_layers, atol=1e-3)
    photo_layers = [next(detector.fine_tuned[slot.name].parameters()) for slot in ACCOUNT.photo_slots]
    assert not torch.allclose(*photo_layers, atol=1e-4)

    save_checkpoint(checkpoint, tmp_path / "saved")
    loaded, cache = load_checkpoint(tmp_path / "saved", "cpu"), VectorStore(tmp_path)
    scores = [score.value for score in score_records(checkpoint, records)]
    assert [s.value for s in score_records(loaded, records, cache)] == pytest.approx(scores, abs=1e-5)
    assert sum(scores[::2]) > 1.5 * sum(scores[1::2])

    twice = replace(records[0], texts=dict.fromkeys(("comment", "bio"), "ruby river"))
    found = explain(loaded, twice)
    total = sum(part.weight for part in (*found.words, *found.images) if part.slot in found.counted)
    assert total == pytest.approx(found.score.value - found.baseline, abs=0.02)


@pytest.mark.parametrize("stop_after", [5, 27, 70])
def test_an_interrupted_training_resumes_to_the_same_weights(encoders, tmp_path, monkeypatch, stop_after):
    monkeypatch.setattr(journal, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(journal, "WORK_PER_SAVE", 0)
    steps = []

    def count(stage, _):
        steps.extend([stage] * ("round" in stage))

    def interrupt(stage, fraction):
        count(stage, fraction)
        if len(steps) > stop_after:
            raise KeyboardInterrupt

    whole = fine_tuned(encoders, ["comment"], progress=count)
    needed = len(steps)
    steps.clear()
    with pytest.raises(KeyboardInterrupt):
        fine_tuned(encoders, ["comment"], work=tmp_path, progress=interrupt)
    steps.clear()
    resumed = fine_tuned(encoders, ["comment"], work=tmp_path, progress=count)
    assert len(steps) == needed - stop_after
    assert resumed.card.weights_sha256 == whole.card.weights_sha256


def test_the_seven_levels_teach_an_order_that_yes_and_no_cannot(encoders):
    def graded(record):
        strong = "winter" in record.texts["comment"]
        label = (Label.CERTAINLY_YES if strong else Label.WEAKLY_YES) if record.positive else LEVELS[1]
        return replace(record, label=label, texts={"comment": record.texts["comment"]}, photos={})

    def gap(ordinal):
        config = tiny_config("quadruple-fast", encoders).but(
            ordinal=ordinal, linear_branch=False, text_encoder=SKIP_GRAM, word_network="cnn"
        )
        checkpoint = train(
            list(map(graded, toy_records(ACCOUNT))), config, Run(device="cpu"), name="x", origin="x"
        )
        fresh = [graded(record) for record in toy_records(ACCOUNT, 80, seed=1) if record.positive]
        scores = torch.tensor([score.value for score in score_records(checkpoint, fresh)])
        strong = torch.tensor([record.label is Label.CERTAINLY_YES for record in fresh])
        return (scores[strong][:, None] > scores[~strong]).float().mean()

    assert gap(True) > max(0.7, gap(False) + 0.1)


def test_a_siglip_model_gives_its_own_pooled_output(tmp_path):
    import numpy as np
    from transformers import SiglipVisionConfig, SiglipVisionModel

    from mmcore.models.image_encoder import load_image_encoder

    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = SiglipVisionModel(SiglipVisionConfig(**sizes, patch_size=32)).eval()
    model.save_pretrained(tmp_path)
    square = np.random.default_rng(0).integers(0, 256, (224, 224, 3), dtype=np.uint8)
    encoder = load_image_encoder(tmp_path)
    expected = model(torch.tensor(square).permute(2, 0, 1)[None] / 127.5 - 1).pooler_output
    assert encoder.maps(torch.tensor(square)[None]).shape == (1, 16, 7, 7)
    assert torch.allclose(encoder([square]), expected, atol=1e-4)
