import pytest
from axe_playwright_python.sync_playwright import Axe


@pytest.fixture
def page(chromium, demo_url):
    with chromium.new_context(base_url=demo_url) as context:
        yield context.new_page()


def listed(page, name):
    page.wait_for_load_state()
    return page.locator(f"#{name} a").all_inner_texts()


def take_quiz(page, *answers):
    page.goto("/")
    page.click("main >> text=Quiz: Describing data")
    for answer in answers:
        page.get_by_label(answer, exact=True).check()
    page.click("text=Submit answers")
    page.wait_for_selector("#mastery")


def test_a_visitor_opens_material_fails_a_quiz_and_passes_it(page):
    page.goto("/")
    assert "simulated" in page.inner_text("header")
    first = listed(page, "next")[0]
    assert (first, listed(page, "review")) == ("Mean, median and mode", [])
    page.click(f"#next >> text={first}")
    page.click("text=Back to the course")
    assert first not in listed(page, "next")

    take_quiz(page, "The median", "81", "A quarter")
    assert "Not passed: 1 of 3" in page.inner_text("main")
    assert listed(page, "review") == [
        "Variance and standard deviation",
        "Histograms and box plots",
        "Quiz: Describing data",
    ]
    assert Axe().run(page).violations_count == 0

    take_quiz(page, "The median", "3", "Half")
    assert listed(page, "review") == []


def test_not_for_me_and_undo(page):
    page.goto("/")
    first = listed(page, "next")[0]
    page.get_by_label(f"Not for me: {first}").click()
    page.wait_for_selector("#dismissed")
    assert first not in listed(page, "next")
    assert Axe().run(page).violations_count == 0
    page.get_by_label(f"Undo: {first}").click()
    page.wait_for_selector("#dismissed", state="detached")
    assert listed(page, "next")[0] == first
