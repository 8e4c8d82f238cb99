"""Every row of both papers, with tiny networks under the real encoders' names."""

import os
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from playwright.sync_api import expect

import mmcore
from mmcore.analysis.scoring import score_records
from mmcore.errors import LeadlightError
from mmcore.learning import loop
from mmcore.learning.experiments.splits import Corpus, at_ratio
from mmcore.models.checkpoint import load_checkpoint
from mmcore.records import ACCOUNT, AD, KINDS, Label, Record
from mmcore.store import records, verdicts
from mmcore.workbench import checkpoints, experiments, sources
from tests.support.networks import CUES, toy_records


def table_of(kind, count=60, seed=0):
    toys = toy_records(kind, count, seed)
    return pd.DataFrame([{kind.slots[0].name: r.texts[kind.slots[0].name], "label": r.label} for r in toys])


def test_table_1_has_every_row_and_any_network_can_be_used(tiny, case, run, tmp_path):
    toys = [replace(r, label=Label.LIKELY_YES if r.positive else Label.NO) for r in toy_records(AD, 112)]
    records.add(case, toys)
    case.change_setting("keywords", list(CUES))
    for record in toys[:4]:
        verdicts.give(case, [record.key], Label.YES if record is toys[1] else record.label, "Ana")
        verdicts.give(case, [record.key], record.label, "Ben")
    results = mmcore.experiment(case.folder, tmp_path / "out", seeds=1, fine_tune=True)
    assert list(results["note"].unique()) == [""]
    table = results.query("table == 'table-1'").set_index("row")
    assert len(table) == 18 and table.loc["htdn", "paper_weighted_accuracy"] == 0.753
    found = table["weighted_accuracy"]
    assert (
        found["majority"] == 0.5 and found["keywords-svm"] == 1 and table.loc["reviewers", "accuracy"] == 0.75
    )
    assert found[["top-words-logistic", "bag-of-words-svm"]].min() > 0.8
    assert found[["language", "vision", "vision-fine-tuned", "htdn"]].mean() > 0.65
    report = (tmp_path / "out" / "results.md").read_text("utf-8")
    assert "paper 75.3" in report and "Tong et al." in report and "vectors cover 100.0%" in report
    assert not (tmp_path / "out" / "unfinished").exists()

    assert run("use", tmp_path / "out/checkpoints/vision-fine-tuned", "--case", case.folder)[0] == 0
    assert checkpoints.active(case, AD).card.config.fine_tuned == ("images",)
    assert mmcore.evaluate(case.folder)["weighted_accuracy"] > 0.6


def test_tables_3_to_6_and_figure_7(tiny, case, tmp_path):
    records.add(case, toy_records(ACCOUNT, 140))
    results = mmcore.experiment(case.folder, tmp_path / "out", seeds=1)
    sizes = {"table-3": 8, "table-4": 8, "table-5": 6, "table-6": 4, "figure-7": 7, "beyond": 6}
    assert results.groupby("table").size().to_dict() == sizes
    ran = results.dropna(subset="f1").drop_duplicates("row").set_index("row")
    skipped = dict(results[results["f1"].isna()][["row", "note"]].to_numpy())
    assert list(skipped) == [*(f"ratio-{ratio}" for ratio in (6, 8, 20, 50, 100)), "ordinal"]
    assert "too few records for 6 negatives" in skipped["ratio-6"] and "seven levels" in skipped["ordinal"]
    assert ran.drop("missingness")["average_precision"].mean() > 0.7
    assert ran.loc[["quadruple", "decision-level", "comment-cnn"], "average_precision"].min() > 0.7
    assert (ran["f1_low"] <= ran["f1"]).all() and (ran["f1"] <= ran["f1_high"]).all()

    fresh = toy_records(ACCOUNT, 20, seed=1)
    for row in ("compact-bilinear", "factorised-bilinear", "decision-level", "comment-c-lstm"):
        scores = [s.value for s in score_records(load_checkpoint(tmp_path / "out/checkpoints" / row), fresh)]
        assert np.mean(scores[::2]) > np.mean(scores[1::2])


def test_the_random_split_shows_leakage_and_missingness_shows_a_shortcut(tmp_path):
    chance = np.random.default_rng(0)
    names = ["".join(chance.choice(list("bcdfghklmnprst"), 9)) for _ in range(60)]
    rows = [
        {"comment": f"{name} {copy}", "bio": "hello" * (at % 2 == 0), "label": at % 2, "group": name}
        for at, name in enumerate(names)
        for copy in range(5)
    ]
    only, frame = ["missingness", "tf-idf", "tf-idf-random-split"], pd.DataFrame(rows)
    assert mmcore.experiment(frame, tmp_path / "a", only=only[0])["accuracy"][0] == 1
    grouped, torn = mmcore.experiment(frame.drop(columns="bio"), tmp_path / "b", only=only[1:])["accuracy"]
    assert grouped < 0.75 and torn > 0.95


def test_a_data_sets_own_parts_are_kept_and_never_learned_from(tiny, tmp_path):
    train, dev, test = (table_of(AD, count, seed) for seed, count in enumerate((60, 20, 30)))
    test["text"] += " quokka"
    results = mmcore.experiment(
        train, tmp_path / "out", only=["language", "vision"], seeds=2, dev=dev, test=test
    )
    assert results["tested"].tolist() == [30, 0] and "have no photos" in results["note"][1]
    checkpoint = load_checkpoint(tmp_path / "out/checkpoints/language")
    assert "quokka" not in checkpoint.card.shape.vocabulary
    assert not checkpoint.has_seen(sources.load(test).records).any()
    assert "60 to train, 20 to validate and 30 to test" in (tmp_path / "out/results.md").read_text("utf-8")


