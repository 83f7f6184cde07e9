"""An installed Moodle and a Waypost backend, as the tests drive them."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from benchmarks.common import ROOT, environment, free_port, serving, waypost

BLOCK = ROOT / "lms_plugin" / "block_waypost"
PHP = Path(__file__).parent / "php"
PASSWORD = "Waypost-test-1"


class Site:
    def __init__(self, directory, scratch):
        self.directory = Path(directory)
        self.scratch = Path(scratch)
        self.url, self.dirroot, self.release = self.php("return [$CFG->wwwroot, $CFG->dirroot, $CFG->release];")

    def php(self, code, **variables):
        """Run PHP as the administrator and return what it returns. Any notice or debugging message fails the test.

        The code sees $CFG, $DB, $generator, the functions in php/helpers.php, and each keyword as a variable.
        """
        cache = ["-d", "opcache.enable_cli=1", "-d", f"opcache.file_cache={self.scratch}"]
        command = ["php", *cache, "-d", "opcache.file_cache_only=1", PHP / "run.php", self.directory]
        job = json.dumps({"code": code, "variables": variables})
        done = subprocess.run(command, input=job, capture_output=True, text=True)
        noise, marker, answer = done.stdout.rpartition("\0")
        assert marker and not (noise + done.stderr).strip(), done.stdout + done.stderr
        return json.loads(answer)

    def configure(self, **settings):
        """Set the block's settings: url, key, courses, consent, risk."""
        self.php("foreach ($settings as $k => $v) { set_config($k, $v, 'block_waypost'); }", settings=settings)

    def cron(self):
        """Run the block's tasks, and no others, until they have nothing left to do."""
        self.php("run_block_tasks();")

    def waiting(self, course):
        """How many rows of the course are in the outbox."""
        return self.php("return $DB->count_records('block_waypost_outbox', ['courseid' => $id]);", id=course.id)

    @contextlib.contextmanager
    def served(self):
        """Use the web server at the site's address, or run PHP's own there."""
        address = urlsplit(self.url)
        where = (address.hostname, address.port or 80)
        if _listening(where):
            yield
            return
        with (self.scratch / "web.log").open("w") as log:
            server = subprocess.Popen(
                ["php", "-d", "opcache.enable=1", "-S", "{}:{}".format(*where), "-t", self.dirroot],
                env=os.environ | {"PHP_CLI_SERVER_WORKERS": "4"},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            while not _listening(where):
                assert server.poll() is None, (self.scratch / "web.log").read_text()
                time.sleep(0.05)
            yield
        finally:
            os.killpg(server.pid, signal.SIGTERM)
            server.wait()


class Backend:
    """`waypost serve` with a home of its own, on a port that it keeps across restarts."""

    def __init__(self, home):
        self.env = environment(home)
        self.log = Path(home) / "server.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.key = self.command("key", "create", "moodle", "--scope", "lms").strip()
        self.process = None
        self._running = contextlib.ExitStack()

    def start(self):
        log = self._running.enter_context(self.log.open("a"))
        self.process, _ = self._running.enter_context(serving(self.env, port=self.port, log=log))

    def stop(self):
        self._running.close()

    @contextlib.contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def command(self, *arguments):
        return waypost(self.env, *arguments)

    def post(self, path, body):
        answer = httpx.post(self.url + path, json=body, headers={"Authorization": f"Bearer {self.key}"}, timeout=60)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def records(self, course, user=None):
        """A course's rows of `waypost export records`."""
        rows = [json.loads(line) for line in self.command("export", "records").splitlines()]
        return [row for row in rows if row["course"] == course.url and (user is None or row["learner"] == user.agent)]


def _listening(where):
    with contextlib.suppress(OSError), socket.create_connection(where, timeout=1):
        return True
    return False
