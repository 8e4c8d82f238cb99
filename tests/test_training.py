import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from mmcore.analysis.scoring import score_records
from mmcore.errors import LeadlightError
from mmcore.learning.calibration import best_threshold, fit_calibration
from mmcore.learning.evaluation import evaluate
from mmcore.learning.expectation import expect
from mmcore.learning.groups import assign_folds, group_records
from mmcore.learning.loop import Run
from mmcore.learning.retraining import BASELINE, retrain
from mmcore.learning.training import train
from mmcore.models.card import OperatingPoint
from mmcore.models.checkpoint import load_checkpoint, save_checkpoint
from mmcore.records import ACCOUNT, AD, Label, Record
from tests.support.networks import picture, tiny_config, toy_records

GPU = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None


def quick(encoders, records, network="quadruple-fast", **options):
    return train(records, tiny_config(network, encoders), Run(**options), name="quick", origin="toys")


@pytest.fixture(scope="module")
def small(encoders):
    return quick(encoders, [replace(record, photos={}) for record in toy_records(ACCOUNT, 80)], device="cpu")


@pytest.fixture
def saved(small, tmp_path):
    save_checkpoint(small, tmp_path / "saved")
    return tmp_path / "saved"


@pytest.mark.parametrize("network", ["htdn-paper", "quadruple-tuned"])
def test_the_seed_settles_the_weights(encoders, network):
    records = [replace(record, photos={}) for record in toy_records(AD if "htdn" in network else ACCOUNT, 30)]
    config = tiny_config(network, encoders)
    config = config.but(schedule=config.schedule.model_copy(update={"epochs": 1}))
    hashes = [train(records, config, Run(s, "cpu"), name="x", origin="x").card.hash for s in (1, 1, 2)]
    assert hashes[0] == hashes[1] != hashes[2]


@pytest.mark.skipif(not GPU, reason="needs a GPU")
@pytest.mark.parametrize("network", ["htdn-paper", "quadruple-tuned", "htdn-fast", "quadruple-fast"])
def test_a_checkpoint_from_a_gpu_loads_on_a_cpu(encoders, tmp_path, network):
    from mmcore.analysis.explanation import explain

    records = toy_records(AD if "htdn" in network else ACCOUNT)
    on_gpu = quick(encoders, records, network, device=GPU)
    save_checkpoint(on_gpu, tmp_path / "gpu")
    on_cpu = load_checkpoint(tmp_path / "gpu", "cpu")
    there, here = ([s.value for s in score_records(each, records)] for each in (on_gpu, on_cpu))
    assert there == pytest.approx(here, abs=0.01)
    there, here = ([w.weight for w in explain(each, records[0]).words] for each in (on_gpu, on_cpu))
    assert there == pytest.approx(here, abs=0.01)


def test_word_vectors_learn_from_unlabelled_ads(encoders):
    unlabelled = [Record(f"u{at}", AD, {"text": f"quokka number {at}"}) for at in range(5)]
    records = [replace(record, photos={}) for record in toy_records(AD, 30)]
    assert "quokka" in quick(encoders, records + unlabelled, "htdn-paper").card.shape.vocabulary


def test_slots_without_training_data_get_no_weight(small):
    assert small.card.config.slots == ("comment", "bio") and "gives photos no weight" in small.card.caveat
    text = Record("a", ACCOUNT, {"comment": "river table"})
    plain, pictured = score_records(small, [text, replace(text, photos={"post_image": (picture(1, True),)})])
    assert pictured.value == plain.value and "no weight" in pictured.note


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda records: [replace(r, label=Label.YES) for r in records], "Every label is yes"),
        (lambda records: [replace(r, label=Label.UNSURE) for r in records], "No record has both a label"),
        (lambda records: records[:6], "Too few labels.* 3 and 3"),
        (lambda records: [replace(r, account="one") for r in records], "Too few labels.* 1 and 1"),
    ],
)
def test_labels_that_cannot_teach_are_refused(encoders, change, message):
    with pytest.raises(LeadlightError, match=message):
        quick(encoders, change(toy_records(ACCOUNT, 40)))


