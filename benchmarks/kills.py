"""SIGKILL at 200 random moments: `python -m benchmarks.kills [jobs|app]`. It stops at the first loss.

After each kill the case must verify and hold every confirmed verdict. A killed job is resumed, and must end
with the records, scores and weights that it gives in peace. The networks are tiny, so that most kills land
near a write.
"""

import random
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import mmcore
from mmcore.records import LEVELS
from mmcore.store import verdicts
from mmcore.store.case import Case
from tests.support import killing
from tests.support.browser import running
from tests.support.networks import tiny_encoders
from tests.support.reviewing import on_desk, stock

KILLS = 50


def jobs(folder: Path) -> None:
    for name, trial in killing.trials(folder, 240, tiny_encoders(folder)).items():
        done = trial().kill(KILLS)
        print(f"{name}: {done.kills} kills, {done.confirmed:,} confirmed verdicts, nothing lost", flush=True)


def app(folder: Path) -> None:
    """A verdict is confirmed once the page has moved on to the next record."""
    chance, confirmed = random.Random(0), set()
    with Case(folder / "cases" / "killed", create=True) as case:
        stock(case, {str(at): 1 - at / 1000 for at in range(1000)})
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for _ in range(KILLS):
            with running([sys.executable, "-m", "mmcore", "serve"], folder) as server:
                page.goto(server.address("review"))
                on_desk(page, "Ad")
                text, left = page.locator(".record-text").first, chance.randrange(3)
                while True:
                    shown, level = text.inner_text(), chance.randrange(len(LEVELS))
                    page.keyboard.press(str(level + 1))
                    if (left := left - 1) < 0:
                        break
                    on_desk(page, f"Ad {int(shown.split()[1]) + 1}")
                    confirmed.add((shown.split()[1], LEVELS[level]))
                page.wait_for_timeout(chance.uniform(0, 150))
                if text.count() and text.inner_text() != shown:
                    confirmed.add((shown.split()[1], LEVELS[level]))
            with Case(case.folder) as reopened:
                assert confirmed <= {(each.record_id, each.label) for each in verdicts.given(reopened)}
            assert mmcore.verify(case.folder) == []
    print(f"the app: {KILLS} kills, {len(confirmed)} confirmed verdicts, nothing lost")


if __name__ == "__main__":
    parts = {"jobs": jobs, "app": app}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