def test_a_ratio_thins_what_teaches_and_weighs_the_test(tiny, tmp_path):
    toys = [
        Record(str(at), AD, {"text": f"ad {at}"}, label=Label.NO if at % 3 else Label.YES)
        for at in range(300)
    ]
    corpus = Corpus(AD, toys)
    data, split = at_ratio(corpus.data, corpus.split(0), 8, 0)
    assert data.labels[split.training].mean() == data.labels[split.validation].mean() == pytest.approx(1 / 9)
    assert split.test.sum() == corpus.split(0).test.sum()
    (found,) = mmcore.experiment(
        table_of(ACCOUNT, 140), tmp_path / "out", only="ratio-4", seeds=1
    ).itertuples()
    specificity = 2 * found.weighted_accuracy - found.recall
    assert found.accuracy == pytest.approx((found.recall + 4 * specificity) / 5, abs=1e-3)


def test_an_interrupted_experiment_goes_on_and_a_finished_one_is_kept(tiny, tmp_path, monkeypatch):
    loaded, plan = sources.load(table_of(AD)), experiments.Plan(only=["language", "tf-idf"], seeds=1)

    def interrupt(stage, _):
        if stage.startswith("TF-IDF"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        experiments.run_experiment(loaded, tmp_path / "out", "toys", plan, progress=interrupt)
    stored = experiments.Stored(tmp_path / "out")
    (first,) = stored.results["f1"]
    assert not stored.is_finished
    monkeypatch.setattr(loop, "_Trainer", None)
    experiments.run_experiment(loaded, tmp_path / "out", "toys", plan)
    assert stored.is_finished and stored.results["f1"][0] == first and stored.checkpoint("language")
    with pytest.raises(LeadlightError, match="exists already"):
        experiments.run_experiment(loaded, tmp_path / "out", "toys", plan)


def test_the_command_prints_markdown_and_names_a_wrong_row(run, tmp_path):
    table_of(AD).to_csv(tmp_path / "ads.csv", index=False)
    (tmp_path / "words.txt").write_text("\r\n".join(CUES), "utf-16")
    code, out, _ = run(
        "experiment", tmp_path / "ads.csv", "--only", "keywords-svm", "--keywords", tmp_path / "words.txt"
    )
    assert code == 0 and re.search(r"\| Keywords, linear SVM \| 100.0 \(\d+–100\), paper 69.5 \|", out)
    code, _, error = run("experiment", tmp_path / "ads.csv", "--only", "table-5")
    assert code == 1 and "the tables are table-1, beyond" in error


class _Trap:
    def __init__(self, file):
        self.file = str(file)

    def __reduce__(self):
        return os.mkdir, (self.file,)


@pytest.mark.parametrize(("kind", "row"), [("ad", "language"), ("account", "comment-bert")])
def test_a_state_dict_converts_to_the_same_scores(tiny, run, tmp_path, kind, row):
    table = table_of(KINDS[kind])
    mmcore.experiment(table, tmp_path / "out", only=row, seeds=1, fine_tune=True)
    original = load_checkpoint(tmp_path / "out/checkpoints" / row)
    state = original.detector.state_dict()
    (tmp_path / "words.txt").write_text("\n".join(original.card.shape.vocabulary), "utf-8")

    def convert(saved):
        torch.save(saved, tmp_path / "model.pt")
        words = ["--vocabulary", tmp_path / "words.txt"] * (kind == "ad")
        return run(
            "convert", tmp_path / "model.pt", "--kind", kind, "--row", row, "--out", tmp_path / "new", *words
        )

    last = [name for name in state if name.startswith("network.")][-1]
    for bad, message in [
        (state | {"trap": _Trap(tmp_path / "ran")}, "not a plain state dict"),
        ([1, 2], "not a plain state dict"),
        (state | {"extra": torch.ones(1)}, "has no tensor extra"),
        (state | {last: torch.ones(7)}, "has the shape [7]"),
        (state | {last: state[last] * torch.nan}, "finite numbers"),
        ({name: tensor for name, tensor in state.items() if name != last}, "lacks 1 of the tensors"),
    ]:
        code, _, error = convert(bad)
        assert code == 1 and message in error
    assert not (tmp_path / "ran").exists() and not (tmp_path / "new").exists()
    code, out, _ = convert(state)
    assert code == 0 and "not validated" in out
    ours, theirs = (
        mmcore.score(table, tmp_path / model)["score"] for model in ("new", f"out/checkpoints/{row}")
    )
    assert ours.tolist() == pytest.approx(theirs.tolist(), abs=1e-5)


def test_the_models_page_runs_an_experiment_and_switches_to_its_network(server, page):
    case = server.new_case("experiment")
    mmcore.import_records(table_of(ACCOUNT, 40), case=case.folder)
    page.goto(server.address("models", case, kind="account"))
    page.get_by_role("tab", name="Experiments").click()
    panel = page.get_by_role("tabpanel", name="Experiments")
    for table in ("Table 3", "Table 4", "Table 6", "Figure 7", "Beyond"):
        panel.get_by_role("button", name=table).click()
    panel.get_by_text("Fast: suits a laptop").click()
    panel.get_by_label("Times to train each row").fill("1")
    panel.get_by_role("button", name="Run the experiment").click()
    expect(page.get_by_text("The results are under Experiments")).to_be_visible()
    expect(panel.get_by_text("The paper, on its data")).to_be_visible()
    panel.get_by_role("button", name="Use one of these").click()
    page.get_by_role("button", name="All four, by vote").click()
    expect(panel.get_by_text("In use now: decision-level")).to_be_visible()
    assert checkpoints.active(case, ACCOUNT).card.config.network == "decision-level"
