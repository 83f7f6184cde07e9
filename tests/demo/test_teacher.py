"""The demo's teacher's pages, in a browser."""

import csv
import re

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.common import environment, serving, waypost

TABS = ["Overview", "Who needs help", "Groups", "Paths", "Material", "Uptake", "Controls"]


@pytest.fixture
def page(chromium, demo_url):
    with chromium.new_context(base_url=demo_url) as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.goto("/teacher")
        yield page


def follow(page, within, role, name):
    with page.expect_navigation():
        within.get_by_role(role, name=name, exact=isinstance(name, str)).first.click()


def tab(page, name):
    follow(page, page.get_by_role("navigation"), "link", name)


def card(page, heading):
    return page.locator("section").filter(has=page.get_by_role("heading", name=heading))


def test_every_page_is_accessible_fits_a_phone_and_loads_nothing_from_elsewhere(page, demo_url):
    def check():
        assert Axe().run(page).generate_snapshot() == ""
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 360, "height": 740})
    for name in TABS:
        tab(page, name)
        assert page.locator("[aria-current=page]").inner_text() == name
        check()
    follow(page, card(page, "From assessments to material"), "link", "Change")
    check()
    tab(page, "Who needs help")
    follow(page, page, "link", "Next")
    follow(page, page, "link", re.compile(r"Student \d+"))
    check()
    assert all(url.startswith(demo_url) for url in asked)


def test_a_teacher_finds_who_needs_help_and_marks_them_as_contacted(page):
    neediest = card(page, "Who to contact first")
    name = neediest.locator("tbody th a").first.inner_text()
    expect(neediest.locator("tbody tr").first).to_contain_text("High")
    follow(page, neediest, "button", "Mark as contacted")
    expect(page.get_by_role("status")).to_contain_text("tick at least one learner")
    neediest.get_by_role("checkbox", name=name, exact=True).check()
    follow(page, neediest, "button", "Mark as contacted")
    assert name not in neediest.locator("tbody th a").all_inner_texts()

    tab(page, "Who needs help")
    page.get_by_label("Name", exact=True).fill(name.upper())
    follow(page, page, "button", "Find")
    expect(page.locator("tbody th").first).to_contain_text(re.compile(rf"{name}\s+Contacted"))
    page.get_by_label("Apply to").select_option(index=1)
    follow(page, page, "button", "Clear the mark")
    expect(page.locator("tbody")).not_to_contain_text("Contacted")


def test_a_pin_and_a_pause_reach_the_student_on_their_next_page(page):
    student, title = page.context.new_page(), "Fitting a regression line"
    tab(page, "Controls")
    rules = card(page, "Pin or exclude")
    rules.get_by_role("combobox", name="Activity").select_option(label=title)
    follow(page, rules, "button", "Pin")
    expect(card(page, "Preview as a student").locator("tbody tr").first).to_contain_text(title)
    student.goto("/")
    assert student.locator("#next a").first.inner_text() == title
    follow(page, rules, "button", re.compile("Remove the rule"))

    for mode, lists in (("Paused", 0), ("On", 1)):
        page.get_by_role("radio", name=re.compile(f"^{mode}")).check()
        follow(page, page, "button", "Save")
        student.reload()
        assert student.locator("#next").count() == lists
    assert title not in student.locator("#next a").all_inner_texts()


def test_a_group_is_renamed_and_given_a_pin_of_its_own(page):
    tab(page, "Groups")
    page.get_by_label("Your own name for it").first.fill("<b>Night owls</b>")
    follow(page, page, "button", re.compile("Rename group"))
    label = card(page, "<b>Night owls</b>").get_by_role("heading").inner_text().strip()
    member = card(page, label).locator(".wr-people a").first.get_attribute("href")
    tab(page, "Controls")
    rules = card(page, "Pin or exclude")
    rules.get_by_role("combobox", name="Activity").select_option(label="Correlation")
    rules.get_by_role("combobox", name="For").select_option(label=label)
    follow(page, rules, "button", "Pin")
    expect(card(page, "Preview as a student")).not_to_contain_text("Your teacher recommends this")
    follow(page, page, "link", f"Group {label.partition('.')[0]}")
    expect(card(page, "Preview as a student")).to_contain_text("Your teacher recommends this")
    page.goto(member)
    expect(card(page, "What they are being recommended").locator("tbody tr").first).to_contain_text("Correlation")

    tab(page, "Controls")
    follow(page, rules, "button", re.compile("Remove the rule"))
    tab(page, "Groups")
    page.get_by_label("Your own name for it").first.fill("")
    follow(page, page, "button", re.compile("Rename group"))
    expect(page.locator("main")).not_to_contain_text("Night owls")


def test_links_and_prerequisites_are_edited_by_ticking(page):
    tab(page, "Controls")
    links, needs = card(page, "From assessments to material"), card(page, "Prerequisites")
    follow(page, links, "link", "Change")
    page.get_by_role("checkbox", name=re.compile("^Correlation")).check()
    follow(page, page, "button", "Save")
    expect(links.locator("tbody tr").first).to_contain_text(re.compile(r"Correlation\s+Set by a teacher"))
    follow(page, links, "link", "Change")
    follow(page, page, "button", "Go back to the guess")
    expect(links).not_to_contain_text("Set by a teacher")

    needs.get_by_role("combobox").select_option(label="Mean, median and mode")
    follow(page, needs, "button", "Choose its prerequisites")
    page.get_by_role("checkbox", name=re.compile("^Correlation")).check()
    follow(page, page, "button", "Save")
    assert "Mean, median and mode" not in card(page, "Preview as a student").locator("tbody th").all_inner_texts()
    follow(page, needs, "link", "Change")
    page.get_by_role("checkbox", name=re.compile("^Correlation")).uncheck()
    follow(page, page, "button", "Save")
    expect(needs.get_by_role("table")).to_have_count(0)


def test_the_learners_download_as_csv(page):
    with page.expect_download() as started:
        page.get_by_role("link", name="Download the learners").click()
    lines = list(csv.DictReader(started.value.path().read_text("utf-8-sig").splitlines()))
    assert sum(line["Learner"].startswith("Student") for line in lines) == 90
    assert lines[0]["Need"] == "High" and lines[0]["Why"]


def test_a_form_without_the_pages_token_and_a_malformed_address_are_refused(demo_url):
    assert httpx.post(f"{demo_url}/teacher", data={"action": "mode", "mode": "paused"}).status_code == 403
    for query in ("page=nothing", "start=-1", "sheet=secrets", "page=learner&learner=nobody"):
        assert httpx.get(f"{demo_url}/teacher?{query}").status_code == 400


def test_an_installations_report_needs_the_address_that_the_command_prints(room, tmp_path, chromium):
    room.view("ann", "cells")
    env = environment(tmp_path, database_url=room.store.url)
    with pytest.raises(RuntimeError, match=re.escape(room.ref.iri)):
        waypost(env, "report", "--course", "https://lms.example/another")
    with (tmp_path / "out").open("w") as log, serving(env, "report", log=log), chromium.new_page() as page:
        address = re.search(r"http://\S+", (tmp_path / "out").read_text())[0]
        assert [httpx.get(url).status_code for url in (address.partition("?")[0], address + "x")] == [403, 403]
        page.goto(address)
        assert Axe().run(page).generate_snapshot() == ""
        follow(page, card(page, "Who has done what"), "link", "Learner ann")
        follow(page, page, "button", "Mark as contacted")
        expect(page.get_by_role("status")).to_have_text("Marked as contacted.")
