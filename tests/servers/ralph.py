"""A real LRS: Ralph, over MongoDB."""

import json
import os
import subprocess

import httpx

from benchmarks.common import free_port
from tests.servers.process import SERVERS_DIR, Server

USER, PASSWORD = "waypost", "only-for-tests"
_PYTHON = SERVERS_DIR / "ralph" / "bin" / "python"
_HASH = f"import bcrypt; print(bcrypt.hashpw(b'{PASSWORD}', bcrypt.gensalt(4)).decode())"


class Mongo(Server):
    def __init__(self):
        self.port = free_port()

    def command(self):
        mongod = SERVERS_DIR / "mongodb" / "bin" / "mongod"
        options = f"--dbpath . --bind_ip 127.0.0.1 --port {self.port} --nounixsocket --wiredTigerCacheSizeGB 0.5"
        return [mongod, *options.split()]


class Ralph(Server):
    """`forward_to` is the URL and the key of a Waypost that it passes its statements on to."""

    def __init__(self, mongo, forward_to=None):
        self.port, self._mongo, self._forward_to = free_port(), mongo, forward_to
        self.url = f"http://127.0.0.1:{self.port}/xAPI"

    def prepare(self):
        hashed = subprocess.run([_PYTHON, "-c", _HASH], capture_output=True, text=True, check=True).stdout.strip()
        user = {"username": USER, "hash": hashed, "scopes": ["all"], "agent": {"mbox": "mailto:lrs@example.org"}}
        (self.folder / "auth.json").write_text(json.dumps([user]))
        self.environment = os.environ | {
            "RALPH_APP_DIR": str(self.folder),
            "RALPH_RUNSERVER_BACKEND": "mongo",
            "RALPH_BACKENDS__LRS__MONGO__CONNECTION_URI": f"mongodb://127.0.0.1:{self._mongo.port}/",
            "RALPH_BACKENDS__LRS__MONGO__DEFAULT_DATABASE": f"ralph{self.port}",
        }
        if self._forward_to:
            url, key = self._forward_to
            target = {"url": url, "basic_username": "ralph", "basic_password": key}
            target |= {"is_active": True, "max_retries": 1, "timeout": 60}
            self.environment["RALPH_XAPI_FORWARDINGS"] = json.dumps([target])

    def command(self):
        return [_PYTHON, "-m", "uvicorn", "ralph.api:app", "--host", "127.0.0.1", "--port", str(self.port)]

    def send(self, statements, method="POST", **query):
        answer = httpx.request(
            method, f"{self.url}/statements", params=query, json=statements, auth=(USER, PASSWORD), timeout=120
        )
        answer.raise_for_status()

    def index(self, field):
        """Ralph creates no index of its own."""
        statements = f"pymongo.MongoClient('127.0.0.1', {self._mongo.port}).ralph{self.port}.marsha"
        subprocess.run([_PYTHON, "-c", f"import pymongo; {statements}.create_index('_source.{field}')"], check=True)