def test_a_missing_device_is_named(encoders):
    with pytest.raises(LeadlightError, match="no device 'abacus'"):
        quick(encoders, toy_records(ACCOUNT, 40), device="abacus")


def edit_card(folder, **changes):
    card = json.loads((folder / "checkpoint.json").read_text())
    (folder / "checkpoint.json").write_text(json.dumps(card | changes))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda folder: (folder / "checkpoint.json").unlink(), "not a Leadlight checkpoint"),
        (lambda folder: (folder / "checkpoint.json").write_text("{"), "damaged"),
        (lambda folder: edit_card(folder, threshold=7), "damaged"),
        (lambda folder: edit_card(folder, shape={"shortcuts": 3}), "damaged"),
        (lambda folder: (folder / "weights.safetensors").unlink(), "damaged"),
        (lambda folder: (folder / "weights.safetensors").write_bytes(b"junk"), "damaged"),
        (lambda folder: edit_card(folder, format_version=99, novelty=1), "newer Leadlight"),
    ],
)
def test_a_bad_checkpoint_gets_a_clear_message(saved, harm, message):
    harm(saved)
    with pytest.raises(LeadlightError, match=message):
        load_checkpoint(saved)


def test_a_checkpoint_is_never_overwritten(small, saved):
    with pytest.raises(LeadlightError, match="exists already"):
        save_checkpoint(small, saved)


def test_an_encoder_folder_may_move_but_not_change(small, saved, encoders, tmp_path, monkeypatch):
    gone = str(tmp_path / "gone" / "bert")
    config = small.card.config.but(text_encoder=gone).model_dump(mode="json")
    hashes = {gone: small.card.shape.encoder_hashes[encoders["text_encoder"]]}
    edit_card(saved, config=config, shape={"shortcuts": 1, "encoder_hashes": hashes})
    with pytest.raises(LeadlightError, match="is not there"):
        load_checkpoint(saved)
    moved = shutil.copytree(encoders["text_encoder"], tmp_path / "encoders" / "bert")
    monkeypatch.setenv("LEADLIGHT_ENCODERS", str(moved.parent))
    assert load_checkpoint(saved).card.name == "quick"
    (moved / "model.safetensors").write_bytes(b"other weights")
    with pytest.raises(LeadlightError, match="not the one that this checkpoint was trained with"):
        load_checkpoint(saved)


def test_related_records_share_a_group():
    def record(text, **more):
        return Record("", ACCOUNT, {"comment": text}, **more)

    photo = {"post_image": (picture(1),)}
    groups = group_records(
        [
            *(record("one", account="a"), record("two", account="a", group="g"), record("three", group="g")),
            *(record("fresh bread from the oven today"), record("FRESH br3ad from the oven today")),
            *(record("four", photos=photo), record("five", photos=photo)),
            *(record("nice"), record("nice")),
        ]
    )
    assert np.unique(groups, return_counts=True)[1].tolist() == [3, 2, 2, 1, 1]


@given(st.lists(st.tuples(st.integers(0, 30), st.booleans())), st.integers(0, 9))
def test_folds_keep_groups_whole_and_hold_both_classes(rows, seed):
    rows = rows + [(100 + at, at < 5) for at in range(10)]
    groups, labels = map(np.array, zip(*rows, strict=True))
    folds = assign_folds(labels, groups, 5, seed)
    assert all(len(set(folds[groups == group])) == 1 for group in groups)
    assert all(set(labels[folds == fold]) == {True, False} for fold in range(5))


def test_calibration_recovers_the_true_odds():
    random = np.random.default_rng(0)
    raw = random.normal(0, 4, 20_000)
    labels = random.random(len(raw)) < 1 / (1 + np.exp(-(0.5 * raw - 1)))
    assert fit_calibration(raw, labels)[:2] == pytest.approx((0.5, -1), abs=0.05)


