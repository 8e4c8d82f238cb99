import socket

import pytest
from PIL import Image

from mmcore.content import ocr
from mmcore.records import AD
from mmcore.store import picture_texts, records, scores
from mmcore.workbench import picture_text, score_job
from mmcore.workbench.importing import import_sources
from mmcore.workbench.sources import load
from tests.importing.samples import encoded, picture, screenshot, write

TIP = "Room to rent\nCall 202-555-0143"


def first_photos(case):
    return [record.photos["images"][0] for record in records.select(case)]


def test_a_lone_screenshot_becomes_a_record_with_its_words_and_no_connection(case, tmp_path, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("tried to connect"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("looked up a host"))
    file = write(tmp_path, {"tip.png": screenshot(TIP)}) / "tip.png"
    [record] = load(file).records
    assert (record.id, record.texts, record.photos["images"][0].text) == ("tip", {}, TIP)
    import_sources(case, [file])
    assert [photo.text for photo in first_photos(case)] == [TIP]


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3)])
def test_a_picture_without_words(size):
    assert ocr.read_text(encoded(Image.new("RGB", size))) == ""


@pytest.fixture
def scored_case(case, tmp_path, checkpoint):
    files = {f"{shade}.png": picture(shade) for shade in range(3)}
    import_sources(case, [write(tmp_path, files | {"t.csv": "text,images\na,0.png\nb,1.png\nc,2.png\n"})])
    given = [
        scores.StoredScore(r.key, s, "") for r, s in zip(records.select(case), (0.2, 0.9, 0.5), strict=True)
    ]
    scores.add(case, checkpoint.hash, given, [0, 0, 0])
    return case


def test_a_correction_outranks_the_reading_and_asks_for_a_new_score(scored_case, checkpoint):
    first, second, _ = first_photos(scored_case)
    picture_texts.add_reading(scored_case, second.sha256, "")
    picture_text.correct(scored_case, first.sha256, "call 202-555-0143")
    picture_texts.add_reading(scored_case, first.sha256, "caII 2O2")
    assert [photo.text for photo in first_photos(scored_case)] == ["call 202-555-0143", "", ""]
    assert scores.unscored(scored_case, AD, checkpoint.hash) == [(next(records.select(scored_case)).key, 1)]


def test_the_job_reads_high_priorities_first_and_only_once(scored_case, monkeypatch):
    seen = []
    monkeypatch.setattr(ocr, "read_text", lambda data: seen.append(data) or "words")
    monkeypatch.setattr(score_job, "score_task", lambda case, progress: seen.append("scored"))
    for _ in range(2):
        picture_text.read_pictures_task(scored_case, lambda *_: None)
    assert seen == [picture(1), picture(2), picture(0), "scored"]
    assert picture_texts.counts(scored_case) == (3, 0)
