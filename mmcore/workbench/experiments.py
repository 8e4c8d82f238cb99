"""Running both papers' tables into a folder, and reading such folders back."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from mmcore.errors import LeadlightError
from mmcore.learning.experiments import tables
from mmcore.learning.experiments.rows import Row, rows
from mmcore.models.card import CARD_FILE, require_free
from mmcore.outputs import replacing
from mmcore.phrases import counted
from mmcore.progress import Progress, silent
from mmcore.records import KINDS, Kind
from mmcore.store.case import Case
from mmcore.workbench import annotations, training
from mmcore.workbench.scoring import only_kind
from mmcore.workbench.sources import Loaded, load

if TYPE_CHECKING:
    from mmcore.learning.experiments.running import Experiment
    from mmcore.models.checkpoint import Checkpoint

_WORK, _PLAN, RESULTS, REPORT = "unfinished", "experiment.json", "results.csv", "results.md"


@dataclass(frozen=True)
class Plan:
    preset: str = "paper"
    only: Sequence[str] = ()
    seeds: int = 3
    fine_tune: bool = False
    keywords: Sequence[str] = ()


@dataclass(frozen=True)
class Stored:
    """An experiment's folder, which is readable after each row."""

    folder: Path

    @property
    def facts(self) -> dict[str, Any]:
        return json.loads((self.folder / _PLAN).read_bytes())

    @property
    def results(self) -> pd.DataFrame:
        return pd.read_csv(self.folder / RESULTS, dtype={"note": str}).fillna({"note": ""})

    @property
    def is_finished(self) -> bool:
        return not (self.folder / _WORK).exists()

    def checkpoint(self, row: str) -> Path | None:
        folder = self.folder / "checkpoints" / row
        return folder if (folder / CARD_FILE).is_file() else None


def run_experiment(
    loaded: Loaded,
    out: Path,
    origin: str,
    plan: Plan,
    *,
    dev: Loaded | None = None,
    test: Loaded | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> Stored:
    """Into a new folder, or on from where an unfinished one stopped."""
    kind = only_kind(loaded)
    if any(part and only_kind(part) != kind for part in (dev, test)):
        raise LeadlightError(f"The validation and test records must be {kind.name}s too.")
    if plan.seeds < 1:
        raise LeadlightError("An experiment needs at least one seed.")
    chosen = rows(kind, plan.preset, fine_tune=plan.fine_tune, only=plan.only)
    if not (out / _WORK).is_dir():
        require_free(out, "the results")
    from mmcore.learning.experiments.running import Experiment
    from mmcore.learning.experiments.splits import Corpus
    from mmcore.models.checkpoint import save_checkpoint
    from mmcore.models.detector import choose_device

    def keep(row: str, checkpoint: "Checkpoint") -> None:
        shutil.rmtree(out / "checkpoints" / row, ignore_errors=True)  # from before an interruption
        save_checkpoint(checkpoint, out / "checkpoints" / row)

    choose_device(device)
    corpus = Corpus(kind, loaded.records, dev.records if dev else (), test.records if test else ())
    case = loaded.case
    keywords = list(plan.keywords or (case.setting("keywords", []) if case else []))
    opinions = [list(by.values()) for by in annotations.opinions(case, kind).values()] if case else []
    with training.resumable(out / _WORK, case, 0, device, progress) as run:
        experiment = Experiment(corpus, run, plan.seeds, origin, keep, plan.fine_tune, keywords, opinions)
        facts = {"kind": kind.name, **asdict(plan), "remarks": _remarks(experiment, plan, chosen, bool(test))}
        results = []
        for result in experiment.results(chosen):
            results.append(result)
            frame = tables.as_frame(results)
            _write(out / _PLAN, json.dumps(facts, indent=1))
            _write(out / REPORT, tables.as_markdown(frame, facts["remarks"]))
            _write(out / RESULTS, frame.to_csv(index=False, lineterminator="\n"))
    return Stored(out)


def _write(file: Path, text: str) -> None:
    with replacing(file) as partial:
        partial.write_text(text, encoding="utf-8")


def _remarks(experiment: "Experiment", plan: Plan, chosen: Sequence[Row], has_own_test: bool) -> list[str]:
    corpus = experiment.corpus
    split, labels = corpus.split(0), corpus.data.labels
    remarks = [
        f"{len(labels):,} labelled {corpus.kind.name}s, {labels.sum():,} of them yes: "
        f"{split.training.sum():,} to train, "
        f"{split.validation.sum():,} to validate and {split.test.sum():,} to test, "
        + ("as given." if has_own_test else "split by group anew for each seed."),
        f"Preset {plan.preset}; {counted(plan.seeds, 'seed')}; pretrained encoders are "
        + ("fine-tuned." if plan.fine_tune else "frozen, where the papers fine-tune them."),
    ]
    if lacking := [slot.title.lower() for slot in corpus.kind.slots if slot.name not in corpus.slots]:
        remarks.append(f"The records have no {' and no '.join(lacking)}; whole networks run without.")
    if tied := corpus.tied_test_records:
        remarks.append(f"Test records related to a training record, which flatters every row: {tied:,}.")
    if any(row.key.startswith("mean-vectors") for row in chosen) and "text" in corpus.slots:
        remarks.append(
            f"The word vectors cover {experiment.coverage():.1%} of the test records' different words "
            "(paper: 94.9%); the others get theirs from subwords."
        )
    return remarks


def in_case(case: Case, kind: Kind) -> list[Stored]:
    """The latest comes first."""
    files = (case.folder / "experiments").glob(f"{kind.name}s-*/{RESULTS}")
    return [Stored(file.parent) for file in sorted(files, key=lambda file: -file.stat().st_mtime)]


def new_name(case: Case, kind: Kind) -> str:
    return f"{kind.name}s-{len(list((case.folder / 'experiments').glob(f'{kind.name}s-*'))) + 1}"


def experiment_task(case: Case, progress: Progress, kind: str, name: str, **plan: Any) -> str:
    out, loaded = case.folder / "experiments" / name, load(case.folder, KINDS[kind])
    run_experiment(loaded, out, training.origin_of(case), Plan(**plan), progress=progress)
    return "The results are under Experiments on the Models page."
