"""Large inputs: `python -m benchmarks.scale DATA SCRATCH [ranking|memory|commands|cluster...]`.

`ranking` and `cluster` use the `fast` ad checkpoint that benchmarks.speed leaves in SCRATCH, since the ads
starter reads no photos. Peak memory needs Linux.
"""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.material import Material, column
from mmcore.records import AD
from mmcore.store import scores
from mmcore.store.case import Case
from mmcore.workbench import checkpoints, importing, jobs

DATA, SCRATCH = map(Path, sys.argv[1:3])
_ADS, _PHOTOS_AN_AD = 5000, 6
_COPIES = 250


def write(table: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    with table.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(header)
        writer.writerows(rows)
    return table


def ads_with_photos(folder: Path, number: int) -> Path:
    material = Material(DATA)

    def row(at: int) -> tuple[int, str, str]:
        photos = [material.photo() for _ in range(_PHOTOS_AN_AD)]
        for photo in photos:
            (folder / photo.name).write_bytes(photo.read())
        return at, material.text("text"), "|".join(photo.name for photo in photos)

    return write(folder / "ads.csv", ("id", "text", "images"), map(row, range(number)))


def leadlight(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak memory in GB."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "mmcore", *map(str, arguments)]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, failed, usage = os.wait4(child.pid, 0)
    if failed:
        raise SystemExit(f"This failed: {' '.join(command)}")
    return time.perf_counter() - began, usage.ru_maxrss / 1e6


def ranking(folder: Path) -> None:
    """The app's own import job."""
    table = ads_with_photos(folder, _ADS)
    os.sync()
    with Case(folder / "case", create=True) as case:
        checkpoint = checkpoints.use(case, SCRATCH / "fast-ad").hash
        began = time.perf_counter()
        importing.start_job(case, [table])
        milestones = {
            "every ad ranked": lambda: len(scores.ranked(case, checkpoint, provisional_too=True)) == _ADS,
            "all text encoded": lambda: not scores.unscored(case, AD, checkpoint, scores.Provisional.TEXT, 1),
            "all photos encoded": lambda: scores.count(case, checkpoint) == _ADS,
        }
        for name, reached in milestones.items():
            while not reached():
                time.sleep(0.5)
            print(
                f"{_ADS:,} ads, {_ADS * _PHOTOS_AN_AD:,} photos, {name}: {time.perf_counter() - began:.0f} s",
                flush=True,
            )
        jobs.stop_all(case)


def memory(folder: Path) -> None:
    """Each text comes many times in a row, or a million records would take two hours."""
    texts = column(DATA / "drug_offers/train.csv", "comment")
    for number, copies in ((10_000, 1), (100_000, _COPIES), (1_000_000, _COPIES)):
        rows = ((at, texts[at // copies]) for at in range(number))
        table = write(folder / "posts.csv", ("id", "comment"), rows)
        seconds, peak = leadlight("score", table, "--out", folder / "scores.csv")
        size = table.stat().st_size / 1e6
        print(
            f"{number:,} rows ({size:.0f} MB, {number // copies:,} texts): {seconds:.0f} s, {peak:.2f} GB",
            flush=True,
        )


def commands(folder: Path) -> None:
    with (DATA / "drug_offers/train.csv").open(encoding="utf-8", newline="") as stream:
        listings = [(row["comment"], row["label"]) for row in csv.DictReader(stream)]
    tweets = column(DATA / "hashtag_posts.csv", "comment")
    times: dict[str, list[float]] = {}
    for number in (100, 5000):
        rows = [
            *listings[:: len(listings) // number][: number // 2 * 2 : 2],
            *((t, "") for t in tweets[: number // 2]),
        ]
        table = write(
            folder / "posts.csv", ("id", "comment", "label"), ((at, *row) for at, row in enumerate(rows))
        )
        case, out = folder / f"case-{number}", folder / f"out-{number}"
        steps = {
            "score FILE": ("score", table),
            "explain FILE": ("explain", table, "--id", 0),
            "import": ("import", table, "--case", case),
            "export a table, scoring first": ("export", "--case", case, "--out", f"{out}.csv"),
            "score CASE": ("score", case),
            "evaluate CASE": ("evaluate", case),
            "train CASE --from-starter": ("train", case, "--from-starter", "--out", out),
            "score CASE with that": ("score", case, "--model", out),
            "train CASE": ("train", case, "--out", f"{out}-fresh"),
            "link CASE": ("link", case),
            "search CASE": ("search", case, "weed"),
            "communities CASE": ("communities", case),
            "map CASE": ("map", case),
            "export a report": ("export", "--case", case, "--out", f"{out}.html"),
            "verify": ("verify", "--case", case),
        }
        for name, arguments in steps.items():
            times.setdefault(name, []).append(leadlight(*arguments)[0])
    for name, (small, large) in times.items():
        print(f"{name:32}{small:6.1f} s {large:6.1f} s")


def cluster(folder: Path) -> None:
    from distributed import LocalCluster

    table, model = ads_with_photos(folder, 600), ("--model", SCRATCH / "fast-ad")
    alone = leadlight("score", table, *model, "--out", folder / "alone.csv")[0]
    with LocalCluster(host="127.0.0.1", threads_per_worker=1, dashboard_address="127.0.0.1:0") as local:
        spread = leadlight(
            "score", table, *model, "--out", folder / "spread.csv", "--scheduler", local.scheduler_address
        )[0]
        workers = len(local.workers)
    same = (folder / "alone.csv").read_bytes() == (folder / "spread.csv").read_bytes()
    print(f"600 ads: {alone:.1f} s alone, {spread:.1f} s on {workers} workers; the same file: {same}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ranking, memory, commands, cluster)}
    for part in sys.argv[3:] or parts:
        parts[part](place := Path(tempfile.mkdtemp(dir=SCRATCH)))
        shutil.rmtree(place)
