"""What is remembered between clicks must never be stale."""

import shutil
from contextlib import suppress

from mmcore.records import ACCOUNT, AD, Label, Record
from mmcore.store import records, scores, verdicts
from mmcore.store.case import Case
from mmcore.views import warming
from mmcore.workbench import checkpoints, group_overview, linking, standing
from tests.support.reviewing import stock, with_scores


def test_counts_follow_other_writers_and_a_rollback(case):
    assert records.counts(case) == {}
    with Case(case.folder) as other:
        stock(other, {"one": 0.9})
    assert records.counts(case) == {"ad": 1}
    with suppress(KeyError), case.transaction():
        records.add(case, [Record("two", AD, {"text": "Two"})])
        assert records.counts(case) == {"ad": 2}
        raise KeyError
    assert (records.counts(case), scores.count(case, checkpoints.active(case, AD).hash)) == ({"ad": 1}, 1)


def test_a_new_case_in_the_folder_of_an_old_one_starts_afresh(tmp_path):
    for name, score in (("old", 0.9), ("new", 0.1)):
        with Case(tmp_path / "case", create=True) as case:
            keys = stock(case, {name: score})
            assert standing.of(case, checkpoints.active(case, AD))["score"].to_dict() == {keys[name]: score}
        shutil.rmtree(case.folder)


def test_a_group_follows_verdicts_scores_and_corrections(case):
    text = "Call 202-555-0143"
    keys = with_scores(case, [(Record(id, AD, {"text": text}), 0.6) for id in "abc"])
    keys |= with_scores(case, [(Record("post", ACCOUNT, {"comment": text}), 0.1)])
    group = linking.group_of(case, keys["a"])
    assert standing.unlabelled(case, AD, group.keys[::-1]) == [keys[id] for id in "abc"]
    assert [(each.size, each.flagged) for each in group_overview.summaries(case)] == [(4, 3)]

    verdicts.give(case, [keys["b"]], Label.NO)
    assert standing.unlabelled(case, AD, group.keys) == [keys["a"], keys["c"]]
    checkpoints.set_threshold(case, checkpoints.active(case, AD), 0.7)
    assert [(each.size, each.flagged) for each in group_overview.summaries(case)] == [(4, 0)]
    linking.take_out(case, group, keys["c"], "Ana")
    assert keys["c"] not in linking.group_numbered(case, group.number).keys
    assert [each.size for each in group_overview.summaries(case)] == [3]


def test_a_large_case_is_read_ahead_once(case, monkeypatch):
    stock(case, {"one": 0.9, "two": 0.2})
    monkeypatch.setattr(warming, "_LARGE", 2)
    monkeypatch.setattr(warming, "_warmed", set())
    planned = []
    monkeypatch.setattr(warming, "_soon", lambda work, argument: planned.append(work))
    for _ in range(2):
        warming.start(case)
    assert planned.count(warming._warm_case) == 1

    warming._warm_case(case.folder)
    monkeypatch.setattr(scores, "by_number", None)
    assert standing.of(case, checkpoints.active(case, AD))["flagged"].tolist() == [True, False]
