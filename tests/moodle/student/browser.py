"""A student at a browser, and what they can read of Waypost."""

import re

SLOT = "#block-waypost-slot"
PHONE = {"width": 360, "height": 740}


class Student:
    def __init__(self, page, course, user):
        self.page, self.course, self.user = page, course, user
        self.slot = page.locator(SLOT)
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))

    def visit(self, url):
        self.page.goto(url)
        return self.settle()

    def home(self):
        return self.visit(self.course.url)

    def learning(self):
        return self.visit(f"/blocks/waypost/learning.php?id={self.course.id}")

    def settle(self):
        """Wait until the page's slot, if it has one, is filled and at rest."""
        self.page.wait_for_load_state()
        self.page.wait_for_function(
            f"""() => !document.querySelector('{SLOT}[aria-busy=true]')
                && !M.util.pending_js.some(name => String(name).startsWith('block_waypost'))"""
        )
        assert self.page.locator("[data-rel=debugging], [data-rel=fatalerror]").all_inner_texts() == []
        return self

    def press(self, name, within=None):
        (within or self.slot).get_by_role("button", name=name, exact=True).click()
        return self.settle()

    def follow(self, name):
        with self.page.expect_navigation():
            self.slot.get_by_role("link", name=name).first.click()
        return self.settle()

    def card(self, module):
        return self.slot.locator(f"li[data-cmid='{module.cmid}']")

    def options(self, module):
        self.card(module).locator("[data-action=menu]").click()
        return self.card(module)

    def list(self, name):
        """The list "next" or "review", as each activity's name and its reason, in order."""
        cards = self.slot.locator(f"[data-list={name}] li")
        names, reasons = (cards.locator(f"[data-region={part}]").all_inner_texts() for part in ("name", "reason"))
        return dict(zip(names, reasons, strict=True))

    def belief(self, label):
        return self.slot.locator("li[data-name]").filter(has=self.page.get_by_text(label, exact=True))

    def start_quiz(self, quiz):
        self.visit(quiz.url)
        with self.page.expect_navigation(url=re.compile(r"/attempt\.php")):
            self.page.get_by_role("button", name=re.compile("ttempt quiz")).click()
        return self.settle()

    def take_quiz(self, quiz, answers):
        """Answer each true-or-false question and hand in. This ends on the page that Moodle shows next."""
        self.start_quiz(quiz)
        for question, answer in zip(self.page.locator(".que").all(), answers, strict=True):
            question.get_by_label(str(answer), exact=True).check()
        self.page.get_by_role("button", name="Finish attempt").click()
        self.page.wait_for_url(re.compile(r"/summary\.php"))
        assert self.slot.count() == 0
        with self.page.expect_navigation():
            self.page.evaluate("document.getElementById('frm-finishattempt').submit()")
        return self.settle()

    def violations(self):
        """What axe finds in the block's markup."""
        from axe_playwright_python.sync_playwright import Axe

        ours = [[selector] for selector in (SLOT, ".block-waypost-mark") if self.page.locator(selector).count()]
        found = Axe().run(self.page, context={"include": ours}).response["violations"]
        return [(violation["id"], node["html"]) for violation in found for node in violation["nodes"]]
