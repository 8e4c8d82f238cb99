"""What a released Leadlight stored must open, whole, in every later one. Never rebuild these files."""

import shutil
from pathlib import Path

import pytest

import mmcore
from mmcore.analysis.scoring import score_records
from mmcore.records import ACCOUNT, Label
from mmcore.store import quarantine, records, scores, verdicts
from mmcore.store.case import Case
from mmcore.workbench import checkpoints, linking


@pytest.mark.parametrize("name", ["case-3-checkpoint-1", "case-4-checkpoint-1"])
def test_a_released_case_opens_whole_with_its_checkpoint(tmp_path, name):
    shutil.unpack_archive(Path(__file__).parent / "released" / f"{name}.zip", tmp_path)
    assert mmcore.verify(tmp_path) == []
    with Case(tmp_path) as case:
        assert records.counts(case) == {"account": 40, "ad": 3}
        (ad,) = records.with_id(case, "a")
        (verdict,) = verdicts.history(case, ad.key)
        assert (ad.label, verdict.reviewer, verdict.note) == (Label.LIKELY_YES, "Ana", "Rang twice")
        assert quarantine.quarantined(case) == {ad.photos["images"][0].sha256}
        assert [len(group.keys) for group in linking.groups(case) if ad.key in group.keys] == [2]

        choice = checkpoints.active(case, ACCOUNT)
        stored = {score.key: score.score for score in scores.ranked(case, choice.hash)}
        then = [stored[record.key] for record in records.of_kind(case, ACCOUNT)]
        now = [s.value for s in score_records(choice.load(), list(records.of_kind(case, ACCOUNT)))]
    assert now == pytest.approx(then, abs=1e-3)
    assert choice.name == "accounts-fast-1"
    assert mmcore.score(tmp_path, kind="account")["score"].tolist() == pytest.approx(then, abs=1e-3)
