"""Every page on a case that has markup in every field and file name."""

import io
import sys

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import mmcore
from mmcore.progress import silent
from mmcore.records import Label
from mmcore.store import quarantine, records, verdicts
from mmcore.workbench import jobs, score_job
from tests.support.browser import running, watched_tab
from tests.support.networks import picture
from tests.support.reviewing import button, download, settle

SECRET = "quetzal"
MARKUP = (
    f"{SECRET} $20 or $35 *soon* __now__ :blue[ring] ![](http://example.com/p.png) [a](http://example.com) "
    '<img id=injected src="http://example.com/i.png"> one<!-- two --> www.example.com :smile:'
)
IN_A_NAME = f"{SECRET} $2 $3 __now__ ![](p) `x`"
SHOWN, HELD = picture(1), picture(2, marked=True)
VIEWS = {
    "Case": (),
    "Inspect": (),
    "Review": ("Agreement", "Verdicts given", "Quarantine"),
    "Links": (),
    "Communities": ("Places", "Communities", "Network", "Over time", "New slang", "Collect"),
    "Map": (),
    "Errors": ("Figures", "Slices", "False-alarm words", "Doubtful labels", "Compare"),
    "Models": ("Experiments",),
}
NOTE_CONNECTIONS = """
import os, sys
def note(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        print("CONNECTION", event, arguments, file=sys.stderr, flush=True)
sys.addaudithook(note)
"""


def fill(case, folder):
    for name, photo in (("shown", SHOWN), ("held", HELD)):
        (folder / f"{IN_A_NAME} {name}.png").write_bytes(photo.read())
    rows = [
        {
            "id": f"{at} {MARKUP}",
            "comment": f"{MARKUP} #weed #{SECRET}_{at % 2}_ #houston 202-555-0143",
            "bio": MARKUP,
            "post_image": f"{IN_A_NAME} shown.png",
            "home_images": f"{IN_A_NAME} held.png|{IN_A_NAME} lost.png",
            "account": f"{at % 3} {MARKUP}",
            "location": MARKUP,
            "posted_at": f"2026-01-0{at + 1}",
            "label": ("0", "1", MARKUP)[at % 3],
            MARKUP: MARKUP,
        }
        for at in range(6)
    ]
    pd.DataFrame(rows).to_csv(table := folder / f"{IN_A_NAME}.csv", index=False)
    mmcore.import_records(table, case=case.folder)
    first = next(records.select(case))
    for reviewer, label in ((f"Ana {MARKUP}", Label.LIKELY_YES), (f"Ben {MARKUP}", Label.LIKELY_NO)):
        verdicts.give(case, [first.key], label, reviewer, verdicts.Annotation(note=MARKUP))
    quarantine.hold(case, HELD.sha256, MARKUP)
    case.change_setting("keywords", [MARKUP])
    score_job.score_task(case, silent)
    return first


def assert_all_is_text(page):
    settle(page)
    markup = '#injected, .katex, img[src*="example.com"], a[href*="example.com"], em:has-text("soon")'
    assert page.locator(f'{markup}, strong:text-is("now"), code:text-is("x")').count() == 0
    assert "😄" not in page.inner_text("body") and page.get_by_test_id("stAlertContentError").count() == 0


@pytest.fixture
def watched_server(tmp_path, monkeypatch):
    """The server and its jobs write each connection that they try into their log."""
    (tmp_path / "sitecustomize.py").write_text(NOTE_CONNECTIONS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with (
        (tmp_path / "log").open("w") as log,
        running([sys.executable, "-m", "mmcore", "serve"], tmp_path / "home", stderr=log) as server,
    ):
        yield server


def test_nothing_leaves_and_text_stays_text(watched_server, browser, tmp_path):
    with watched_server.new_case(IN_A_NAME) as case, watched_tab(browser, watched_server) as page:
        first, pictures = fill(case, tmp_path), []
        page.on(
            "response",
            lambda sent: (
                sent.request.resource_type == "image" and "/media/" in sent.url and pictures.append(sent)
            ),
        )
        page.goto(watched_server.address("", case))
        for name, views in VIEWS.items():
            page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
            expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()
            assert_all_is_text(page)
            for view in views:
                page.get_by_role("tab", name=view).or_(page.get_by_role("radio", name=view)).click()
                page.wait_for_timeout(200)
                assert_all_is_text(page)
            if name == "Map":
                jobs.stop_all(case)

        page.goto(watched_server.address("links", case, group=1))
        expect(page.get_by_text("Why they are linked")).to_be_visible()
        assert_all_is_text(page)
        page.goto(watched_server.address("inspect", case, record=first.key))
        expect(page.get_by_text("raises the priority")).to_be_visible()
        expect(page.locator(".record-text")).to_have_text([first.texts["comment"], MARKUP])
        assert_all_is_text(page)
        assert pictures == []

        page.get_by_text("Show all photos").click()
        expect(page.get_by_text("Heat map: the glow raises it").first).to_be_visible()
        settle(page)
        corners = [Image.open(io.BytesIO(sent.body())).convert("RGB").getpixel((2, 2)) for sent in pictures]
        assert corners and not any(green < 30 for _, green, _ in corners)  # the held photo's is red

        page.get_by_text("Report on this record").click()
        button(page, "Make report").click()
        page.set_content(download(page, "Download report").read_text("utf-8"))
        assert page.locator('#injected, img[src*="example.com"]').count() == 0 and MARKUP in page.inner_text(
            "body"
        )

        page.goto(watched_server.address("", case))
        page.get_by_text("Delete this case").click()
        page.get_by_label("To confirm").fill(IN_A_NAME)
        watched_server.new_case("other").db.close()
        button(page, "Delete for good").click()
        expect(page.get_by_text("This case is empty")).to_be_visible()

    log = (tmp_path / "log").read_text()
    assert SECRET not in log and [line for line in log.splitlines() if "CONNECTION" in line] == []
    left = [path for path in watched_server.home.rglob("*") if path.is_file()]
    assert left and not [path for path in left if SECRET in str(path) or SECRET.encode() in path.read_bytes()]
