import re
from contextlib import contextmanager

from playwright.sync_api import expect

from mmcore.records import ACCOUNT, AD, Label, Record
from mmcore.store import quarantine, verdicts
from mmcore.store.verdicts import Way
from mmcore.workbench import checkpoints
from tests.support.networks import picture
from tests.support.reviewing import button, labels, on_desk, press, settle, stock, with_scores

MARKUP = "$80 hh $150 ![x](http://example.com/x.png) <b>bold</b>"


def test_keys_judge_skip_and_undo_and_two_tabs_keep_to_their_records(server, page):
    with server.new_case("keys") as case:
        keys = stock(case, {"first": 0.9, "second": 0.8, "third": 0.7, "fourth": 0.2})
        other = page.context.new_page()
        for tab, name in ((page, "Ana"), (other, "Ben")):
            tab.goto(server.address("review", case, reviewer=name))
            on_desk(tab, "Ad first")
        button(page, "spam").click()
        page.get_by_label("Note").fill(MARKUP)
        button(page, "Likely no").click()
        on_desk(page, "Ad second")
        press(page, "s", then="Ad third")
        press(page, "7", then="Ad fourth")
        press(page, "u", then="Ad third")
        press(other, "6", then="Ad second")
        page.reload()
        on_desk(page, "Ad second")
        press(page, "4", then="Ad third")

        said = [(v.reviewer, v.label, v.filled()) for v in verdicts.history(case, keys["first"])]
        assert said == [
            ("Ana", "likely no", {"reasons": ["spam"], "note": MARKUP}),
            ("Ben", "likely yes", {}),
        ]
        assert labels(case) == {"first": Label.LIKELY_YES, "second": Label.UNSURE}
        assert verdicts.history(case, keys["second"])[0].reviewer == "Ana"

        page.get_by_role("tab", name="Agreement").click()
        expect(page.get_by_text("1 disagreement to settle")).to_be_visible()
        expect(page.get_by_text(MARKUP)).to_be_visible()
        button(page, "Weakly no").click()
        expect(page.get_by_text("0 disagreements to settle")).to_be_visible()
        assert labels(case)["first"] == Label.WEAKLY_NO


def test_blind_annotation_of_an_account_with_hidden_and_quarantined_photos(server, page):
    post, home = picture(1), picture(2, marked=True)
    texts, photos = {"comment": MARKUP, "bio": "Menu on Kik"}, {"post_image": (post,), "home_images": (home,)}
    account = Record("a", ACCOUNT, texts, photos, label=Label.NO)
    media = []
    served = f"{server.origin}/media/"
    page.on("request", lambda r: r.url.startswith(served) and ".svg" not in r.url and media.append(r.url))
    with server.new_case("blind") as case:
        with_scores(case, [(account, 0.87)])
        page.goto(server.address("review", case, order="Blind", reviewer="Ana"))
        on_desk(page, MARKUP)
        main = page.get_by_test_id("stMain")
        expect(main).to_contain_text("Menu on Kik")
        for secret in ("0.87", "Imported", "Skip", "Inspect"):
            expect(main).not_to_contain_text(secret)
        button(page, "Quarantine").last.click()
        expect(page.get_by_text("Photo in quarantine").first).to_be_visible()
        assert (media, quarantine.quarantined(case)) == ([], {home.sha256})
        button(page, "Show its photos").click()
        expect(main.locator("img")).to_have_count(1)

        page.get_by_role("radio", name="dealer").click()
        button(page, "Kik").click()
        button(page, "What it shows").first.click()
        popover = page.get_by_test_id("stPopoverBody")
        button(popover, "pills").click()
        button(popover, "Wickr").click()
        expect(page.get_by_text("pills, Wickr")).to_be_visible()
        page.keyboard.press("Escape")
        button(page, "Certainly yes").click()
        expect(page.get_by_text("Every account has your verdict")).to_be_visible()
        verdict = verdicts.history(case, account.key)[-1]
        assert (verdict.way, verdict.role, verdict.text_apps) == (Way.BLIND, "dealer", ["Kik"])
        assert (verdict.photo_forms, verdict.photo_apps) == (
            {post.sha256: ["pills"]},
            {post.sha256: ["Wickr"]},
        )

        case.change_setting("show_photos", True)
        button(page, "Undo").click()
        expect(page.get_by_text("pills, Wickr")).to_be_visible()
        expect(page.get_by_text("Photo in quarantine").first).to_be_visible()
        page.get_by_role("tab", name="Quarantine").click()
        button(page, "Release").click()
        button(page, "Yes, it may be shown").click()
        expect(page.get_by_text("No photo is in quarantine")).to_be_visible()


