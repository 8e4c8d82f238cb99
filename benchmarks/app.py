"""The app in Chromium: `python -m benchmarks.app DATA SCRATCH [start|paste|clicks...]`.

The large case has 100,000 records with real texts, and 3,000 labels. Its scores and its map are random, with
the points spread evenly, which is the worst case for merging dots. SCRATCH keeps it for the next run.
A click's clock runs in the browser, until the page's script has ended and the next frame is drawn.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.material import Material
from mmcore.progress import silent
from mmcore.records import ACCOUNT, AD, Label
from mmcore.store import caches, records, scores
from mmcore.store.case import Case, is_case
from mmcore.workbench import checkpoints, communities, jobs, linking, maps, mistakes, sources
from tests.support.browser import Server, running

DATA, SCRATCH = map(Path, sys.argv[1:3])
RECORDS, LABELS = 100_000, 3000
_LEADLIGHT = [sys.executable, "-m", "mmcore"]
_WARM_UP_SECONDS = 15
_WATCH = """seen => {
    const app = document.querySelector('[data-testid=stApp]');
    const began = performance.now();
    let pressed, ended, ran;
    new MutationObserver(() => ran = pressed).observe(app, {attributeFilter: ['data-test-script-state']});
    for (const name of ['pointerup', 'keydown'])
        window.addEventListener(name, event => pressed = event.timeStamp, {once: true, capture: true});
    window.took = new Promise(done => {
        const look = () => {
            const now = performance.now(), runs = app.dataset.testScriptState != 'notRunning';
            if (pressed && seen && ran && document.querySelector(seen)) return done(now - pressed);
            if (!ran && now - began > 3000) return done(NaN);  // the click reached nothing
            if (runs && pressed) [ran, ended] = [true, null];
            else if (ran) ended ??= now;
            if (seen && now - began < 20000) return requestAnimationFrame(look);
            if (now - began > 20000) return done(Infinity);
            ended && now - ended > 150 ? done(ended - pressed) : requestAnimationFrame(look);
        };
        look();
    });
}"""


@contextmanager
def app(page: Page, home: Path) -> Iterator[Server]:
    with running([*_LEADLIGHT, "serve"], home) as server:
        yield server
        page.goto("about:blank")


def click(page: Page, action: Callable[[], object], until: str | None = None) -> float:
    """Seconds until the page is done, or until it shows what the selector `until` finds."""
    page.evaluate(_WATCH, until)
    action()
    return page.evaluate("window.took") / 1000


def wait_for_jobs(folder: Path) -> None:
    with Case(folder) as case:
        while any(job.active for job in jobs.listed(case)):
            time.sleep(0.5)


def start(page: Page) -> None:
    def seconds(work: Callable[[], object]) -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    def launch(home: Path, sign: str) -> None:
        began = time.perf_counter()
        with app(page, home) as server:
            page.goto(server.address())
            page.get_by_text(sign).first.wait_for()
            print(f"launch of {home.name} until “{sign}”: {time.perf_counter() - began:.1f} s", flush=True)

    times = [seconds(lambda: subprocess.check_output([*_LEADLIGHT, "--help"])) for _ in range(5)]
    print(f"--help: {median(times):.2f} s")
    shutil.rmtree(home := SCRATCH / "demo", ignore_errors=True)
    launch(home, "Ranked for review")
    wait_for_jobs(home / "cases" / "Demo case")
    for _ in range(3):
        launch(home, "flagged for review")
    launch(large_case().parents[1], "flagged for review")


def paste(page: Page) -> None:
    material = Material(DATA)
    with app(page, SCRATCH / "demo") as server:
        for kind in (AD, ACCOUNT):
            page.goto(server.address("inspect", kind=kind.name))
            page.wait_for_timeout(_WARM_UP_SECONDS * 1000)
            for part, selector in (("score", ".priority"), ("words", ".record-text mark")):
                times = []
                for record in material.records(kind, 12, with_photos=False):
                    for slot in kind.text_slots:
                        page.get_by_role("textbox", name=slot.title, exact=True).fill(record.texts[slot.name])
                    page.evaluate(
                        "document.querySelectorAll('.priority, mark').forEach(e => e.dataset.old = 1)"
                    )
                    button = page.get_by_role("button", name="Score", exact=True)
                    times.append(click(page, button.click, f"{selector}:not([data-old])"))
                    page.get_by_text("raises the priority").wait_for()
                    page.wait_for_timeout(1000)
                print(
                    f"a pasted {kind.name}'s {part}: {median(times):.2f} s, slowest {max(times):.2f}",
                    flush=True,
                )


def large_case() -> Path:
    if is_case(folder := SCRATCH / "large" / "cases" / "large"):
        return folder
    posts = [
        *sources.load(DATA / "hashtag_posts.csv").records,
        *sources.load(DATA / "drug_offers/train.csv").records,
    ]
    chance = np.random.default_rng(0)
    labels = dict(
        zip(chance.permutation(RECORDS)[:LABELS].tolist(), cycle([Label.YES, Label.NO]), strict=False)
    )
    made = [
        replace(post, id=str(at), account=f"user{at // 3}", group="", label=labels.get(at))
        for at, post in enumerate(islice(cycle(posts), RECORDS))
    ]
    keys = [record.key for record in made]
    with Case(folder, create=True) as case:
        records.add(case, made)
        choice = checkpoints.active(case, ACCOUNT)
        stored = [scores.StoredScore(key, chance.random() ** 8, "") for key in keys]
        scores.add(case, choice.hash, stored, [0] * RECORDS)
        points = pd.DataFrame(chance.random((RECORDS, 2)), keys, ["x", "y"]).assign(account="", cluster=0)
        vectors = maps.shortened(chance.standard_normal((RECORDS, 512), np.float32))
        drawn = maps.Map(points, ["everything"], vectors, maps.version_for(case, choice, maps.FUSED))
        caches.save(case, "map-account-fused-umap", vars(drawn))
        linking.link_case(case)
        communities.survey_task(case, silent, ACCOUNT.name)
        mistakes.study_task(case, ACCOUNT.name, [])
    return folder


def _steps(page: Page) -> Iterator[tuple[str, Callable[[], object]]]:
    def named(role: str, *names: str) -> Iterator[tuple[str, Callable[[], object]]]:
        for name in names:
            found: Locator = page.get_by_role(role, name=name).filter(visible=True).first  # type: ignore[arg-type]
            yield f"{'  ' * (role != 'link')}{name}", found.click

    def first_row() -> None:
        page.get_by_test_id("stDataFrame").filter(visible=True).first.click(position={"x": 300, "y": 55})

    def search() -> None:
        page.get_by_role("textbox", name="Search").fill("weed")
        page.keyboard.press("Enter")

    def lasso() -> None:
        page.mouse.move(500, 320)
        page.mouse.down()
        for x, y in ((900, 320), (900, 650), (500, 650)):
            page.mouse.move(x, y, steps=3)
        page.mouse.up()

    yield from named("link", "Review")
    yield from named("tab", "Agreement", "Verdicts given", "Quarantine")
    yield from named("link", "Case")
    yield "  a record, until its score shows", first_row
    yield from named("link", "Inspect", "Links")
    yield "  a group", first_row
    yield from named("button", "Search and all groups")
    yield "  a search", search
    page.get_by_role("textbox", name="Search").fill("")
    click(page, lambda: page.keyboard.press("Enter"))
    yield from named("link", "Communities")
    yield from named("radio", "Places", "Communities", "Network", "Over time", "New slang", "Collect")
    yield from named("link", "Map")
    yield from named("radio", "Label")
    yield "  a lasso", lasso
    yield from named("link", "Errors")
    yield from named("tab", "Figures", "Slices", "False-alarm words", "Doubtful labels", "Compare")
    yield from named("link", "Models")


def clicks(page: Page) -> None:
    with app(page, large_case().parents[1]) as server:
        page.goto(server.address("models"))
        page.wait_for_timeout(_WARM_UP_SECONDS * 1000)
        rounds = []
        for _ in range(2):
            times = []
            for name, action in _steps(page):
                times.append((name, click(page, action, ".priority" if "score" in name else None)))
                page.wait_for_timeout(4000 if "score" in name else 1200)
            rounds.append(times)
        print(f"{'':36}first  later")
        for (name, first), *later in zip(*rounds, strict=True):
            print(f"{name:36}{first:5.2f}  {np.mean([seconds for _, seconds in later]):5.2f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, paste, clicks)}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1366, "height": 900})
        for part in sys.argv[3:] or parts:
            parts[part](tab)
