"""How long a student waits, in the throwaway site that MOODLE_DIR names. It adds courses and leaves them.

Two like courses, one without Waypost, are visited in turn, so that a busy machine slows them alike.
"""

import os
import signal
import statistics
import tempfile
import time
from collections import defaultdict

import httpx

from tests.moodle.site import PASSWORD, Backend, Site

ROUNDS = 40

GROW = r"""
foreach (range(1, $tens * 10) as $n) {
    make_module($course, 'page', "Reading $n", 1 + $n % 3);
}
foreach (range(1, $tens * 2) as $n) {
    add_questions($quiz = make_module($course, 'quiz', "Quiz $n", 1 + $n % 3), ["Reading $n" => "Reading $n is true."]);
    attempt_quiz($quiz['cmid'], $user, [$n % 3 > 0]);
}
foreach (range(1, $tens) as $n) {
    make_module($course, 'assign', "Essay $n", 1 + $n % 3, ['assignsubmission_onlinetext_enabled' => 1]);
}
"""


class Student:
    def __init__(self, site, block=True, tens=0):
        self.course = site.php("return make_course($password, $block);", password=PASSWORD, block=block)
        user = self.course["students"][0]
        if tens:
            site.php(GROW, course=self.course["id"], user=user["id"], tens=tens)
        self.web = httpx.Client(base_url=site.url, timeout=120)
        token = self.web.get("/login/index.php").text.split('name="logintoken" value="')[1].split('"')[0]
        self.web.post(
            "/login/index.php", data={"username": user["username"], "password": PASSWORD, "logintoken": token}
        )
        self.sesskey = self.page().split('"sesskey":"')[1].split('"')[0]

    def page(self):
        return self.web.get(self.course["url"]).raise_for_status().text

    def lists(self):
        call = {"methodname": "block_waypost_get_panel", "args": {"courseid": self.course["id"]}}
        [answer] = self.web.post("/lib/ajax/service.php", params={"sesskey": self.sesskey}, json=[call]).json()
        assert "Up next" in answer["data"]


def compare(title, actions):
    """Print each action's median, and its ratio to the first."""
    times = defaultdict(list)
    for _ in range(ROUNDS):
        for name, action in actions.items():
            start = time.perf_counter()
            action()
            times[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(taken) for name, taken in times.items()}
    print(title)
    for name, median in medians.items():
        print(f"  {name:32}{median * 1000:7.0f} ms{median / next(iter(medians.values())):7.2f}", flush=True)


def main():
    with tempfile.TemporaryDirectory() as home:
        site, backend = Site(os.environ["MOODLE_DIR"], home), Backend(home)
        backend.start()
        try:
            site.php("refresh_block(); connect_block($url, $key);", url=backend.url, key=backend.key)
            with site.served():
                plain, small, large = Student(site, block=False), Student(site), Student(site, tens=15)
                pages = {"course page without Waypost": plain.page, "course page with it": small.page}
                compare(f"Moodle {site.release}, backend running", pages | {"its lists": small.lists})
                compare("207 activities, 31 of them quizzes", {"course page": large.page, "its lists": large.lists})
                backend.process.send_signal(signal.SIGSTOP)
                try:
                    compare("Backend hung", pages | {"its lists": small.lists})
                finally:
                    backend.process.send_signal(signal.SIGCONT)
                backend.stop()
                site.php(r"\block_waypost\local\backend::resume();")
                compare("Backend stopped", pages | {"its lists": small.lists})
        finally:
            backend.stop()


if __name__ == "__main__":
    main()
