import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import mmcore
from mmcore.analysis.hashtags.collection import Collection, Judgement
from mmcore.analysis.hashtags.relatedness import names_drugs, photo_lifts
from mmcore.cli import app
from mmcore.content.drugs import Vocabulary
from mmcore.errors import LeadlightError
from mmcore.records import ACCOUNT, Record
from mmcore.store import collection, receipts, records
from mmcore.workbench import collecting, score_job
from tests.support.networks import picture
from tests.support.posts import post

ARCHIVE = [
    post(1, "offer #seed #common #rare"),
    post(2, "talk #seed #common"),
    post(3, "cats #seed #pets"),
    post(4, "offer #common #deep"),
    post(5, "offer #rare"),
    post(6, "offer #deep"),
    post(7, "offer #pets"),
]


def judge(batch):
    words = [record.texts["comment"].split()[0] for record in batch]
    return [Judgement(word != "cats", word == "offer") for word in words]


def run(posts, target=100, done=None):
    rounds = (done or Collection()).run({record.id: record for record in posts}, ["seed"], judge, target)
    return [(each.tag, each.read, each.kept) for each in rounds]


def test_it_follows_the_most_used_tag_of_what_it_kept():
    assert (
        run(ARCHIVE)
        == run(ARCHIVE[::-1])
        == [
            ("seed", ["1", "2", "3"], ["1", "2"]),
            ("common", ["4"], ["4"]),
            ("deep", ["6"], ["6"]),
            ("rare", ["5"], ["5"]),
        ]
    )


def test_it_stops_at_the_target_and_resumes_in_the_middle_of_a_tag():
    done = Collection()
    assert run(ARCHIVE, 1, done) == [("seed", ["1"], ["1"])]
    assert run(ARCHIVE, 1, done) == []
    assert run(ARCHIVE, 2, done) == [("seed", ["2", "3"], ["2"]), ("common", ["4"], ["4"])]
    assert done.worth_capturing(["seed"], 2) == [("common", 3, 0), ("deep", 1, 0)]


def test_one_account_counts_once_and_cannot_steer():
    pasted = [post(f"p{n}", "offer #seed #mine", "one") for n in range(9)]
    done = Collection()
    assert run([*ARCHIVE, *pasted, post(8, "cats #mine")], done=done)[1][0] == "common"
    assert len(done.flagged) == 5


def test_a_post_comes_with_its_comments_but_only_the_writer_is_flagged():
    done = Collection()
    thread = [post("p", "cats #seed", "owner"), post("p/c", "offer", "seller", extra={"comment_on": "p"})]
    assert run(thread, done=done) == [("seed", ["p", "p/c"], ["p", "p/c"])]
    assert done.flagged == {"@seller"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Out of x4nax again", True),
        ("#weed #420", True),
        ("My lawn #weed #garden", False),
        ("Nice bars", False),
    ],
)
def test_text_that_names_drugs(text, expected):
    assert names_drugs(text, Vocabulary()) is expected


@pytest.mark.parametrize("trained", ["quadruple-fast"], indirect=True)
def test_a_photo_is_judged_without_its_text(trained):
    shown = [{"post_image": (picture(1, marked=True),)}, {"post_image": (picture(2),)}, {}]
    lifts = photo_lifts(trained.detector, [Record("", ACCOUNT, {"comment": "ruby"}, each) for each in shown])
    assert lifts[0] > max(0, lifts[1]) and lifts[1] > lifts[2] == -float("inf")


def write(file, posts):
    rows = [(record.id, record.account, record.texts["comment"]) for record in posts]
    file.parent.mkdir(exist_ok=True)
    pd.DataFrame(rows, columns=["id", "account", "comment"]).to_csv(file, index=False)


def test_a_case_is_filled_and_resumes_when_files_arrive(case, tmp_path, monkeypatch):
    monkeypatch.setattr(collecting, "drug_judge", lambda case, progress: judge)
    monkeypatch.setattr(score_job, "score_task", lambda case, progress: "")
    write(tmp_path / "archive/a.csv", ARCHIVE)
    first = mmcore.collect(tmp_path / "archive", case=case.folder, seeds=["#Seed"])
    assert (first["read"], first["kept"], first["flagged_accounts"], first["reached_target"]) == (
        6,
        5,
        4,
        False,
    )
    assert first["by_seeds_alone"] == {"read": 3, "kept": 2}
    assert first["next_tags"][0] == {"tag": "common", "accounts": 3, "posts_left_out": 0}

    with (case.folder / "collection.jsonl").open("a") as torn:
        torn.write('\n{"tag": "cut sh')
    write(tmp_path / "archive/b.csv", [ARCHIVE[0], post(8, "offer #deep #pets")])
    second = mmcore.collect(case=case.folder)
    assert [(each["tag"], each["read"]) for each in second["rounds"][4:]] == [("deep", 1), ("pets", 1)]
    assert sorted(record.id for record in records.select(case)) == list("1245678")
    assert [receipt.kept for receipt in receipts.listed(case)] == [2, 5]
    assert collecting.kept_keys(case, collecting.so_far(case).rounds[-1]) == [ARCHIVE[6].key]

    assert mmcore.collect(case=case.folder, afresh=True)["read"] == 8
    assert records.counts(case) == {"account": 7}


def test_the_command_with_the_starter(tmp_path):
    texts = [
        "Selling xanax bars, $5 each, DM to order #xanax #zorbies",
        "Cheap xanax, shipped overnight #zorbies",
    ]
    write(
        tmp_path / "a.csv",
        [post(n, t) for n, t in enumerate([*texts, "My cat is asleep in the sun #zorbies"])],
    )
    arguments = [
        "collect",
        str(tmp_path / "a.csv"),
        "--case",
        str(tmp_path / "c"),
        "--seeds",
        "xanax",
        "--json",
    ]
    found = json.loads(CliRunner().invoke(app, arguments).stdout)
    assert [(each["tag"], each["read"], each["kept"]) for each in found["rounds"]] == [
        ("xanax", 1, 1),
        ("zorbies", 2, 1),
    ]
    assert "accounts-starter" in found["model"]


def test_bad_requests_get_a_sentence(case, tmp_path):
    write(tmp_path / "a.csv", ARCHIVE)
    for archive, seeds, words in [
        (None, None, "Name the archive"),
        (tmp_path / "none.csv", None, "no file or folder"),
        (tmp_path / "a.csv", ["#"], "at least one hashtag"),
        (case.folder, None, "two different folders"),
    ]:
        with pytest.raises(LeadlightError, match=words):
            collecting.collect(case, archive, seeds)
    assert collection.rounds(case) == []
