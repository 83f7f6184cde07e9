"""What benchmarks and tests share: where the outside data is, and how to run the command."""

import contextlib
import http.client
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA_DIR = Path(os.environ.get("WAYPOST_DATA_DIR") or ROOT.parent / "shared" / "data")
WAYPOST = [sys.executable, "-m", "waypost"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def environment(home, **settings):
    """An installation of its own, whatever the caller's WAYPOST_* settings are."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("WAYPOST_")}
    own = {f"WAYPOST_{name.upper()}": str(value) for name, value in {"home": home, **settings}.items()}
    return inherited | own


def waypost(env, *arguments):
    """Run a command and return what it printed."""
    done = subprocess.run([*WAYPOST, *map(str, arguments)], env=env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"waypost {arguments[0]} exited {done.returncode}: {done.stderr[-2000:]}")
    return done.stdout


@contextlib.contextmanager
def serving(env, *arguments, port=None, log=subprocess.DEVNULL):
    """Run `waypost serve --no-scheduler`, or the given command, and yield its process and port once it answers."""
    port = port or free_port()
    command = [*WAYPOST, *(arguments or ("serve", "--no-scheduler")), "--port", str(port)]
    server = subprocess.Popen(command, env=env, stdout=log, stderr=log)
    try:
        _wait_for(server, port)
        yield server, port
    finally:
        server.terminate()
        server.wait(60)


def _wait_for(server, port):
    deadline = time.monotonic() + 300
    while time.monotonic() < deadline and server.poll() is None:
        with contextlib.suppress(OSError), contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as probe:
            probe.request("GET", "/healthz")
            probe.getresponse().read()
            return
        time.sleep(0.1)
    raise RuntimeError(f"the server did not start (exit status {server.poll()})")
