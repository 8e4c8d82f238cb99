"""What every network must do, checked on each tiny trained one."""

import itertools
import random
from dataclasses import replace

import numpy as np
import pytest

from mmcore.analysis.explanation import explain
from mmcore.analysis.scoring import score_records
from mmcore.models import image_encoder, inference
from mmcore.models.checkpoint import load_checkpoint, save_checkpoint
from mmcore.records import KINDS, Photo, Record
from mmcore.store.vectors import VectorStore
from tests.support.networks import CUES, picture, toy_records


@pytest.fixture
def kind(trained):
    return KINDS[trained.card.config.kind]


def values(checkpoint, records, cache=None):
    return [score.value for score in score_records(checkpoint, records, cache)]


def full_record(kind, text="river ruby table garden music", marked=True):
    photos = {slot.name: (picture(at, marked),) for at, slot in enumerate(kind.photo_slots)}
    return Record("full", kind, {slot.name: text for slot in kind.text_slots}, photos)


def only(record, names):
    texts, photos = ({n: v for n, v in part.items() if n in names} for part in (record.texts, record.photos))
    return replace(record, texts=texts, photos=photos)


def test_it_learns(trained, kind):
    records = toy_records(kind, 60, seed=1)
    flags = [score.is_flagged(trained.card.threshold) for score in score_records(trained, records)]
    assert np.mean([flag == record.positive for flag, record in zip(flags, records, strict=True)]) >= 0.8


def test_a_score_does_not_depend_on_its_batch(trained, kind):
    records = toy_records(kind, 12, seed=2)
    assert values(trained, records) == pytest.approx([values(trained, [r])[0] for r in records], abs=1e-5)


@pytest.mark.parametrize("text", ["ruby table", "river table"])
@pytest.mark.parametrize("marked", [True, False])
def test_every_pattern_of_slots_scores_and_absence_never_raises_it(trained, kind, text, marked):
    names = [slot.name for slot in kind.slots]
    patterns = [set(p) for size in range(1, len(names) + 1) for p in itertools.combinations(names, size)]
    scores = values(trained, [only(full_record(kind, text, marked), pattern) for pattern in patterns])
    assert all(0 <= score <= 1 for score in scores)
    for (fewer, low), (more, high) in itertools.product(zip(patterns, scores, strict=True), repeat=2):
        assert not fewer < more or low <= high + 1e-6


def test_too_little_input_gets_no_score_and_a_note(trained, kind):
    empty, contact = Record("a", kind), Record("b", kind, {kind.slots[0].name: "202-555-0143 ..."})
    for score in score_records(trained, [empty, contact]):
        assert score.value is None and "no words or photos" in score.note


def test_a_damaged_photo_is_left_out_and_named(trained, kind):
    text = only(full_record(kind), [kind.slots[0].name])
    broken = replace(
        text, photos={kind.photo_slots[0].name: (Photo.from_bytes("torn.jpg", b"\xff\xd8\xff"),)}
    )
    plain, damaged = score_records(trained, [text, broken])
    assert damaged.value == pytest.approx(plain.value) and "torn.jpg" in damaged.note


def test_what_lies_beyond_the_limits_is_unread_and_said_to_be(trained, kind):
    text_slot, photo_slot = kind.slots[0].name, kind.photo_slots[-1]
    photos = tuple(picture(at) for at in range(photo_slot.max_photos))
    within = Record("a", kind, {text_slot: "river " * 184}, {photo_slot.name: photos})
    beyond = Record(
        "b", kind, {text_slot: "river " * 184 + "ruby"}, {photo_slot.name: (*photos, picture(0, True))}
    )
    first, second = score_records(trained, [within, beyond])
    assert first.value == pytest.approx(second.value) and first.note == ""
    assert "first 184 words" in second.note and f"first {photo_slot.max_photos} of" in second.note
    explanation = explain(trained, beyond)
    assert explanation.unread_from == {text_slot: 6 * 184}
    assert [image.index for image in explanation.images if not image.read] == [photo_slot.max_photos]


def test_words_in_a_picture_can_raise_the_score_but_not_lower_it(trained, kind):
    def record(typed, pictured):
        photos = {kind.slots[1].name: (replace(picture(1), text=pictured),)}
        return Record("a", kind, {kind.slots[0].name: typed}, photos)

    harmless, cue = "river table garden music", "river ruby garden music"
    plain, raised, typed, kept = score_records(
        trained, [record(harmless, ""), record(harmless, cue), record(cue, ""), record(cue, harmless)]
    )
    assert raised.value > plain.value and raised.from_pictures and "read from a picture" in raised.note
    assert kept == typed
    assert explain(trained, record(harmless, cue)).texts == {kind.slots[0].name: cue}


