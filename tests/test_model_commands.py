"""`score`, `explain`, `train` and `evaluate`, and their twins in the Python API."""

import csv
import io
import json
import os
import subprocess
import sys

import pandas as pd
import pytest

import mmcore
from mmcore.records import ACCOUNT
from mmcore.store import scores
from mmcore.workbench import checkpoints, score_job, training
from tests.support.networks import picture, toy_records

OFFER = "Xanax bars and oxy in stock, no script needed. DM to order, discreet shipping"
HARMLESS = "Fresh sourdough out of the oven, lovely morning for a walk"


@pytest.fixture
def posts(tmp_path):
    (tmp_path / "p.png").write_bytes(picture(1).read())
    rows = [
        ("007", OFFER, "p.png", 1),
        ("=1+1", HARMLESS, "gone.png", 0),
        ("blank", "", "", ""),
        ("007", HARMLESS, "", 0),
    ]
    pd.DataFrame(rows, columns=["id", "comment", "post_image", "label"]).to_csv(
        tmp_path / "posts.csv", index=False
    )
    return tmp_path / "posts.csv"


@pytest.fixture
def toys():
    records = toy_records(ACCOUNT, 80)
    return pd.DataFrame(
        {"comment": [r.texts["comment"] for r in records], "label": [r.label.value for r in records]}
    )


def test_score_gives_a_line_for_each_row_in_order(run, posts):
    code, out, _ = run("score", posts)
    assert code == 0 and out.startswith("id,score,flagged,model,note\n")
    offer, harmless, blank, _ = rows = list(csv.DictReader(io.StringIO(out)))
    assert [(r["id"], r["flagged"]) for r in rows] == [
        ("007", "1"),
        ("'=1+1", "0"),
        ("blank", "0"),
        ("007", "0"),
    ]
    assert 1 >= float(offer["score"]) > float(harmless["score"]) >= 0
    assert "gone.png" in harmless["note"] and blank["score"] == "" and "No score" in blank["note"]
    assert offer["model"].startswith("accounts-starter: Trained on ")
    assert mmcore.score(posts)["score"][0] == float(offer["score"])


def test_explain_has_the_public_keys(run, posts):
    posts.write_text(posts.read_text().replace("007", "first", 1))
    found = json.loads(run("explain", posts, "--id", "first", "--json")[1])
    assert found["score"] == pytest.approx(mmcore.score(posts)["score"][0], abs=1e-5)
    assert list(found["slots"]) == ["comment", "post_image"]
    assert [OFFER[word["start"] : word["end"]] for word in found["words"]][:2] == ["Xanax", "bars"]
    assert set(found["words"][0]) == {"slot", "text", "start", "end", "weight"}
    (image,) = found["images"]
    assert (image["slot"], image["index"], len(image["heatmap"]), len(image["heatmap"][0])) == (
        "post_image",
        0,
        7,
        7,
    )
    assert "(flagged)" in run("explain", posts, "--id", "first")[1]


def test_train_then_evaluate(run, toys, encoders, tmp_path):
    toys.to_csv(tmp_path / "toys.csv", index=False)
    options = "--text-encoder", encoders["text_encoder"], "--seed", 3, "--device", "cpu"
    code, out, progress = run("train", tmp_path / "toys.csv", "--out", tmp_path / "mine", *options)
    assert code == 0 and "labelled accounts from toys.csv" in out and "Training, round 1" in progress
    _, out, warning = run("evaluate", tmp_path / "toys.csv", "--model", tmp_path / "mine", "--json")
    found = json.loads(out)
    assert found["intervals"]["f1"][0] <= found["f1"] <= found["intervals"]["f1"][1] and found["f1"] > 0.9
    assert {"accuracy", "weighted_accuracy", "precision", "recall", "average_precision"} < set(found)
    assert found["seen_in_training"] > 60 and "no fair test" in warning
    assert mmcore.evaluate(toys, tmp_path / "mine")["f1"] == found["f1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["score", "{posts}", "--model", "ads-starter"], "is for ads, and these are accounts"),
        (["score", "{posts}", "--model", "nowhere"], "There is no checkpoint nowhere"),
        (["score", "{posts}", "--model", "{folder}"], "is not a Leadlight checkpoint"),
        (["score", "{posts}", "--out", "{posts}"], "other than the source"),
        (["score", "{folder}/none.csv"], "none.csv"),
        (["explain", "{posts}", "--id", "8"], "No record has the id 8"),
        (["explain", "{posts}", "--id", "007"], "2 different records have the id 007"),
        (["train", "{posts}", "--out", "{folder}/new"], "Too few labels"),
        (["train", "{posts}", "--out", "{folder}"], "exists already"),
        (["train", "{posts}", "--out", "{folder}/new", "--preset", "huge"], "There is no preset 'huge'"),
    ],
)
def test_bad_input_gets_one_sentence(run, posts, arguments, message):
    code, out, error = run(*(argument.format(posts=posts, folder=posts.parent) for argument in arguments))
    assert (code, out) == (1, "") and message in error.splitlines()[-1] and "Traceback" not in error


def test_a_case_is_retrained_switched_and_switched_back(case, toys):
    mmcore.import_records(toys, case=case.folder)
    assert score_job.score_task(case, lambda *_: None) == "Scored 80 records."
    starter = checkpoints.active(case, ACCOUNT)
    training.retrain_task(case, lambda *_: None, "account")
    _, new = checkpoints.available(case, ACCOUNT)
    assert checkpoints.active(case, ACCOUNT) == starter

    checkpoints.activate(case, new)
    assert score_job.waiting(case, ACCOUNT) == 80
    assert mmcore.evaluate(case.folder)["f1"] > 0.9
    checkpoints.activate(case, starter)
    assert score_job.waiting(case, ACCOUNT) == 0

    checkpoints.set_review_budget(case, starter, 7)
    assert scores.count(case, starter.hash, checkpoints.active(case, ACCOUNT).threshold) == 7
    checkpoints.set_review_budget(case, starter, None)
    assert checkpoints.active(case, ACCOUNT).threshold == starter.card.threshold


def test_a_folder_of_encoders_serves_a_machine_with_no_network(run, posts, tmp_path):
    assert run("models", "--out", tmp_path / "encoders")[0] == 0
    offline = {
        "HF_HOME": str(tmp_path / "empty"),
        "HF_HUB_CACHE": str(tmp_path / "empty"),
        "HF_HUB_OFFLINE": "1",
    }
    environment = os.environ | offline | {"LEADLIGHT_ENCODERS": str(tmp_path / "encoders")}
    scored = subprocess.check_output(
        [sys.executable, "-m", "mmcore", "score", posts], env=environment, text=True
    )
    assert pd.read_csv(io.StringIO(scored))["score"][0] == pytest.approx(
        mmcore.score(posts)["score"][0], abs=1e-4
    )
