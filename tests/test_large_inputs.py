"""Provisional rankings, inputs that do not fit in memory, and work that is not done twice."""

import json
from dataclasses import replace

import pandas as pd
import pytest

import mmcore
from mmcore.analysis.scoring import score_records
from mmcore.models import inference
from mmcore.progress import silent
from mmcore.readers import spool
from mmcore.readers.spool import Spool
from mmcore.records import ACCOUNT, Label
from mmcore.store import records, scores, verdicts
from mmcore.store.scores import Provisional
from mmcore.workbench import checkpoints, overview, picture_text, score_job, sources, standing, training
from tests.support.networks import toy_records


@pytest.fixture
def posts(case, monkeypatch):
    monkeypatch.setattr(score_job, "_FEWEST_WORTH_A_FIRST_PASS", 10)
    monkeypatch.setattr(score_job, "_FIRST_CHUNK", 4)
    made = toy_records(ACCOUNT, 40)
    made[30] = replace(made[30], texts={"comment": "Xanax bars and oxy in stock, DM to order, fast shipping"})
    records.add(case, made)
    return made


class Stop(Exception):
    pass


def score_until(case, wanted, after=0.0):
    def progress(stage, fraction):
        if stage.startswith(wanted) and fraction >= after:
            raise Stop

    with pytest.raises(Stop):
        score_job.score_task(case, progress)


def test_a_provisional_ranking_comes_first_and_gives_way_to_the_full_one(case, posts, tmp_path, monkeypatch):
    choice = checkpoints.active(case, ACCOUNT)
    with monkeypatch.context() as without_encoders:
        without_encoders.setattr(inference, "_cores", None)
        score_until(case, "Ranking by text")
    early = scores.ranked(case, choice.hash, provisional_too=True)
    assert len(early) == 40 and early[0].key == posts[30].key and all(each.is_provisional for each in early)
    assert (scores.count(case, choice.hash), scores.ranked(case, choice.hash)) == (0, [])
    assert standing.of(case, choice)["score"].isna().all()
    mmcore.export(case.folder, tmp_path / "early.csv", score=False)
    assert pd.read_csv(tmp_path / "early.csv")["score"].isna().all()

    score_until(case, "Scoring accounts")
    by_text = {s.key: s for s in scores.ranked(case, choice.hash, provisional_too=True) if s.is_provisional}
    assert by_text.keys() == {record.key for record in posts if record.photos}
    assert {each.note for each in by_text.values()} == {Provisional.TEXT}

    score_until(case, "Scoring accounts", after=0.1)
    assert [key in scores.of_keys(case, choice.hash, list(by_text)) for key in by_text][:5] == [True] * 4 + [
        False
    ]

    score_job.score_task(case, silent)
    final = {s.key: s.score for s in scores.ranked(case, choice.hash, provisional_too=True)}
    expected = {r.key: s.value for r, s in zip(posts, score_records(choice.load(), posts), strict=True)}
    assert final == pytest.approx(expected, abs=1e-5) and scores.count_provisional(case, choice.hash) == 0
    assert all(each.score <= final[key] + 1e-6 for key, each in by_text.items())


def test_no_encoder_runs_after_retraining_or_for_photos_that_come_again(case, posts, monkeypatch):
    score_job.score_task(case, silent)
    monkeypatch.setattr(inference, "_cores", None)
    training.retrain_task(case, silent, "account")
    checkpoints.use(case, "accounts-retrained-1")
    records.add(case, [replace(record, id=f"again-{record.id}") for record in posts])
    assert score_job.score_task(case, silent) == "Scored 80 records."


def test_counts_and_standings_follow_revisions_labels_and_new_records(case, posts):
    choice = checkpoints.active(case, ACCOUNT)
    score_job.score_task(case, silent)
    pictured = next(record for record in posts if "post_image" in record.photos)
    picture_text.correct(case, pictured.photos["post_image"][0].sha256, "Oxy and xanax for sale, DM to order")
    for waiting in (1, 0):
        ranked = {each.key: each.score for each in scores.ranked(case, choice.hash)}
        assert (len(ranked), scores.count(case, choice.hash)) == (40 - waiting,) * 2
        assert scores.count(case, choice.hash, 0.5) == sum(score >= 0.5 for score in ranked.values())
        assert standing.of(case, choice)["score"].dropna().to_dict() == ranked
        score_job.score_task(case, silent)
    verdicts.give(case, [posts[0].key], Label.UNSURE)
    records.add(case, [replace(posts[1], id="new", label=None)])
    described = overview.describe(case, ACCOUNT)
    assert described["verdict"].tolist() == ["Unsure", *["No", "Yes"] * 19, "No", "No label"]


def test_an_altered_record_stops_the_scoring(case, posts):
    case.db.execute("UPDATE records SET id = 'other' WHERE seq = 1")
    with pytest.raises(mmcore.LeadlightError, match="has been altered"):
        score_job.score_task(case, silent)


@pytest.fixture
def tiny_spools(monkeypatch):
    monkeypatch.setattr(spool, "_ITEMS_A_BLOCK", 3)
    monkeypatch.setattr(spool, "_BYTES_IN_MEMORY", 10)


def test_a_spool_reads_like_a_list(tiny_spools):
    items = [*range(7), unpicklable := lambda: None, *range(9)]
    spooled = Spool(items, stays=lambda item: item is unpicklable)
    assert list(zip(spooled, spooled, strict=True)) == list(zip(items, items, strict=True))
    assert (len(spooled), spooled[4], spooled[-1], spooled[2:9]) == (17, 4, 8, items[2:9])


@pytest.mark.parametrize("ending", [".csv", ".jsonl", ".parquet"])
def test_a_spooled_table_gives_every_row_in_order(tiny_spools, tmp_path, ending):
    rows = [{"id": f"{at:03}", "text": f"Sofa 🛋\nnumber {at}"} for at in range(50)]
    file, frame = tmp_path / f"ads{ending}", pd.DataFrame(rows)
    {
        ".csv": lambda: frame.to_csv(file, index=False),
        ".jsonl": lambda: file.write_text("\r\n".join(map(json.dumps, rows))),
        ".parquet": lambda: frame.to_parquet(file),
    }[ending]()
    assert [{"id": r.id, **r.texts} for r in sources.load(file, spooled=True).records] == rows