def test_a_saved_checkpoint_scores_alike(trained, kind, tmp_path):
    save_checkpoint(trained, tmp_path / "saved")
    loaded = load_checkpoint(tmp_path / "saved", "cpu")
    records = toy_records(kind, 10, seed=3)
    assert loaded.card == trained.card
    assert values(loaded, records) == pytest.approx(values(trained, records), abs=1e-6)
    assert loaded.has_seen(toy_records(kind)).mean() == pytest.approx(6 / 7, abs=0.03)
    assert not loaded.has_seen(records).any()


def test_cached_records_run_no_encoder(trained, kind, case, monkeypatch):
    records = toy_records(kind, 10, seed=4)
    first = values(trained, records, VectorStore(case.folder))
    monkeypatch.setattr(inference, "_cores", None)
    assert values(trained, records, VectorStore(case.folder)) == first


@pytest.mark.parametrize("marked", [True, False])
def test_weights_add_up_to_the_score_minus_the_baseline(trained, kind, marked):
    record = full_record(kind, "the r1ver, ruby 🔥 t a b l e!", marked)
    found = explain(trained, record)
    assert found.score.value == pytest.approx(values(trained, [record])[0])
    total = sum(part.weight for part in (*found.words, *found.images) if part.slot in found.counted)
    assert total == pytest.approx(found.score.value - found.baseline, rel=0.03, abs=0.005)
    assert sum(found.slots.values()) == pytest.approx(1, abs=1e-4) and min(found.slots.values()) >= 0
    first = [word.text for word in found.words if word.slot == kind.slots[0].name]
    assert first == ["the", "r1ver", "ruby", "🔥", "t a b l e"]
    assert all(record.texts[word.slot][word.start : word.end] == word.text for word in found.words)
    assert [np.sum(image.heatmap) for image in found.images] == pytest.approx(
        [i.weight for i in found.images]
    )


def test_slot_shares_are_the_shapley_values(trained, kind):
    first, second = (slot.name for slot in kind.slots[:2])
    record = only(full_record(kind), [first, second])
    alone, other, both = values(trained, [only(record, [first]), only(record, [second]), record])
    assert explain(trained, record).slots[first] == pytest.approx((alone + both - other) / 2 / both, abs=1e-4)


def test_deleting_the_top_word_moves_the_score_more_than_deleting_a_random_one(trained, kind):
    rng, slot = random.Random(0), kind.slots[0].name
    top_drop = random_drop = cues_on_top = 0
    for record in [only(record, [slot]) for record in toy_records(kind, 20, seed=5) if record.positive]:
        found, text = explain(trained, record), record.texts[slot]
        top, other = max(found.words, key=lambda word: word.weight), rng.choice(found.words)
        cut = [replace(record, texts={slot: text[: word.start] + text[word.end :]}) for word in (top, other)]
        without_top, without_other = values(trained, cut)
        top_drop += found.score.value - without_top
        random_drop += found.score.value - without_other
        cues_on_top += top.text in CUES
    assert top_drop > 2 * max(random_drop, 0) and cues_on_top >= 8


def test_the_heat_map_is_hottest_on_the_mark(trained, kind):
    record = only(full_record(kind), [kind.photo_slots[0].name])
    heat = np.array(explain(trained, record).images[0].heatmap)
    row, column = np.unravel_index(heat.argmax(), heat.shape)
    assert row < len(heat) / 2 and column < len(heat) / 2


def test_explaining_looks_at_each_photo_once_and_leaves_nothing_in_the_case(trained, kind, case, monkeypatch):
    record, cache, decoded, early = full_record(kind), VectorStore(case.folder), [], []
    decode = image_encoder.decode
    monkeypatch.setattr(
        image_encoder, "decode", lambda data, **size: decoded.append(data) or decode(data, **size)
    )
    found = explain(trained, record, cache, on_score=early.append)
    assert len(decoded) == len(record.photos) and early == [found.score]
    slot = kind.photo_slots[0]
    assert not cache.get(trained.detector.encoder_hash(slot), [record.photos[slot.name][0].sha256])


def test_a_photo_that_was_lost_after_scoring_is_explained_as_unread(trained, kind, case, tmp_path):
    slot, cache = kind.photo_slots[0].name, VectorStore(case.folder)
    record = only(full_record(kind), [slot])
    (score,) = values(trained, [record], cache)
    lost = replace(record, photos={slot: (replace(record.photos[slot][0], source=tmp_path / "gone"),)})
    found = explain(trained, lost, cache)
    assert (found.score.value, [image.read for image in found.images]) == (score, [False])
