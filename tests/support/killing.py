"""SIGKILL at random moments. Children are forked with torch loaded, so that the moments fall in real work."""

import multiprocessing
import os
import random
import shutil
import signal
import time
from contextlib import suppress
from unittest.mock import patch

import pandas as pd

import mmcore
from mmcore.records import ACCOUNT, LEVELS
from mmcore.store import records, scores, verdicts
from mmcore.store.case import Case
from mmcore.workbench import checkpoints, jobs
from tests.support.networks import toy_records

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        __name__,
        "mmcore.learning.training",
        "mmcore.analysis.scoring",
        "torch._dynamo",
        "transformers.models.bert.modeling_bert",
    ]
)


def write_table(folder, count):
    rows = []
    for record in toy_records(ACCOUNT, count):
        for photo in record.photos.get("post_image", ()):
            (folder / photo.name).write_bytes(photo.read())
        photos = "|".join(photo.name for photo in record.photos.get("post_image", ()))
        rows.append({"id": record.id, **record.texts, "post_image": photos, "label": record.label.value})
    pd.DataFrame(rows).to_csv(folder / "posts.csv", index=False)
    return folder / "posts.csv"


def _run_job(folder, job_id, environment):
    os.environ.update(environment)
    from huggingface_hub import constants

    from mmcore.learning import journal
    from mmcore.workbench import importing, picture_text

    constants.HF_ASSETS_CACHE = environment.get("HF_ASSETS_CACHE", constants.HF_ASSETS_CACHE)
    # Small batches and frequent saves, so that a small case meets as many commits as a large one.
    importing._SMALLEST_BATCH, journal.SECONDS_BETWEEN_SAVES, journal.WORK_PER_SAVE = 20, 0.05, 1
    picture_text.start_job = lambda case: None
    jobs.run(folder, job_id)


def _review(folder, reviewer, confirmations):
    with Case(folder) as case:
        keys = [record.key for record in records.select(case)]
        while True:
            key, label = random.choice(keys), random.choice(LEVELS)
            decision = verdicts.give(case, [key], label, reviewer)
            confirmations.send((decision, key, label, reviewer))
            time.sleep(0.002)


def outcome(case):
    """All that the jobs make."""
    made = checkpoints.available(case, ACCOUNT)
    ranked = scores.ranked(case, checkpoints.active(case, ACCOUNT).hash)
    keys = [record.key for record in records.select(case)]
    return keys, {each.key: round(each.score, 4) for each in ranked}, {choice.hash for choice in made}


class Trial:
    """One job on copies of one case: once in peace, then killed again and again and resumed."""

    def __init__(self, start, task, *, reviewers=(), **arguments):
        self.start, self.task, self.arguments, self.reviewers = start, task, arguments, reviewers
        self.chance, self.kills, self.confirmed = random.Random(0), 0, 0
        with self._copy() as case:
            _, self.seconds = self._attempt(case, None)
            self.expected = outcome(case)

    def _copy(self):
        shutil.rmtree(copy := self.start.with_name("tried"), ignore_errors=True)
        return Case(shutil.copytree(self.start, copy))

    def kill(self, times):
        while self.kills < times:
            with self._copy() as case:
                while self._attempt(
                    case, self.chance.uniform(0, self.seconds) if self.kills < times else None
                )[0]:
                    self.kills += 1
                assert outcome(case) == self.expected
        return self

    def _attempt(self, case, kill_after):
        """Whether the job was killed, and how long it ran."""
        children, pipes = [], []

        def launch(folder, job_id):
            children.append(FORKS.Process(target=_run_job, args=(folder, job_id, dict(os.environ))))
            children[0].start()

        with patch.object(jobs, "launch", launch):
            earlier = list(jobs.listed(case))
            jobs.resume(case, *earlier) if earlier else jobs.start(case, self.task, "", **self.arguments)
        for reviewer in self.reviewers:
            ours, theirs = FORKS.Pipe(duplex=False)
            children.append(FORKS.Process(target=_review, args=(case.folder, reviewer, theirs)))
            children[-1].start()
            theirs.close()
            pipes.append(ours)
        while next(jobs.listed(case)).state == "starting":
            time.sleep(0.005)
        began = time.monotonic()
        children[0].join(kill_after)
        seconds, reviewing = time.monotonic() - began, [child.is_alive() for child in children[1:]]
        for child in children:
            child.kill()
            child.join()
        (job,) = jobs.listed(case)
        assert job.state in ("done", "interrupted") and all(reviewing), job.message
        assert children[0].exitcode in (0, -signal.SIGKILL)
        self._check(case, pipes)
        return job.state == "interrupted", seconds

    def _check(self, case, pipes):
        confirmed = set()
        for pipe in pipes:
            with suppress(EOFError, OSError), pipe:
                while True:
                    confirmed.add(pipe.recv())
        assert confirmed <= {(v.decision, v.key, v.label, v.reviewer) for v in verdicts.given(case)}
        self.confirmed += len(confirmed)
        assert mmcore.verify(case.folder) == []


def trials(folder, count, encoders):
    """For importing, scoring beside two reviewers, and training: a function that sets the trial up."""
    table = write_table(folder, count)
    mmcore.train(table, folder / "model", **encoders)
    for name in ("empty", "filled"):
        with Case(folder / name / "start", create=True) as case:
            checkpoints.use(case, folder / "model")
    mmcore.import_records(table, case=(filled := folder / "filled" / "start"))
    return {
        "import": lambda: Trial(folder / "empty" / "start", "import", sources=[str(table)]),
        "score": lambda: Trial(filled, "score", reviewers=("Ana", "Ben")),
        "train": lambda: Trial(filled, "train", kind="account", seed=1, **encoders),
    }
