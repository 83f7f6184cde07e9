"""What the real servers in tests share. `.ci/install-servers` installs them."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
SERVERS_DIR = Path(os.environ.get("WAYPOST_SERVERS_DIR") or _CACHE / "waypost-servers")


def is_installed(*names):
    return all((SERVERS_DIR / name / ".installed").exists() for name in names)


def until(condition, what, seconds=300):
    """Wait for something that is bound to happen. The limit only keeps a broken run from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.1)
    return result


class Server:
    """A program that listens on `port` on loopback, with a throwaway folder. Use it as a context manager."""

    port = None
    environment = None

    def prepare(self):
        """Fill the folder, once."""

    def command(self):
        raise NotImplementedError

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"waypost-{type(self).__name__.lower()}-"))
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    def start(self):
        with (self.folder / "server.log").open("ab") as log:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, env=self.environment, stdout=log, stderr=log
            )
        until(self._listens, f"{type(self).__name__} to listen")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _listens(self):
        if self.process.poll() is not None:
            raise RuntimeError((self.folder / "server.log").read_text()[-3000:])
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
