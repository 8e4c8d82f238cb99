"""Leadlight beside plain PyTorch: `python -m benchmarks.speed DATA SCRATCH [PART...]`.

The parts are scoring, agreement, explaining and deletion.
Both presets are first trained for both kinds on part of MVSA, so that every slot counts; SCRATCH keeps those
checkpoints for the next run. Each model has scored one record before its clock starts, and has no cache.
"""

import io
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import median

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from benchmarks.material import Material, enlarged
from benchmarks.plain import GREY, Plain, pixels
from mmcore.analysis.explanation import explain
from mmcore.analysis.scoring import score_records
from mmcore.content.language import language_of
from mmcore.learning.loop import Run
from mmcore.learning.training import train
from mmcore.models.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from mmcore.models.config import preset
from mmcore.records import ACCOUNT, AD, KINDS, Kind, Photo, Record
from mmcore.settings import collect_garbage_rarely
from mmcore.workbench import sources

DATA, SCRATCH = map(Path, sys.argv[1:3])
MORE = 4 if torch.cuda.is_available() else 1
"""A GPU needs more records to be busy."""
_TRAINED_ON, _COMPARED_ON, _DELETED_FROM = 420, 200, 24
_ROUNDS = 3
_REGIONS = 7
_SHARES_DELETED = np.linspace(0, 0.5, 11)


def tweets(kind: Kind, part: str, number: int) -> list[Record]:
    """MVSA's text and photo in the kind's first two slots."""
    text, photo = (slot.name for slot in kind.slots[:2])
    found = [
        r
        for r in sources.load(DATA / f"mvsa/{part}.csv").records
        if r.photos and len(r.texts["comment"]) > 40
    ]
    return [
        replace(r, kind=kind, texts={text: r.texts["comment"]}, photos={photo: r.photos["post_image"]})
        for r in sorted(found, key=lambda record: record.key)[:number]
    ]


@cache
def trained(name: str, kind: Kind) -> Checkpoint:
    if not (folder := SCRATCH / f"{name}-{kind.name}").is_dir():
        records = tweets(kind, "train", _TRAINED_ON)
        if kind == ACCOUNT:  # each tweet is also the home page of the one before it with its label
            records.sort(key=lambda record: bool(record.positive))
            records = [
                replace(
                    post,
                    texts={**post.texts, "bio": home.texts["comment"]},
                    photos={**post.photos, "home_images": home.photos["post_image"]},
                )
                for post, home in zip(records[::2], records[1::2], strict=False)
            ]
        save_checkpoint(train(records, preset(name, kind), Run(), name=folder.name, origin="MVSA"), folder)
    checkpoint = load_checkpoint(folder)
    explain(checkpoint, tweets(kind, "dev", 1)[0])
    return checkpoint


@cache
def plain(name: str, kind: Kind) -> Plain:
    model = Plain(trained(name, kind).detector)
    model.scores(tweets(kind, "dev", 2))
    return model


def ours(checkpoint: Checkpoint, records: Sequence[Record]) -> np.ndarray:
    return np.array([score.value for score in score_records(checkpoint, records)], dtype=float)


def scored_tweets(checkpoint: Checkpoint) -> list[Record]:
    """Without the few that seem to be in another language, and so get no score."""
    records = tweets(KINDS[checkpoint.card.config.kind], "test", 2 * _COMPARED_ON)
    readings = (checkpoint.detector.read(*record.texts.values()) for record in records)
    return [r for r, read in zip(records, readings, strict=True) if language_of(read) == "en"][:_COMPARED_ON]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def scoring(material: Material) -> None:
    for kind, with_photos in ((ACCOUNT, True), (AD, True), (ACCOUNT, False), (AD, False)):
        few, many = (MORE * n for n in ((16, 64) if with_photos else (128, 512)))

        def each(score: Callable[[Sequence[Record]], object], number: int) -> float:
            records = material.records(kind, number, with_photos=with_photos)  # noqa: B023
            return seconds(partial(score, records)) / number * 1000

        sides = (
            (plain("paper", kind).scores, few),
            (partial(ours, trained("paper", kind)), few),
            (plain("fast", kind).scores, many),
            (partial(ours, trained("fast", kind)), many),
        )
        # The sides take turns, since a shared machine's speed drifts by a tenth within minutes.
        rounds = [[each(*side) for side in sides] for _ in range(_ROUNDS if with_photos else 1)]
        recipe, paper, same, fast = np.median(rounds, 0)
        print(
            f"{kind.name}, {'full' if with_photos else 'text alone'}: plain paper {recipe:.2f} ms; "
            f"paper {paper:.2f} ms ({recipe / paper:.1f}x); fast {fast:.2f} ms ({recipe / fast:.1f}x, "
            f"and {same / fast:.1f}x its own weights in plain PyTorch)",
            flush=True,
        )
    for kind in KINDS.values():
        times = [seconds(partial(ours, trained("fast", kind), [one])) for one in material.records(kind, 20)]
        print(f"one full {kind.name}, fast: median {median(times):.3f} s, slowest {max(times):.3f} s")