def test_metrics_agree_with_scikit_learn_and_groups_widen_the_intervals():
    random = np.random.default_rng(0)
    labels = np.repeat(random.random(60) < 0.3, 5)
    scores = np.repeat(random.random(60).round(1), 5) + 0.3 * labels
    flagged = scores > 0.6
    found = evaluate(scores, flagged, labels, np.arange(300) // 5)
    expected = {
        "accuracy": metrics.accuracy_score(labels, flagged),
        "weighted_accuracy": metrics.balanced_accuracy_score(labels, flagged),
        "precision": metrics.precision_score(labels, flagged),
        "recall": metrics.recall_score(labels, flagged),
        "f1": metrics.f1_score(labels, flagged),
        "average_precision": metrics.average_precision_score(labels, scores),
    }
    assert {name: found[name].value for name in expected} == pytest.approx(expected, abs=1e-4)
    by_row = evaluate(scores, flagged, labels, np.arange(300))["f1"]
    assert found["f1"].high - found["f1"].low > 1.5 * (by_row.high - by_row.low)


def test_the_threshold_balances_common_positives_and_spares_reviewers_with_rare_ones():
    scores = np.array([0.9] * 4 + [0.01] * 96)
    assert best_threshold(scores, np.arange(100) < 30) == 0.3
    assert best_threshold(scores, np.arange(100) < 6) == 0.4


def test_a_perfect_small_sample_does_not_claim_certainty():
    labels = np.arange(20) < 10
    recall = evaluate(labels * 1.0, labels, labels, np.arange(20))["recall"]
    assert (recall.value, recall.low) == (1, pytest.approx(0.7225, abs=1e-3))


def test_expected_precision_follows_prevalence():
    points = [
        OperatingPoint(threshold=t, recall=r, false_alarm_rate=f) for t, r, f in [(0, 1, 1), (0.5, 0.6, 0.1)]
    ]
    assert expect(points, 0.5, 0.01) == pytest.approx((0.006 / (0.006 + 0.099), 0.6))
    assert expect(points, 0.0, 0.3) == pytest.approx((0.3, 1.0))


def about_winter(seed, count):
    """A concern that the first checkpoint knows nothing of."""
    records = [
        replace(r, texts={"comment": r.texts["comment"]}, photos={})
        for r in toy_records(ACCOUNT, count, seed)
    ]
    return [replace(r, label=Label.YES if "winter" in r.texts["comment"] else Label.NO) for r in records]


def test_retraining_learns_a_new_concern_and_leaves_the_starter_alone(small, tmp_path):
    fresh = about_winter(8, 60)
    before = list(score_records(small, fresh))
    new = retrain(small, about_winter(7, 120), name="new", origin="toys")
    quality = {name: found["average_precision"].value for name, found in new.card.comparison.items()}
    assert list(quality) == ["quick", "new", BASELINE] and quality["quick"] < 0.75 < 0.9 < quality["new"]
    save_checkpoint(new, tmp_path / "new")
    flags = [
        s.is_flagged(new.card.threshold) for s in score_records(load_checkpoint(tmp_path / "new"), fresh)
    ]
    assert np.mean([flag == record.positive for flag, record in zip(flags, fresh, strict=True)]) > 0.9
    assert list(score_records(small, fresh)) == before


def test_an_earlier_checkpoint_is_compared_only_on_records_it_has_not_seen(small):
    old, added = about_winter(7, 60), about_winter(9, 40)
    earlier = retrain(small, old, name="earlier", origin="toys")
    later = retrain(small, old + added, name="later", origin="toys", rivals=[earlier]).card
    assert "earlier" in later.comparison and 20 <= later.compared_on <= 40
    assert "earlier" not in retrain(small, old, name="same", origin="toys", rivals=[earlier]).card.comparison
