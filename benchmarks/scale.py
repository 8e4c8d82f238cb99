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
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from timeit import timeit

import mmcore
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


def posts(folder: Path, number: int, skipped: int = 0) -> Path:
    """Half are labelled listings, and half are tweets."""
    with (DATA / "drug_offers/train.csv").open(encoding="utf-8", newline="") as stream:
        listings = [(row["comment"], row["label"]) for row in csv.DictReader(stream)][skipped:]
    tweets = column(DATA / "hashtag_posts.csv", "comment")[skipped:]
    rows = [
        *listings[:: len(listings) // number][: number // 2 * 2 : 2],
        *((t, "") for t in tweets[: number // 2]),
    ]
    return write(
        folder / "posts.csv", ("id", "comment", "label"), ((at, *row) for at, row in enumerate(rows))
    )


def _steps(table: Path, case: Path, out: Path) -> dict[str, tuple[Sequence[object], Callable[[], object]]]:
    """Each as a command's arguments, and as a call of the Python API."""
    fresh, rows, report = (f"{out}{ending}" for ending in ("-fresh", ".csv", ".html"))
    return {
        "score FILE": (("score", table), partial(mmcore.score, table)),
        "explain FILE": (("explain", table, "--id", 0), partial(mmcore.explain, table, "0")),
        "import": (("import", table, "--case", case), partial(mmcore.import_records, table, case=case)),
        "export a table, scoring first": (
            ("export", "--case", case, "--out", rows),
            partial(mmcore.export, case, rows),
        ),
        "score CASE": (("score", case), partial(mmcore.score, case)),
        "evaluate CASE": (("evaluate", case), partial(mmcore.evaluate, case)),
        "train CASE --from-starter": (
            ("train", case, "--from-starter", "--out", out),
            partial(mmcore.retrain, case, out),
        ),
        "score CASE with that": (("score", case, "--model", out), partial(mmcore.score, case, out)),
        "train CASE": (("train", case, "--out", fresh), partial(mmcore.train, case, fresh)),
        "link CASE": (("link", case), partial(mmcore.link, case)),
        "search CASE": (("search", case, "weed"), partial(mmcore.search, case, "weed")),
        "communities CASE": (("communities", case), partial(mmcore.communities, case)),
        "map CASE": (("map", case), partial(mmcore.map, case)),
        "export a report": (
            ("export", "--case", case, "--out", report),
            partial(mmcore.export, case, report),
        ),
        "verify": (("verify", "--case", case), partial(mmcore.verify, case)),
    }


def commands(folder: Path) -> None:
    """The API has done each step once before, on other posts."""
    times: dict[str, list[float]] = defaultdict(list)
    for way, number in (("command", 100), ("command", 5000), ("warm-up", 100), ("API", 100), ("API", 5000)):
        table = posts(folder, number, skipped=3001 * (way == "warm-up"))
        steps = _steps(table, folder / f"case-{way}-{number}", folder / f"out-{way}-{number}")
        for name, (arguments, call) in steps.items():
            seconds = (
                leadlight(*arguments)[0]
                if way == "command"
                else timeit(call, "import gc; gc.enable()", number=1)
            )
            times[name] += [seconds] * (way != "warm-up")
    print(f"{'':32}command, 100 and 5,000; API, 100 and 5,000")
    for name, found in times.items():
        print(f"{name:32}" + "".join(f"{seconds:8.2f} s" for seconds in found))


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
