import pandas as pd
from playwright.sync_api import expect

import mmcore
from mmcore.records import ACCOUNT, AD, Record
from mmcore.settings import ASSETS
from mmcore.store import records
from mmcore.workbench import checkpoints
from tests.support.networks import picture, toy_records
from tests.support.reviewing import button

OFFER = "Xanax bars and oxy in stock, no script needed. DM to order, discreet shipping"
MARKUP = (
    "$80 hh $150 *new* :red[call] ![](http://127.0.0.1:9/p.png) <img src=x onerror=alert(1)> one<!-- two -->"
)


def test_an_uploaded_record_shows_score_words_and_heat_map(server, page, tmp_path):
    case = server.new_case("uploaded")
    (tmp_path / "pills.png").write_bytes(picture(1, marked=True).read())
    page.goto(server.address("inspect", case, kind="account"))
    page.get_by_label("Comment or caption").fill(OFFER)
    page.locator("input[type=file]").first.set_input_files(tmp_path / "pills.png")
    expect(page.get_by_test_id("stFileChipDeleteBtn")).to_be_visible()
    expect(page.get_by_role("button", name="Score", exact=True)).to_be_enabled()
    page.get_by_role("button", name="Score", exact=True).click()

    expect(page.get_by_text("Flagged for review")).to_be_visible()
    assert float(page.locator(".priority b").inner_text()) > 0.5
    expect(page.locator(".record-text mark.raises").first).to_be_visible()
    expect(page.get_by_text("accounts-starter")).to_contain_text("Trained on")
    pictures = page.get_by_test_id("stMain").locator("img[src*='/media/']")
    expect(page.get_by_role("button", name="Show photo")).to_be_visible()
    assert pictures.count() == 0
    page.get_by_role("button", name="Show photo").click()
    expect(page.get_by_text("Heat map")).to_be_visible()
    expect(pictures).to_have_count(2)
    expect(pictures.last).to_have_js_property("naturalWidth", 96)

    page.get_by_role("button", name="Add to the case").click()
    expect(page.get_by_text("Edit a copy")).to_be_visible()
    assert [record.texts for record in records.select(case)] == [{"comment": OFFER}]


def test_a_stored_ad_shows_as_typed_and_an_edit_leaves_it_alone(server, page):
    case = server.new_case("edited")
    text = f"{MARKUP} We keep your passport. " + "more " * 200 + "THE END"
    mmcore.import_records(pd.DataFrame({"id": [MARKUP], "text": [text]}), case=case.folder)
    (record,) = records.select(case)
    page.goto(server.address("inspect", case, record=record.key))
    expect(page.locator(".record-text")).to_contain_text(MARKUP)
    expect(page.locator(".unread")).to_contain_text("THE END")
    expect(page.get_by_text("not validated on real cases").first).to_contain_text("gives photos no weight")
    expect(page.get_by_role("listitem").filter(has_text="Retention of identity documents")).to_contain_text(
        "ILO"
    )

    page.get_by_text("Edit a copy").click()
    page.get_by_role("textbox", name="Text", exact=True).fill("Oak table for sale, collection only")
    page.get_by_role("button", name="Score again").click()
    expect(page.locator(".record-text")).to_have_text("Oak table for sale, collection only")
    expect(page.get_by_text("is unchanged")).to_contain_text("![](")
    expect(page.get_by_text("Not flagged")).to_be_visible()
    assert list(records.select(case)) == [record]


def test_a_post_that_came_in_as_an_ad_can_be_scored_as_a_post(server, page):
    with server.new_case("wrong kind") as case:
        ad = Record("tip", AD, {"text": "Xanax bars and oxy in stock, DM to order"})
        records.add(case, [ad])
        page.goto(server.address("inspect", case, record=ad.key))
        expect(page.locator(".priority")).to_contain_text("signs of traffickingNot flagged")
        button(page, "Score it for signs of drug dealing").click()
        expect(page.locator(".priority").first).to_contain_text("signs of drug dealingFlagged")
        assert list(records.select(case)) == [ad]


def test_retraining_shows_old_against_new_and_switches_both_ways(server, page):
    case = server.new_case("retrained")
    rows = [(record.texts["comment"], record.label.value) for record in toy_records(ACCOUNT, 40)]
    mmcore.import_records(pd.DataFrame(rows, columns=["comment", "label"]), case=case.folder)
    page.goto(server.address("models", case, kind="account"))
    page.get_by_role("button", name="Retrain on these labels").click()
    for name in ("accounts-starter", "accounts-retrained-1", "Word counts alone (TF-IDF)"):
        expect(page.get_by_role("cell", name=name)).to_be_visible()
    expect(page.get_by_text("of flags to be right")).to_be_visible()

    for name in ("accounts-retrained-1", "accounts-starter"):
        page.get_by_role("button", name="Use this one").click()
        expect(page.get_by_text("of flags to be right").locator("..")).to_contain_text(
            name.partition("-")[2].partition("-")[0]
        )
        assert checkpoints.active(case, ACCOUNT).name == name

    page.get_by_text("Load a model").click()
    page.get_by_label("The model's folder").fill(str(ASSETS))
    page.get_by_role("button", name="Load", exact=True).click()
    expect(page.get_by_text("is not a Leadlight checkpoint")).to_be_visible()
