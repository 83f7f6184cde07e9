"""A real PostgreSQL server for tests: on loopback, in a throwaway folder, and restartable."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.common import free_port


def binaries():
    """The folder that holds PostgreSQL's server programs, or None. Debian keeps it off the PATH."""
    if found := shutil.which("pg_ctl"):
        return Path(found).resolve().parent
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    return installed[-1].parent if installed else None


class Postgres:
    """Use as a context manager. `database()` gives the URL of a new, empty database.

    If not `durable` it never waits for the disk: much quicker, and as good against anything but a power cut.
    """

    def __init__(self, durable=True):
        self._fsync = "on" if durable else "off"
        self._programs = binaries()
        self._names = itertools.count()
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        self.port = free_port()

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="waypost-postgres-"))
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "-D", "data", "-U", "waypost", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync={self._fsync}"
        self._run("pg_ctl", "start", "-D", "data", "-l", "server.log", "-w", "-t", "120", "-o", options)

    def stop(self, mode="fast"):
        """Stop the server. Mode `immediate` is a crash: the next start recovers from the log."""
        self._run("pg_ctl", "stop", "-D", "data", "-m", mode, "-w")

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    def database(self):
        name = f"test{next(self._names)}"
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "waypost", name)
        return f"postgresql://waypost@127.0.0.1:{self.port}/{name}"

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self._programs / program, *arguments],
            cwd=self.folder,
            user=self._user,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            raise RuntimeError(f"{program} exited {done.returncode}: {done.stdout}{done.stderr}")