def agreement(_: Material) -> None:
    for kind in KINDS.values():
        records = scored_tweets(checkpoint := trained("paper", kind))
        large = [replace(r, photos={n: (_enlarged(p),) for n, (p,) in r.photos.items()}) for r in records]
        for title, some in (("as they are", records), ("enlarged", large)):
            found, expected = ours(checkpoint, some), plain("paper", kind).scores(some)
            gaps, threshold = abs(found - expected), checkpoint.card.threshold
            print(
                f"paper {kind.name}, {len(some)} tweets, photos {title}: "
                f"{np.mean(gaps <= 0.02):.1%} within 0.02, "
                f"largest gap {gaps.max():.1e}, "
                f"flags changed {np.sum((found >= threshold) != (expected >= threshold))}; "
                f"scores from {found.min():.2f} to {found.max():.2f}",
                flush=True,
            )


def _enlarged(photo: Photo) -> Photo:
    return Photo.from_bytes(photo.name, enlarged(DATA / "mvsa" / photo.name))


def explaining(material: Material) -> None:
    for name in ("fast", "paper"):
        for kind in KINDS.values():
            checkpoint, records = trained(name, kind), material.records(kind, 15 if name == "fast" else 3)
            times = {seconds(partial(explain, checkpoint, record)): record for record in records}
            usual = median(times)
            theirs = seconds(
                partial(plain(name, kind).attributions, times[usual], checkpoint.card.config.slots)
            )
            print(
                f"explaining a full {kind.name}, {name}: median {usual:.2f} s, slowest {max(times):.2f} s; "
                f"plain, on the median record, {theirs:.1f} s ({theirs / usual:.0f}x)",
                flush=True,
            )


def deletion(_: Material) -> None:
    """The mean score while up to half of the words and regions go, weightiest first. Lower is better."""
    for name, kind in (("fast", ACCOUNT), ("fast", AD), ("paper", ACCOUNT)):
        records = scored_tweets(checkpoint := trained(name, kind))
        areas = []
        for at in np.argsort(-ours(checkpoint, records))[: _DELETED_FROM // (1 if name == "fast" else 3)]:
            record, found = records[at], explain(checkpoint, records[at])
            theirs = plain(name, kind).attributions(record, found.counted)
            own = {each.slot: torch.tensor([each.heatmap]) for each in found.images if each.slot in theirs}
            for slot in theirs.keys() & record.texts.keys():
                by_start = {word.start: word.weight for word in found.words}
                words = checkpoint.detector.read(record.texts[slot]).words
                own[slot] = torch.tensor([by_start.get(word.start, 0.0) for word in words])
            chance = {slot: torch.rand(each.shape) for slot, each in own.items()}
            areas.append([_area(checkpoint, record, each) for each in (own, theirs, chance)])
        mine, reference, random = np.mean(areas, 0)
        print(
            f"deletion, {name} {kind.name}, {len(areas)} tweets: {mine:.3f} against {reference:.3f} "
            f"({mine / reference - 1:+.1%}); in random order {random:.3f}",
            flush=True,
        )


def _area(checkpoint: Checkpoint, record: Record, weights: Mapping[str, Tensor]) -> float:
    pool = partial(torch.nn.functional.adaptive_avg_pool2d, output_size=_REGIONS)
    order = {
        slot: (each if slot in record.texts else pool(each)).flatten().argsort(descending=True).tolist()
        for slot, each in weights.items()
    }
    cut = []
    for share in _SHARES_DELETED:
        gone = {slot: places[: round(share * len(places))] for slot, places in order.items()}
        texts = {
            n: _without_words(checkpoint, text, gone[n]) for n, text in record.texts.items() if n in gone
        }
        photos = {
            n: (_without_regions(photo, gone[n]),) for n, (photo,) in record.photos.items() if n in gone
        }
        cut.append(replace(record, texts=texts, photos=photos))
    return float(np.nanmean(ours(checkpoint, cut)))


def _without_words(checkpoint: Checkpoint, text: str, places: Sequence[int]) -> str:
    words = checkpoint.detector.read(text).words
    for word in (words[at] for at in places):
        text = text[: word.start] + " " * (word.end - word.start) + text[word.end :]
    return text


def _without_regions(photo: Photo, places: Sequence[int]) -> Photo:
    square, stream = pixels([photo])[0].permute(1, 2, 0), io.BytesIO()
    side = len(square) // _REGIONS
    for row, column in (divmod(at, _REGIONS) for at in places):
        square[row * side : (row + 1) * side, column * side : (column + 1) * side] = GREY
    Image.fromarray(square.byte().numpy()).save(stream, "BMP")
    return Photo.from_bytes(photo.name, stream.getvalue())


if __name__ == "__main__":
    collect_garbage_rarely()
    torch.manual_seed(0)
    parts = {part.__name__: part for part in (scoring, agreement, explaining, deletion)}
    shared = Material(DATA)
    for part in sys.argv[3:] or parts:
        parts[part](shared)
