"""Learning from verdicts: `python -m benchmarks.learning DATA`.

Simulates an investigator who reads the ten highest priorities, gives verdicts and retrains, beside a TF-IDF
active learner; then times retraining on 5,000 labelled records.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import mmcore
from mmcore.learning.experiments.baselines import words_and_letters
from mmcore.learning.retraining import MIN_GROUPS, Adjuster
from mmcore.models.encoding import encode, raw_log_odds
from mmcore.progress import silent
from mmcore.records import ACCOUNT, AD, Kind
from mmcore.store.case import Case
from mmcore.workbench import checkpoints, jobs, score_job, training
from recipes import corpus

PREVALENCE, RECALL, BATCH, DRAWS = 0.04, 0.9, 10, 8

Ranker = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From the records read so far and their labels, a score for every record."""


def leadlight(frame: pd.DataFrame, kind: Kind) -> Ranker:
    starter = checkpoints.starter(kind).load().detector
    encoded = encode(starter, corpus.as_records(frame, kind))
    adjuster = Adjuster(starter, encoded)
    usable = encoded.has_input.numpy()

    def rank(read: np.ndarray, labels: np.ndarray) -> np.ndarray:
        read, labels = read[usable[read]], labels[usable[read]]
        if min(labels.sum(), (~labels).sum()) < MIN_GROUPS:
            return adjuster.earlier
        return raw_log_odds(adjuster.fit(read, labels), encoded).numpy()

    return rank


def tf_idf(frame: pd.DataFrame) -> Ranker:
    features = words_and_letters().fit_transform(frame["text"])

    def rank(read: np.ndarray, labels: np.ndarray) -> np.ndarray:
        if labels.all() or not labels.any():
            return np.zeros(len(frame))
        model = LogisticRegression(C=10, class_weight="balanced", solver="liblinear", dual=True)
        return model.fit(features[read], labels).decision_function(features)

    return rank


def thinned(labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As many records as can be had at PREVALENCE, in random order."""
    yes, no = (random.permutation(np.flatnonzero(labels == label)) for label in (True, False))
    odds = PREVALENCE / (1 - PREVALENCE)
    return random.permutation(np.concatenate([yes[: round(len(no) * odds)], no[: round(len(yes) / odds)]]))


def reading_needed(rank: Ranker, labels: np.ndarray, pool: np.ndarray) -> float:
    """Records read until RECALL of the positives are found, as a share of random order's average need."""
    positives = labels[pool].sum()
    wanted = int(np.ceil(RECALL * positives))
    read, unread = pool[:0], pool
    while labels[read].sum() < wanted:
        order = np.argsort(-rank(read, labels[read])[unread], kind="stable")
        read, unread = np.concatenate([read, unread[order[:BATCH]]]), np.delete(unread, order[:BATCH])
    return (np.flatnonzero(labels[read])[wanted - 1] + 1) / (wanted * (len(pool) + 1) / (positives + 1))


def simulate(name: str, frame: pd.DataFrame, kind: Kind) -> None:
    labels = frame["label"].to_numpy() == 1
    pools = [thinned(labels, np.random.default_rng(seed)) for seed in range(DRAWS)]
    print(f"{name}: {len(pools[0])} records, {labels[pools[0]].sum()} positive")
    for learner, rank in (("Leadlight", leadlight(frame, kind)), ("TF-IDF", tf_idf(frame))):
        shares = [reading_needed(rank, labels, pool) for pool in pools]
        print(
            f"  {learner}: {np.mean(shares):.2f} of random order ({min(shares):.2f} to {max(shares):.2f})",
            flush=True,
        )


def time_retraining(frame: pd.DataFrame, kind: Kind) -> None:
    with tempfile.TemporaryDirectory() as folder:
        table = frame[["text", "label", "group"]].rename(columns={"text": kind.text_slots[0].name})
        mmcore.import_records(table, case=folder)
        with Case(Path(folder)) as case:
            score_job.score_task(case, silent)
            started = time.perf_counter()
            training.retrain_task(case, silent, kind.name)
            print(f"retraining on {len(frame):,} {kind.name}s: {time.perf_counter() - started:.1f} s")
            started = time.perf_counter()
            jobs.start(case, "retrain", "Retraining", kind=kind.name)
            while (job := next(jobs.listed(case))).active:
                time.sleep(0.1)
            print(f"as the app's job, which is {job.state}: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    data = Path(sys.argv[1])
    simulate("tweets of the test accounts", corpus.tweets(data).query("part == 'test'"), ACCOUNT)
    simulate("job ads, test", corpus.job_ads(data).query("part == 'test'"), AD)
    time_retraining(corpus.drug_offers(data).sample(5000, random_state=0), ACCOUNT)
