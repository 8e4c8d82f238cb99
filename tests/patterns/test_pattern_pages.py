import math

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from mmcore.progress import silent
from mmcore.records import ACCOUNT, Label
from mmcore.settings import ROOT
from mmcore.store import records
from mmcore.views.map_chart import COLOURINGS
from mmcore.workbench import jobs, maps
from tests.support.posts import add_scored, post, topic_posts
from tests.support.reviewing import download, settle

MARKUP = "![x](http://example.com/x.png) <img src=http://example.com/y.png> $80 hh $150"


@pytest.fixture
def served(server, request):
    with server.new_case(request.node.name) as case:
        yield case


def click_wedge(page, label):
    box = page.locator(".slicetext", has_text=label).first.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_a_wedge_lists_as_many_posts_as_it_says_and_filters_apply(page, server, served):
    posts = [post(n, f"#lsd #lsdtrip #houstonweed {MARKUP}", MARKUP) for n in range(3)]
    others = [post("x", "#xanax #ohio", label=Label.YES), post("y", "#xanax #lsd")]
    add_scored(served, [*posts, *others], lambda record: 0.02 if record in posts else 0.01)
    page.goto(server.address("communities", served))
    expect(page.get_by_text("All drugs: 5 posts by 3 accounts")).to_be_visible()
    click_wedge(page, "Psychedelics4")
    expect(page.get_by_text("Psychedelics: 4 posts by 2 accounts")).to_be_visible()
    settle(page)
    page.get_by_role("tab", name="Accounts (2)").click()
    accounts = page.get_by_test_id("stDataFrame").filter(visible=True)
    expect(accounts.locator("tbody td:first-child")).to_have_text([MARKUP, "uy"])

    page.get_by_role("radio", name="Places").click()
    expect(page.get_by_text("4 of these 5 posts name a place")).to_be_visible()
    click_wedge(page, "Houston 3")
    expect(page.get_by_text("Houston: 3 posts by 1 account")).to_be_visible()

    page.get_by_role("button", name="Filter").click()
    page.get_by_text("Yes", exact=True).click()
    expect(page.get_by_text("Any drug: 1 post by 1 account")).to_be_visible()


def test_every_view_opens(page, server, served):
    page.goto(server.address("communities", served))
    expect(page.get_by_text("No account in this case has a hashtag")).to_be_visible()
    add_scored(served, topic_posts())
    for view, words in {
        "Communities": "All tags: 60 posts by 60 accounts",
        "Over time": "Numbers count accounts",
        "New slang": "No unknown tag is used",
        "Collect": "Starting tags",
        "Network": "Every tag",
    }.items():
        page.get_by_role("radio", name=view).click()
        expect(page.get_by_text(words)).to_be_visible()
    assert b'<node id="lsdtrip"' in download(page, "Graph for Gephi").read_bytes()


def test_a_lasso_labels_together_spares_earlier_labels_and_can_be_undone(page, server, served):
    texts = [f"red bicycle {MARKUP}"] * 4 + ["lentil soup", "night train"]
    add_scored(served, [post(n, text, label=None if n else Label.NO) for n, text in enumerate(texts)])
    maps.map_task(served, silent, "account", "fused", "umap")
    page.goto(server.address("map", served))
    expect(page.locator(".scatterlayer .point")).to_have_count(3)
    drawn = maps.kept(served, ACCOUNT, "fused", "umap").points
    from_left = sorted(set(drawn["x"])).index(drawn["x"].mode()[0])
    boxes = sorted(
        (dot.bounding_box() for dot in page.locator(".scatterlayer .point").all()), key=lambda b: b["x"]
    )
    for step in range(13):
        x, y = boxes[from_left]["x"] + 5, boxes[from_left]["y"] + 5
        page.mouse.move(x + 18 * math.cos(step / 2), y + 18 * math.sin(step / 2), steps=2)
        if not step:
            page.mouse.down()
    page.mouse.up()
    expect(page.get_by_text("Selected: 4 records by 4 accounts")).to_be_visible()
    page.get_by_role("button", name="Label 3 records yes").click()
    expect(page.get_by_text("Labelled 3 records.")).to_be_visible()
    assert [record.label for record in records.select(served)] == [Label.NO, *[Label.YES] * 3, None, None]
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Labelled 3 records.")).to_be_hidden()
    assert records.label_counts(served, ACCOUNT) == {Label.NO: 1}


ODD_CASES = {
    "one bare post": [post(1, "#alone", "")],
    "no words": [post(1, "!!!"), post(2, "#🌿")],
    "all alike": [post(n, "#weed #ohio #zorbies", posted_at=f"2026-01-0{n // 2 + 1}") for n in range(6)],
}


def opened(name, case):
    app = AppTest.from_file(str(ROOT / "pages" / f"{name}.py"), default_timeout=120)
    app.session_state["case"] = case
    return app.run()


@pytest.mark.parametrize("posts", ODD_CASES.values(), ids=ODD_CASES)
def test_odd_cases_break_no_view_and_the_map_is_sketched_at_once(case, posts, monkeypatch):
    started = []
    monkeypatch.setattr(jobs, "start", lambda case, task, title, **arguments: started.append(task))
    add_scored(case, posts)
    app = opened("communities", case)
    for view in app.button_group(key="view").options:
        assert not app.button_group(key="view").set_value(view).run().exception, view
    app = opened("map", case)
    assert "here is a sketch" in app.caption[0].value
    for colouring in COLOURINGS:
        assert not app.button_group[-1].set_value(colouring).run().exception, colouring
    assert set(started) == {"map"}


def test_inspect_lists_neighbours_once_there_is_a_map(case):
    def script():
        import streamlit as st

        from mmcore.views.neighbours import neighbours_panel

        neighbours_panel(st.session_state["case"], st.session_state["record"])

    add_scored(case, posts := [post(1, "A red bicycle"), post(2, "Lentil soup"), post(3, "My blue bicycle")])
    app = AppTest.from_function(script, default_timeout=120)
    app.session_state["case"], app.session_state["record"] = case, posts[0]
    assert not app.run().dataframe
    maps.map_task(case, silent, "account", "fused", "tsne")
    assert app.run().dataframe[0].value["Id"].tolist() == ["3", "2"]