def test_errors_open_their_records_and_follow_the_slider_and_new_verdicts(server, page):
    said = {"sure": (0.95, "0"), "less sure": (0.6, "0"), "found": (0.8, "1"), "missed": (0.495, "1")}
    ads = [(Record(id, AD, {"text": f"Ad {id}"}, label=Label(to)), at) for id, (at, to) in said.items()]
    with server.new_case("errors") as case:
        with_scores(case, ads)
        page.goto(server.address("errors", case))
        expect(button(page, "False alarms: 2")).to_be_visible()
        expect(page.locator(".record-text")).to_have_text("Ad sure")
        button(page, "Likely yes").click()
        expect(button(page, "False alarms: 1")).to_be_visible()
        assert labels(case)["sure"] == Label.LIKELY_YES
        settle(page)
        button(page, "Next record").click()
        expect(page.locator(".record-text")).to_have_text("Ad less sure")
        settle(page)
        button(page, "Missed leads: 1").click()
        expect(page.locator(".record-text")).to_have_text("Ad missed")

        settle(page)
        page.get_by_role("slider").press("ArrowLeft")
        expect(button(page, "Missed leads: 0")).to_be_visible()
        settle(page)
        button(page, "Keep this threshold").click()
        expect(button(page, "Keep this threshold")).to_have_count(0)
        assert checkpoints.active(case, AD).threshold == 0.49

        page.get_by_role("tab", name="Figures").click()
        expect(page.locator(".js-plotly-plot .scatterlayer .trace")).to_have_count(2)
        settle(page)
        page.locator(".js-plotly-plot").last.locator(".scatterlayer .point").last.click(force=True)
        expect(page.locator(".record-text")).to_have_text("Ad sure")
        for tab, says in (
            ("Slices", "Split the records by"),
            ("False-alarm words", "Explain 1 false alarm"),
            ("Doubtful labels", "0 labels worth a second look"),
            ("Compare", "There is only one model"),
        ):
            settle(page)
            page.get_by_role("tab", name=tab).click()
            expect(page.get_by_text(says).first).to_be_visible()
        settle(page)
        page.get_by_role("tab", name="Figures").click()
        expect(page.locator(".js-plotly-plot .scatterlayer .trace")).to_have_count(2)
        settle(page)
        page.locator(".js-plotly-plot").first.locator(".scatterlayer .point").nth(1).click(force=True)
        expect(page.get_by_role("slider")).to_have_value("0.8")


@contextmanager
def drawn_late(page, *widgets):
    """Their scripts reach the browser only after the block, as on a busy machine."""
    held, scripts = [], re.compile(rf"/({'|'.join(widgets)})\.[^/]*js")
    page.route(scripts, lambda route: held.append(route))
    yield
    assert len(held) == len(widgets)
    for route in held:
        route.continue_()


def test_a_slider_and_a_switch_that_are_drawn_late_show_their_values(server, page):
    said = {"sure": (0.95, "0"), "harmless": (0.2, "0"), "missed": (0.4, "1")}
    ads = [(Record(id, AD, {"text": f"Ad {id}"}, label=Label(to)), at) for id, (at, to) in said.items()]
    with server.new_case("slow browser") as case:
        with_scores(case, ads)
        with_scores(case, [(Record("post", ACCOUNT, {"comment": "Hello"}), 0.1)])
        with drawn_late(page, "Slider", "ButtonGroup"):
            page.goto(server.address("errors", case))
            button(page, "Missed leads: 1").click()
            expect(page.locator(".record-text")).to_have_text("Ad missed")
        assert page.get_by_role("slider").input_value() == "0.5"
        assert page.get_by_role("radio", name="Ads").is_checked()


def test_a_blind_review_stays_blind_when_its_switch_is_drawn_late(server, page):
    with server.new_case("slow and blind") as case:
        stock(case, {"first": 0.9, "second": 0.8, "third": 0.7})
        with drawn_late(page, "ButtonGroup"):
            page.goto(server.address("review", case, order="Blind", reviewer="Ana"))
            button(page, "Likely no").click()
            expect(page.get_by_text("Judged by Ana: 1")).to_be_visible()
            page.get_by_role("tab", name="Quarantine").click()
            expect(page.get_by_text("No photo is in quarantine")).to_be_visible()
            page.get_by_role("tab", name="Queue").click()
            expect(page.get_by_text("Judged by Ana: 1")).to_be_visible()
            page.get_by_text("Show all photos").click()
            settle(page)
        assert page.get_by_role("radio", name="Blind").is_checked()


def test_empty_pages_say_what_to_do(server, page):
    with server.new_case("nothing to review") as case:
        for name, advice in (("review", "Import ads or accounts"), ("errors", "Give some verdicts")):
            page.goto(server.address(name, case))
            expect(page.get_by_text(advice)).to_be_visible()
