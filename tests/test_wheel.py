import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from benchmarks.common import ROOT, environment

USE = """
import sys, waypost_api, waypost_engine
from waypost.demo import student, teacher
from waypost.cli import app
assert waypost_api.__file__.startswith(sys.argv[1]) and waypost_engine.__file__.startswith(sys.argv[1])
app(["key", "create", "first", "--scope", "lms"], standalone_mode=False)
app(["block", "zip"], standalone_mode=False)
"""


def test_the_wheel_works_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    env = environment(tmp_path / "home") | {"PYTHONPATH": str(site)}
    printed = subprocess.check_output([sys.executable, "-c", USE, site], env=env, cwd=tmp_path, text=True)
    assert printed.startswith("wp_")
    (plugin,) = tmp_path.glob("*.zip")
    with zipfile.ZipFile(plugin) as archive:
        assert {"waypost/version.php", "waypost/lang/en/block_waypost.php"} <= set(archive.namelist())
